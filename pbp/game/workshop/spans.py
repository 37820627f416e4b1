"""A range of numbers as a rules post words it: "7-9", "10+" or "6 or less"."""

import math
import re

from pbp.game.workshop.cells import BadCell

_NUMBER = r"(-?\d{1,9})"
_BETWEEN = re.compile(rf"{_NUMBER}(?: ?(?:-|to) ?{_NUMBER})?")
_EITHER = re.compile(rf"{_NUMBER} ?(?:or|,) ?{_NUMBER}")
_UPWARDS = re.compile(
    rf"(?:>=|≥) ?{_NUMBER}|{_NUMBER}(?: ?(?:-|to) ?\d+)? ?(?:\+|(?:or|and) (?:more|higher|above|over|up))"
)
_DOWNWARDS = re.compile(rf"(?:<=|≤) ?{_NUMBER}|{_NUMBER} ?(?:-|(?:or|and) (?:less|lower|below|under))")


def span_of(typed: str) -> tuple[float, float]:
    text = re.sub("[−–—]", "-", typed.lower())
    # Percentile dice show 100 as 00.
    text = re.sub(r"\b00$", "100", text)
    if found := _BETWEEN.fullmatch(text):
        low, high = sorted((int(found[1]), int(found[2] or found[1])))
        return low, high
    if found := _EITHER.fullmatch(text):
        low, high = sorted((int(found[1]), int(found[2])))
        if high - low > 1:
            raise BadCell(f"Give {low} and {high} a row each, or write {low}-{high} for all between them too.")
        return low, high
    if found := _UPWARDS.fullmatch(text):
        return int(found[1] or found[2]), math.inf
    if found := _DOWNWARDS.fullmatch(text):
        return -math.inf, int(found[1] or found[2])
    raise BadCell("Write a number or a range, such as 20, 7-9, 10+ or “6 or less”.")
