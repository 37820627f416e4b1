"""What only a dice pool has: its steps, and its answers as they are found in those again."""

import re

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.roll_answers import DICE_POOL, THEIRS, Roll

READINGS = {"count": "cs>=(tn)", "sum": "", "highest": "kh1"}
BOTCHES = {
    "any": "count(total.dice >= tn) == 0 and 1 in total.dice",
    "most": "count(total.dice >= tn) == 0 and count(total.dice == 1) > count(total.dice) / 2",
}
_DICE = re.compile(rf"\(max\({DICE_POOL}, 0\)\)(d\d+)(!|e>=\d+|)(cs>=\(tn\)|kh1|)(f1)?")


def own_pool(roll: Roll, size: str) -> list[Table]:
    label = "Successes" if roll.reading == "count" else ""
    return [{"let": DICE_POOL, "be": size, "label": "Dice"}, *_throws(roll, "total", DICE_POOL, label)]


def their_pool(roll: Roll) -> list[Table]:
    size = {"let": THEIRS["pool"], "be": roll.theirs, "label": "{target}'s dice"}
    return [size, *_throws(roll, "against", THEIRS["pool"], "{target} rolls")]


def _throws(roll: Roll, name: str, size: str, label: str) -> list[Table]:
    throw = {"let": name, "be": _dice(roll, size)}
    if label:
        throw["label"] = label
    steps = [throw]
    if roll.chance_die:
        steps = [{"when": f"{size} > 0"} | throw, _chance_die(roll, name, size)]
    if roll.top_counts_twice:
        steps.append(_counting_twice(roll, name))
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


def _chance_die(roll: Roll, name: str, size: str) -> Table:
    """Only its top face succeeds, so only that one rolls again."""
    die = f"1{roll.dice}{'!' if roll.again else ''}cs>={roll.top_face}"
    label = "Chance die" if name == "total" else "{target}'s chance die"
    return {"when": f"{size} <= 0", "let": name, "be": die, "label": label}


def botch_test(roll: Roll) -> str:
    """A chance die's 1 is a botch of either sort."""
    if roll.botch:
        return BOTCHES[roll.botch]
    return f"{DICE_POOL} <= 0 and total.highest == 1" if roll.chance_die else ""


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
    roll.chance_die = _chance_die(roll, "total", DICE_POOL) in steps
    roll.two_tops = two_tops_step(roll) in steps
    tests = [step.get("when") for step in steps]
    roll.botch = next((name for name, test in BOTCHES.items() if test in tests), "")
    return True
