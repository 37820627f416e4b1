"""Finding out whether an order's dice explode, and whether its total then has a bound, by trying a streak of luck."""

import random
from collections.abc import Callable
from contextlib import suppress
from itertools import product

from msgspec import Struct

from pbp import limits
from pbp.dice import DiceSource, RandomDice
from pbp.errors import PbpError

# Steps that repeat do have an end, so a streak must outlast them, even with a few throws each time.
_SHORTER = 3 * limits.REPEATS
_LONGER = _SHORTER + 10
_MOST_STARTS = 20
_HIGHEST, _LOWEST = -1, 0


class Explosions(Struct):
    are_endless: bool = False
    have_no_most: bool = False
    have_no_least: bool = False


class Streak:
    """Always the same dice, but for some throws in a row that each have a die at one end of its faces."""

    def __init__(self, length: int = 0, start: int = 0, end: int = _HIGHEST, *, recurs: bool = False) -> None:
        """One that `recurs` begins again after one plain throw, so that later dice explode too."""
        self._length = length
        self._start = start
        self._end = end
        self._recurs = recurs
        self._dice = RandomDice(random.Random(0))
        self.throws = 0

    def throw(self, role: str, count: int, faces: range) -> list[int]:
        place = self.throws - self._start
        self.throws += 1
        if self._recurs and place > 0:
            place %= self._length + 1
        if count and 0 <= place < self._length:
            return [faces[self._end], *self._dice.throw(role, count - 1, faces)]
        return self._dice.throw(role, count, faces)


def explosions_in(total_of: Callable[[DiceSource], int | None], throws: int) -> Explosions:
    """`throws` is how many the order makes with no streak. A streak is begun at each of the first few."""
    found = Explosions()
    for start, end in product(range(min(throws, _MOST_STARTS)), (_HIGHEST, _LOWEST)):
        # The rules need not allow for such luck, as with a table that ends at 100.
        with suppress(PbpError):
            shorter, longer = Streak(_SHORTER, start, end), Streak(_LONGER, start, end)
            near = total_of(shorter)
            if shorter.throws <= start + _SHORTER:
                continue
            far = total_of(longer)
            if longer.throws - shorter.throws != _LONGER - _SHORTER:
                continue
            found.are_endless = True
            if far == near:
                # The lower of two exploding dice grows only if both do.
                near, far = (total_of(Streak(length, start, end, recurs=True)) for length in (_SHORTER, _LONGER))
            found.have_no_most |= (far or 0) > (near or 0)
            found.have_no_least |= (far or 0) < (near or 0)
    return found
