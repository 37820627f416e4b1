"""Which natural rolls are critical, such as "1, 96-100" or "doubles", as a step's test and back."""

import math
import re
from itertools import permutations

from msgspec.structs import replace

from pbp.dice.tree import Dice
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell
from pbp.game.workshop.formulas import EITHER, as_formula, dice_in, in_words, names_in
from pbp.game.workshop.range_dice import moved, range_in_words, range_of, unmoved
from pbp.game.workshop.roll_answers import ROLL_UNDER, Roll
from pbp.game.workshop.spans import span_of

AS_ONE_KIND = "Write them as one, such as 2d6, or put the extra dice under “Plus”."
_EXPLODING = ("e", "eo", "ec", "ra")
_DOUBLES = "total.matches >= 2"
_DOUBLE_DIGITS = "digits(total.die, 2).matches == 2"
_DOUBLE_FACE = re.compile(rf"{_DOUBLES} and total\.commonest == (\d+)")
_SPAN = re.compile(r"total\.die [=>]= (-?\d+)(?: and total\.die <= (-?\d+))?")
_UNDER = re.compile(r"total\.die <= \((.+)\)")
_SHORT_SUM = re.compile(r"[\w ]+(?:\+[\w ]+){1,3}")
_BETWEEN_TESTS = re.compile(r" or (?=total\.|digits\(total\.)")
# The "or" of "96 or more" parts nothing.
_BETWEEN_ENTRIES = re.compile(r"(?i)(?:,? (?:and|or) |, ?)(?=-?\d|doubles?\b|nat)")


def critical_test(typed: str, roll: Roll, table: Table, *, may_be_under: bool = False) -> str:
    """`may_be_under` also allows a sum, such as "skill / 5", that the dice must be at or under."""
    tests = []
    for entry in filter(None, _BETWEEN_ENTRIES.split(typed)):
        entry = re.sub(r"(?i)^nat(?:ural)? ?", "", entry)
        if doubles := re.fullmatch(r"(?i)doubles?(?: (\d{1,3})'?s?)?", entry):
            tests.append(_doubles_test(doubles[1], roll))
            continue
        if len(dice_in(roll.dice)) > 1:
            raise BadCell(f"A natural is what one kind of dice shows. {AS_ONE_KIND}")
        if entry == "00" and range_of(roll.dice) == range(100):
            entry = "0"
        try:
            low, high = span_of(entry)
        except BadCell:
            tests.append(_under_test(entry, roll, table, is_allowed=may_be_under))
        else:
            tests.append(_span_test(low, high, _only_dice(roll)))
    return moved(" or ".join(tests), roll.dice)


def _only_dice(roll: Roll) -> Dice | None:
    terms = dice_in(roll.dice)
    if len(terms) != 1 or not isinstance(terms[0], Dice):
        return None
    if faces := range_of(roll.dice):
        return replace(terms[0], faces=faces, text=range_in_words(roll.dice))
    return terms[0]


def _doubles_test(face: str | None, roll: Roll) -> str:
    if roll.value and roll.kind == "add" and dice_in(roll.value):
        raise BadCell("The dice that are added to the roll would count towards doubles. Give numbers instead.")
    dice = _only_dice(roll)
    if dice and dice.count == 1:
        if face or len(dice.faces) != 100:
            raise BadCell(f"{dice.text} cannot show that. Give the numbers instead.")
        return _DOUBLE_DIGITS
    return f"{_DOUBLES} and total.commonest == {face}" if face else _DOUBLES


def _span_test(low: float, high: float, dice: Dice | None) -> str:
    if dice:
        least, most = dice.count * dice.faces[0], dice.count * dice.faces[-1]
        if low <= most and high in (most, math.inf) and any(step.verb in _EXPLODING for step in dice.operations):
            return _exploding_test(max(low, least), dice)
    if dice and not dice.operations:
        if low > most or high < least:
            raise BadCell(f"{dice.text} cannot show that. Before any bonus, it comes to {least} to {most}.")
        low, high = max(low, least), min(high, most)
    if math.isinf(high - low):
        raise BadCell("Give both ends, such as 96-100.")
    return f"total.die == {low}" if low == high else f"total.die >= {low} and total.die <= {high}"


def _exploding_test(low: float, dice: Dice) -> str:
    """A die that shows its top face goes on, and comes to more than that."""
    if dice.count > 1:
        raise BadCell(f"{dice.text} goes on from its top faces, so it never stops at that. Give other numbers.")
    return f"total.die >= {low}"


def _under_test(entry: str, roll: Roll, table: Table, *, is_allowed: bool) -> str:
    advice = "Write numbers, ranges or “doubles”, such as: 1, 96-100."
    if not is_allowed:
        raise BadCell(advice)
    formula = as_formula(re.sub(r"(?<=\d) of ", " * ", entry), table)
    if not names_in(formula):
        raise BadCell(f"{advice} Or write a sum to roll under, such as skill / 5.")
    return f"total.die <= ({_with_bonuses(formula, roll)})"


def _with_bonuses(formula: str, roll: Roll) -> str:
    """A share of the value that is rolled under is a share of it after its bonuses and penalties."""
    spellings = [f"({roll.value})", _as_one_term(roll.value)]
    if roll.value == EITHER:
        spellings += ["stat", "skill"]
    elif _SHORT_SUM.fullmatch(roll.value):
        spellings += [f"({'+'.join(terms)})" for terms in permutations(roll.value.split("+"))]
    patterns = [" ?".join(map(re.escape, re.findall(r"\w+|\S", spelling))) for spelling in spellings]
    return re.sub(rf"(?i)(?<![\w.])(?:{'|'.join(patterns)})(?!\w)", ROLL_UNDER, formula)


def _as_one_term(value: str) -> str:
    is_one_name = re.fullmatch(r'[\w "]+', value) and names_in(value)
    return value if is_one_name or value == EITHER else f"({value})"


def best_in_words(roll: Roll) -> str:
    return naturals_in(roll.best).replace(ROLL_UNDER, in_words(_as_one_term(roll.value)))


def naturals_in(test: str) -> str:
    """Give a test as the form shows it, or nothing if it is not one that `critical_test` makes."""
    entries = [_entry_of(one) for one in _BETWEEN_TESTS.split(unmoved(test))]
    return ", ".join(entries) if all(entries) else ""


def _entry_of(test: str) -> str:
    if test in (_DOUBLES, _DOUBLE_DIGITS):
        return "doubles"
    if found := _DOUBLE_FACE.fullmatch(test):
        return f"double {found[1]}"
    if found := _SPAN.fullmatch(test):
        low, high = found.groups()
        if high is None:
            return low if "==" in test else f"{low} or more"
        return f"{low} to {high}" if low.startswith("-") else f"{low}-{high}"
    if found := _UNDER.fullmatch(test):
        return in_words(found[1])
    return ""


def overlap(test: str, other: str) -> bool:
    """Tell whether two tests plainly name the same roll."""
    test, other = unmoved(test), unmoved(other)
    if test and set(_BETWEEN_TESTS.split(test)) & set(_BETWEEN_TESTS.split(other)):
        return True
    return any(low <= top and bottom <= high for low, high in _spans(test) for bottom, top in _spans(other))


def _spans(test: str) -> list[tuple[int, int]]:
    return [(int(low), int(high or low)) for low, high in _SPAN.findall(test)]
