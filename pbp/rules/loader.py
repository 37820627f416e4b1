"""Reading a rule file, with the files that it extends and a game's own settings."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from pbp import limits
from pbp.errors import FileError, PbpError
from pbp.files import decode, read_bytes, shipped
from pbp.lines import line_of
from pbp.names import fold, hint, listed, matches
from pbp.rules.checker import Checker
from pbp.rules.compiler import Compiler, modification, modifications, optional_formula
from pbp.rules.decks import bookkeeping_for, read_deck
from pbp.rules.extending import is_outdated, with_room_made, without_outdated
from pbp.rules.program import (
    Block,
    Borne,
    Cell,
    Formula,
    Modification,
    Program,
    cell_formula,
    compile_cell,
    compile_formula,
)
from pbp.rules.ranges import key_form
from pbp.rules.rulebook import (
    BUILT_IN,
    ENTRY,
    LEVELS,
    SHUFFLE_ACTION,
    STANDING_ORDERS,
    TABLE_ACTION,
    Rules,
    argument_source,
)
from pbp.rules.schema import Action, Argument, Condition, Field, Header, Modifier, Setting, Step, Stored
from pbp.rules.shapes import Shapes
from pbp.rules.shared import BUILT_IN_SHARED
from pbp.rules.source import PlacedFault, RuleFile, Source
from pbp.rules.tables import RuleTable, part_options, with_formulas_filled
from pbp.validation import Shape

SettingValue = bool | int | float | str
_FIRST_SHIPPED = ("2d6", "d20", "dreadnaughts", "four-cities", "warriors")
_PARTS = (
    "settings",
    "sheet",
    "modifiers",
    "shared",
    "tables",
    "decks",
    "kinds",
    "items",
    "conditions",
    "arguments",
    "sequences",
    "actions",
)


class BadSetting(PbpError):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class RuleFaults(PbpError):
    """All that keeps a rule file from being used."""

    def __init__(self, faults: list[FileError]) -> None:
        faults = list({str(fault): fault for fault in faults}.values())
        more = f" (`pbp check` lists {len(faults) - 1} more.)" if len(faults) > 1 else ""
        super().__init__(f"{faults[0]}{more}")
        self.faults = faults


@cache
def shipped_rules() -> Mapping[str, Path]:
    return {path.stem: path for path in sorted((shipped("config") / "rules").glob("*.toml"))}


def locate(name: str, folder: Path, *, asker: Path | None = None) -> Path:
    """Find rules by a shipped name, or by a path from `folder`. `asker` is a file that extends them."""
    known = shipped_rules()
    ours = [path for stem, path in known.items() if fold(stem) == fold(name)]
    theirs = [path for path in (folder / name, folder / f"{name}.toml", folder / f"{name}.txt") if path.is_file()]
    # A game may have called its own file by a name before pbp shipped rules of that name.
    if ours and (ours[0].stem in _FIRST_SHIPPED or asker in theirs):
        return ours[0]
    if found := theirs or ours:
        return found[0]
    raise PbpError(f"There are no rules called “{name}”. {hint(name, known)} Or give a rule file's path.")


def load_rules(path: Path, settings: Mapping[str, SettingValue] | None = None) -> Rules:
    return rules_from(with_bases(_read(path)), settings or {})


def _read(path: Path) -> RuleFile:
    return _decoded(read_bytes(path), path)


@lru_cache(maxsize=32)
def _decoded(data: bytes, path: Path) -> RuleFile:
    return RuleFile(path, decode(data, path).content)


def with_bases(file: RuleFile) -> list[RuleFile]:
    """List a rule file, which need not have been saved, and then all that it extends."""
    return list(each_with_bases(file))


def each_with_bases(file: RuleFile) -> Iterator[RuleFile]:
    """Each file is given before it is parsed, so that one with a fault can be found."""
    seen = [file.path]
    yield file
    while base := file.table.get("extends"):
        try:
            path = locate(str(base), file.path.parent, asker=file.path)
        except PbpError as error:
            raise FileError(file.path, str(error), line=line_of(file.text, "extends")) from error
        if any(path.resolve() == earlier.resolve() for earlier in seen):
            raise FileError(file.path, f"extends {base}, which leads back here. Extend another file.")
        seen.append(path)
        file = _read(path)
        yield file


def rules_from(files: list[RuleFile], settings: Mapping[str, SettingValue]) -> Rules:
    """`files` are a rule file and then all that it extends."""
    try:
        return _compile(tuple(files), tuple(settings.items()))
    except RuleFaults:
        _blame_a_setting(tuple(files), settings)
        raise


def _blame_a_setting(files: tuple[RuleFile, ...], settings: Mapping[str, SettingValue]) -> None:
    """Where the files are sound by themselves, the fault is in what the game has set."""
    _compile(files, ())
    for name, value in settings.items():
        try:
            _compile(files, ((name, value),))
        except RuleFaults as error:
            raise BadSetting(name, error.faults[0].fault) from error


def merged_table(files: Sequence[RuleFile]) -> dict[str, Any]:
    """Give what a rule file says, with all that it takes from those that it extends."""
    merged: dict[str, Any] = {}
    for file in reversed(files):
        merged = _merge(with_room_made(merged, file.table), file.table)
    merged["examples"] = files[0].table.get("examples", [])
    for part in _PARTS:
        if isinstance(merged.get(part), dict) and part != "settings":
            merged[part] = {name: entry for name, entry in merged[part].items() if entry is not False}
    return merged


@lru_cache(maxsize=32)
def _compile(files: tuple[RuleFile, ...], overrides: tuple[tuple[str, SettingValue], ...]) -> Rules:
    merged = merged_table(files)
    top = Source(files)
    rules, faults = _build(top, merged, dict(overrides), [])
    placed = [fault for fault in faults if isinstance(fault, PlacedFault)]
    outdated = [fault for fault in placed if is_outdated(fault)]
    unfilled = [fault for fault in placed if _is_in_a_tables_text(fault, merged)]
    if outdated or unfilled:
        rules, faults = _build(top, without_outdated(merged, outdated), dict(overrides), unfilled)
    if faults:
        raise RuleFaults([*faults, *rules.table_flaws()])
    return rules


def _build(
    top: Source, merged: dict[str, Any], overrides: dict[str, SettingValue], unfilled: list[PlacedFault]
) -> tuple[Rules, list[FileError]]:
    shapes = Shapes(top)
    header = shapes.read(merged, Header)
    if header is None or shapes.has_lost_names:
        raise RuleFaults(shapes.faults)
    rules = _Builder(top, merged, header, shapes, unfilled).rules(overrides)
    if shapes.has_lost_names:
        return rules, shapes.faults
    return rules, [*shapes.faults, *Checker(rules).find_faults()]


def _is_in_a_tables_text(fault: PlacedFault, merged: dict[str, Any]) -> bool:
    """Braces there may be meant as they are written."""
    written: Any = merged
    for key in fault.source.keys:
        written = written.get(key) if isinstance(written, dict) else None
    return fault.source.keys[:1] == ("tables",) and isinstance(written, str) and not cell_formula(written)


def _merge(base: dict[str, Any], over: dict[str, Any], within: str = "") -> dict[str, Any]:
    """Tables merge key by key. Anything else, lists too, is replaced."""
    merged = dict(base)
    proper = {key_form(key): key for key in base}
    for written, value in over.items():
        key = proper.get(key_form(written), written)
        if within == "settings" and not isinstance(value, dict):
            value = {"value": value}
        old = merged.get(key)
        are_the_settings = key == "settings" and not within
        if isinstance(value, dict) and (isinstance(old, dict) or are_the_settings):
            value = _merge(old if isinstance(old, dict) else {}, value, key if not within else ".")
        merged[key] = value
    return merged


class _Builder:
    def __init__(
        self, top: Source, merged: dict[str, Any], header: Header, shapes: Shapes, unfilled: list[PlacedFault]
    ) -> None:
        self._top = top
        self._merged = merged
        self._header = header
        self._shapes = shapes
        self._unfilled = {fault.source.keys: fault for fault in unfilled}
        self._compiler = Compiler()
        self._modifies: dict[tuple[str, str], list[Modification]] = {}
        """By part and name, for each item and kind."""
        self._kinds: dict[str, dict[str, Cell]] = {}

    def rules(self, overrides: dict[str, SettingValue]) -> Rules:
        header = self._header
        shared = self._part("arguments", Argument)
        deciding = {key: value for key, value in self._merged.items() if key not in ("examples", "cast", "import")}
        settings = self._part("settings", Setting)
        if not self._shapes.faults:
            settings = _overridden(settings, overrides)
        conditions = _with_all_they_count_as(self._part("conditions", Condition))
        actions = self._actions(shared, conditions)
        tables = {name: self._table(name, entries) for name, entries in header.tables.items()}
        tables |= {name: self._deck(name, entries) for name, entries in header.decks.items()}
        actions |= _table_action(tables, actions) | _shuffle_action(list(header.decks), actions)
        return Rules(
            header=header,
            version=hashlib.sha256(repr((deciding, sorted(overrides.items()))).encode()).hexdigest()[:16],
            files=list(self._top.files),
            settings=settings,
            fields=BUILT_IN | _levels_field(conditions) | _standing_orders(actions) | self._part("sheet", Field),
            shared_fields=BUILT_IN_SHARED | bookkeeping_for(header.decks) | self._part("shared", Field),
            tables=tables,
            items={name: self._item("items", name, ()) for name in header.items},
            conditions=conditions,
            actions=actions,
            program=self._program(settings, conditions, actions),
            unfilled_texts=list(self._unfilled.values()),
        )

    def _program(
        self, settings: dict[str, Setting], conditions: dict[str, Condition], actions: dict[str, Action]
    ) -> Program:
        header = self._header
        compiler = self._compiler
        at = self._top.at
        sequences = self._part("sequences", list[Step])
        return Program(
            always=compiler.block(header.always, at("always")),
            at=compiler.hooks(header.at, at("at")),
            once_at=compiler.hooks(header.once_at, at("once_at")),
            actions={
                name: compiler.action(action, at("actions", name), self._defaults(name, action))
                for name, action in actions.items()
            },
            conditions={
                name: compiler.condition(name, one, at("conditions", name)) for name, one in conditions.items()
            },
            sequences={name: compiler.block(steps, at("sequences", name)) for name, steps in sequences.items()},
            formulas={name: compile_formula(one, at("formulas", name)) for name, one in header.formulas.items()},
            settings={name: compile_cell(setting.value, at("settings", name)) for name, setting in settings.items()},
            modifiers=self._modifiers(conditions, actions),
            before_initiative=compiler.block(header.fight.steps, at("fight", "steps")),
            initiative=optional_formula(header.fight.initiative, at("fight"), "initiative"),
            ties=[compile_formula(tie, at("fight", "ties", place)) for place, tie in enumerate(header.fight.ties)],
            turn_ends=optional_formula(header.fight.turn_ends, at("fight"), "turn_ends"),
            sells_for=optional_formula(header.trade.sells_for, at("trade"), "sells_for"),
            after_trade=compiler.block(header.trade.after, at("trade", "after")),
            hurt=compiler.block(header.harm.hurt, at("harm", "hurt")),
            heal=compiler.block(header.harm.heal, at("harm", "heal")),
            creation_limits=compiler.block(header.creation.limits, at("creation", "limits")),
            on_answers=compiler.on_answers,
            answers=frozenset(compiler.answers),
        )

    def _modifiers(self, conditions: dict[str, Condition], actions: dict[str, Action]) -> list[Borne]:
        found = [
            Borne(modification(modifier, self._top.at("modifiers", name)), "rule", name.replace("_", " "))
            for name, modifier in self._header.modifiers.items()
        ]
        for name, condition in conditions.items():
            source = self._top.at("conditions", name, "modifies")
            found += [Borne(one, "condition", name) for one in modifications(condition.modifies, source)]
        for name in self._header.items:
            found += [Borne(one, "item", name) for one in self._modifies["items", name]]
        for action, spec in actions.items():
            for name, argument in spec.arguments.items():
                source = argument_source(self._header, self._top, action, name).at("modifies")
                found += [Borne(one, "argument", name, action) for one in modifications(argument.modifies, source)]
        return found

    def _defaults(self, name: str, action: Action) -> dict[str, Formula]:
        defaults = {}
        for key, argument in action.arguments.items():
            source = argument_source(self._header, self._top, name, key)
            if default := optional_formula(argument.default, source, "default"):
                defaults[key] = default
        return defaults

    def _part(self, part: str, shape: type[Shape]) -> dict[str, Shape]:
        return self._entries(getattr(self._header, part), shape, part)

    def _entries(self, entries: dict[str, Any], shape: type[Shape], *place: str) -> dict[str, Shape]:
        found = {name: self._shapes.read(entry, shape, *place, name) for name, entry in entries.items()}
        return {name: entry for name, entry in found.items() if entry is not None}

    def _actions(self, shared: dict[str, Argument], conditions: dict[str, Condition]) -> dict[str, Action]:
        actions = {}
        for name, written in self._header.actions.items():
            own = {}
            # Arguments are read one by one, so that a fault in one is placed at it.
            if isinstance(written, dict) and isinstance(written.get("arguments"), dict):
                own = self._entries(written["arguments"], Argument, "actions", name, "arguments")
                written = written | {"arguments": {}}
            if action := self._shapes.read(written, Action, "actions", name):
                arguments = self._taken(name, action, shared) | own
                if action.reacts_to:
                    arguments[ENTRY] = Argument(
                        optional=True, min=1, about="The roll's number, if it could be several."
                    )
                alike = [key for key, one in conditions.items() if not set(one.counts_as).isdisjoint(action.despite)]
                alike = [key for key in alike if not conditions[key].out]
                actions[name] = msgspec.structs.replace(action, arguments=arguments, despite=[*action.despite, *alike])
        return actions

    def _table(self, table: str, entries: dict[str, Any]) -> RuleTable:
        written = part_options(entries)
        source = self._top.at("tables", table)

        def cell(value: Any, *keys: str) -> Cell:
            compiled = self._cell(value, "tables", table, *keys)
            place = source.at(*keys)
            is_filled = written.is_random and place.keys not in self._unfilled
            return with_formulas_filled(compiled, place) if is_filled else compiled

        rows: dict[str, Cell | dict[str, Cell]] = {}
        for name, row in written.rows.items():
            if isinstance(row, dict):
                rows[name] = {key: cell(value, name, key) for key, value in row.items()}
            else:
                rows[name] = cell(row, name)
        return RuleTable(table, rows, {key: cell(value, key) for key, value in written.options.items()}, source)

    def _deck(self, deck: str, entries: dict[str, Any]) -> RuleTable:
        source = self._top.at("decks", deck)
        if fold(deck) in map(fold, self._header.tables):
            self._shapes.faults.append(source.fault(f"a table is called {deck} too. Give one of them another name."))
        written = read_deck(entries, self._shapes, self._top, deck)
        rows: dict[str, Cell | dict[str, Cell]] = {
            card: {key: self._cell(value, "decks", deck, card, key) for key, value in row.items()}
            for card, row in written.cards.items()
        }
        return RuleTable(deck, rows, {"hidden": written.hidden}, source, is_deck=True)

    def _cell(self, cell: Any, *place: str) -> Cell:
        source = self._top.at(*place)
        if isinstance(cell, str | int | float):
            return compile_cell(cell, source)
        if isinstance(cell, list) and any(isinstance(member, dict) for member in cell):
            return self._compiler.block(self._shapes.read(cell, list[Step], *place) or [], source)
        shape: Any = Stored
        stored = self._shapes.read(cell, shape, *place)
        return "" if stored is None else compile_cell(stored, source)

    def _item(self, part: str, name: str, within: tuple[str, ...]) -> dict[str, Cell]:
        """Give an item, or a kind, all that its own kind has."""
        properties = dict(getattr(self._header, part)[name])
        self._modifies[part, name] = []
        if _are_modifiers(properties.get("modifies")):
            modifiers = self._shapes.read(properties.pop("modifies"), list[Modifier], part, name, "modifies")
            self._modifies[part, name] = modifications(modifiers or [], self._top.at(part, name, "modifies"))
        own = {key: self._cell(cell, part, name, key) for key, cell in properties.items()}
        if (kind := own.get("kind")) is None:
            return own
        if not isinstance(kind, str) or kind not in self._header.kinds or kind in within:
            others = [other for other in self._header.kinds if other not in within]
            written = getattr(self._header, part)[name]["kind"]
            source = self._top.at(part, name, "kind")
            self._shapes.faults.append(source.fault(f"kind cannot be {written}. {hint(str(written), others)}"))
            return own
        if kind not in self._kinds:
            self._kinds[kind] = self._item("kinds", kind, (*within, kind))
        self._modifies[part, name] += self._modifies["kinds", kind]
        item = self._kinds[kind] | {kind: True}
        for key, cell in own.items():
            item[key] = _added_up(item.get(key), cell)
        return item

    def _taken(self, name: str, action: Action, shared: dict[str, Argument]) -> dict[str, Argument]:
        for taken in action.takes:
            if taken not in self._header.arguments:
                source = self._top.at("actions", name, "takes")
                self._shapes.faults.append(source.fault(f"{taken} is not under [arguments]. {hint(taken, shared)}"))
        # One that is unknown is still a name, so that its uses are not blamed as well.
        return {taken: shared.get(taken, Argument()) for taken in action.takes}


def _are_modifiers(cell: Any) -> bool:
    """An item's properties are free to be named, so one called `modifies` may also be a value or steps."""
    return isinstance(cell, list) and any(isinstance(one, dict) and one.keys() & {"on", "against"} for one in cell)


