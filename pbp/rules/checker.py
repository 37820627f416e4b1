"""Finding unknown names and unreadable formulas in rules before any player meets them."""

import re
from collections.abc import Collection

from msgspec import Struct

from pbp.dice.operators import FUNCTIONS
from pbp.dice.readings import READINGS
from pbp.dice.tree import Constant, Name, Part
from pbp.names import fold, hint, is_slip, shorten
from pbp.rules import functions
from pbp.rules.decks import OWN_CELLS
from pbp.rules.import_hints import check_hints
from pbp.rules.moments import MOMENTS, fixed_length, how_to_write
from pbp.rules.orders import COMPANIES, Posted
from pbp.rules.program import Block, Cell, Formula, Modification, Script, Text
from pbp.rules.rulebook import BOOKKEEPING, RETIRED, SIMPLE_ARGUMENTS, Rules
from pbp.rules.schema import Action
from pbp.rules.source import PlacedFault, Source
from pbp.rules.tables import Phrase

_SUM_WITH_DICE = re.compile(r"^\w+ ?[-+*/] ?\d*d\d+")
_READ_BY_PBP = ("kind", "price", "weight", "outcome", "critical", "verdict", "say")
_SEEN_BY_REACTIONS = ("actor", "action", "total", "against", "outcome", "critical")
_ALWAYS_THERE = (
    "me", "actor", "before", "outcome", "critical", "in_fight", "reactions", "post", "all_items", *COMPANIES,
    "fight", "true", "false",
)  # fmt: skip


class _Section(Struct):
    """Formulas that share their variables."""

    formulas: list[Formula] = []
    variables: list[str] = []


