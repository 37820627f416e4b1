"""What only a dice pool has: its steps, and its answers as they are found in those again."""

import re

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.roll_answers import DICE_POOL, THEIRS, Roll

READINGS = {"count": "cs>=(tn)", "sum": "", "highest": "kh1"}
BOTCHES = {
    "any": "count(total.dice >= tn) == 0 and 1 in total.dice",
    "most": "count(total.dice >= tn) == 0 and count(total.dice == 1) > count(total.dice) / 2",
}
_IS_EMPTY = f"{DICE_POOL} <= 0"
_DICE = re.compile(rf"\(max\({DICE_POOL}, 0\)\)(d\d+)(!|e>=\d+|)(cs>=\(tn\)|kh1|)(f1)?")


def own_pool(roll: Roll, size: str) -> list[Table]:
    total = {"let": "total", "be": _dice(roll, DICE_POOL)}
    if roll.reading == "count":
        total["label"] = "Successes"
    steps = [{"let": DICE_POOL, "be": size, "label": "Dice"}, total]
    if roll.top_counts_twice:
        steps.append(_counting_twice(roll, "total"))
    if roll.chance_die:
        steps.append(_chance_die(roll))
    return steps


def their_pool(roll: Roll) -> list[Table]:
    steps = [
        {"let": THEIRS["pool"], "be": roll.theirs, "label": "{target}'s dice"},
        {"let": "against", "be": _dice(roll, THEIRS["pool"]), "label": "{target} rolls"},
    ]
    if roll.top_counts_twice:
        steps.append(_counting_twice(roll, "against"))
    return steps


def _dice(roll: Roll, size: str) -> str:
    again = {0: "", roll.top_face: "!"}.get(roll.again, f"e>={roll.again}")
    cancelling = "f1" if roll.ones_cancel else ""
    return f"(max({size}, 0)){roll.dice}{again}{READINGS[roll.reading]}{cancelling}"


def _counting_twice(roll: Roll, name: str) -> Table:
    top = roll.top_face
    return {
        "when": f"{top} in {name}.dice",
        "let": name,
        "be": f"{name} + count({name}.dice == {top})",
        "label": f"With each {top} counted twice",
    }


def _chance_die(roll: Roll) -> Table:
    """Only its top face succeeds, so only that one rolls again."""
    die = f"1{roll.dice}{'!' if roll.again else ''}cs>={roll.top_face}"
    return {"when": _IS_EMPTY, "let": "total", "be": die, "label": "Chance die"}


def botch_test(roll: Roll) -> str:
    """A chance die's 1 is a botch of either sort."""
    if roll.botch:
        return BOTCHES[roll.botch]
    return f"{_IS_EMPTY} and total.highest == 1" if roll.chance_die else ""


def two_tops_step(roll: Roll) -> Table:
    return {"when": f"outcome != 'failure' and count(total.dice == {roll.top_face}) >= 2", "critical": True}


def read_pool(roll: Roll, total: str, steps: list[Table]) -> bool:
    """Fill in a pool's answers, if `total` is the formula of one."""
    found = _DICE.fullmatch(total)
    if not found:
        return False
    roll.dice, again, reading, cancelling = found.groups()
    roll.again = roll.top_face if again == "!" else int(again.removeprefix("e>=") or 0)
    roll.reading = next(name for name, suffix in READINGS.items() if suffix == reading)
    roll.ones_cancel = bool(cancelling)
    roll.top_counts_twice = _counting_twice(roll, "total") in steps
    roll.chance_die = _chance_die(roll) in steps
    roll.two_tops = two_tops_step(roll) in steps
    tests = [step.get("when") for step in steps]
    roll.botch = next((name for name, test in BOTCHES.items() if test in tests), "")
    return True