def _with_all_they_count_as(conditions: dict[str, Condition]) -> dict[str, Condition]:
    """Follow `counts_as` to its end. A condition stops its holder if any of those does."""
    completed = {}
    for name, condition in conditions.items():
        names = [name]
        for one in names:
            if one in conditions:
                names += [other for other in conditions[one].counts_as if other not in names]
        counted = [conditions[one] for one in names if one in conditions]
        completed[name] = msgspec.structs.replace(
            condition,
            counts_as=names[1:],
            cannot_act=any(one.cannot_act for one in counted),
            out=any(one.out for one in counted),
        )
    return completed


def _levels_field(conditions: dict[str, Condition]) -> dict[str, Field]:
    names = [name for name, condition in conditions.items() if condition.levels]
    return {LEVELS: Field(names=names, min=0, default=0)} if names else {}


def _standing_orders(actions: dict[str, Action]) -> dict[str, Field]:
    reactions = [name for name, action in actions.items() if action.reacts("own") or action.reacts("against")]
    about = "The reactions that are used without asking."
    return {STANDING_ORDERS: Field(kind="list", choices=reactions, about=about)} if reactions else {}


def _table_action(tables: dict[str, RuleTable], actions: dict[str, Action]) -> dict[str, Action]:
    public = [name for name, table in tables.items() if table.is_public]
    taken = _words_of(actions)
    if not public or TABLE_ACTION in taken:
        return {}
    decks = [name for name in public if tables[name].is_deck]
    numbered = [name for name in public if not tables[name].is_weighted and name not in decks]
    rows = [row for name in numbered for row in tables[name].rows.values()]
    arguments = {"name": Argument(kind="text", choices=public)}
    if any(isinstance(row, dict) for row in rows):
        arguments["column"] = Argument(kind="text", optional=True)
    if not decks:
        return {TABLE_ACTION: Action(steps=[], about="Roll on a random table.", arguments=arguments)}
    arguments["count"] = Argument(optional=True, min=1, max=limits.REPEATS)
    also = [] if "draw" in taken else ["draw"]
    about = "Draw from a deck, or roll on a random table."
    return {TABLE_ACTION: Action(steps=[], about=about, also=also, arguments=arguments)}


