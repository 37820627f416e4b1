"""The other side's part in a roll, which comes from their sheet and not from the roller's."""

import re

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell
from pbp.game.workshop.formulas import as_formula, in_words, names_in
from pbp.game.workshop.items import columns_of
from pbp.game.workshop.roll_answers import Roll
from pbp.game.workshop.sheet_names import choosers, groups_of, value_names
from pbp.names import fold


def mirrored(roll: Roll, table: Table) -> str:
    """Give the same roll from the target's sheet, or nothing if it uses more than the roller's own values."""
    own = " + ".join(filter(None, [roll.dice if roll.kind == "add" else "", roll.value]))
    if any(len(name) > 1 for name in names_in(own)):
        return ""
    try:
        return as_formula(_with_owner(own, table, "target's"), table)
    except BadCell:
        return ""


def in_words_of_both_sides(formula: str, table: Table) -> str:
    return _with_owner(formula, table, "my")


def check_whose(typed: str, formula: str, table: Table) -> None:
    """A bare name is the roller's, which is seldom what is meant where the other side is asked about."""
    said_to_be_own = [fold(rest) for rest in re.split(r"(?i)\b(?:my|your|attacker['’]s)\s", typed)[1:]]
    for name in _split_at_own_values(formula, table)[1::2]:
        if not any(rest.startswith(fold(name)) for rest in said_to_be_own):
            raise BadCell(f"Whose {name}? Write “target's {name}”, or for the one who rolls, “my {name}”.")


def _with_owner(formula: str, table: Table, owner: str) -> str:
    """Give a formula in words, with `owner` before each value of the roller's own sheet."""
    pieces = _split_at_own_values(formula, table)
    pieces[1::2] = [f"{owner} {name}" for name in pieces[1::2]]
    return "".join(pieces)


def _split_at_own_values(formula: str, table: Table) -> list[str]:
    """Give a formula in words, in pieces. Every second one is a value of the roller's own sheet."""
    used = {name[-1] for name in names_in(formula)}
    words = [*value_names(table), *columns_of(table).values()]
    words += [word for group in groups_of(table) for word in choosers(group)]
    words = sorted((word for word in words if fold(word) in used), key=len, reverse=True)
    text = in_words(formula)
    if not words:
        return [text]
    any_word = "|".join("[_ ]?".join(map(re.escape, re.split("[_ ]", word))) for word in words)
    pieces = []
    end = 0
    for found in re.finditer(rf"""(?i)('s |[.'])?(?<!\w)("?(?:{any_word})"?)(?!\w)""", text):
        # What stands before a word, if anything does, makes it another's.
        if not found[1]:
            pieces += [text[end : found.start()], found[0]]
            end = found.end()
    return [*pieces, text[end:]]
