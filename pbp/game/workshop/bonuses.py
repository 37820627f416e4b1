"""Where a condition's bonus goes. As with `mod`, more is better, so that depends on the kind of roll."""

from collections.abc import Iterator

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.roll_answers import DICE_POOL, ROLL_UNDER, THEIRS


def places_for_bonus(table: Table) -> Table:
    """Give a modifier's `on` and `against`, so that it reaches every roll of its holder, and each of them once."""
    lets = {name: set(_lets(action["steps"], table, ())) for name, action in table.get("actions", {}).items()}
    in_use = {name for names in lets.values() for name in names}
    instead_of_total = [name for name in (DICE_POOL, ROLL_UNDER) if name in in_use]
    on = ["total"]
    if instead_of_total:
        others = [action for action, names in lets.items() if "total" in names and names.isdisjoint(instead_of_total)]
        on = [*instead_of_total, *(f"{action}.total" for action in others)]
    places = {"on": on, "against": [name for name in THEIRS.values() if name in in_use]}
    return {key: names if len(names) > 1 else names[0] for key, names in places.items() if names}


def _lets(steps: object, table: Table, within: tuple[str, ...]) -> Iterator[str]:
    """Name what steps and their sequences let. Those are not checked yet, and may be misshapen or go in circles."""
    for step in steps if isinstance(steps, list) else []:
        if not isinstance(step, dict):
            continue
        if isinstance(name := step.get("let"), str):
            yield name
        yield from _lets(step.get("then"), table, within)
        if isinstance(sequence := step.get("do"), str) and sequence not in within:
            yield from _lets(table.get("sequences", {}).get(sequence), table, (*within, sequence))


def bonus_in(condition: Table, places: Table) -> object:
    """Give what a condition adds to its holder's rolls, or None if it modifies nothing, or does more than that."""
    modifies = condition.get("modifies", [])
    bonus = modifies[0].get("add") if modifies else None
    return bonus if modifies == modifiers_for(bonus, places) else None


def modifiers_for(bonus: object, places: Table) -> list[Table]:
    return [places | {"add": bonus}]


def refit_bonuses(before: Table, table: Table) -> None:
    if before.get("actions") == table.get("actions"):
        return
    old_places, places = places_for_bonus(before), places_for_bonus(table)
    for condition in table.get("conditions", {}).values():
        if (bonus := bonus_in(condition, old_places)) is not None:
            condition["modifies"] = modifiers_for(bonus, places)
