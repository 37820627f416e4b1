"""The steps that a roll's answers make."""

import re

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.roll_answers import NEEDED, THEIRS, Roll, results_name
from pbp.game.workshop.roll_pools import botch_test, own_pool, their_pool, two_tops_step


def steps_of(name: str, roll: Roll, health: str) -> list[Table]:
    return [*_throws(roll), *_outcomes(name, roll), *_backlash(roll, health), *_effects(roll, health)]


def _sum(*terms: str) -> str:
    return " + ".join(filter(None, terms))


def _throws(roll: Roll) -> list[Table]:
    if roll.kind == "under":
        return [
            {"let": "total", "be": roll.dice, "label": "Roll"},
            {"let": NEEDED, "be": _sum(roll.value, "mod"), "label": "Needed"},
            {"let": "against", "be": NEEDED},
        ]
    if roll.kind == "pool":
        return [*own_pool(roll, _sum(roll.value, "mod")), *_opposition(roll)]
    return [{"let": "total", "be": _sum(roll.dice, roll.value, "mod")}, *_opposition(roll)]


def _opposition(roll: Roll) -> list[Table]:
    if roll.against == "difficulty":
        return [{"let": "against", "be": "check"}]
    if roll.against == "defence":
        return [{"let": "against", "be": roll.defence, "label": "Needed"}]
    if roll.against != "opposed":
        return []
    if roll.kind == "pool":
        return their_pool(roll)
    theirs = THEIRS["add"]
    return [{"let": theirs, "be": roll.theirs, "label": "{target} rolls"}, {"let": "against", "be": theirs}]


def _outcomes(name: str, roll: Roll) -> list[Table]:
    steps: list[Table] = []
    if roll.has_against and (roll.results or ("difference",) in roll.names):
        difference = "against - total" if roll.kind == "under" else "total - against"
        steps.append({"let": "difference", "be": difference, "quiet": True})
    steps += _overruling_criticals(name, roll)
    steps += _comparison(name, roll)
    if roll.either:
        steps.append({"when": roll.either, "critical": True})
    if roll.two_tops:
        steps.append(two_tops_step(roll))
    return steps


def _overruling_criticals(name: str, roll: Roll) -> list[Table]:
    worst = botch_test(roll) if roll.kind == "pool" else roll.worst
    steps = []
    for test, outcome in ((worst, "failure"), (roll.best, "success")):
        if not test:
            continue
        end = {"degree": f"{results_name(name)}({row_for(roll, outcome)})"} if roll.results else {"outcome": outcome}
        steps.append({"when": test, **end, "critical": True})
    return steps


def _comparison(name: str, roll: Roll) -> list[Table]:
    steps: list[Table] = []
    sign = ("<" if roll.kind == "under" else ">") + ("" if roll.ties_fail else "=")
    passes = f"total {sign} against"
    if roll.kind == "under" and roll.against == "opposed":
        may_be_avoided = f"{passes} and not outcome"
        theirs = THEIRS["under"]
        avoids = f"{roll.dice} {sign} {theirs}"
        steps.append({"when": may_be_avoided, "let": theirs, "be": roll.theirs, "label": "{target} needs"})
        steps.append({"when": may_be_avoided, "let": "avoided", "be": avoids, "label": "{target} avoids it"})
        steps.append({"when": "avoided", "outcome": "failure", "verdict": "is avoided by {target}"})
    if roll.results:
        steps.append({"degree": f"{results_name(name)}({'difference' if roll.has_against else 'total'})"})
    elif roll.kind != "under" and roll.against == "difficulty" and roll.usual is None:
        steps += [{"when": f"check and {passes}", "outcome": "success"}, {"when": "check", "outcome": "failure"}]
    elif roll.has_against:
        steps += [{"when": passes, "outcome": "success"}, {"outcome": "failure"}]
    return steps


def row_for(roll: Roll, outcome: str) -> int:
    """Give a number that finds the result at that end of the table which has the outcome."""
    rows = list(roll.results.items())
    ends = [rows[-1], rows[0]] if outcome == "success" else [rows[0], rows[-1]]
    span, _ = next((end for end in ends if end[1].get("outcome") == outcome), ends[0])
    found = re.match(r"-?\d+", span)
    return int(found[0]) if found else 0


def _backlash(roll: Roll, health: str) -> list[Table]:
    if not any("backlash" in row for row in roll.results.values()):
        return []
    return [{"when": "degree.backlash", "take": "degree.backlash", "from": health}]


def _effects(roll: Roll, health: str) -> list[Table]:
    if not (roll.effect or roll.gives):
        return []
    is_backfire = roll.effect == "backfires"
    without_effect = "success" if is_backfire else "failure"
    steps: list[Table] = [{"when": f"outcome == '{without_effect}'", "stop": True}]
    if roll.effect:
        steps += _amount(roll)
        place = health if is_backfire else f"target.{health}"
        change = {"add": "healing", "to": place} if roll.effect == "heals" else {"take": "damage", "from": place}
        steps.append(change)
    if roll.gives:
        steps.append({"give": roll.gives} if is_backfire else {"give": roll.gives, "to": "target"})
    return steps


def _amount(roll: Roll) -> list[Table]:
    quantity = roll.quantity
    steps: list[Table] = []
    if roll.amount:
        steps.append({"let": quantity, "be": roll.amount})
    goes_by_result = any("amount" in row for row in roll.results.values())
    if goes_by_result:
        steps.append({"let": quantity, "be": "degree.amount"})
    if roll.on_critical:
        more = f"{quantity} * 2" if roll.on_critical == "double" else _sum(quantity, *roll.rolled_again)
        steps.append({"when": "critical", "let": quantity, "be": more, "label": "Critical"})
    is_whole_and_positive = re.fullmatch(r"[\dd +]+", roll.amount) and not goes_by_result
    if is_whole_and_positive:
        return steps
    return [*steps, {"let": quantity, "be": f"max(floor({quantity}), 0)", "quiet": True}]
