"""What a formula is worked out with: dice to throw, and names to look up."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from msgspec import Struct

from pbp import limits
from pbp.dice.rolled import Rolled
from pbp.dice.sources import DiceSource, Throw
from pbp.errors import FormulaError

if TYPE_CHECKING:
    from pbp.dice.tree import Node


class WouldThrow(Exception):
    """A formula reached its dice while the roller was holding them back."""


class Edge(Struct, frozen=True):
    """Advantage or disadvantage, and what gives it."""

    is_advantage: bool
    name: str
    hidden: bool = False


class Roller:
    """Throws the dice of one request, within its limit, and keeps them. Only its subclasses know any names."""

    __slots__ = ("_source", "dice_thrown", "edges", "holding_back", "role", "throws")

    def __init__(self, source: DiceSource) -> None:
        self._source = source
        self.role = "dice"
        self.throws: list[Throw] = []
        self.dice_thrown = 0
        self.holding_back = False
        self.edges: Sequence[Edge] = ()
        """For the next dice, which use them up."""

    def look_up(self, path: tuple[str, ...], keys: Sequence[Rolled], *, testing: bool) -> Rolled:
        """Find `target.hp`, or with keys, `scale(fluid)`. A test asks only whether there is such a thing."""
        raise FormulaError(f"“{'.'.join(path)}” is neither dice nor a number. Write dice like 2d6+3.")

    def part_of(self, holder: Rolled, part: str, *, testing: bool) -> Rolled:
        """Find a property of what was looked up, as in `draw(cards).rank`."""
        return self.look_up((part,), (), testing=testing)

    def call(self, path: tuple[str, ...], arguments: Sequence["Node"], *, testing: bool) -> Rolled | None:
        """Work out a function that is none of the dice language's own, or give None if the name is no function."""
        return None

    def throw(self, count: int, faces: range) -> list[int]:
        if self.holding_back:
            raise WouldThrow
        self.dice_thrown += count
        if self.dice_thrown > limits.DICE_IN_REQUEST:
            raise too_many_dice()
        thrown = self._source.throw(self.role, count, faces)
        self.throws.append(Throw(self.role, faces.start, faces.stop - 1, thrown))
        return thrown

    @contextmanager
    def aside(self, role: str) -> Iterator[None]:
        """Throw dice in the middle of a formula, in a role of their own, so that they shift none of its dice."""
        outer = self.role, self.edges
        self.role = role
        self.edges = ()
        try:
            yield
        finally:
            self.role, self.edges = outer

    @contextmanager
    def with_edges(self, edges: Sequence[Edge]) -> Iterator[None]:
        """Give the first dice of a formula these edges, as well as any of a formula that it is part of."""
        outer = self.edges
        self.edges = (*outer, *edges)
        try:
            yield
        finally:
            if self.edges:
                self.edges = outer

    @property
    def faces(self) -> list[int]:
        return [face for throw in self.throws for face in throw.faces]


def too_many_dice() -> FormulaError:
    return FormulaError(f"That takes more than the limit of {limits.DICE_IN_REQUEST:,} dice in a request. Use fewer.")
