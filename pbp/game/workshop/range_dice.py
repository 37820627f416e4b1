"""A roll whose dice are a range, such as 0-100. It is thrown as a die that starts at 1, and then moved."""

import re

from pbp.game.workshop.formulas import die_between, span_in

_MARKED = re.compile(r"\(1d\d+ ?[-+] ?\d+\)\[(\d{1,6})\.\.(\d{1,6})\]")
_MOVED = re.compile(r"\(total\.die [-+] \d+\)")


def dice_for_range(typed: str) -> str:
    """Give nothing for other dice. The note tells the range from dice with a bonus, which is no part of a natural."""
    span = span_in(typed)
    if span is None or span[0] == 1:
        return ""
    low, high = span
    return f"({die_between(low, high)})[{low}..{high}]"


def range_of(dice: str) -> range | None:
    found = _MARKED.fullmatch(dice)
    return range(int(found[1]), int(found[2]) + 1) if found else None


def range_in_words(dice: str) -> str:
    faces = range_of(dice)
    return f"{faces[0]}-{faces[-1]}" if faces else ""


def moved(test: str, dice: str) -> str:
    """Let a test of the natural roll read the number that the range came to."""
    faces = range_of(dice)
    if not faces:
        return test
    offset = "- 1" if faces[0] == 0 else f"+ {faces[0] - 1}"
    return test.replace("total.die", f"(total.die {offset})")


def unmoved(test: str) -> str:
    return _MOVED.sub("total.die", test)
