"""Where a condition's bonus goes. As with `mod`, more is better, so that depends on the kind of roll."""

from collections.abc import Iterator
from contextlib import suppress

from pbp.errors import FormulaError
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.formulas import dice_in, names_in
from pbp.game.workshop.grids import Renames
from pbp.game.workshop.roll_answers import DICE_POOL, ROLL_UNDER, THEIRS
from pbp.names import fold

_Lets = dict[str, list[str]]
"""The names that an action lets, each with its formulas."""


def places_for_bonus(table: Table) -> Table:
    """Give a modifier's `on` and `against`, so that it reaches every roll of its holder, and each of them once."""
    actions = _lets_by_action(table)
    places = {"on": _own_rolls(actions, table), "against": _rolls_as_target(actions, table)}
    return {key: _one_or_all(names) for key, names in places.items() if names}


def _one_or_all(names: list[str]) -> list[str] | str:
    return names if len(names) > 1 else names[0]


def actions_with_a_total(table: Table) -> list[str]:
    return [action for action, lets in _lets_by_action(table).items() if "total" in lets]


def lets_that_get_bonuses(table: Table) -> set[str]:
    """A value with one of these names would get each bonus too."""
    return {name for lets in _lets_by_action(table).values() for name in _rolls_before_total(lets)}


def _lets_by_action(table: Table) -> dict[str, _Lets]:
    return {name: _lets(action["steps"], table) for name, action in table.get("actions", {}).items()}


def _own_rolls(actions: dict[str, _Lets], table: Table) -> list[str]:
    before_total = {action: _rolls_before_total(lets) for action, lets in actions.items()}
    names = sorted({name for names in before_total.values() for name in names})
    if not names:
        return ["total"]
    is_all_added = DICE_POOL not in names and ROLL_UNDER not in names
    if is_all_added and _throws_dice(str(table.get("fight", {}).get("initiative", "")), table):
        names.append("initiative")
    others = [action for action, lets in actions.items() if "total" in lets and not before_total[action]]
    return names + [f"{action}.total" for action in others]


def _rolls_before_total(lets: _Lets) -> list[str]:
    """Name what decides a roll, if a bonus to its total would come too late."""
    if sized := [name for name in (DICE_POOL, ROLL_UNDER) if name in lets]:
        return sized
    totals = lets.get("total", [])
    only_repeat_a_let = all(formula in lets and formula != "total" for formula in totals)
    return totals if only_repeat_a_let else []


def _rolls_as_target(actions: dict[str, _Lets], table: Table) -> list[str]:
    names = [name for name in THEIRS.values() if any(name in lets for lets in actions.values())]
    for action, lets in actions.items():
        is_named = not lets.keys().isdisjoint([DICE_POOL, ROLL_UNDER, *THEIRS.values()])
        if not is_named and any(_is_targets_roll(formula, table) for formula in lets.get("against", [])):
            names.append(f"{action}.against")
    return names


def _is_targets_roll(formula: str, table: Table) -> bool:
    return any(name[0] == "target" for name in names_in(formula)) and _throws_dice(formula, table)


def _throws_dice(formula: str, table: Table) -> bool:
    """Look into the named formulas that it uses too, such as a `roll` that a condition changes."""
    used = {name[-1] for name in names_in(formula)}
    named = [str(one) for name, one in table.get("formulas", {}).items() if fold(name) in used]
    with suppress(FormulaError):
        return any(map(dice_in, [formula, *named]))
    return False


def _lets(steps: object, table: Table) -> _Lets:
    lets: _Lets = {}
    for step in _every_step(steps, table, ()):
        if isinstance(name := step.get("let"), str):
            lets.setdefault(name, []).append(str(step.get("be")))
    return lets


def _every_step(steps: object, table: Table, within: tuple[str, ...]) -> Iterator[Table]:
    """Go into sequences too. Those are not checked yet, and may be misshapen or go in circles."""
    for step in steps if isinstance(steps, list) else []:
        if not isinstance(step, dict):
            continue
        yield step
        yield from _every_step(step.get("then"), table, within)
        if isinstance(sequence := step.get("do"), str) and sequence not in within:
            yield from _every_step(table.get("sequences", {}).get(sequence), table, (*within, sequence))


def bonus_in(condition: Table, places: Table) -> object:
    """Give what a condition adds to its holder's rolls, or None if it modifies nothing, or does more than that."""
    modifies = condition.get("modifies", [])
    bonus = modifies[0].get("add") if modifies else None
    return bonus if modifies == modifiers_for(bonus, places, only_rolls(condition)) else None


def only_rolls(condition: Table) -> list[str]:
    """List the rolls that a condition's bonus is limited to, if it is."""
    modifies = condition.get("modifies", [])
    rolls = modifies[0].get("of", []) if modifies else []
    return [rolls] if isinstance(rolls, str) else rolls


def modifiers_for(bonus: object, places: Table, rolls: list[str]) -> list[Table]:
    if rolls:
        return [{"on": places["on"], "of": _one_or_all(rolls), "add": bonus}]
    return [places | {"add": bonus}]


def follow_renamed_rolls(table: Table, renames: Renames) -> None:
    for condition in table.get("conditions", {}).values():
        if rolls := only_rolls(condition):
            condition["modifies"][0]["of"] = _one_or_all([renames.get(name, name) for name in rolls])


def refit_bonuses(before: Table, table: Table) -> None:
    modifying = [condition for condition in table.get("conditions", {}).values() if "modifies" in condition]
    if not modifying or all(before.get(part) == table.get(part) for part in ("actions", "formulas", "fight")):
        return
    old_places, places = places_for_bonus(before), places_for_bonus(table)
    for condition in modifying:
        if (bonus := bonus_in(condition, old_places)) is not None:
            condition["modifies"] = modifiers_for(bonus, places, only_rolls(condition))
