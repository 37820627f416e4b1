"""The functions that only rules have: choosing among, sorting and adding up a list, and a few for numbers and text."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from pbp.dice import Node, Rolled, parse
from pbp.dice.rolled import (
    Applied,
    Blank,
    Chained,
    Decided,
    Fact,
    Literal,
    Noted,
    Withheld,
    any_hidden,
    any_threw,
    withheld,
)
from pbp.dice.roller import Roller
from pbp.dice.tree import Constant, Listing, Name
from pbp.dice.values import Faces, Number, Value, bounded, equal, name_of, names_in, number, plain
from pbp.errors import FormulaError
from pbp.names import fold
from pbp.rules.members import Member, as_seen, gathered, is_bare_number, members_in
from pbp.rules.modifying import joined
from pbp.rules.program import Formula
from pbp.rules.things import Place
from pbp.rules.variables import Variable

if TYPE_CHECKING:
    from pbp.rules.scope import Names

EACH_MEMBER = "it"
_MOST_DIGITS = 16
_HIGHEST_POWER = 100


class _Measured(Struct):
    """A member of a list, and what a formula came to for it."""

    member: Rolled
    measure: Rolled

    @property
    def amount(self) -> Number:
        return number(self.measure.value)

    @property
    def term(self) -> Rolled:
        """The measure as a working shows it: by the member's name, and with its dice."""
        measure = self.measure
        if is_bare_number(self.member.value):
            return measure if measure.threw or measure.hidden else Literal(self.amount)
        name = name_of(self.member.value)
        if measure.threw:
            return Noted(measure.value, True, measure.hidden, (measure,), f"[{name}]")
        return Fact(self.amount, False, measure.hidden, name)


