"""The steps that a roll's answers make."""

import re

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.critical_dice import dice_again
from pbp.game.workshop.formulas import at_least_zero, is_sum_of_plain_dice
from pbp.game.workshop.roll_answers import ROLL_UNDER, THEIRS, Roll, results_name
from pbp.game.workshop.roll_pools import botch_test, own_pool, their_pool, two_tops_step
from pbp.names import fold


def steps_of(name: str, roll: Roll, health: str) -> list[Table]:
    effects = _effects(roll, health)
    if roll.is_certain:
        return effects
    steps = [*_needs(roll), *_throws(roll), *_outcomes(name, roll), *_backlash(roll, health)]
    if effects:
        without_effect = "success" if roll.effect == "backfires" else "failure"
        steps.append({"when": f"outcome == '{without_effect}'", "stop": True})
    return steps + effects


def _needs(roll: Roll) -> list[Table]:
    steps: list[Table] = []
    if roll.takes_either:
        is_one = "(stat.name or skill.name) and not (stat.name and skill.name)"
        steps.append({"need": is_one, "else": "Name a stat or a skill, and not both."})
    for word in dict.fromkeys(re.findall(r"\bsecond_(\w+)", f"{roll.dice} {roll.value}")):
        if (fold(word),) in roll.names:
            are_two = f"{word}.name != second_{word}.name"
            steps.append({"need": are_two, "else": f"The second {word} must be another one."})
    return steps


def _sum(*terms: str) -> str:
    return " + ".join(filter(None, terms))


def _throws(roll: Roll) -> list[Table]:
    if roll.kind == "under":
        return [
            {"let": "total", "be": roll.dice, "label": "Roll"},
            {"let": ROLL_UNDER, "be": _sum(roll.value, "mod"), "label": "Needed"},
            {"let": "against", "be": ROLL_UNDER},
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
        # To be avoided is no fumble.
        unless = {"unless": "avoided"} if roll.kind == "under" and roll.against == "opposed" else {}
        steps.append({"when": roll.either, **unless, "critical": True})
    if roll.two_tops:
        steps.append(two_tops_step(roll))
    if (roll.effect == "backfires" or roll.has_backlash) and roll.has_against and ("difference",) in roll.names:
        steps.append({"when": "outcome == 'failure'", "let": "difference", "be": "-difference", "quiet": True})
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
    if roll.kind == "pool" and roll.reading == "count" and roll.against == "opposed":
        # No successes win nothing, even against none.
        loss = {"degree": f"{results_name(name)}(min(difference, -1))"} if roll.results else {"outcome": "failure"}
        steps.append({"when": "total <= 0", **loss})
    if roll.results:
        steps.append({"degree": f"{results_name(name)}({'difference' if roll.has_against else 'total'})"})
    elif roll.kind != "under" and roll.against == "difficulty" and roll.usual is None:
        is_given = "check != ''"
        steps += [{"when": f"{is_given} and {passes}", "outcome": "success"}, {"when": is_given, "outcome": "failure"}]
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
    if not roll.has_backlash:
        return []
    are_plain = all(str(row.get("backlash", 0)).isdecimal() for row in roll.results.values())
    amount = "degree.backlash" if are_plain else at_least_zero("degree.backlash")
    return [{"when": "degree.backlash", "take": amount, "from": health}]


def _effects(roll: Roll, health: str) -> list[Table]:
    is_backfire = roll.effect == "backfires"
    steps: list[Table] = []
    if roll.effect:
        steps += _amount(roll)
        place = health if is_backfire else f"target.{health}"
        amount = roll.amount_name
        steps.append({"add": amount, "to": place} if roll.effect == "heals" else {"take": amount, "from": place})
    if roll.gives:
        steps.append({"give": roll.gives} if is_backfire else {"give": roll.gives, "to": "target"})
    return steps


def _amount(roll: Roll) -> list[Table]:
    name, label = roll.amount_name, roll.quantity.capitalize()
    steps: list[Table] = []
    if roll.amount:
        steps.append({"let": name, "be": roll.amount, "label": label})
    goes_by_result = any("amount" in row for row in roll.results.values())
    if goes_by_result:
        steps.append({"let": name, "be": "degree.amount", "label": label})
    if roll.on_critical:
        more = f"{name} * 2" if roll.on_critical == "double" else _sum(name, *map(dice_again, roll.rolled_again))
        steps.append({"when": "critical", "let": name, "be": more, "label": "Critical"})
    if is_sum_of_plain_dice(roll.amount) and not goes_by_result:
        return steps
    return [*steps, {"let": name, "be": at_least_zero(name), "quiet": True}]
