"""A loaded set of rules, with its names indexed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple, TypeVar

from pbp.errors import FileError
from pbp.names import fold
from pbp.rules.moments import BEFORE_POST, MINUTES_IN, OF_A_FIGHT, UNITS, fixed_length, unit_of
from pbp.rules.program import Cell, Program
from pbp.rules.schema import Action, Argument, Condition, Field, Header, Setting
from pbp.rules.shared import CARDS_DRAWN, CARDS_UNSEEN, SHARED, TRACKER_SIZES
from pbp.rules.source import RuleFile, Source
from pbp.rules.tables import RuleTable

Part = TypeVar("Part")

STANDING_ORDERS = "standing_orders"
ENTRY = "entry"
"""The argument by which a reaction names its roll."""
# A sheet may hold notes under any name, so each key that pbp has added since its first release starts with pbp_.
COUNTED_IN = "pbp_counted_in"
READY_IN = "pbp_ready_in"
READY_AT = "pbp_ready_at"
LASTS_UNTIL = "pbp_lasts_until"
LEVELS = "pbp_condition_levels"
MACROS = "pbp_macros"
RETIRED = "pbp_retired"
AWAITS_APPROVAL = "pbp_awaits_approval"
# What every sheet may hold, whatever the rules.
BUILT_IN = {
    "name": Field(kind="text"),
    "player": Field(kind="text", optional=True, about="The player's forum account. Without one, it is the GM's."),
    "aliases": Field(kind="list", about="Other names that the character answers to."),
    "conditions": Field(kind="list"),
    "shown": Field(kind="flag", about="Show this NPC's hidden values to the players."),
    RETIRED: Field(kind="flag", label="out of the story", about="Has retired, and is kept only for the record."),
    AWAITS_APPROVAL: Field(kind="flag"),
    MACROS: Field(kind="text", label="macros", open=True, optional=True, hidden=True),
    "caused_by": Field(kind="list", open=True),
    "turns_left": Field(open=True, min=0),
    COUNTED_IN: Field(kind="text", open=True, optional=True),
    LASTS_UNTIL: Field(open=True, min=0, optional=True),
    READY_IN: Field(open=True, min=0, optional=True),
    READY_AT: Field(open=True, min=0, optional=True),
}
BOOKKEEPING = (
    "caused_by",
    "turns_left",
    COUNTED_IN,
    LASTS_UNTIL,
    READY_IN,
    READY_AT,
    LEVELS,
    MACROS,
    AWAITS_APPROVAL,
)
"""What pbp keeps on a sheet for itself."""
_SHARED_BOOKKEEPING = (TRACKER_SIZES, CARDS_DRAWN, CARDS_UNSEEN)
"""And among the shared values. A sheet is free to use these names."""
TABLE_ACTION = "table"
"""Rules with a public table get this action, unless they use the word themselves."""
SHUFFLE_ACTION = "shuffle"
"""And so it is with a deck."""
SIMPLE_ARGUMENTS = ("number", "bonus", "text", "flag", "character", "item")
# A pattern that starts with a word is found many times faster than one that starts with the space before it.
_LENGTHS_BY_THE_CLOCK = [re.compile(rf"""{unit}(?<=\s{unit})s?\s*["']""") for unit in MINUTES_IN]


class Definition(NamedTuple):
    """What a name stands for in the rules, if it is no value of a sheet."""

    sort: str
    proper_name: str


_UNDEFINED = Definition("", "")


def by_fold(parts: Mapping[str, Part]) -> dict[str, tuple[str, Part]]:
    return {fold(name): (name, part) for name, part in parts.items()}


