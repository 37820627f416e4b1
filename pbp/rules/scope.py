"""What names mean inside a formula."""

from collections.abc import Callable, Collection, Iterator, Sequence, Set
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from msgspec.structs import asdict

from pbp import limits
from pbp.dice import DiceSource, Node, Rolled, Roller
from pbp.dice.parser import bare_dice
from pbp.dice.readings import READINGS, read, read_several
from pbp.dice.rolled import (
    Blank,
    Bonus,
    Derived,
    Fact,
    Literal,
    Noted,
    Recalled,
    because_of,
    withheld,
)
from pbp.dice.tree import Name
from pbp.dice.values import Faces, Named, Plain, Value, exact, name_of, names_in, number, plain, spell
from pbp.errors import FormulaError, RequestError
from pbp.names import fold, hint
from pbp.rules.dealer import Dealer
from pbp.rules.functions import EACH_MEMBER, FUNCTIONS, Calling, added_up, takes_a_value
from pbp.rules.lookups import Lookup
from pbp.rules.modifying import Modifying
from pbp.rules.orders import COMPANIES, Posted
from pbp.rules.program import Block, Cell, Formula
from pbp.rules.quantities import how_many
from pbp.rules.rulebook import LEVELS
from pbp.rules.shared import SHARED, size_key
from pbp.rules.source import RuleFault
from pbp.rules.tables import RuleTable
from pbp.rules.things import Bundle, Company, Group, Place, Row, Selection, Steps, Who
from pbp.rules.variables import Variable, Variables
from pbp.rules.workspace import Workspace

Outcome = TypeVar("Outcome")
NOTHING = Blank(None)
_OUTERMOST = 1


def name_in(rolled: Rolled) -> Rolled:
    """Give what a value is called. A sheet's value has a public name, unless something hidden chose it."""
    name = Literal(name_of(rolled.value))
    return name if _has_public_name(rolled) else because_of(rolled, name)


def _has_public_name(rolled: Rolled) -> bool:
    return type(rolled) is Fact and isinstance(rolled.value, Place)


def _called(rolled: Rolled, name: str) -> Rolled:
    """Give a bare number the name of what it comes from, for the working."""
    is_bare = type(rolled) is Literal and type(rolled.value) is int
    return Fact(rolled.value, label=name) if is_bare else rolled


def _is_a_roll(rolled: Rolled) -> bool:
    """An item, a list or a character may have a property called `dice` of its own."""
    return isinstance(rolled.value, Faces) or not isinstance(rolled.value, Named | str | list)


def _reading(roll: Rolled, how: str, keys: Sequence[Rolled] = ()) -> Rolled:
    reading = because_of(keys[0], read_several(roll, how, int(number(keys[0].value)))) if keys else read(roll, how)
    # Dice are always shown, but a list of numbers may have been made from hidden ones.
    return because_of(roll, reading) if isinstance(roll.value, Faces) else reading


def _bundle(name: str, amounts: dict[str, int]) -> Rolled:
    variables = Variables()
    for part, amount in amounts.items():
        variables.let(part, Variable(Fact(amount, label=part)))
    return Literal(Bundle(name, variables))