class Calling:
    """One use of a function. The first value is worked out at once, and a formula with `it` once for each member."""

    def __init__(self, names: "Names", function: str, arguments: Sequence[Node]) -> None:
        self._names = names
        self._function = function
        self._arguments = arguments
        self._causes: list[Rolled] = []
        """All that had a say in the result, and is not shown as part of it."""
        self._has_hidden_members = False

    def work(self) -> Rolled:
        result = FUNCTIONS[self._function](self)
        if self._has_hidden_members or any(cause.concealed for cause in self._causes):
            result = withheld(result)
        thrown = [cause for cause in self._causes if cause.threw]
        if not thrown:
            return result
        if self._has_hidden_members:
            thrown = [withheld(cause) for cause in thrown]
        return Decided(result.value, True, any_hidden([*thrown, result]), (*thrown, result))

    def _argument(self, place: int) -> Rolled:
        if place >= len(self._arguments):
            raise FormulaError(f"{self._function} needs {place + 1} values, with a comma between them.")
        return self._arguments[place].work(self._names)

    def _cause(self, place: int) -> Value:
        self._causes.append(rolled := self._argument(place))
        return rolled.value

    def _members(self, place: int = 0) -> list[Member]:
        found = self._argument(place)
        self._causes.append(found)
        members = members_in(self._names, found)
        if members is None:
            raise FormulaError(
                f"{self._function} needs a list, a group, a table or several characters, and "
                f"{'that' if found.hidden else name_of(found.value)} is none. "
                "Write a roll's dice as pool.dice, and several values as list(a, b)."
            )
        self._has_hidden_members |= any(is_hidden for _, is_hidden in members)
        return members

    def _measured(self, *, testing: bool = False) -> list[_Measured]:
        """With no formula, each member is its own measure."""
        members = self._members()
        if len(self._arguments) < 2:
            return [_Measured(member, member) for member, _ in members]
        names = self._names
        formula = self._arguments[1]
        work = formula.test if testing else formula.work
        outer, explained = names.variables, len(names.derived)
        names.variables = outer.without()
        found = []
        try:
            for member in members:
                names.spend()
                names.variables.let(EACH_MEMBER, Variable(as_seen(member)))
                found.append(_Measured(member[0], work(names)))
        finally:
            names.variables = outer
        del names.derived[explained:]
        return found

    def _choosing(self, *, testing: bool = False) -> list[_Measured]:
        measured = self._measured(testing=testing)
        self._causes += [one.term if one.measure.threw else one.measure for one in measured]
        return measured

    def _list(self, members: Sequence[Rolled]) -> Rolled:
        return Literal(gathered(self._names, members))

    def those(self) -> Rolled:
        return self._list([one.member for one in self._choosing(testing=True) if plain(one.measure.value)])

    def ranked(self) -> Rolled:
        return self._list([one.member for one in sorted(self._choosing(), key=lambda one: -one.amount)])

    def best(self) -> Rolled:
        measured = self._choosing()
        extreme = max if self._function == "best" else min
        wanted = extreme((one.amount for one in measured), default=0)
        return self._list([one.member for one in measured if one.amount == wanted])

    def sum(self) -> Rolled:
        terms = [one.term for one in self._measured()]
        return added_up([term for term in terms if term.threw or term.hidden or term.value])

    def highest(self) -> Rolled:
        terms = [one.term for one in self._measured()]
        if len(terms) < 2:
            return terms[0] if terms else Blank(0)
        extreme = max if self._function == "highest" else min
        value = extreme(number(term.value) for term in terms)
        return Applied(value, any_threw(terms), any_hidden(terms), terms, extreme.__name__)

    def unique(self) -> Rolled:
        firsts: dict[str, Rolled] = {}
        for member, _ in self._members():
            firsts.setdefault(fold(name_of(member.value)), member)
        return self._list(list(firsts.values()))

    def pick(self) -> Rolled:
        """One die has a face for each member that is left. The last needs none."""
        left = [member for member, _ in self._members()]
        is_several = len(self._arguments) > 1
        count = int(number(self._cause(1))) if is_several else 1
        roller = self._names
        picked: list[Rolled] = []
        while left and len(picked) < count:
            face = 1
            if len(left) > 1:
                with roller.aside(roller.role):
                    self._causes.append(die := parse(f"d{len(left)}").work(roller))
                face = int(number(die.value))
            picked.append(left.pop(face - 1))
        if is_several:
            return self._list(picked)
        return picked[0] if picked else Blank(None)

    def nth(self) -> Rolled:
        members = self._members()
        place = int(number(self._cause(1)))
        if not 0 < abs(place) <= len(members):
            return Blank(None)
        return members[place - 1 if place > 0 else place][0]

    def place(self) -> Rolled:
        """With no list, it is that of the value's own `choices`."""
        if len(self._arguments) > 1:
            values = [member.value for member, _ in self._members()]
            wanted = self._cause(1)
        else:
            # A test finds dice on a sheet without rolling them.
            self._causes.append(found := self._arguments[0].test(self._names))
            wanted = found.value
            if not isinstance(wanted, Place):
                raise FormulaError("place needs a list and a member, as in place(ranked(party, it.score), me).")
            values = list(self._names.rules.of(wanted.character).spellings(wanted.key).values())
        place = next((place for place, value in enumerate(values, 1) if equal(value, wanted)), 0)
        return Fact(place, label="place")

    def beats(self) -> Rolled:
        """Pair two pools off from the highest down, and count the pairs that the first wins."""
        pools = [sorted((number(one.value) for one, _ in self._members(place)), reverse=True) for place in (0, 1)]
        wins = sum(first > second for first, second in zip(*pools, strict=False))
        return Applied(wins, False, False, [Literal(Faces(pool)) for pool in pools], "beats")

    def digits(self) -> Rolled:
        written = str(abs(int(number(self._cause(0)))))
        if len(self._arguments) > 1:
            count = int(number(self._cause(1)))
            if not 1 <= count <= _MOST_DIGITS:
                raise FormulaError(f"digits takes from 1 to {_MOST_DIGITS} of the last digits, as in digits(total, 2).")
            written = written.zfill(count)[-count:]
        return Literal(Faces([int(digit) for digit in written]))

    def listing(self) -> Rolled:
        members = [self._argument(place) for place in range(len(self._arguments))]
        found = Listing(tuple(map(Constant, members))).work(self._names)
        parts = [part for member in members for part in self._parts_of(member)]
        found.value = gathered(self._names, parts)
        return found

    def _parts_of(self, rolled: Rolled) -> list[Rolled]:
        """A list among the values gives all of its members."""
        members = members_in(self._names, rolled)
        if members is None:
            return [Literal(plain(rolled.value) if isinstance(rolled.value, Place) else rolled.value)]
        self._has_hidden_members |= any(is_hidden for _, is_hidden in members)
        return [member for member, _ in members]

    def join(self) -> Rolled:
        values = [self._cause(place) for place in range(len(self._arguments))]
        return Literal("".join(name for value in values for name in names_in(plain(value))))

    def _only_argument(self) -> Rolled:
        if len(self._arguments) > 1:
            raise FormulaError(f"Write it as {self._function}(one value).")
        return self._argument(0)

    def openly(self) -> Rolled:
        shown = self._only_argument()
        if shown.foregone and not shown.threw:
            return Literal(shown.value)
        return Applied(shown.value, shown.threw, shown.hidden, (shown,), "openly")

    def is_hidden(self) -> Rolled:
        value = self._only_argument()
        if value.threw:
            raise FormulaError("Dice are never hidden. Give is_hidden a value of a sheet.")
        return Literal(value.hidden)

    def without_bonus(self) -> Rolled:
        return _terms_with_dice(self._only_argument(), self._names)

    def sqrt(self) -> Rolled:
        square = self._argument(0)
        if number(square.value) < 0:
            raise FormulaError("A number below 0 has no square root.")
        root = Fraction(math.isqrt(int(number(square.value) * 10**6)), 10**3)
        return Applied(root, square.threw, square.hidden, (square,), "sqrt")

    def power(self) -> Rolled:
        members = [self._argument(0), self._argument(1)]
        base, times = (number(member.value) for member in members)
        if not 0 <= times <= _HIGHEST_POWER or times != int(times):
            raise FormulaError(f"A power is a whole number from 0 to {_HIGHEST_POWER}.")
        value = bounded(round(Fraction(base) ** int(times), 6))
        return Applied(value, any_threw(members), any_hidden(members), members, "power")


