"""Finding the workshop's answers in an action again.

They are picked out of its steps, and count only if they make exactly those steps. Any other action is left alone.
"""

import re

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.critical_dice import added_terms, dice_again
from pbp.game.workshop.roll_answers import DICE_POOL, ROLL_UNDER, THEIRS, Roll, results_name
from pbp.game.workshop.roll_criticals import naturals_in
from pbp.game.workshop.roll_pools import read_pool
from pbp.game.workshop.roll_results import is_tie_a_failure
from pbp.game.workshop.roll_steps import row_for, steps_of

_RESULT_CELLS = {"name", "outcome", "critical", "say", "amount", "backlash"}
# Its few steps say little of an action with no roll, so one with any other key is left alone.
_KEYS_WITH_NO_ROLL = {"about", "heading", "does", "takes_turn", "costs", "arguments", "steps"}


def rolls_of(table: Table) -> dict[str, Roll]:
    rolls = {name: _roll_in(name, action, table) for name, action in table.get("actions", {}).items()}
    return {name: roll for name, roll in rolls.items() if roll}


def _roll_in(name: str, action: Table, table: Table) -> Roll | None:
    steps = action["steps"]
    first = next((step.get("let") for step in steps if "need" not in step), None)
    is_rolled = first in ("total", DICE_POOL)
    if not (is_rolled or action.keys() <= _KEYS_WITH_NO_ROLL):
        return None
    roll = Roll(
        takes_turn=action.get("takes_turn", False),
        costs=action.get("costs", {}),
        about=action.get("about", ""),
    )
    if is_rolled:
        roll.results = _results(table.get("tables", {}).get(results_name(name), {}))
        _read_throws(roll, steps, action.get("arguments", {}))
        _read_outcomes(roll, steps)
    else:
        roll.kind, roll.against = "none", "nothing"
    health = _read_effects(roll, steps)
    return roll if steps_of(name, roll, health) == steps else None


def _results(entries: Table) -> dict[str, Table]:
    rows = {span: row for span, row in entries.items() if span != "hidden"}
    are_plain = all(
        isinstance(row, dict) and {"name", "outcome"} <= row.keys() <= _RESULT_CELLS for row in rows.values()
    )
    return rows if are_plain else {}


def _be(steps: list[Table], variable: str) -> str:
    return next((str(step["be"]) for step in steps if step.get("let") == variable), "")


def _without_mod(formula: str) -> str:
    return formula.removesuffix("mod").removesuffix(" + ")


def _read_throws(roll: Roll, steps: list[Table], arguments: Table) -> None:
    roll.advantage = "adv" in arguments
    total, against = _be(steps, "total"), _be(steps, "against")
    if read_pool(roll, total, steps):
        roll.kind, roll.value = "pool", _without_mod(_be(steps, DICE_POOL))
        roll.lowest_hit = _last_number(arguments.get("tn", {})) or 0
    elif total.endswith(" + mod"):
        roll.dice, _, roll.value = _without_mod(total).partition(" + ")
    else:
        roll.kind, roll.dice, roll.value = "under", total, _without_mod(_be(steps, ROLL_UNDER))
    roll.theirs = _be(steps, THEIRS[roll.kind])
    if roll.theirs:
        roll.against = "opposed"
    elif roll.kind == "under" or not against:
        roll.against = "nothing"
    elif against == "check":
        roll.usual = _last_number(arguments.get("check", {}))
    else:
        roll.against, roll.defence = "defence", against


def _last_number(argument: Table) -> int | None:
    found = re.search(r"(-?\d+)\)?$", str(argument.get("default", "")))
    return int(found[1]) if found else None


def _read_outcomes(roll: Roll, steps: list[Table]) -> None:
    signs = re.findall("total ([<>]=?) against", " ".join(step.get("when", "") for step in steps))
    if signs:
        roll.ties_fail = "=" not in signs[0]
    elif roll.has_against:
        roll.ties_fail = is_tie_a_failure(roll)
    for step in steps:
        test = step.get("when", "")
        if not naturals_in(test):
            continue
        if not step.keys() & {"outcome", "degree"}:
            roll.either = test
        elif roll.worst or _leads_to_success(roll, step):
            roll.best = test
        else:
            roll.worst = test


def _leads_to_success(roll: Roll, step: Table) -> bool:
    if roll.results:
        return str(step.get("degree")).endswith(f"({row_for(roll, 'success')})")
    return step.get("outcome") == "success"


def _read_effects(roll: Roll, steps: list[Table]) -> str:
    """Give the name of the value that the roll changes."""
    roll.gives = next((step["give"] for step in steps if "give" in step), "")
    change = next((step for step in reversed(steps) if "take" in step or "add" in step), None)
    if change is None:
        return ""
    place = str(change.get("from") or change.get("to"))
    if "add" in change:
        roll.effect = "heals"
    else:
        roll.effect = "hurts" if place.startswith("target.") else "backfires"
    first = _be(steps, roll.amount_name)
    roll.amount = "" if first == "degree.amount" else first
    if critical := _be([step for step in steps if step.get("when") == "critical"], roll.amount_name):
        roll.on_critical = "double" if critical == f"{roll.amount_name} * 2" else "twice"
        again = added_terms(critical)
        roll.rolled_again = [term for term in added_terms(roll.amount) if dice_again(term) in again]
    return place.removeprefix("target.")
