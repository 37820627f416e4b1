"""Keeping the workshop's rolls in step with the rest of the rules."""

from msgspec.structs import replace

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import follow
from pbp.game.workshop.items import WEAPON, carrier_of, weapons_of
from pbp.game.workshop.roll_action import action_of
from pbp.game.workshop.roll_answers import Roll
from pbp.game.workshop.roll_reading import rolls_of
from pbp.game.workshop.sheet_names import choosers, groups_of, value_names
from pbp.names import fold


def refit_rolls(before: Table, table: Table) -> None:
    """Give each roll the arguments that it now needs, and the rules whatever a roll mentions."""
    for name, old in rolls_of(table).items():
        roll = replace(old, value=_with_groups(old.value, groups_of(before), groups_of(table)))
        if roll.uses_weapon and not weapons_of(table) and not weapons_of(before):
            table.setdefault("items", {})["Sword"] = {"kind": WEAPON, "damage": "1d8"}
        _add_up_items(table, roll)
        table["actions"][name] = follow(
            table["actions"][name], action_of(name, old, before), action_of(name, roll, table)
        )


def _with_groups(value: str, before: Table, after: Table) -> str:
    """A roll on "stat" takes in skills when the game gains them, and lets go of a group that it loses."""
    terms = value.split(" + ")
    if terms == ["stat"] and "skills" in after.keys() - before.keys():
        terms.append("skill")
    lost = [word for group in before if group not in after for word in choosers(group)]
    return " + ".join(term for term in terms if term not in lost)


def _add_up_items(table: Table, roll: Roll) -> None:
    """Let "target's armour" mean that of all the items which they carry."""
    weapons = weapons_of(table)
    others = [item for name, item in table.get("items", {}).items() if name not in weapons]
    properties = {fold(key): key for item in others for key in item}
    taken = {*map(fold, value_names(table)), "damage", "healing"}
    for name in roll.names:
        if name[:-1] in ((), ("target",)) and name[-1] in properties.keys() - taken:
            key = properties[name[-1]]
            table.setdefault("formulas", {})[key] = f"{carrier_of(table)}.{key}"
