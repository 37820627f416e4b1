"""Finding out whether an order's dice explode, and whether its total then has a bound, by trying a streak of luck."""

import random
from collections.abc import Callable

from msgspec import Struct

from pbp import limits
from pbp.dice import DiceSource, RandomDice
from pbp.errors import PbpError

# Steps that repeat do have an end, so a streak must outlast them, even with a few throws each time.
_SHORTER = 3 * limits.REPEATS
_LONGER = _SHORTER + 10
_MOST_STARTS = 20


class Explosions(Struct):
    are_endless: bool = False
    have_no_most: bool = False
    have_no_least: bool = False


class Streak:
    """Always the same dice, but for some throws in a row that each have a highest face."""

    def __init__(self, start: int = 0, length: int = 0) -> None:
        self._lucky = range(start, start + length)
        self._dice = RandomDice(random.Random(0))
        self.throws = 0

    def throw(self, role: str, count: int, faces: range) -> list[int]:
        is_lucky = self.throws in self._lucky
        self.throws += 1
        if is_lucky and count:
            return [faces[-1], *self._dice.throw(role, count - 1, faces)]
        return self._dice.throw(role, count, faces)


def explosions_in(total_of: Callable[[DiceSource], int | None], throws: int) -> Explosions:
    """`throws` is how many the order makes with no streak. A streak is begun at each of the first few."""
    found = Explosions()
    for start in range(min(throws, _MOST_STARTS)):
        shorter, longer = Streak(start, _SHORTER), Streak(start, _LONGER)
        try:
            near = total_of(shorter)
            if shorter.throws <= start + _SHORTER:
                continue
            far = total_of(longer)
        except PbpError:
            # The rules need not allow for such luck, as with a table that ends at 100.
            continue
        if longer.throws - shorter.throws == _LONGER - _SHORTER:
            found.are_endless = True
            found.have_no_most |= (far or 0) > (near or 0)
            found.have_no_least |= (far or 0) < (near or 0)
    return found