def _shuffle_action(decks: list[str], actions: dict[str, Action]) -> dict[str, Action]:
    if not decks or SHUFFLE_ACTION in _words_of(actions):
        return {}
    arguments = {"deck": Argument(kind="text", choices=decks, optional=len(decks) == 1)}
    about = "Put back into a deck all cards that are not in a hand."
    return {SHUFFLE_ACTION: Action(steps=[], about=about, gm_only=True, arguments=arguments)}


def _words_of(actions: dict[str, Action]) -> set[str]:
    return {fold(word) for name, action in actions.items() for word in (name, *action.also)}


def _added_up(inherited: Cell | None, own: Cell) -> Cell:
    """Lists add up from a kind to its item. Other properties replace."""
    if isinstance(inherited, Block) and isinstance(own, Block):
        return Block(inherited.steps + own.steps)
    if isinstance(inherited, list) and isinstance(own, list):
        return inherited + own
    return inherited if isinstance(inherited, Block) and own == [] else own


def _overridden(settings: dict[str, Setting], overrides: dict[str, SettingValue]) -> dict[str, Setting]:
    for written, value in overrides.items():
        name = next((name for name in settings if fold(name) == fold(written)), None)
        if name is None:
            raise BadSetting(written, f"these rules have no setting {written}. {hint(written, settings)}")
        settings[name] = msgspec.structs.replace(settings[name], value=_setting_value(written, settings[name], value))
    return settings


def _setting_value(name: str, setting: Setting, value: SettingValue) -> SettingValue:
    if setting.choices:
        if len(found := matches(str(value), setting.choices)) != 1:
            raise BadSetting(name, f"{name} must be {listed(setting.choices, 'or')}.")
        return found[0]
    if cell_formula(setting.value) and not cell_formula(value):
        if cell_formula(dice := str(value).strip().lower()):
            return dice
        if not str(value).lstrip("+-").isdigit():
            raise BadSetting(name, f"{name} must be dice, such as {setting.value}, or a number.")
        return f"={value}"
    if isinstance(setting.value, str):
        return str(value)
    shape: Any = bool if isinstance(setting.value, bool) else int | float
    try:
        converted: SettingValue = msgspec.convert(
            value.strip().lstrip("+") if isinstance(value, str) else value, shape, strict=False
        )
    except msgspec.ValidationError as error:
        raise BadSetting(name, f"{name} must be {'true or false' if shape is bool else 'a number'}.") from error
    return converted