class Names(Roller):
    """The dice and the scope of one action: its variables, then the sheet of whoever is acting, then the rules."""

    def __init__(self, workspace: Workspace, actor: str, source: DiceSource) -> None:
        super().__init__(source)
        self.workspace = workspace
        self.rules = workspace.rules
        self.dealer = Dealer(workspace)
        self.actor = self.me = actor
        self.action = ""
        self.post: Posted | None = None
        self.in_fight = False
        self.round = 0
        self.variables = Variables()
        self.derived: list[Derived] = []
        """The rules' named formulas that have been worked out, and not yet explained."""
        self._sheet_first = False
        self.work_done = 0
        self._most_work = limits.STEPS_IN_ACTION
        self._level = 0

    def work(self, formula: Formula) -> Rolled:
        return self._guarded(formula, formula.node.work)

    def modified(self, formula: Formula, subjects: Set[str]) -> Rolled:
        """Work out a value that modifiers may know by any of these folded names."""
        if self.rules.modifiers.keys().isdisjoint(subjects):
            return self.work(formula)
        return self._guarded(formula, lambda _: Modifying(self, formula, subjects).work())

    def test(self, formula: Formula) -> Rolled:
        return self._guarded(formula, formula.node.test)

    def deferred(self, formula: Formula) -> Callable[..., Rolled]:
        """Give a way to work a formula out later, with the names as they are now, and perhaps a value for `it`."""
        variables, me = self.variables, self.me

        def work(member: Value = None) -> Rolled:
            if member is not None:
                variables.let(EACH_MEMBER, Variable(Literal(member)))
            with self.as_another(me, variables):
                return self.work(formula)

        return work

    @contextmanager
    def as_another(self, character: str, variables: Variables, action: str = "") -> Iterator[None]:
        """Let another character be the actor for a while, with names of their own."""
        outer = self.actor, self.me, self.variables, self.action
        self.actor, self.me, self.variables, self.action = character, character, variables, action
        try:
            yield
        finally:
            self.actor, self.me, self.variables, self.action = outer

    def _guarded(self, formula: Formula, work: Callable[[Roller], Rolled]) -> Rolled:
        try:
            self.spend()
            return work(self)
        except FormulaError as error:
            raise RuleFault(formula.source, str(error)) from error
        except RecursionError as error:
            raise RuleFault(formula.source, "A formula is nested too deeply.") from error

    def spend(self) -> None:
        self.work_done += 1
        if self.work_done > self._most_work or self._level > limits.LEVELS_IN_ACTION:
            raise FormulaError(
                f"The rules go round in circles here, past the limit of {limits.STEPS_IN_ACTION:,} steps or "
                f"{limits.LEVELS_IN_ACTION} levels. Mend the formula or sequence that uses itself."
            )

    def start_afresh(self) -> None:
        """Forget all that was named, and allow as much work again, for the next of several characters."""
        self.variables = self.first_variables()
        self.allow_more_work()

    def first_variables(self) -> Variables:
        variables = Variables()
        variables.let("in_fight", Variable(Fact(self.in_fight, label="in fight")))
        return variables

    def allow_more_work(self) -> None:
        """Each of several characters gets as much as one would. Loops within loops do not add to that."""
        if self._level <= _OUTERMOST:
            self._most_work = self.work_done + limits.STEPS_IN_ACTION

    def acting_as(self, character: str, work: Callable[[], Outcome], *, sheet_first: bool = False) -> Outcome:
        """Do something one level further in, with `me` as that character."""
        outer = self.me, self._sheet_first
        self.me = character
        self._sheet_first = sheet_first
        self._level += 1
        try:
            return work()
        finally:
            self.me, self._sheet_first = outer
            self._level -= 1

    def who(self, character: str) -> Who:
        return Who(character, self.workspace.name(character))

    def company(self, characters: list[str]) -> Who | Company:
        """One character is never a company, so that an action for several reads the same for one."""
        if len(characters) == 1:
            return self.who(characters[0])
        return Company(characters, [self.workspace.name(character) for character in characters])

    def names_characters(self, value: Value) -> bool:
        if not isinstance(value, Place):
            return False
        return value.key.partition(".")[0] in self.rules.of(value.character).naming_characters

    def as_characters(self, value: Value) -> Value:
        """Give the characters that a sheet's text or list names, if its `choices` are characters."""
        if not self.names_characters(value):
            return value
        cast = self.workspace.cast
        found = [cast.named(name) for name in names_in(value) if name]
        return self.company([characters[0] for characters in found if len(characters) == 1])

    def call(self, path: tuple[str, ...], arguments: Sequence[Node], *, testing: bool) -> Rolled | None:
        function = path[0].lower()
        sort, proper = self.rules.definition(path[-1])
        if sort == "formula" and len(arguments) == 1 and takes_a_value(self.rules.program.formulas[proper]):
            return self._formula_of(arguments[0].work(self), path)
        if sort == "group" and len(arguments) == 1 and (member := self._member_with_dice(arguments[0])):
            return self.look_up(path, [name_in(member)], testing=testing)
        if len(path) > 1 or function not in FUNCTIONS or self.rules.takes_keys(function):
            return None
        return Calling(self, function, arguments).work()

    def _member_with_dice(self, key: Node) -> Rolled | None:
        """In `target.skills(skill)`, only the skill's name is meant, so the actor's own dice are not thrown."""
        variable = self.variables.get(key.path[0]) if isinstance(key, Name) and key.is_bare else None
        if variable and isinstance(place := variable.rolled.value, Place) and self._holds_dice(place):
            return variable.rolled
        return None

    def _formula_of(self, given: Rolled, path: tuple[str, ...]) -> Rolled:
        """`bonus(STR)` is the rules' formula with that value for `it`. Any dice in the value show once, before it."""
        outer = self.variables
        self.variables = outer.without()
        member = Literal(given.value) if given.threw else given
        self.variables.let(EACH_MEMBER, Variable(withheld(member) if given.concealed else member))
        try:
            found = self.look_up(path, (), testing=False)
        finally:
            self.variables = outer
        return because_of(given, found) if given.threw else found

    def look_up(self, path: tuple[str, ...], keys: Sequence[Rolled], *, testing: bool) -> Rolled:
        first = path[0]
        is_alone = len(path) == 1
        if keys and is_alone and self.rules.leaves_to_chance(first):
            return self._draw(*keys) if fold(first) == "draw" else self.roll_on(*keys)
        variable = self.variables.get(first)
        if variable is None or (self._sheet_first and self.rules.key_for(first, self.workspace.sheet(self.me))):
            found = self._bare(first, calling=bool(keys) and is_alone, testing=testing and is_alone)
        elif variable.unrolled and not (testing and is_alone):
            rolled = self._roll_argument(first, variable, variable.unrolled)
            return rolled if is_alone else because_of(rolled, self.look_up(path, keys, testing=testing))
        elif path[1:] == ("die",) and (variable.die or not isinstance(variable.rolled.value, Who | Row)):
            return NOTHING if variable.die is None else Literal(variable.die)
        elif len(path) == 2 and fold(path[1]) in READINGS and _is_a_roll(variable.rolled):
            return _reading(variable.rolled, fold(path[1]), keys)
        else:
            found = variable.rolled
        if not is_alone:
            if isinstance(found.value, Bundle) and found.value.variables.get(path[1]):
                with self.as_another(self.me, found.value.variables):
                    return self.look_up(path[1:], keys, testing=testing)
            for part in path[1:-1]:
                found = self.part_of(found, part, testing=False)
            found = self.part_of(found, path[-1], testing=testing)
        if keys:
            found = because_of(found, self._entry(found, keys, testing=testing))
        if not testing and isinstance(found.value, Place) and self._holds_dice(found.value):
            return self._roll_place(found)
        return found

    def _roll_argument(self, name: str, variable: Variable, dice: Node) -> Rolled:
        """The dice show where they are thrown. From then on, the name stands for what they came to."""
        try:
            with self.aside(fold(name)):
                rolled = dice.work(self)
        except FormulaError as error:
            # These dice are the tag's, so the rules are not to blame.
            raise RequestError(f"{name}= cannot be rolled. {error}") from error
        variable.rolled = Recalled(rolled.value, label=name, earlier=rolled)
        variable.die = rolled.natural()
        variable.unrolled = None
        return Bonus(rolled.value, True, False, (rolled,), f"[{name}]")

    def _holds_dice(self, place: Place) -> bool:
        field = self.rules.of(place.character).field_of(place.key) if isinstance(place.value, str) else None
        return field is not None and field.kind == "dice"

    def _roll_place(self, found: Rolled) -> Rolled:
        """Roll the dice that a sheet holds. The result keeps their name."""
        name = name_of(found.value)
        dice = bare_dice(str(plain(found.value)))
        if dice is None:
            raise FormulaError(f"{name} is neither dice nor a number.")
        rolled = dice.work(self)
        rolled = Noted(Named(name, number(rolled.value)), True, False, (rolled,), f"[{name}]")
        if found.threw:
            return because_of(found, rolled)
        return withheld(rolled) if found.hidden else rolled

    def _bare(self, name: str, *, calling: bool, testing: bool) -> Rolled:
        word = fold(name)
        match word:
            case "me":
                return Literal(self.who(self.me))
            case "actor":
                return Literal(self.who(self.actor))
            case "before":
                return Blank(Who(self.me, "", original=True))
            case "true" | "false":
                return Literal(word == "true", written=word)
        sort, proper = self.rules.definition(word)
        if sort == "table" and (calling or not self.rules.is_value(word)):
            return Literal(Group(proper, None))
        if sort == "setting":
            setting = self.rules.program.settings[proper]
            cell = self.cell(proper, setting, testing=testing)
            return cell if isinstance(setting, Formula) else Fact(cell.value, label=proper.replace("_", " "))
        return self._of(self.me, name)

    def _of(self, character: str, name: str, *, original: bool = False) -> Rolled:
        word = fold(name)
        if variable := self.variables.get_for(character, word):
            return variable.rolled
        sort, proper = self.rules.definition(word)
        if sort == "formula":
            return self._formula(character, proper)
        if sort == "condition" and self.rules.conditions[proper].levels:
            return self._level_of(character, proper, original=original)
        if sort == "condition":
            conditions = names_in(self.workspace.read(character, "conditions", original=original))
            is_held = not self.rules.counted_as[proper].isdisjoint(conditions)
            return Fact(Named(proper, is_held), False, self.workspace.cast.is_hidden(character, "conditions"), proper)
        if sort == "group":
            return Literal(Group(proper, Who(character, "", original=original)))
        if key := self.rules.keys.get(word) or self.rules.key_for(name, self.workspace.sheet(character)):
            return self.place(character, key, original=original)
        if key := self.rules.shared.keys.get(word):
            return self.place(SHARED, key, original=original)
        if word in COMPANIES:
            return Literal(self.company(self.workspace.cast.company(character, word)))
        if word == "post":
            return _bundle(word, asdict(self.post or Posted()))
        if word == "fight":
            return _bundle(word, {"round": self.round})
        if word == fold("all_items"):
            return Literal(Selection([Literal(Row(name, item)) for name, item in self.rules.items.items()]))
        sort, proper = self.rules.shared.definition(word)
        # The checker has vouched for the rules' names, so one that is not found is a variable that no step has set.
        return Literal(Group(proper, Who(SHARED, "", original=original))) if sort == "group" else NOTHING

    def _level_of(self, character: str, condition: str, *, original: bool) -> Rolled:
        key = f"{LEVELS}.{condition}"
        place = Place(condition, self.workspace.read(character, key, original=original), character, key)
        hidden = any(self.workspace.cast.is_hidden(character, one) for one in (key, "conditions"))
        return Fact(place, False, hidden, condition) if place.value or hidden else Blank(place)

    def place(self, character: str, key: str, *, original: bool = False) -> Rolled:
        rules = self.rules.of(character)
        label = rules.label(key)
        value = self.workspace.read(character, key, original=original)
        if rules.naming_characters and key.partition(".")[0] in rules.naming_characters:
            value = self._as_called_now(value)
        place = Place(label, value, character, key)
        hidden = self.workspace.cast.is_hidden(character, key)
        return Blank(place) if place.value is None and not hidden else Fact(place, False, hidden, label)

    def _as_called_now(self, value: Plain) -> Plain:
        """A character who has been renamed still holds what they held."""
        if isinstance(value, list):
            return [spell(self._as_called_now(name)) for name in value]
        found = self.workspace.cast.named(value) if isinstance(value, str) and value else []
        return self.workspace.name(found[0]) if len(found) == 1 else value

    def _formula(self, character: str, name: str) -> Rolled:
        work = partial(self.modified, self.rules.program.formulas[name], {fold(name)})
        rolled = self.acting_as(character, work, sheet_first=True)
        if rolled.threw:
            return rolled
        if not (rolled.hidden or plain(rolled.value)):
            return Blank(rolled.value)
        label = name.replace("_", " ")
        title = label if character == self.actor else f"{self.workspace.name(character)}'s {label}"
        fact = Derived(rolled.value, False, rolled.hidden, label, working=rolled, title=title)
        self.derived.append(fact)
        return fact

    def part_of(self, holder: Rolled, part: str, *, testing: bool) -> Rolled:
        value = holder.value if part in ("name", "value") else self.as_characters(holder.value)
        if isinstance(value, Who):
            return because_of(holder, self._of(value.id, part, original=value.original))
        if isinstance(value, Group):
            return because_of(holder, self._entry(holder, [Literal(part)], testing=testing))
        if isinstance(value, Faces) and fold(part) in READINGS:
            return _reading(holder, fold(part))
        if part == "name":
            return name_in(holder)
        if isinstance(value, Company):
            advice = f"Go over them with each, or write sum(…, it.{part})."
            raise FormulaError(f"That is several characters, or none, so it has no one {part}. {advice}")
        held = plain(value)
        if part == "value":
            return because_of(holder, NOTHING if held is None else Literal(held))
        if isinstance(held, list):
            total = self._sum_over(held, part, testing=testing)
            return withheld(total, part) if holder.hidden and not holder.threw else because_of(holder, total)
        cells: object = value.cells if isinstance(value, Row) else None
        if isinstance(value, Place) and part == "size" and (size := size_key(value.key)):
            return self.place(value.character, size)
        if isinstance(value, Place):
            _, cells = self.rules.row(value.key.partition(".")[0], value.name) or ("", None)
        if cells is None and isinstance(held, str) and (card := self.rules.card(held)):
            return because_of(holder, self._property(card[1], part, testing=testing))
        if cells is None and isinstance(held, str):
            _, cells = self.rules.row("item", held) or ("", None)
        found = self._property(cells, part, testing=testing)
        if isinstance(value, Row) and value.name in self.rules.items and not holder.hidden:
            found = _called(found, value.name)
        is_by_name = _has_public_name(holder) and not isinstance(held, str)
        return found if is_by_name else because_of(holder, found)

    def _property(self, cells: object, name: str, *, testing: bool) -> Rolled:
        if isinstance(cells, dict):
            wanted = fold(name)
            for key, cell in cells.items():
                if fold(key) == wanted:
                    return self.cell(name, cell, testing=testing)
        return NOTHING

    def _sum_over(self, items: list[str], part: str, *, testing: bool) -> Rolled:
        """`items.armour` is the armour of all the items in the list."""
        terms: list[Rolled] = []
        # A second shield adds no armour, but each copy of a card counts.
        counted = items if all(map(self.rules.card, items)) else dict.fromkeys(items)
        for row in filter(None, [self.row("item", name) for name in counted]):
            found = self.part_of(Literal(row), part, testing=testing)
            amount = number(found.value)
            if found.threw:
                terms.append(Noted(amount, True, found.hidden, [found], f"[{row.name}]"))
            elif amount or found.hidden:
                terms.append(Fact(amount, False, found.hidden, row.name))
        return added_up(terms)

    def row(self, table: str, name: str) -> Row | None:
        proper, row = (
            self.rules.row(table if table in self.rules.tables else "item", name)
            or self.rules.card(name)
            or (name, None)
        )
        if row is None:
            return None
        return Row(proper, row if isinstance(row, dict) else {"value": row})

    def _entry(self, holder: Rolled, keys: Sequence[Rolled], *, testing: bool) -> Rolled:
        group = holder.value
        if len(keys) > 2:
            raise FormulaError("A table is looked up by a row, and perhaps a column. Give no more.")
        key, *others = keys
        column = others[0] if others else None
        if isinstance(group, Place) and isinstance(group.value, list) and "." not in group.key and not column:
            return self._stock(group, key, hidden=holder.hidden)
        if not isinstance(group, Group) or (group.who and column):
            raise FormulaError(f"{name_of(group) or 'That'} is not a table, so nothing can be looked up in it.")
        if group.who:
            rules = self.rules.of(group.who.id)
            if key.value is None and not rules.fields[group.name].open:
                return because_of(key, NOTHING)
            name = key if isinstance(plain(key.value), str) else name_in(key)
            member = rules.member_key(group.name, str(plain(name.value)), self.workspace.sheet(group.who.id))
            return because_of(name, self.place(group.who.id, member, original=group.who.original))
        return Lookup(self, self.rules.tables[group.name], column, testing=testing).by_key(key)

    def _stock(self, held: Place, which: Rolled, *, hidden: bool) -> Rolled:
        """`items('Arrow')` is how many arrows there are, and steps can change it like any number."""
        chosen = which if isinstance(plain(which.value), str) else name_in(which)
        name = str(plain(chosen.value))
        count = how_many(names_in(held), name)
        place = Place(name, count, held.character, f"{held.key}.{name}")
        return because_of(chosen, Fact(place, False, hidden, name))

    def roll_on(self, which: Rolled, column: Rolled | None = None) -> Rolled:
        table, cause = self._table_meant(which, self.rules.tables, "table called “{}” to roll on")
        if table.is_deck:
            raise FormulaError(f"{table.name} is a deck. Write draw({table.name}).")
        return because_of(cause, Lookup(self, table, column, testing=False).by_chance())

    def _draw(self, which: Rolled, count: Rolled | None = None) -> Rolled:
        deck, cause = self._table_meant(which, self.rules.header.decks, "deck called “{}” under [decks]")
        if count is None:
            return because_of(cause, self.dealer.draw(deck.name, self))
        cards = self.dealer.draw_several(deck.name, int(number(count.value)), self)
        return because_of(cause, because_of(count, cards))

    def _table_meant(self, which: Rolled, among: Collection[str], lacking: str) -> tuple[RuleTable, Rolled]:
        """`prey` means the table of that name, or else the one that a value called `prey` names. Give what chose it."""
        tables = {fold(name): self.rules.tables[name] for name in among}
        named = name_of(plain(which.value))
        if table := tables.get(fold(named)):
            return table, which
        label = which.label if isinstance(which, Fact) else name_of(which.value)
        if table := tables.get(fold(label)):
            return table, NOTHING
        raise FormulaError(f"There is no {lacking.format(named)}. {hint(named, among)}")

    def cell(self, name: str, cell: Cell, *, testing: bool) -> Rolled:
        if isinstance(cell, Formula):
            work = cell.node.presence if testing else cell.node.work
            return self.acting_as(self.me, partial(self._guarded, cell, work))
        if isinstance(cell, Block):
            return Literal(Steps(name, cell))
        if cell in ("", []):
            return Blank(cell)
        return Literal(exact(cell) if isinstance(cell, float) else cell)
