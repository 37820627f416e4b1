"""The odds of a formula: exact where that is quick, and otherwise simulated."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import repeat
from operator import add
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from pbp.dice import weights
from pbp.dice.explore import Budget, TooMuchWork, explore, simulate
from pbp.dice.operators import FUNCTIONS, OPERATORS
from pbp.dice.roller import Roller, WouldThrow
from pbp.dice.sources import DiceSource, RandomDice
from pbp.dice.tree import Call, Chain, Dice, Node, Set, SizedDice, Wrapped
from pbp.dice.values import Number, bounded, number
from pbp.dice.weights import Weights
from pbp.errors import FormulaError

Method = Literal["exact", "cut off", "simulated"]
_RUN_COST = 80
_SIMULATED_DICE = 1_500_000
_MOST_BARS = 40


class Odds(Struct, kw_only=True):
    chances: dict[int, Fraction]
    """The chance of each total."""
    lowest: int | None
    highest: int | None
    """None where there is no bound."""
    method: Method = "exact"
    trials: int = 0
    """There are none if only the rarest explosions were simulated."""
    outcomes: dict[str, Fraction] = {}
    """The chance of each verdict, where there is one."""
    failing: dict[int, Fraction] = {}
    """The chance of getting each total and failing with it."""

    @property
    def mean(self) -> Fraction | None:
        if not self.chances:
            return None
        scale = math.lcm(*{chance.denominator for chance in self.chances.values()})
        ways = {total: chance.numerator * (scale // chance.denominator) for total, chance in self.chances.items()}
        mean = Fraction(sum(total * count for total, count in ways.items()), sum(ways.values()))
        if self.method == "exact":
            return mean
        return mean.limit_denominator(10**6 if self.method == "cut off" else 100)

    def bars(self) -> list[tuple[int, int, float]]:
        """Give a chart's bars: from, to and chance. Far tails are left off, and a wide range is grouped."""
        chances = {total: float(chance) for total, chance in self.chances.items()}
        if not chances:
            return []
        faint = max(chances.values()) / 2000 if len(chances) > _MOST_BARS else 0
        seen = sorted(total for total, chance in chances.items() if chance >= faint)
        width = 1 if len(seen) <= _MOST_BARS else math.ceil((seen[-1] - seen[0] + 1) / _MOST_BARS)
        grouped: dict[int, float] = defaultdict(float)
        for total in seen:
            grouped[total - (total - seen[0]) % width] += chances[total]
        return [(start, min(start + width - 1, seen[-1]), chance) for start, chance in grouped.items()]

    def failing_share(self, low: int, high: int) -> float:
        """Tell how much of a bar fails. Against another's roll, one total may go either way."""
        totals = [low] if low == high else [total for total in self.chances if low <= total <= high]
        failing = sum(float(self.failing.get(total, 0)) for total in totals)
        if not failing:
            return 0
        return failing / sum(float(self.chances[total]) for total in totals)

    def to_json(self) -> dict[str, Any]:
        return {
            "min": self.lowest,
            "max": self.highest,
            "mean": None if self.mean is None else str(self.mean),
            "exact": self.method == "exact",
            "method": self.method,
            "trials": self.trials,
            "outcomes": {name: str(chance) for name, chance in self.outcomes.items()},
            "bars": [{"from": start, "to": end, "chance": chance} for start, end, chance in self.bars()],
        }


def odds_of(formula: Node, roller_for: Callable[[DiceSource], Roller] = Roller) -> Odds:
    """`roller_for` gives the formula its names."""

    def run(node: Node, source: DiceSource) -> Number:
        return number(node.work(roller_for(source)).value)

    holding_back = roller_for(RandomDice())
    holding_back.holding_back = True
    formula = _settled(formula, holding_back)
    terms = [node for node in formula.walk() if isinstance(node, Dice)]
    explodes = any(step.verb in ("e", "ec") and not step.by_rank for term in terms for step in term.operations)
    budget = Budget()
    try:
        chances = _chances(_weigh(formula, partial(_exactly, run=run, budget=budget), budget))
        odds = Odds(
            chances=chances, lowest=min(chances), highest=max(chances), method="cut off" if explodes else "exact"
        )
    except TooMuchWork:
        trials = _affordable_trials(formula, terms, roller_for)
        chances = simulate(lambda source: int(run(formula, source)), trials)
        odds = Odds(chances=chances, lowest=min(chances), highest=max(chances), method="simulated", trials=trials)
    if odds.method != "exact":
        _widen(odds, formula, run)
    return odds