class Checker:
    """Verbs tell it what they define and use. Names are judged once all of them are known."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._source = Source(tuple(rules.files))
        self._faults: list[PlacedFault] = []
        self._section = _Section()
        self.modifiable = ["total", "initiative", *rules.actions, *rules.program.formulas]
        self._cells = rules.all_cells()
        self._sheet = [*rules.fields, *(rules.label(key) for key in rules.keys.values())]
        self._shared = [*rules.shared.fields, *map(rules.shared.label, rules.shared.keys.values())]
        self._defined = [*self._sheet, *self._shared, *(name for _, name in rules.definitions.values()), *_ALWAYS_THERE]
        properties = dict.fromkeys(key for _, key, _ in self._cells)
        self._parts = [*properties, *rules.header.kinds, "die", "value", "name", "size", *READINGS]
        self._folded = {*map(fold, self._defined), *rules.keys}
        self._folded_parts = self._folded.union(map(fold, self._parts))
        self.revised: list[tuple[Source, str]] = []
        """The names that reactions change or reroll."""
        self._parts_used: set[str] = set()
        self._own_names: dict[int, list[str]] = {}
        """By the id of a formula."""
        self._bundles: dict[str, list[str]] = {}
        """The names that stand behind one, such as `post.words`."""
        self._argument_kinds = [*SIMPLE_ARGUMENTS, *filter(rules.is_group, rules.fields), *rules.tables]
        self._argument_kinds += [*rules.header.kinds, *filter(rules.shared.is_group, rules.shared.fields)]
        self._carriers = [*rules.fields, *rules.header.shared]
        self._characters = {"me", "actor"}
        for action in rules.actions.values():
            self._characters.update(name for name, spec in action.arguments.items() if spec.kind == "character")

    def find_faults(self) -> list[PlacedFault]:
        program = self.rules.program
        shared = self._section
        self._shared_parts()
        check_hints(self, self._source)
        actions = [self._action(name, action) for name, action in self.rules.actions.items()]
        named = [*_SEEN_BY_REACTIONS, "name", *(name for section in (shared, *actions) for name in section.variables)]
        self._bundles = {"earlier": named, "answer": named, "post": list(Posted.__struct_fields__), "fight": ["round"]}
        actions += [
            self._harm(),
            self._selling(),
            self._steps(program.after_trade),
            self._steps(program.creation_limits),
        ]
        for section in actions:
            self._judge(section.formulas, section.variables + shared.variables)
        # Shared steps run inside any action, so they may use any action's names.
        self._judge(shared.formulas, [name for section in (shared, *actions) for name in section.variables])
        self._judge([program.initiative, *program.ties] if program.initiative else program.ties, shared.variables)
        for source, name in self.revised:
            if fold(name) not in map(fold, self.modifiable):
                self.fault(source, f'no step has let = "{name}". {hint(name, self.modifiable)}')
        self._sheet_and_header()
        self._trade_and_players()
        self._moments()
        self._modified_names()
        self._unused_properties()
        return self._faults

    def block(self, block: Block) -> None:
        for step in block.steps:
            step.check(self)

    def define(self, variable: str) -> None:
        self._section.variables.append(variable)

    def define_part(self, name: str) -> None:
        """Allow a name after a character's, as in `it.roll`, and by itself for `me`."""
        self.define(name)
        self._parts.append(name)
        self._folded_parts.add(fold(name))

    def is_defined(self, name: str) -> bool:
        return fold(name) in self._folded

    def formulas(self, *formulas: Formula | None) -> None:
        self._section.formulas += filter(None, formulas)

    def formulas_with(self, names: list[str], *formulas: Formula | None) -> None:
        """Check formulas that have these names to themselves."""
        self.formulas(*formulas)
        self._own_names |= dict.fromkeys(map(id, formulas), names)

    def texts(self, *texts: Text) -> None:
        for text in texts:
            self.formulas(*(part for part in text.parts if isinstance(part, Formula)))

    def place(self, formula: Formula) -> None:
        """Check a formula that must stand for a value on a sheet."""
        self.formulas(formula)
        if formula.written in self._characters:
            example = f"{formula.written}.{self.rules.header.health or 'name'}"
            self.fault(formula.source, f"say which of {formula.written}'s values changes, as in {example}.")

    def known(self, source: Source, name: str, names: Collection[str]) -> None:
        if name and name not in names:
            self.fault(source, f"nothing is called {name}. {hint(name, names)}")

    def length(self, source: Source, key: str, unit: str) -> None:
        if unit and unit not in self.rules.units:
            self.fault(source, f"{how_to_write(key)}.")

    def fault(self, source: Source, message: str) -> None:
        self._faults.append(source.fault(message))

    def _shared_parts(self) -> None:
        program = self.rules.program
        for block in (program.always, *program.sequences.values(), *program.at.values(), *program.once_at.values()):
            self.block(block)
        self.block(program.before_initiative)
        for script in program.conditions.values():
            self._script(script)
        self.formulas_with([functions.EACH_MEMBER], *program.formulas.values())
        self.formulas(program.turn_ends)
        self.formulas(*(cell for cell in program.settings.values() if isinstance(cell, Formula)))
        for table in self.rules.tables.values():
            self.formulas(*(cell for cell in table.options.values() if isinstance(cell, Formula)))
        for borne in program.modifiers:
            self.formulas(borne.modification.when, borne.modification.add)
        # The items of one kind share its steps and formulas, which need checking only once.
        seen: set[int] = set()
        for row, key, cell in self._cells:
            self._cell(row, key, cell, seen)

    def _cell(self, row: tuple[str, ...], key: str, cell: Cell, seen: set[int]) -> None:
        if isinstance(cell, Block):
            self.block(Block(tuple(step for step in cell.steps if id(step) not in seen)))
            seen.update(map(id, cell.steps))
        elif isinstance(cell, Formula) and id(cell) not in seen:
            self.formulas(cell)
            seen.add(id(cell))
        elif isinstance(cell, str) and _SUM_WITH_DICE.search(cell):
            self.fault(self._source.at(*row, key), f'a formula here starts with dice or with =, as in "={cell}".')

    def _script(self, script: Script) -> None:
        self.block(script.steps)
        self.texts(script.heading, *script.verdicts.values())
        self.formulas(script.creates, *script.defaults.values())
        for block in script.at.values():
            self.block(block)
        for cost in script.costs:
            self.place(cost.place)
            self.formulas(cost.amount)

    def _action(self, name: str, action: Action) -> _Section:
        rules = self.rules
        source = self._source.at("actions", name)
        self._section = _Section(variables=list(action.arguments))
        self._script(rules.program.actions[name])
        if action.reacts_to:
            self._section.variables += ["earlier", *(f"earlier_{what}" for what in _SEEN_BY_REACTIONS)]
        for answered in action.of:
            self.known(source.at("of"), answered, rules.actions)
        for condition in action.despite:
            self.known(source.at("despite"), condition, rules.conditions)
        for key, argument in action.arguments.items():
            place = rules.argument_source(name, key)
            self.known(place.at("is"), argument.kind, self._argument_kinds)
            self.known(place.at("carried_in"), argument.carried_in, self._carriers)
            self.known(place.at("or_in"), argument.or_in, rules.fields)
            for part in argument.parts:
                self.known(place.at("parts"), part, [other for other, one in action.arguments.items() if not one.parts])
        return self._section

    def _harm(self) -> _Section:
        self._section = _Section(variables=["amount", "type"])
        self.block(self.rules.program.hurt)
        self.block(self.rules.program.heal)
        return self._section

    def _selling(self) -> _Section:
        self._section = _Section(variables=["price"])
        self.formulas(self.rules.program.sells_for)
        return self._section

    def _steps(self, block: Block) -> _Section:
        self._section = _Section()
        self.block(block)
        return self._section

    def _judge(self, formulas: list[Formula], variables: list[str]) -> None:
        local = set(map(fold, variables))
        for formula in formulas:
            if formula.unreadable:
                self.fault(formula.source, formula.unreadable)
            own = self._own_names.get(id(formula), [])
            if any(map(functions.is_function, formula.mentions)):
                own = [*own, functions.EACH_MEMBER]
            for node in formula.mentions:
                if isinstance(node, Part):
                    self._part(formula, node.name)
                    continue
                if node.keys:
                    self._counted_name(formula, node)
                first = fold(node.path[0])
                if first not in local and first not in own:
                    self._first_name(formula, node, variables)
                self._later_names(formula, node, is_local=first in local)

    def _first_name(self, formula: Formula, node: Name, variables: list[str]) -> None:
        name = node.path[0]
        if self.is_defined(name) or functions.is_function(node) or (node.keys and self.rules.leaves_to_chance(name)):
            return
        known = [*variables, *self._worth_offering(self._defined)]
        if node.keys:
            known += [*FUNCTIONS, *functions.FUNCTIONS]
        advice = hint(name, known)
        if isinstance(formula.node, Phrase):
            advice += f" If “{shorten(formula.written)}” is only text, take off its braces."
        self.fault(formula.source, f"nothing is called {name}. {advice}")

    def _worth_offering(self, names: list[str]) -> list[str]:
        kept_by_pbp = {name for key in (*BOOKKEEPING, RETIRED) for name in (key, self.rules.label(key))}
        return [name for name in names if name not in kept_by_pbp]

    def _later_names(self, formula: Formula, node: Name, *, is_local: bool) -> None:
        """Check what follows the first dot."""
        first, *parts = node.path
        if not parts:
            return
        bundled = self._bundles.get(fold(first), [])
        if fold(parts[0]) in map(fold, bundled):
            parts = parts[1:]
        elif fold(first) == "post" and not (is_local or self.rules.defines("post")):
            self.fault(formula.source, f"a post has no {parts[0]}. {hint(parts[0], bundled)}")
            parts = parts[1:]
        for part in parts:
            self._part(formula, part)

    def _counted_name(self, formula: Formula, node: Name) -> None:
        """`items('Arow')` would always be 0."""
        name = node.keys[0].rolled.value if isinstance(node.keys[0], Constant) else None
        rules = self.rules.of(self.rules.holder_of(node.path[-1], ""))
        known = rules.spellings(rules.keys.get(fold(node.path[-1]), ""))
        if isinstance(name, str) and known and fold(name) not in known and is_slip(name, list(known.values())):
            self.fault(formula.source, f"nothing is called {name}. {hint(name, known.values())}")

    def _part(self, formula: Formula, part: str) -> None:
        self._parts_used.add(fold(part))
        if fold(part) not in self._folded_parts:
            known = self._parts + self._worth_offering(self._sheet)
            self.fault(formula.source, f"nothing has a {part}. {hint(part, known)}")

    def _sheet_and_header(self) -> None:
        rules = self.rules
        header = rules.header
        self._fields("sheet", rules)
        self._fields("shared", rules.shared)
        for name in header.shared:
            if fold(name) in rules.own_names:
                self.fault(self._source.at("shared", name), f"sheets have a {name} too. Give one of them another name.")
        self.known(self._source.at("default_action"), header.default_action, rules.actions)
        self.known(self._source.at("health"), header.health, self._sheet)
        for name in header.status:
            self.known(self._source.at("status"), name, self._sheet)

    def _trade_and_players(self) -> None:
        rules, header = self.rules, self.rules.header
        numbers = [rules.label(key) for key in rules.keys.values() if rules.fields[key.partition(".")[0]].is_number]
        singles = {name: spec for name, spec in rules.fields.items() if not spec.is_group}
        numbers += [name for name, spec in singles.items() if spec.is_number]
        amounts = numbers + [name for name, spec in singles.items() if spec.kind == "list"]
        self.known(self._source.at("trade", "money"), header.trade.money, numbers)
        for name in header.trade.goods:
            self.known(self._source.at("trade", "goods"), name, amounts)
        lists = [name for name, spec in singles.items() if spec.kind == "list"]
        self.known(self._source.at("trade", "into"), header.trade.into, lists)
        if isinstance(header.harm.types, str):
            self.known(self._source.at("harm", "types"), header.harm.types, rules.tables)
        for name in header.players.may_set:
            self.known(self._source.at("players", "may_set"), name, self._sheet)
        for name in header.players.may_spend:
            self.known(self._source.at("players", "may_spend"), name, self._sheet)

    def _moments(self) -> None:
        rules = self.rules
        header = rules.header
        places: list[tuple[tuple[str, ...], str]] = [(("at", moment), moment) for moment in header.at]
        places += [(("once_at", moment), moment) for moment in header.once_at]
        for name, condition in rules.conditions.items():
            places += [(("conditions", name, "at", moment), moment) for moment in condition.at]
        for part, fields in (("sheet", rules.fields), ("shared", rules.shared_fields)):
            places += [((part, name, "refills"), spec.refills) for name, spec in fields.items()]
        for name, unit in rules.cooldown_units.items():
            self.length(self._source.at("actions", name, "cooldown"), "cooldown", unit)
        for name, condition in rules.conditions.items():
            _, unit = fixed_length(condition.lasts) or (0, "")
            self.length(self._source.at("conditions", name, "lasts"), "lasts", unit)
        for keys, moment in places:
            self.known(self._source.at(*keys), moment, [*MOMENTS, *header.moments])
            if keys[0] in ("once_at", "shared") and moment in ("turn_start", "turn_end"):
                self.fault(self._source.at(*keys), f"a turn is one character's. Change shared values in [at] {moment}.")

    def _fields(self, part: str, rules: Rules) -> None:
        for name, spec in rules.fields.items():
            source = self._source.at(part, name)
            for key, bound in (("min", spec.min), ("max", spec.max)):
                is_by_member = spec.is_group and rules.is_group(str(bound))
                if isinstance(bound, str) and fold(bound) not in rules.keys and not is_by_member:
                    self.fault(source.at(key), f"a limit is a number or a value's name. {hint(bound, rules.fields)}")
            if spec.refills and spec.is_number and not spec.open and spec.max is None and spec.default is None:
                self.fault(source.at("refills"), "a value that refills needs a max or a default to refill to.")
            for key, names in (("names", spec.names), ("choices", spec.choices)):
                if isinstance(names, str):
                    self.known(source.at(key), names, [*rules.tables, *rules.header.kinds, "item", "character"])

    def _modified_names(self) -> None:
        rules = self.rules
        for name, condition in rules.conditions.items():
            self.known(self._source.at("conditions", name, "ends_with"), condition.ends_with, rules.conditions)
            for other in condition.counts_as:
                self.known(self._source.at("conditions", name, "counts_as"), other, rules.conditions)
        if not rules.program.modifiers:
            return
        for action in rules.actions.values():
            self.modifiable += [choice for argument in action.arguments.values() for choice in rules.choices(argument)]
        of_one_action = [f"{action}.{name}" for action in rules.actions for name in ("total", "against")]
        folded = set(map(fold, [*self.modifiable, *of_one_action]))
        for borne in rules.program.modifiers:
            self._modification(borne.modification, folded)

    def _modification(self, modification: Modification, modifiable: set[str]) -> None:
        source = modification.source
        if not (modification.on or modification.against):
            self.fault(source, 'say what it modifies, as in on = "total".')
        if not (modification.add or modification.edges) and modification.times == 1:
            self.fault(source, "say what it does, with add, times, advantage or disadvantage.")
        for action in modification.of:
            self.known(source, action, self.rules.actions)
        for name in (*modification.on, *modification.against):
            if fold(name) in modifiable:
                continue
            if fold(name) in self.rules.keys:
                self.fault(source, f"{name} is a sheet's own value. Modify a formula or a let that uses it.")
            else:
                self.fault(source, f"no action, choice, let or formula is called {name}. {hint(name, self.modifiable)}")

    def _unused_properties(self) -> None:
        used = [part for part in dict.fromkeys(self._parts) if fold(part) in self._parts_used]
        suspects = [(row, key) for row, key, cell in self._cells if key not in _READ_BY_PBP and cell is not True]
        suspects = [(row, key) for row, key in suspects if not (row[0] == "decks" and key in OWN_CELLS)]
        # Looking for slips loads a large library, so sound rules should give it nothing to do.
        unused = {key for _, key in suspects if fold(key) not in self._parts_used and key != "value"}
        slips = {key for key in unused if is_slip(key, used)}
        for row, key in suspects:
            if key in slips:
                self.fault(self._source.at(*row, key), f"nothing uses {key}. {hint(key, used)}")
