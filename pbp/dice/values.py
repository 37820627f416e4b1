"""What a formula can be worth, and how such values compare and print."""

import re
from fractions import Fraction
from functools import lru_cache

from pbp import limits
from pbp.errors import FormulaError
from pbp.names import fold, listed, tallied

_FINEST = limits.NUMBER**2
WHOLE_NUMBER = re.compile(r"-?[1-9][0-9]{0,14}|0")

Number = int | Fraction
# None is a value that was left out: 0 in a sum, and false in a test.
Plain = int | Fraction | str | list[str] | None


class Named:
    """A value that knows what it is called, as `skill` may be a skill's name and the score in it at once."""

    __slots__ = ("name", "value")

    def __init__(self, name: str, value: Plain) -> None:
        self.name = name
        self.value = value


class Faces(Named):
    """Numbers, such as the dice of an earlier roll, as a list that `count` can test one by one."""

    __slots__ = ("faces",)

    def __init__(self, faces: list[Number]) -> None:
        spelt = list(map(spell, faces))
        super().__init__(f"({', '.join(spelt)})", spelt)
        self.faces = faces


Value = Plain | Named


def plain(value: Value) -> Plain:
    return value.value if isinstance(value, Named) else value


def numbers_in(value: Value) -> list[Number] | None:
    """Give a list's numbers, or None for anything else. A sheet's list holds them as text."""
    if isinstance(value, Faces):
        return value.faces
    held = plain(value)
    if not isinstance(held, list) or not all(map(WHOLE_NUMBER.fullmatch, held)):
        return None
    return [int(name) for name in held]


def number(value: Value) -> Number:
    inner = value.value if isinstance(value, Named) else value
    if isinstance(inner, (str, list)):
        if isinstance(value, Faces):
            raise FormulaError("That is several numbers, not one. Put sum(…), highest(…) or count(… >= 5) around it.")
        raise FormulaError(f"{name_of(value) or 'An empty text'} is not a number, so it cannot be used in a sum.")
    return inner or 0


@lru_cache(maxsize=1024, typed=True)
def exact(written: float) -> Number:
    """Take a decimal from a file as it was written: 0.1 is one tenth, not the float nearest to it."""
    if not abs(written) <= limits.NUMBER:
        raise too_large()
    value = written if isinstance(written, int) else Fraction(repr(written))
    return value.numerator if value.denominator == 1 else value


def bounded(value: Number) -> Number:
    if isinstance(value, int) and abs(value) <= limits.NUMBER:
        return value
    # Comparing a fraction's parts is several times quicker than comparing the fraction.
    if abs(value.numerator) > limits.NUMBER * value.denominator or value.denominator > _FINEST:
        raise too_large()
    return value


def too_large() -> FormulaError:
    return FormulaError(f"That number is past the limit of {limits.NUMBER:,}. Use smaller numbers.")


def name_of(value: Value) -> str:
    return value.name if isinstance(value, Named) else spell(value)


def names_in(value: Value) -> list[str]:
    """List the names that a value stands for: a list's members, a text, or else what the value is called."""
    inner = plain(value)
    if isinstance(inner, list):
        return inner
    return [inner if isinstance(inner, str) else name_of(value)]


def equal(left: Value, right: Value) -> bool:
    first = plain(left)
    second = plain(right)
    if isinstance(first, (str, list)) or isinstance(second, (str, list)):
        return fold(_text(left)) == fold(_text(right))
    return (first or 0) == (second or 0)


def contains(holder: Value, item: Value) -> bool:
    held = plain(holder)
    names = held if isinstance(held, list) else [_text(holder)]
    return fold(_text(item)) in map(fold, names)


def _text(value: Value) -> str:
    if isinstance(value, str):
        return value
    inner = plain(value)
    return spell(inner) if isinstance(inner, (str, list)) else name_of(value)


def spell(value: Plain) -> str:
    """Print a value exactly: 0.65 as a decimal, and a third as 1/3."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        are_faces = all(name.lstrip("-").isdecimal() for name in value)
        return listed(value if are_faces else tallied(value))
    if value.denominator == 1:
        return str(value.numerator)
    if 10**6 % value.denominator:
        return str(value)
    whole, millionths = divmod(abs(int(value * 10**6)), 10**6)
    sign = "-" if value < 0 else ""
    return f"{sign}{whole}.{millionths:06}".rstrip("0")


def spell_term(value: Plain) -> str:
    """Print a value inside a sum, where "+ -1" or "÷ 1/3" would be hard to read."""
    text = spell(value)
    return f"({text})" if text.startswith("-") or (isinstance(value, Fraction) and "/" in text) else text