@dataclass(frozen=True, eq=False)
class Rules:
    header: Header
    version: str
    """A digest of all that decides results."""
    files: list[RuleFile]
    """The file itself, then those that it extends."""
    settings: dict[str, Setting]
    fields: dict[str, Field]
    shared_fields: dict[str, Field]
    tables: dict[str, RuleTable]
    """With the decks."""
    items: dict[str, dict[str, Cell]]
    """Each item's properties, with those of its kinds. Each kind is itself a property that is true."""
    conditions: dict[str, Condition]
    actions: dict[str, Action]
    """Each with all of its arguments in `arguments`, the shared ones too."""
    program: Program
    mixes_decks: bool = True
    """Worked examples keep the cards in order even after a secret draw, so that their dice say which card comes."""
    unfilled_texts: list[FileError] = field(default_factory=list)
    """Why braces in the tables' texts are left as they are written."""
    _spellings: dict[str, dict[str, str]] = field(default_factory=dict)

    @cached_property
    def shared(self) -> "Rules":
        """These rules as they apply to the game's shared values, whose fields take the place of a sheet's."""
        return replace(self, fields=self.shared_fields, _spellings={})

    def of(self, holder: str) -> "Rules":
        """Give the rules for the values of a character, or of `SHARED`."""
        return self.shared if holder == SHARED else self

    def is_bookkeeping(self, key: str) -> bool:
        is_shared = self.fields is self.shared_fields
        return key.partition(".")[0] in (_SHARED_BOOKKEEPING if is_shared else BOOKKEEPING)

    def holder_of(self, name: str, character: str) -> str:
        """Tell whose value or group a name means: that character's, unless only the shared values have it."""
        return SHARED if fold(name) in self._only_shared else character

    @cached_property
    def _only_shared(self) -> frozenset[str]:
        return self.shared.own_names - self.own_names

    def is_value(self, word: str) -> bool:
        """Tell whether a folded name is that of a value which the rules declare, a sheet's or a shared one."""
        return word in self.keys or (word != "day" and word in self.shared.keys)

    def defines(self, word: str) -> bool:
        """Tell whether the rules have a use of their own for a folded name, which then comes before pbp's."""
        return self.is_value(word) or word in self.definitions

    @cached_property
    def group_spellings(self) -> dict[str, str]:
        return {fold(group): group for group in self.fields if self.is_group(group)}

    @cached_property
    def own_names(self) -> frozenset[str]:
        return frozenset([*self.keys, *map(fold, self.fields)])

    def row(self, table: str, name: str) -> tuple[str, Cell | dict[str, Cell]] | None:
        if table == "item":
            return self._items.get(fold(name))
        return self.tables[table].named(name) if table in self.tables else None

    @cached_property
    def _items(self) -> dict[str, tuple[str, dict[str, Cell]]]:
        return by_fold(self.items)

    @cached_property
    def item_spellings(self) -> dict[str, str]:
        return {folded: name for folded, (name, _) in self._items.items()}

    def card(self, name: str) -> tuple[str, Cell | dict[str, Cell]] | None:
        """Find a card in any deck. A sheet holds it by its name alone."""
        return next(filter(None, [self.row(deck, name) for deck in self.header.decks]), None)

    def leaves_to_chance(self, name: str) -> bool:
        """`roll(…)` rolls on a table and `draw(…)` draws, unless the rules have a table or a group of that name."""
        return fold(name) in ("roll", "draw") and self.definition(name).sort not in ("table", "group")

    def takes_keys(self, word: str) -> bool:
        """Tell whether a folded name is that of a table, a group or a list, and so is no function here."""
        for rules in (self, self.shared):
            spec = rules.field_of(rules.keys.get(word, ""))
            if rules.definition(word).sort in ("table", "group") or (spec and spec.kind == "list"):
                return True
        return False

    @cached_property
    def hands(self) -> dict[str, list[str]]:
        """For each deck, the lists that hold its cards: those that say so, and any private ones that do not say."""
        lists = {name: spec for name, spec in self.fields.items() if spec.kind == "list" and not spec.is_group}
        return {
            deck: [name for name, spec in lists.items() if spec.choices == deck or (spec.private and not spec.choices)]
            for deck in self.header.decks
        }

    @cached_property
    def modifiers(self) -> dict[str, list[int]]:
        """For each folded name that is modified, the places of its modifiers among the program's."""
        places: dict[str, list[int]] = {}
        for place, borne in enumerate(self.program.modifiers):
            for name in (*borne.modification.on, *borne.modification.against):
                places.setdefault(fold(name), []).append(place)
        return places

    @cached_property
    def counted_as(self) -> dict[str, set[str]]:
        """For each condition, itself and all that count as it."""
        counted = {name: {name} for name in self.conditions}
        for name, condition in self.conditions.items():
            for other in filter(counted.__contains__, condition.counts_as):
                counted[other].add(name)
        return counted

    @cached_property
    def item_fields(self) -> list[str]:
        """The values of a sheet that hold items."""
        kinds = ["item", *self.header.kinds]
        return [name for name, spec in self.fields.items() if spec.choices in kinds and not spec.is_group]

    def settings_out_of_range(self) -> list[str]:
        faults = [(setting.range_fault(name), setting.value) for name, setting in self.settings.items()]
        return [f"The setting {fault} It is {value}: change it under [settings]." for fault, value in faults if fault]

    def table_flaws(self) -> list[FileError]:
        """List gaps, overlaps and faulty texts. They spoil only their own table, so the rules load all the same."""
        return [*(flaw for table in self.tables.values() for flaw in table.flaws()), *self.unfilled_texts]

    def is_built_in(self, action: str) -> bool:
        return action in (TABLE_ACTION, SHUFFLE_ACTION) and action not in self.header.actions

    def needs_actor(self, action: str) -> bool:
        return not self.is_built_in(action) and (action not in self.actions or self.actions[action].needs_character)

    @cached_property
    def naming_characters(self) -> frozenset[str]:
        """The fields whose values are characters' names."""
        return frozenset(name for name, spec in self.fields.items() if spec.choices == "character")

    def spellings(self, key: str) -> dict[str, str]:
        """Give the names that a sheet's text or list may choose from, by their folded form."""
        name = key.partition(".")[0]
        if name not in self.fields:
            return {}
        if name not in self._spellings:
            choices = self.conditions if name == "conditions" else self.names_in(self.fields[name].choices)
            self._spellings[name] = {}
            for choice in choices:
                self._spellings[name].setdefault(fold(choice), choice)
        return self._spellings[name]

    def names_in(self, source: list[str] | str) -> list[str]:
        """List the names that a list, a table, a kind of item or "item" stands for."""
        if isinstance(source, list):
            return source
        if source in self.tables:
            return list(self.tables[source].rows)
        return [name for name, item in self.items.items() if source == "item" or item.get(source) is True]

    def field_of(self, key: str) -> Field | None:
        """Find the field of a sheet's key: "hp", or "skills.Stealth" for a member of a group."""
        return self.fields.get(key.partition(".")[0])

    def tied_to(self, key: str) -> list[str]:
        """List a key with those that limit it or that it limits, as hit points and their maximum."""
        return [key, *(other for pair in self._limits if key in pair for other in pair if other != key)]

    def limit_of(self, key: str, written: str) -> str:
        """Give the key of the value that limits another. A group limits a group, member by member."""
        return self.keys.get(fold(written)) or f"{written}.{key.partition('.')[2]}"

    @cached_property
    def _limits(self) -> list[tuple[str, str]]:
        fields = [(key, self.fields[key.partition(".")[0]]) for key in set(self.keys.values())]
        return [
            (key, self.limit_of(key, bound))
            for key, spec in fields
            for bound in (spec.min, spec.max)
            if isinstance(bound, str)
        ]

    @cached_property
    def limited_by_others(self) -> frozenset[str]:
        """The fields whose least or most is another value of the sheet."""
        return frozenset(name for name, spec in self.fields.items() if str in (type(spec.min), type(spec.max)))

    def label(self, key: str) -> str:
        group, _, member = key.partition(".")
        return member or (group in self.fields and self.fields[group].label) or group.replace("_", " ")

    def members(self, group: str, sheet: Iterable[str] = ()) -> list[str]:
        """List the names in a group: the rules' own, then any more on this sheet."""
        prefix = f"{group}."
        extra = [key.removeprefix(prefix) for key in self._undeclared(sheet) if key.startswith(prefix)]
        return list(self._members[group] | dict.fromkeys(extra))

    def _undeclared(self, sheet: Iterable[str]) -> Iterable[str]:
        return filterfalse(self.declared_keys.__contains__, sheet)

    @cached_property
    def declared_keys(self) -> frozenset[str]:
        """The keys of the single values and the members that the rules name, apart from the levels of conditions."""
        groups = [group for group in self._groups if group != LEVELS]
        members = [f"{group}.{member}" for group in groups for member in self._members[group]]
        singles = [name for name in self.fields if name not in self._groups and "." not in name]
        return frozenset([*members, *singles])

    @cached_property
    def _members(self) -> dict[str, dict[str, None]]:
        return {name: dict.fromkeys(self.names_in(spec.names)) for name, spec in self.fields.items()}

    def member_key(self, group: str, name: str, sheet: Iterable[str]) -> str:
        """Give the key of a group's member, in its proper spelling if the rules or this sheet know it."""
        prefix = f"{group}."
        wanted = fold(group + name)
        known = self.keys.get(wanted, "")
        if known.startswith(prefix):
            return known
        # Every declared key is among `keys`, so if the name is not, only the others can match it.
        candidates = sheet if known else self._undeclared(sheet)
        for key in candidates:
            if key.startswith(prefix) and fold(key) == wanted:
                return key
        return prefix + name

    @cached_property
    def keys(self) -> dict[str, str]:
        """The sheet's key for each folded name: a field's, a label, or a group member's alone or after its group."""
        keys: dict[str, str] = {}
        for name, spec in reversed(self.fields.items()):
            if not spec.is_group:
                continue
            others = spec.also if isinstance(spec.also, dict) else {}
            for written, member in ({member: member for member in self.members(name)} | others).items():
                keys[fold(name + written)] = f"{name}.{member}"
                if spec.is_number or spec.kind == "dice" or name in self.header.shared:
                    keys[fold(written)] = f"{name}.{member}"
        for name, spec in self.fields.items():
            if not spec.is_group:
                keys |= dict.fromkeys(map(fold, (*spec.also, spec.label or name, name)), name)
        return keys

    def key_for(self, name: str, sheet: Iterable[str]) -> str | None:
        """Find the key that a name means, among the rules' own and any more on this sheet."""
        wanted = fold(name)
        if not wanted:
            return None
        if wanted in self.keys:
            return self.keys[wanted]
        for key in sheet:
            if wanted in (fold(key), fold(key.partition(".")[2])) and not self.is_bookkeeping(key):
                return key
        return None

    def definition(self, name: str) -> Definition:
        return self.definitions.get(fold(name), _UNDEFINED)

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """By folded name."""
        sorts: dict[str, Iterable[str]] = {
            "table": self.tables,
            "group": [name for name, spec in self.fields.items() if spec.is_group],
            "setting": self.settings,
            "condition": self.conditions,
            "formula": self.header.formulas,
        }
        return {fold(name): Definition(sort, name) for sort, names in sorts.items() for name in names}

    @cached_property
    def action_names(self) -> dict[str, str]:
        return {fold(word): name for name, action in self.actions.items() for word in (*action.also, name)}

    @cached_property
    def units(self) -> tuple[str, ...]:
        """All that a length can be counted in."""
        return (*UNITS, *MINUTES_IN, *map(unit_of, self.header.moments))

    def goes_by_the_clock(self, unit: str) -> bool:
        """Rules with a moment of their own called hour count in those."""
        return unit in MINUTES_IN and unit not in map(unit_of, self.header.moments)

    @cached_property
    def cooldown_units(self) -> dict[str, str]:
        """By action, apart from those that go by the clock."""
        lengths = {name: fixed_length(action.cooldown) for name, action in self.actions.items()}
        return {name: length[1] for name, length in lengths.items() if length and length[1] not in MINUTES_IN}

    @cached_property
    def reads_post(self) -> bool:
        """They ask for its length or its time, or have a length that starts from that time."""
        text = self._text_in_small_letters
        return self._may_look_into("post") or any(length.search(text) for length in _LENGTHS_BY_THE_CLOCK)

    @cached_property
    def reads_round(self) -> bool:
        return self._may_look_into("fight")

    @cached_property
    def looks_back(self) -> bool:
        """A reaction may read the names of its roll, or an action those of its answer."""
        return self._may_look_into("earlier") or self._may_look_into("answer")

    def _may_look_into(self, name: str) -> bool:
        """A false yes costs only a little work and room, so it is enough to search the text."""
        return bool(re.search(rf"{name}\.\w", self._text_in_small_letters))

    @cached_property
    def _text_in_small_letters(self) -> str:
        return "\n".join(file.text for file in self.files).lower()

    @cached_property
    def moments_in_use(self) -> frozenset[str]:
        """The moments at which the rules run steps or refill something."""
        program = self.program
        hooks = [program.at, program.once_at, *(script.at for script in program.conditions.values())]
        refills = {spec.refills for spec in (*self.fields.values(), *self.shared_fields.values()) if spec.refills}
        refills = {BEFORE_POST if moment == "post" else moment for moment in refills}
        after_fights = {"fight_end"} if refills.intersection(OF_A_FIGHT) else set()
        return frozenset({moment for steps in hooks for moment in steps} | refills | after_fights)

    @property
    def tells_rests_apart(self) -> bool:
        lengths = [fixed_length(condition.lasts) for condition in self.conditions.values()]
        units = {*self.cooldown_units.values(), *(length[1] for length in lengths if length)}
        return any(name.endswith(("_rest", " rest")) for name in self.moments_in_use | units)

    @property
    def answers(self) -> frozenset[str]:
        return self.program.answers

    def all_cells(self) -> list[tuple[tuple[str, ...], str, Cell]]:
        """List every property of an item or of a table's row: the keys of its row, its name and its value."""
        rows: dict[tuple[str, ...], dict[str, Cell]] = {("items", name): item for name, item in self.items.items()}
        for table in self.tables.values():
            part = "decks" if table.is_deck else "tables"
            for name, row in table.rows.items():
                rows[part, table.name, name] = row if isinstance(row, dict) else {"value": row}
        return [(keys, name, cell) for keys, row in rows.items() for name, cell in row.items()]

    def choice_named(self, action: str, word: str) -> str:
        """Give the proper name of an action's argument that is a choice, from its folded one."""
        arguments = self.actions[action].arguments if action in self.actions else {}
        return next((name for name, one in arguments.items() if fold(name) == word and one.is_choice), "")

    def argument_source(self, action: str, name: str) -> Source:
        return argument_source(self.header, Source(tuple(self.files)), action, name)

    def choices(self, argument: Argument, sheet: Iterable[str] = ()) -> list[str]:
        """List the names that an argument may be given, apart from characters'. `sheet` is its group's holder's."""
        if argument.choices or argument.kind in ("number", "bonus", "text", "flag", "character"):
            return argument.choices
        holder = self.of(self.holder_of(argument.kind, ""))
        if holder.is_group(argument.kind):
            return holder.members(argument.kind, sheet)
        own = self.members(argument.or_in, sheet) if argument.or_in else []
        return list(dict.fromkeys([*self.names_in(argument.kind), *own]))

    def is_listed_member(self, argument: Argument, name: str) -> bool:
        """Tell, without listing an argument's choices, that a name is one as the rules spell it."""
        is_of_group = argument.is_choice and not argument.choices
        return is_of_group and f"{argument.kind}.{name}" in self.declared_keys

    def is_group(self, name: str) -> bool:
        return name in self._groups

    @cached_property
    def _groups(self) -> frozenset[str]:
        return frozenset(name for name, spec in self.fields.items() if spec.is_group)


def argument_source(header: Header, top: Source, action: str, name: str) -> Source:
    """An argument is written in its action, or else among the shared ones."""
    is_own = name in header.actions.get(action, {}).get("arguments", {})
    return top.at("actions", action, "arguments", name) if is_own else top.at("arguments", name)
