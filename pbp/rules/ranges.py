"""Rows and columns that are named by numbers: `6`, `"2-5"`, `"10+"` or `"6-"`."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from pbp.dice.values import Number
from pbp.names import fold

_NUMBER = re.compile(r"-?\d{1,16}")
_RANGE = re.compile(r"(-?\d{1,16}) ?(?:(?:[-–—]|\.\.|to) ?(-?\d{1,16})|([-–+]))")
_NUMBERS_AND_SIGNS = re.compile(r"[\W\d]*\d[\W\d]*")


class Range(Struct, frozen=True, order=True):
    low: float
    high: float
    name: str


@lru_cache(maxsize=8192)
def key_form(name: str) -> str:
    """Fold a key of a rule file, but keep "1-2" apart from "12", and "-1" from "1"."""
    return name if _NUMBER.fullmatch(name) or _RANGE.fullmatch(name) else fold(name)


def _number(digits: str) -> int:
    """Percentile tables write 100 as 00."""
    return 100 if digits == "00" else int(digits)


def _range(name: str) -> Range | None:
    match = _RANGE.fullmatch(name)
    if match is None:
        return None
    first = int(match[1])
    if match[2]:
        return Range(first, _number(match[2]), name)
    if match[3] == "+":
        return Range(first, math.inf, name)
    return Range(-math.inf, first, name)


class Ranges:
    """Beside a range, a single number is just that number. With no ranges, each number reaches up to the next."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        ranges = list(filter(None, map(_range, names)))
        singles = [name for name in names if _NUMBER.fullmatch(name)]
        self.has_ranges = bool(ranges)
        read = _number if ranges else int
        self._rows = sorted(ranges + [Range(read(name), read(name), name) for name in singles])
        self.are_all_numbered = bool(names) and len(self._rows) == len(names)
        self.clashes = self._find_clashes(names) if self._rows else []
        """What would make any look-up doubtful: each a name, and what is wrong with it."""

    def _find_clashes(self, names: list[str]) -> list[tuple[str, str]]:
        numbered = {row.name for row in self._rows}
        clashes = [
            (name, f'“{name}” cannot be read. Write a range as "2-5", "10+" or "6-".')
            for name in names
            if name not in numbered and _NUMBERS_AND_SIGNS.fullmatch(name)
        ]
        furthest = None
        for row in self._rows:
            if row.low > row.high:
                clashes.append((row.name, f"“{row.name}” runs backwards. Put the lower number first."))
            elif furthest and row.low <= furthest.high:
                clashes.append((row.name, f"“{furthest.name}” and “{row.name}” overlap. Give each number to one."))
            if furthest is None or row.high > furthest.high:
                furthest = row
        return clashes

    def find(self, number: Number) -> str | None:
        reached = bisect_right(self._rows, number, key=lambda row: row.low)
        if not reached:
            return None
        row = self._rows[reached - 1]
        return None if self.has_ranges and math.floor(number) > row.high else row.name

    def gaps(self) -> list[tuple[str, str]]:
        """List the numbers that are left out between ranges, each with the name that follows them."""
        if not self.has_ranges or self.clashes:
            return []
        return [
            (later.name, spell_range(int(earlier.high) + 1, int(later.low) - 1))
            for earlier, later in pairwise(self._rows)
            if later.low > earlier.high + 1
        ]

    @property
    def sides(self) -> int | None:
        """The size of the one die that the rows are plainly meant for."""
        if not self.are_all_numbered or self._rows[0].low != 1 or self._rows[-1].high == math.inf:
            return None
        highest = int(self._rows[-1].high)
        return highest if self.has_ranges or highest == len(self._rows) else None


def spell_range(low: int, high: int) -> str:
    return str(low) if low == high else f"{low} to {high}"