def _terms_with_dice(rolled: Rolled, roller: Roller) -> Rolled:
    if not rolled.threw:
        return Blank(0)
    if isinstance(rolled, Noted | Withheld):
        inner = _terms_with_dice(rolled.members[0], roller)
        return replace(rolled, value=inner.value, members=(inner,))
    if isinstance(rolled, Chained) and rolled.operators[0] in ("*", "/", "//"):
        product, *factors = [_terms_with_dice(one, roller) if one.threw else one for one in rolled.members]
        for sign, factor in zip(rolled.operators, factors, strict=True):
            product = joined(product, sign, factor, roller)
        return product
    if not (isinstance(rolled, Chained) and rolled.operators[0] in ("+", "-")):
        return rolled
    total: Rolled = Blank(0)
    for sign, member in zip(("+", *rolled.operators), rolled.members, strict=True):
        if member.threw:
            total = joined(total, sign, _terms_with_dice(member, roller), roller)
    return total


def is_function(node: Node) -> bool:
    return isinstance(node, Name) and bool(node.keys) and ".".join(node.path).lower() in FUNCTIONS


def takes_a_value(formula: Formula) -> bool:
    return any(isinstance(node, Name) and node.path[0] == EACH_MEMBER for node in formula.mentions)


def added_up(terms: list[Rolled]) -> Rolled:
    if len(terms) < 2:
        return terms[0] if terms else Blank(0)
    total = bounded(sum(number(term.value) for term in terms))
    return Chained(total, any_threw(terms), any_hidden(terms), terms, ["+"] * (len(terms) - 1))


FUNCTIONS: dict[str, Callable[[Calling], Rolled]] = {
    "those": Calling.those,
    "ranked": Calling.ranked,
    "best": Calling.best,
    "worst": Calling.best,
    "sum": Calling.sum,
    "highest": Calling.highest,
    "lowest": Calling.highest,
    "unique": Calling.unique,
    "pick": Calling.pick,
    "nth": Calling.nth,
    "place": Calling.place,
    "beats": Calling.beats,
    "digits": Calling.digits,
    "list": Calling.listing,
    "join": Calling.join,
    "openly": Calling.openly,
    "is_hidden": Calling.is_hidden,
    "without_bonus": Calling.without_bonus,
    "sqrt": Calling.sqrt,
    "power": Calling.power,
}
