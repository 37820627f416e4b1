"""The odds of an order, found by running the real rules for each way that the dice can fall."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from pbp.dice import DiceSource, Roller, parse_list
from pbp.dice.explore import Budget, TooMuchWork, explore, simulate_evenly
from pbp.dice.odds import Odds, odds_of
from pbp.dice.parser import is_comparison
from pbp.dice.sources import ByRole, RecordedDice
from pbp.dice.values import number
from pbp.errors import RequestError
from pbp.names import fold
from pbp.rules.built_in import check_of, dice_of, start
from pbp.rules.engine import Run
from pbp.rules.explosions import Explosions, Streak, explosions_in
from pbp.rules.narrative import worded
from pbp.rules.orders import OUTCOMES, Cast, Order, Performed
from pbp.rules.rulebook import Rules
from pbp.rules.things import Row

_LEAST_RUN_COST = 1_000
_STEP_COST = 15
_STEPS_SIMULATED = 500_000
# Each is a whole number of packs of the common dice.
_TRIALS = (3_000, 1_200, 600, 300, 120)
_MOST_VERDICTS = 120
# The total of a run, and all that is true of its outcome.
_Ending = tuple[int | None, frozenset[str]]


class Circumstances(Struct, frozen=True):
    in_fight: bool
    thrown: ByRole
    """The dice that have fallen already."""
    with_reactions: Callable[[Order, Callable[[Order], Performed]], Order]
    """Adds to an order the standing reactions that its dice call for, given a way to rehearse it."""


class _Remembering:
    """One way for the dice to fall, which several runs of an order all get."""

    def __init__(self, source: DiceSource, thrown: ByRole) -> None:
        self._source = source
        self._thrown = dict(thrown)

    def again(self) -> DiceSource:
        return RecordedDice(self._thrown, self)

    def throw(self, role: str, count: int, faces: range) -> list[int]:
        new = self._source.throw(role, count, faces)
        self._thrown[role, faces] = self._thrown.get((role, faces), []) + new
        return new


class _Decided(Exception):
    """The total and the outcome are known, and later dice, such as damage, cannot change them."""


class _UntilDecided:
    run: Run

    def __init__(self, source: DiceSource) -> None:
        self._source = source

    def throw(self, role: str, count: int, faces: range) -> list[int]:
        run = self.run
        if run.narrative.success is not None and run.names.variables.get("total") and not run.has_several_outcomes:
            raise _Decided
        return self._source.throw(role, count, faces)


def plain_odds(order: Order, roller_for: Callable[[DiceSource], Roller] = Roller) -> Odds:
    formula, *others = parse_list(dice_of(order))
    check = check_of(order)
    if others:
        raise RequestError(
            "Odds are for one roll at a time. Remove the commas, or put brackets around the list to add it up."
        )
    odds = odds_of(formula, roller_for)
    if check is not None or is_comparison(formula):
        least = 1 if check is None else check
        passing = sum((chance for total, chance in odds.chances.items() if total >= least), Fraction())
        odds.outcomes = {"success": passing, "failure": 1 - passing}
        odds.failing = {total: chance for total, chance in odds.chances.items() if total < least}
    return odds


def order_odds(rules: Rules, cast: Cast, order: Order, circumstances: Circumstances) -> Odds:
    """Odds are the GM's to ask for, so they may rest on hidden values."""
    order = replace(order, secret=True, sees_hidden=True)

    def prepare(order: Order, source: DiceSource) -> Run:
        return start(rules, cast, order, source, in_fight=circumstances.in_fight)

    if order.dice:
        return plain_odds(order, lambda source: prepare(order, source).names)

    def played(source: DiceSource) -> Run:
        dice = _Remembering(source, circumstances.thrown)
        settled = circumstances.with_reactions(order, lambda tried: prepare(tried, dice.again()).perform())
        watching = _UntilDecided(dice.again())
        run = watching.run = prepare(settled, watching)
        with suppress(_Decided):
            run.perform()
        return run

    def once(source: DiceSource) -> _Ending:
        return _ending_of(played(source))

    first = Streak()
    steps = played(first).names.work_done
    explosions = explosions_in(lambda source: once(source)[0], first.throws)
    cost = max(steps * _STEP_COST, _LEAST_RUN_COST)
    trials = 0
    try:
        found = explore(once, Budget(), cost, is_endless=explosions.are_endless)
    except TooMuchWork:
        trials = next((count for count in _TRIALS if count * steps <= _STEPS_SIMULATED), _TRIALS[-1])
        found = simulate_evenly(once, trials)
    return _as_odds(found, explosions, trials)


def _ending_of(run: Run) -> _Ending:
    total = run.names.variables.get("total")
    if total:
        return int(number(total.rolled.value)), _outcomes_of(run)
    return None, _outcomes_of(run) or _verdict_of(run)


def _as_odds(found: dict[_Ending, Fraction], explosions: Explosions, trials: int) -> Odds:
    chances: dict[int, Fraction] = defaultdict(Fraction)
    outcomes: dict[str, Fraction] = defaultdict(Fraction)
    failing: dict[int, Fraction] = defaultdict(Fraction)
    for (total, names), chance in found.items():
        if total is not None:
            chances[total] += chance
            if "failure" in names:
                failing[total] += chance
        for name in names:
            outcomes[name] += chance
    if not chances and len(outcomes) > _MOST_VERDICTS:
        raise RequestError(f"That can end in over {_MOST_VERDICTS} ways, which are too many to list.")
    return Odds(
        chances=dict(sorted(chances.items())),
        failing=dict(failing),
        lowest=None if explosions.have_no_least else min(chances, default=None),
        highest=None if explosions.have_no_most else max(chances, default=None),
        method="simulated" if trials or explosions.are_endless else "exact",
        trials=trials,
        outcomes=dict(sorted(outcomes.items(), key=lambda pair: ("success" not in pair[0], len(pair[0]), pair[0]))),
    )


def _verdict_of(run: Run) -> frozenset[str]:
    """With neither a total nor an outcome, as on a table, what the dice decide is the title's words."""
    verdict = run.narrative.verdict
    is_worked_out = not all(isinstance(part, str) for part in verdict)
    return frozenset([worded(verdict, for_gm=True)] if is_worked_out and run.names.dice_thrown else [])


def _outcomes_of(run: Run) -> frozenset[str]:
    """Name all that is true of how a run ended. A critical or partial success is a success too."""
    if run.outcomes:
        return frozenset(f"{OUTCOMES[one]} against {run.sheets.name(target)}" for target, one in run.outcomes.items())
    plain = outcome = OUTCOMES[run.narrative.success]
    action = run.rules.actions[run.order.action]
    verdict = run.verdict.written
    if outcome and "{" not in verdict and verdict not in ("", action.success, action.failure):
        outcome = f"{outcome}: {verdict}"
    elif (degree := _degree_name(run)) and fold(degree) not in (plain, f"critical{plain}"):
        outcome = f"{outcome}: {degree}"
    if run.narrative.critical:
        outcome = f"critical {outcome}"
    return frozenset({plain, outcome} - {""})


def _degree_name(run: Run) -> str:
    degree = run.names.variables.get("degree")
    row = degree.rolled.value if degree else None
    name = row.cells.get("name") if isinstance(row, Row) else None
    return name if isinstance(name, str) else ""