def _affordable_trials(formula: Node, terms: list[Dice], roller_for: Callable[[DiceSource], Roller]) -> int:
    work = 8 * len(list(formula.walk()))
    for term in terms:
        work += 30 + term.count * (1 + 6 * len(term.operations))
    # Rerolls and explosions can take many more dice than the formula shows.
    samples = [roller_for(RandomDice(random.Random(seed))) for seed in range(10)]
    for roller in samples:
        formula.work(roller)
    work += sum(len(roller.throws) * roller.dice_thrown for roller in samples) // 5
    return min(max(_SIMULATED_DICE // work, 200), 50_000)


def _settled(node: Node, roller: Roller) -> Node:
    """Put plain dice, which have shortcuts, in the place of those whose numbers are formulas without dice."""
    match node:
        case SizedDice():
            with suppress(WouldThrow):
                return node.settle(roller)[0]
        case Wrapped():
            return replace(node, inner=_settled(node.inner, roller))
        case Chain():
            rest = tuple((sign, _settled(part, roller)) for sign, part in node.rest)
            return Chain(_settled(node.first, roller), rest)
        case Call():
            return replace(node, arguments=tuple(_settled(part, roller) for part in node.arguments))
    return node


def _chances(weighed: Mapping[Number, int]) -> dict[int, Fraction]:
    totals: dict[int, int] = defaultdict(int)
    for value, weight in weighed.items():
        totals[int(value)] += weight
    ways = sum(totals.values())
    return {total: Fraction(weight, ways) for total, weight in sorted(totals.items()) if weight}


def _weigh(node: Node, leaf: Callable[[Node], Weights], budget: Budget) -> Weights:
    """Dice in different parts of a formula are independent, so the parts' weights combine."""
    if not any(isinstance(part, Dice | SizedDice) for part in node.walk()):
        return leaf(node)
    match node:
        case Wrapped():
            return _weigh(node.inner, leaf, budget)
        case Chain() if node.compares:
            # Only numbers have weights, so a comparison with a list or a text is taken whole.
            with suppress(FormulaError):
                return _of_chain(node, leaf, budget)
            return leaf(node)
        case Chain():
            return _of_chain(node, leaf, budget)
        case Call() | Set(is_one_sum=False):
            return _of_members(node, leaf, budget)
        case _:
            return leaf(node)


def _of_chain(node: Chain, leaf: Callable[[Node], Weights], budget: Budget) -> Weights:
    total = _weigh(node.first, leaf, budget)
    for name, part in node.rest:
        function = add if name == "+" else OPERATORS[name]
        total = weights.combine(total, _weigh(part, leaf, budget), function, budget)
        bounded(max(max(total), -min(total)))
    return total


def _of_members(node: Call | Set, leaf: Callable[[Node], Weights], budget: Budget) -> Weights:
    rows: dict[tuple[Number, ...], int] = {(): 1}
    for member in node.members if isinstance(node, Set) else node.arguments:
        part = _weigh(member, leaf, budget)
        longer: dict[tuple[Number, ...], int] = defaultdict(int)
        budget.spend(len(rows) * len(part) * 20)
        for row, weight in rows.items():
            for value, other in part.items():
                longer[tuple(sorted((*row, value)))] += weight * other
        rows = longer
    result: Weights = defaultdict(int)
    for row, weight in rows.items():
        total = node.choose(list(row)).total() if isinstance(node, Set) else number(FUNCTIONS[node.function](*row))
        result[total] += weight
    return result


def _exactly(node: Node, *, run: Callable[[Node, DiceSource], Number], budget: Budget) -> Weights:
    if isinstance(node, Dice) and (shortcut := weights.of_dice(node, budget)) is not None:
        budget.spend(20 * len(shortcut))
        return shortcut
    steps = [step for term in node.walk() if isinstance(term, Dice) for step in term.operations]
    if any(step.is_endless and not step.by_rank for step in steps):
        raise TooMuchWork
    chances = explore(partial(run, node), budget, _RUN_COST)
    scale = math.lcm(*(chance.denominator for chance in chances.values()))
    return {value: int(chance * scale) for value, chance in chances.items()}


class _End:
    """Throws every die's lowest face, or its highest."""

    def __init__(self, end: int) -> None:
        self._end = end

    def throw(self, role: str, count: int, faces: range) -> list[int]:
        return [faces[self._end]] * count


class _Extreme:
    """Throws one face for a while, and then one that ends every reroll and explosion."""

    def __init__(self, face: int, last: int, throws: int) -> None:
        self._faces = repeat(face, throws)
        self._last = last

    def throw(self, role: str, count: int, faces: range) -> list[int]:
        return [next(self._faces, self._last)] * count


def _widen(odds: Odds, formula: Node, run: Callable[[Node, DiceSource], Number]) -> None:
    """Find the true bounds, which a simulation or a cut-off misses, by giving each term its extremes."""

    def extremes(node: Node, far: int) -> Weights:
        if isinstance(node, SizedDice):
            return dict.fromkeys((run(node, _End(end)) for end in (0, -1)), 1)
        if not isinstance(node, Dice):
            return _exactly(node, run=run, budget=Budget(100_000))
        return dict.fromkeys(_ends_of(node, run, far), 1)

    with suppress(TooMuchWork, FormulaError):
        # A total that moves with the stand-in for "no bound" has none itself.
        near = _chances(_weigh(formula, partial(extremes, far=10**7), Budget(400_000)))
        far = _chances(_weigh(formula, partial(extremes, far=2 * 10**7), Budget(400_000)))
        odds.lowest = min(*odds.chances, *near) if min(near) == min(far) else None
        odds.highest = max(*odds.chances, *near) if max(near) == max(far) else None


def _ends_of(dice: Dice, run: Callable[[Node, DiceSource], Number], far: int) -> set[Number]:
    """Give a term's extreme totals, with `far` for one that goes on without bound."""
    faces = dice.faces
    endless = [step for step in dice.operations if step.is_endless]

    def first_to_stop(order: range) -> int:
        return next((face for face in order if not any(step.picks(face) for step in endless)), order[0])

    lowest, highest = first_to_stop(faces), first_to_stop(faces[::-1])
    ends = {run(dice, _Extreme(face, face, 0)) for face in (lowest, highest)}
    few = Dice(min(dice.count, 20), faces, dice.operations, dice.text)
    named = [selector.number for step in endless for selector in step.selectors if selector.number in faces]
    for face in {faces[0], faces[-1], *named}:
        shorter = run(few, _Extreme(face, highest, 30))
        longer = run(few, _Extreme(face, highest, 31))
        if longer != shorter:
            ends.add(far if longer > shorter else -far)
        elif few == dice:
            ends.add(longer)
    return ends
