"""A parsed formula. Working it out gives a rolled one."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import astuple, replace

from pbp import limits
from pbp.dice.operators import FUNCTIONS, OPERATORS
from pbp.dice.pools import Operation, Pool, Selector
from pbp.dice.rolled import (
    COMPARING,
    RANKS,
    Applied,
    Blank,
    Chained,
    Decided,
    Literal,
    Noted,
    Picked,
    Reading,
    Rolled,
    Thrown,
    Twice,
    any_hidden,
    any_threw,
    because_of,
    withheld,
)
from pbp.dice.roller import Edge, Roller, WouldThrow, too_many_dice
from pbp.dice.values import Number, bounded, names_in, number, numbers_in, plain
from pbp.errors import FormulaError

_KEEPING = {True: Operation("k", (Selector("h", 1),)), False: Operation("k", (Selector("l", 1),))}
_EXTREMES = {"max": "highest", "min": "lowest"}
_KEEPING_TEXT = {True: "kh1", False: "kl1"}


class Node(Struct, frozen=True):
    def work(self, roller: Roller) -> Rolled:
        raise NotImplementedError

    def test(self, roller: Roller) -> Rolled:
        """Work it out where all that matters is whether it is empty, so that a property's dice need not be thrown."""
        return self.work(roller)

    def presence(self, roller: Roller) -> Rolled:
        """Test it as a property. An amount that takes dice is there, whatever they would show."""
        outer = roller.holding_back
        roller.holding_back = True
        try:
            return self.work(roller)
        except WouldThrow:
            return Literal(True)
        finally:
            roller.holding_back = outer

    def children(self) -> list["Node"]:
        found: list[object] = []
        for part in astuple(self):
            found += part if isinstance(part, tuple) else [part]
        return [child for child in found if isinstance(child, Node)]

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it."""
        yield self
        for child in self.children():
            yield from child.walk()


class Constant(Node, frozen=True):
    rolled: Rolled

    def work(self, roller: Roller) -> Rolled:
        return self.rolled


class Name(Node, frozen=True):
    path: tuple[str, ...]
    keys: tuple[Node, ...] = ()
    """What stands in brackets after it: a row, and perhaps a column."""

    @property
    def is_bare(self) -> bool:
        return len(self.path) == 1 and not self.keys

    def work(self, roller: Roller) -> Rolled:
        if self.keys:
            return self._with_keys(roller, testing=False)
        return roller.look_up(self.path, (), testing=False)

    def test(self, roller: Roller) -> Rolled:
        if self.keys:
            return self._with_keys(roller, testing=True)
        return roller.look_up(self.path, (), testing=True)

    def _with_keys(self, roller: Roller, *, testing: bool) -> Rolled:
        called = roller.call(self.path, self.keys, testing=testing)
        return called or roller.look_up(self.path, [key.work(roller) for key in self.keys], testing=testing)

    def presence(self, roller: Roller) -> Rolled:
        return self.test(roller)


class Part(Node, frozen=True):
    """A property of a row that is found by a key or by chance: `draw(cards).rank`."""

    holder: Name
    name: str

    def work(self, roller: Roller) -> Rolled:
        return roller.part_of(self.holder.work(roller), self.name, testing=False)

    def test(self, roller: Roller) -> Rolled:
        return roller.part_of(self.holder.work(roller), self.name, testing=True)


class Dice(Node, frozen=True):
    count: int
    faces: range
    operations: tuple[Operation, ...]
    text: str

    def __post_init__(self) -> None:
        if self.count > limits.DICE_IN_REQUEST:
            raise too_many_dice()
        if self.count < 0:
            raise FormulaError(f"{self.text} has fewer than no dice. Use 0 or more.")
        if not 1 <= len(self.faces) <= limits.SIDES:
            raise FormulaError(f"{self.text} cannot be thrown: a die's sides are limited to 1 to {limits.SIDES:,}.")
        for operation in self.operations:
            if operation.is_endless and self._never_stops(operation):
                raise FormulaError(
                    f"{self.text} would never stop, and the limit is {limits.DICE_IN_REQUEST:,} dice. "
                    "Leave at least one face that ends it."
                )

    def _never_stops(self, operation: Operation) -> bool:
        # Selectors pick runs of faces, so a face that none picks lies at an end or next to a selector's number.
        edges = {self.faces[0], self.faces[-1]} | {s.number + step for s in operation.selectors for step in (-1, 0, 1)}
        every_face = all(operation.picks(face) for face in edges if face in self.faces)
        return every_face or (operation.verb == "rr" and operation.by_rank)

    def work(self, roller: Roller) -> Rolled:
        if roller.edges and not roller.holding_back:
            return self._with_edges(roller)
        thrown = roller.throw(self.count, self.faces)
        if not self.operations:
            return Thrown(sum(thrown), True, False, self.text, self.faces, thrown)
        pool = Pool(thrown, partial(roller.throw, faces=self.faces))
        for operation in self.operations:
            pool.apply(operation)
        return Thrown(pool.total(), True, False, self.text, self.faces, thrown, pool)

    def _with_edges(self, roller: Roller) -> Rolled:
        """Throw twice and keep one. Edges do not add up, and any advantage cancels all disadvantage."""
        edges = roller.edges
        roller.edges = ()
        ways = {edge.is_advantage for edge in edges}
        die = f"d{len(self.faces) if self.faces.start == 1 else 'F'}"
        once = self
        for way, keeping in _KEEPING.items():
            # Dice that are written as `2d20kh1` have an edge already.
            if self.count == 2 and self.operations == (keeping,):
                ways.add(way)
                once = Dice(1, self.faces, (), die)
        if len(ways) == 2:
            return _naming(edges, once.work(roller), "; advantage and disadvantage cancel")
        [way] = ways
        if once.count == 1 and not once.operations:
            return _naming(edges, Dice(2, self.faces, (_KEEPING[way],), f"2{die}{_KEEPING_TEXT[way]}").work(roller))
        throws = [once.work(roller), once.work(roller)]
        pool = Pool([number(throw.value) for throw in throws])
        pool.apply(_KEEPING[way])
        return _naming(edges, Twice(pool.total(), True, False, throws, pool.kept, _KEEPING_TEXT[way]))


def _naming(edges: Sequence[Edge], rolled: Rolled, remark: str = "") -> Rolled:
    names = ", ".join(dict.fromkeys(edge.name for edge in edges))
    public = ", ".join(dict.fromkeys(edge.name for edge in edges if not edge.hidden))
    note = f"[{public}{remark}]" if public else ""
    return Noted(rolled.value, True, names != public, (rolled,), note, f"[{names}{remark}]")


class SizedDice(Node, frozen=True):
    """Dice with a formula for their number, their size or an operation: `(level)d6`, `d(die)`, `5d10cs>=(skill)`."""

    count: Node
    sides: Node
    selectors: tuple[Node, ...]
    dice: Callable[[Sequence[Number]], Dice]
    """Makes the dice from the values of all those formulas."""
    uncounted: Callable[[str], str]
    """Takes the counting of successes out of a term."""

    def settle(self, roller: Roller) -> tuple[Dice, list[Rolled]]:
        """Work out which dice these are, and give what decided it."""
        parts = [node.work(roller) for node in (self.count, self.sides, *self.selectors)]
        return self.dice([number(part.value) for part in parts]), parts

    def work(self, roller: Roller) -> Rolled:
        dice, (count, sides, *selectors) = self.settle(roller)
        thrown = dice.work(roller)
        if any(selector.concealed for selector in selectors):
            self._hide_counting(thrown)
        # The die shows its own size, but not what it was that set its other numbers.
        causes = [] if isinstance(count, Literal | Blank) else [count]
        if sides.threw:
            causes.append(sides)
        causes += [selector for selector in selectors if not isinstance(selector, Literal | Blank)]
        return Decided(thrown.value, True, any_hidden(causes), (*causes, thrown)) if causes else thrown

    def _hide_counting(self, rolled: Rolled) -> None:
        for thrown in rolled.dice():
            thrown.public_term = self.uncounted(thrown.term)
            thrown.hidden = thrown.public_term != thrown.term


class Set(Node, frozen=True):
    members: tuple[Node, ...]
    operations: tuple[Operation, ...]
    suffix: str
    is_one_sum: bool = False
    """It has no comma, yet chooses by rank, as in `(2d6+1d8)kh2`."""

    def work(self, roller: Roller) -> Rolled:
        members = [member.work(roller) for member in self.members]
        if self.is_one_sum and len(members[0].kept_faces()) > 1:
            raise FormulaError(
                f"{self.suffix} comes after a sum, which is one number. Put it right after the dice, as in "
                f"4d6{self.suffix}, or put commas between the things to choose from."
            )
        pool = self.choose([number(member.value) for member in members])
        return Picked(bounded(pool.total()), any_threw(members), any_hidden(members), members, pool.kept, self.suffix)

    def choose(self, values: list[Number]) -> Pool:
        pool = Pool(values)
        for operation in self.operations:
            pool.apply(operation)
        return pool


class Listing(Node, frozen=True):
    """Values that are kept apart, and not added up: `total in (7, 11)`."""

    members: tuple[Node, ...]

    def work(self, roller: Roller) -> Rolled:
        members = [member.work(roller) for member in self.members]
        names = [name for member in members for name in names_in(plain(member.value))]
        return Applied(names, any_threw(members), any_hidden(members), members, "list")


class Wrapped(Node, frozen=True):
    """Brackets, or an annotation such as [fire]. The value is the same."""

    inner: Node
    note: str = ""

    def work(self, roller: Roller) -> Rolled:
        inner = self.inner.work(roller)
        if not self.note or isinstance(inner, Blank):
            return inner
        return Noted(inner.value, inner.threw, inner.hidden, (inner,), self.note)

    def test(self, roller: Roller) -> Rolled:
        return self.inner.test(roller)

    def presence(self, roller: Roller) -> Rolled:
        return self.inner.presence(roller)


class Chain(Node, frozen=True):
    """Operators of one rank, from left to right. It is flat so that a long sum needs no deep recursion."""

    first: Node
    rest: tuple[tuple[str, Node], ...]
    """Each operator, with what stands on its right."""

    @property
    def compares(self) -> bool:
        return RANKS[self.rest[0][0]] == COMPARING

    def work(self, roller: Roller) -> Rolled:
        first = self.first.work(roller)
        value = first.value
        threw = first.threw
        hidden = first.hidden
        members = [first]
        signs = []
        for sign, node in self.rest:
            right = node.work(roller)
            value = bounded(OPERATORS[sign](value, right.value))
            # A bonus that was left out, or a factor of 1, would only clutter the working.
            if type(right) is Blank and sign in ("+", "-"):
                continue
            if sign == "*" and type(right) is Literal and right.value == 1:
                continue
            threw |= right.threw
            hidden |= right.hidden
            if type(members[-1]) is Blank and sign == "+":
                members[-1] = right
            else:
                members.append(right)
                signs.append(sign)
        return Chained(value, threw, hidden, members, signs) if signs else replace(members[0], value=value)

    def presence(self, roller: Roller) -> Rolled:
        # A property such as `d20 == 1` is a test in itself.
        return self.work(roller) if self.compares else super().presence(roller)

    def children(self) -> list[Node]:
        return [self.first, *(node for _, node in self.rest)]


_Way = Callable[[Node, Roller], Rolled]


def _work(node: Node, roller: Roller) -> Rolled:
    return node.work(roller)


def _test(node: Node, roller: Roller) -> Rolled:
    return node.test(roller)


def _presence(node: Node, roller: Roller) -> Rolled:
    return node.presence(roller)


class Logic(Node, frozen=True):
    """`a or b` is the first that is not empty, and `a and b` the first that is."""

    word: str
    parts: tuple[Node, ...]

    def work(self, roller: Roller) -> Rolled:
        # `a and b` gives `a` only if it is empty, so it is enough to test it.
        return self._first_to_decide(roller, _work if self.word == "or" else _test, _work)

    def test(self, roller: Roller) -> Rolled:
        return self._first_to_decide(roller, _test, _test)

    def presence(self, roller: Roller) -> Rolled:
        return self._first_to_decide(roller, _presence, _presence)

    def _first_to_decide(self, roller: Roller, earlier: _Way, last: _Way) -> Rolled:
        deciding = self.word == "or"
        members = []
        is_withheld = False
        for part in self.parts[:-1]:
            result = earlier(part, roller)
            if bool(plain(result.value)) == deciding:
                break
            if result.hidden:
                is_withheld |= result.foregone
            if result.threw:
                members.append(result)
        else:
            result = last(self.parts[-1], roller)
        if is_withheld:
            result = withheld(result)
        if not members:
            return result
        members.append(result)
        return Chained(result.value, True, any_hidden(members), members, [self.word] * (len(members) - 1))


class If(Node, frozen=True):
    condition: Node
    then: Node
    otherwise: Node

    def work(self, roller: Roller) -> Rolled:
        cause, branch = self._choose(roller)
        return because_of(cause, branch.work(roller))

    def test(self, roller: Roller) -> Rolled:
        cause, branch = self._choose(roller)
        return because_of(cause, branch.test(roller))

    def presence(self, roller: Roller) -> Rolled:
        cause, branch = self._choose(roller)
        return because_of(cause, branch.presence(roller))

    def _choose(self, roller: Roller) -> tuple[Rolled, Node]:
        cause = self.condition.test(roller)
        return cause, self.then if plain(cause.value) else self.otherwise


class Call(Node, frozen=True):
    function: str
    arguments: tuple[Node, ...]

    def work(self, roller: Roller) -> Rolled:
        if self.function == "not":
            members = [self.arguments[0].test(roller)]
        else:
            members = [argument.work(roller) for argument in self.arguments]
        first = members[0]
        if self.function in _EXTREMES and len(members) == 1 and (faces := numbers_in(first.value)) is not None:
            extreme = FUNCTIONS[self.function](*faces) if faces else 0
            return because_of(first, Reading(extreme, how=_EXTREMES[self.function], faces=faces))
        value = FUNCTIONS[self.function](*[member.value for member in members])
        if self.function == "count" and not (plain(first.value) or first.threw or first.hidden):
            return Blank(0)
        # `max(damage, 0)` is a floor, and is worth a mention only when it bites.
        is_bound = len(members) == 2 and isinstance(self.arguments[1], Constant)
        if is_bound and not first.hidden and number(first.value) == number(value):
            return first
        return Applied(value, any_threw(members), any_hidden(members), members, self.function)

    def presence(self, roller: Roller) -> Rolled:
        return self.work(roller) if self.function == "not" else super().presence(roller)


class CountIf(Node, frozen=True):
    """`count(pool.dice >= 5)` tests each die. Anything else is tested once, and counts as 1 or 0."""

    among: Node
    sign: str
    wanted: Node

    def work(self, roller: Roller) -> Rolled:
        among = self.among.work(roller)
        wanted = self.wanted.work(roller)
        faces = numbers_in(among.value)
        if faces is None:
            test = Chain(Constant(among), ((self.sign, Constant(wanted)),))
            return Call("count", (test,)).work(roller)
        passing = sum(OPERATORS[self.sign](face, wanted.value) for face in faces)
        return because_of(among, Reading(passing, wanted.threw, wanted.hidden, (wanted,), self.sign, faces))
