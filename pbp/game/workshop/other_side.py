"""The other side's part in a roll, which comes from their sheet and not from the roller's."""

import re

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell
from pbp.game.workshop.formulas import EITHER, as_formula, names_in
from pbp.game.workshop.items import WEAPON
from pbp.game.workshop.roll_answers import Roll
from pbp.game.workshop.sheet_names import choosers, groups_of, value_names
from pbp.names import fold

_SAID_TO_BE_OWN = re.compile(r"(?i)\b(?:my|your|attacker['’]s)\s")


def _words_of_a_sheet(table: Table) -> list[str]:
    return [*value_names(table), *(word for group in groups_of(table) for word in choosers(group))]


def mirrored(roll: Roll, table: Table) -> str:
    """Give the same roll from the target's sheet, or nothing if it uses more than the roller's own values."""
    own = " + ".join(filter(None, [roll.dice if roll.kind == "add" else "", roll.value]))
    names = names_in(own)
    words = [word for word in _words_of_a_sheet(table) if (fold(word),) in names]
    if any(name[0] in ("target", WEAPON) for name in names):
        return ""
    if not names:
        return own
    spellings = [re.sub(r"_|\\ ", "[_ ]?", re.escape(word)) for word in sorted(words, key=len, reverse=True)]
    any_word = "|".join(spellings)
    try:
        theirs = as_formula(re.sub(rf'(?i)(?<!\w)"?(?:{any_word})"?(?!\w)', r"target's \g<0>", own), table)
    except BadCell:
        return ""
    return theirs if len(words) == len(set(names)) else ""


def check_theirs(typed: str, formula: str, roll: Roll, table: Table) -> None:
    """A bare name is the roller's, which is seldom what is meant where the other side is asked about."""
    names = names_in(formula)
    if EITHER in roll.value and (("stat",) in names) != (("skill",) in names):
        raise BadCell("The player may name either, so write “target's stat or skill”.")
    if _SAID_TO_BE_OWN.search(typed) or any(name[0] == "target" for name in names):
        return
    for word in _words_of_a_sheet(table):
        if (fold(word),) in names:
            raise BadCell(f"Whose {word}? Write “target's {word}”, or for the one who rolls, “my {word}”.")
