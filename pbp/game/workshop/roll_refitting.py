"""Keeping the workshop's rolls in step with the rest of the rules."""

from contextlib import suppress

from msgspec.structs import replace

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell, follow
from pbp.game.workshop.critical_dice import terms_to_roll_again
from pbp.game.workshop.formulas import EITHER
from pbp.game.workshop.items import WEAPON, weapons_of
from pbp.game.workshop.other_side import mirrored
from pbp.game.workshop.roll_action import action_of
from pbp.game.workshop.roll_answers import Roll
from pbp.game.workshop.roll_reading import rolls_of
from pbp.game.workshop.sheet_names import choosers, groups_of


def refit_rolls(before: Table, table: Table) -> None:
    """Give each roll the arguments that it now needs, and the rules a weapon if a roll wants one."""
    for name, old in rolls_of(table).items():
        roll = replace(old, value=_with_groups(old, groups_of(before), groups_of(table)))
        if roll.value != old.value and old.theirs and old.theirs == mirrored(old, before):
            roll.theirs = mirrored(roll, table) or old.theirs
        if any(map(roll.lacks_either, roll.formulas)):
            roll = replace(old)
        if roll.on_critical == "twice":
            # A column or a value may have gained dice. If the amount has lost all of its own, nothing need change.
            with suppress(BadCell):
                roll.rolled_again = terms_to_roll_again(roll.amount, table)
        if roll.uses_weapon and not weapons_of(table) and not weapons_of(before):
            table.setdefault("items", {})["Sword"] = {"kind": WEAPON, "damage": "1d8"}
        table["actions"][name] = follow(
            table["actions"][name], action_of(name, old, before), action_of(name, roll, table)
        )


def _with_groups(roll: Roll, before: Table, after: Table) -> str:
    """A roll on "stat" takes in skills when the game gains them, and lets go of a group that it loses."""
    if roll.value == "stat" and "skills" in after.keys() - before.keys():
        return EITHER if roll.kind == "under" else "stat + skill"
    lost = [word for group in before if group not in after for word in choosers(group)]
    value = roll.value
    if "skill" in lost:
        value = value.replace(EITHER, "stat")
    kept = " + ".join(term for term in value.split(" + ") if term not in lost)
    # Only dice that are added to can do with nothing. Any other roll is left to show its fault.
    return kept if kept or roll.kind == "add" else value
