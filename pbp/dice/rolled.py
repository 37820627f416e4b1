"""A formula that has been worked out. Its nodes hold values and dice; `rendering` puts them into words."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import Struct

from pbp.dice.pools import Pool
from pbp.dice.values import Number, Value, plain

# How tightly each operator binds. The parser groups by it, and a working gets its brackets from it.
# A clause is looser than any operator: "a → b", or "a, rounded down".
CLAUSE, OR, AND, NOT, COMPARING, SUM, PRODUCT, WHOLE = range(8)
RANKS = {
    "or": OR,
    "and": AND,
    **dict.fromkeys(("<", ">", "<=", ">=", "==", "!=", "in", "not in"), COMPARING),
    **dict.fromkeys(("+", "-"), SUM),
    **dict.fromkeys(("*", "/", "//", "%"), PRODUCT),
}


class Rolled(Struct):
    value: Value
    threw: bool = False
    """There are dice in it."""
    hidden: bool = False
    """There is something in it that only the GM may see."""

    def parts(self) -> Sequence["Rolled"]:
        """List the nodes right below this one, in the order in which they were worked out."""
        return ()

    def dice(self) -> Iterator["Thrown"]:
        for part in self.parts():
            if part.threw:
                yield from part.dice()

    def natural(self) -> Value:
        """Give what the first dice came to, before any bonus, or None if there are none."""
        for part in self.parts():
            if part.threw and (value := part.natural()) is not None:
                return value
        return None

    def kept_faces(self) -> list[Number]:
        """List what the dice that count show: none that was dropped, or that only chose among other dice."""
        return [face for part in self.parts() for face in part.kept_faces()]

    def by_chance(self) -> bool:
        """Tell whether dice had a say in the value."""
        return self.threw and any(part.by_chance() for part in self.parts())

    def has_arithmetic(self) -> bool:
        return False

    @property
    def foregone(self) -> bool:
        """Hidden values alone decide it, so even what it chooses would give them away."""
        return self.hidden and not self.by_chance()

    @property
    def concealed(self) -> bool:
        """A reader could work back from its value to a hidden one."""
        return self.hidden and (not self.by_chance() or self.counts_hidden())

    def counts_hidden(self) -> bool:
        """Tell whether a hidden amount is part of the value. A yes or no that dice decided is a verdict, and is not."""
        return any(part.concealed for part in self.parts())


class Blank(Rolled):
    """What is not worth a mention, such as a bonus that was left out."""


class Literal(Rolled):
    """A value that speaks for itself."""

    written: str = ""


class Fact(Rolled):
    """A value with a name, such as "STR 6". The name is public even if the value is not."""

    label: str = ""


class Derived(Fact, kw_only=True):
    """A fact that has a formula of its own, which may be explained on a line of its own."""

    working: Rolled
    title: str


class Recalled(Fact, kw_only=True):
    """An earlier result, by the name that it was given."""

    earlier: Rolled

    def kept_faces(self) -> list[Number]:
        return self.earlier.kept_faces()


class Thrown(Rolled):
    term: str = ""
    die: range = range(0)
    faces: Sequence[int] = ()
    pool: Pool | None = None
    """What became of the dice, if they were not just added up."""
    public_term: str = ""
    """The term without its counting, where successes are counted against a hidden number."""

    def natural(self) -> Value:
        return self.value

    def kept_faces(self) -> list[Number]:
        if self.pool is None:
            return list(self.faces)
        return [self.pool.values[place] for place in self.pool.kept]

    def dice(self) -> Iterator["Thrown"]:
        yield self

    def by_chance(self) -> bool:
        return bool(self.faces) and len(self.die) > 1


class Compound(Rolled):
    members: Sequence[Rolled] = ()

    def parts(self) -> Sequence[Rolled]:
        return self.members

    def has_arithmetic(self) -> bool:
        return any(member.has_arithmetic() for member in self.members)


class Chained(Compound):
    """Members with operators of one rank between them."""

    operators: Sequence[str] = ()

    def by_chance(self) -> bool:
        if "*" in self.operators and not all(part.threw or plain(part.value) for part in self.members):
            return False
        return super().by_chance()

    def counts_hidden(self) -> bool:
        rank = RANKS[self.operators[0]]
        if rank in (OR, AND):
            return self.members[-1].concealed
        return rank != COMPARING and super().counts_hidden()

    def has_arithmetic(self) -> bool:
        return RANKS[self.operators[0]] >= SUM or super().has_arithmetic()


class Applied(Compound):
    function: str = ""

    def counts_hidden(self) -> bool:
        return self.function not in ("not", "openly") and super().counts_hidden()


class Picked(Compound):
    """A set, of which some members count."""

    kept: Sequence[int] = ()
    suffix: str = ""

    def kept_faces(self) -> list[Number]:
        return [face for place in self.kept for face in self.members[place].kept_faces()]


class Twice(Picked):
    """The same dice thrown twice, of which one throw counts."""

    def natural(self) -> Value:
        return self.value


class Reading(Compound):
    """What the dice of an earlier roll showed. A count has one member: what each die was compared with."""

    how: str = ""
    """One of READINGS, or the comparison of a count."""
    faces: Sequence[Number] = ()
    how_many: int | None = None
    """Of the highest or the lowest, where several are added up."""

    def kept_faces(self) -> list[Number]:
        return []

    def by_chance(self) -> bool:
        return bool(self.faces)

    def counts_hidden(self) -> bool:
        return False

    def has_arithmetic(self) -> bool:
        return True


class Decided(Compound):
    """The last member gives the value, and those before it say why that one."""

    def kept_faces(self) -> list[Number]:
        return self.members[-1].kept_faces()

    def counts_hidden(self) -> bool:
        return self.members[-1].concealed


class LookedUp(Compound):
    """A key, and the cell of a table that it found."""

    def counts_hidden(self) -> bool:
        return self.members[-1].concealed


class Noted(Compound):
    """One member with an annotation, such as [fire]."""

    note: str = ""
    gm_note: str = ""
    """The GM's annotation, where that says more."""


class Bonus(Noted):
    """Dice that are added to a roll, and are not the roll's own."""

    def natural(self) -> Value:
        return None

    def kept_faces(self) -> list[Number]:
        return []


class Withheld(Compound):
    """One member that something hidden chose, so that the public sees only its dice."""

    label: str = ""

    def bare_dice(self) -> Thrown | None:
        """Give the dice, if they are all that there is to it."""
        [inner] = self.members
        while isinstance(inner, Noted | Withheld):
            [inner] = inner.members
        return inner if isinstance(inner, Thrown) else None

    def counts_hidden(self) -> bool:
        return self.bare_dice() is None


def any_threw(members: Sequence[Rolled]) -> bool:
    return any(map(attrgetter("threw"), members))


def any_hidden(members: Sequence[Rolled]) -> bool:
    return any(map(attrgetter("hidden"), members))


def withheld(inner: Rolled, label: str = "") -> Rolled:
    return Withheld(inner.value, inner.threw, True, (inner,), label)


def because_of(cause: Rolled, result: Rolled) -> Rolled:
    """Give `result`, which `cause` chose, so that none of the cause's dice is lost and none of its secrets told."""
    if cause.hidden and cause.foregone:
        result = withheld(result)
    if not cause.threw:
        return result
    return Decided(result.value, True, cause.hidden or result.hidden, (cause, result))
