"""Running anything that throws dice once for each way that they can fall."""

import math
import random
from collections import Counter, deque
from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import TypeVar

from pbp.dice.sources import DiceSource, RandomDice

Outcome = TypeVar("Outcome", bound=Hashable)
_LARGEST_PACK = 100
_RARE = Fraction(1, 10_000)


class TooMuchWork(Exception):
    """The exact answer would take too long, and a simulation must do."""


class Budget:
    """Counts work and not seconds, so that a question gets the same answer on any machine."""

    def __init__(self, units: int = 4_000_000) -> None:
        """A unit is about one multiplication and addition. The default is about a second."""
        self._left = units

    def spend(self, units: int) -> None:
        self._left -= units
        if self._left < 0:
            raise TooMuchWork


class _Fork(Exception):
    def __init__(self, count: int, faces: range) -> None:
        self.count = count
        self.faces = faces


class _Script:
    def __init__(self, throws: tuple[tuple[int, ...], ...], afterwards: DiceSource | None) -> None:
        self._throws = iter(throws)
        self._afterwards = afterwards

    def throw(self, role: str, count: int, faces: range) -> list[int]:
        if (thrown := next(self._throws, None)) is not None:
            return list(thrown)
        if self._afterwards is None:
            raise _Fork(count, faces)
        return self._afterwards.throw(role, count, faces)


def explore(
    run: Callable[[DiceSource], Outcome], budget: Budget, cost: int, *, is_endless: bool = False
) -> dict[Outcome, Fraction]:
    """Give the exact chance of each outcome. `cost` is that of one run. Dice thrown together are taken unordered.

    Where the ways are endless, a rare one is not followed further, and one throw of the rest stands for all.
    """
    dice = RandomDice(random.Random(0)) if is_endless else None
    chances: dict[Outcome, Fraction] = {}
    paths: deque[tuple[tuple[tuple[int, ...], ...], int, int]] = deque([((), 1, 1)])
    while paths:
        # Breadth first, so that a question too large uses up its budget before many runs have been made.
        throws, ways, out_of = paths.popleft()
        chance = Fraction(ways, out_of)
        try:
            outcome = run(_Script(throws, dice if chance < _RARE else None))
        except _Fork as fork:
            sides, count = len(fork.faces), fork.count
            budget.spend(math.comb(sides + count - 1, count) * (cost + 20 * len(throws) + 3 * count))
            for faces in combinations_with_replacement(fork.faces, count):
                orders = math.factorial(count) // math.prod(map(math.factorial, Counter(faces).values()))
                paths.append(((*throws, faces), ways * orders, out_of * sides**count))
        else:
            chances[outcome] = chances.get(outcome, 0) + chance
    return chances


class _DealtDice:
    """Dice for trials that are slow. Each die of a trial has a pack of its own, so its faces come up equally often.

    What one die decides is then found exactly, and the rest at least as closely as with thrown dice.
    """

    def __init__(self) -> None:
        self._generator = random.Random(0)
        self._packs: dict[tuple[str, range, int], list[int]] = {}
        self._dealt: Counter[tuple[str, range]] = Counter()

    def begin_trial(self) -> "_DealtDice":
        self._dealt.clear()
        return self

    def throw(self, role: str, count: int, faces: range) -> list[int]:
        if len(faces) > _LARGEST_PACK:
            return self._generator.choices(faces, k=count)
        first = self._dealt[role, faces]
        self._dealt[role, faces] += count
        thrown = []
        for place in range(first, first + count):
            pack = self._packs.setdefault((role, faces, place), [])
            if not pack:
                pack += self._generator.sample(faces, len(faces))
            thrown.append(pack.pop())
        return thrown


def simulate(run: Callable[[DiceSource], Outcome], trials: int) -> dict[Outcome, Fraction]:
    # A fixed seed gives the same estimate each time that it is asked for.
    source = RandomDice(random.Random(0))
    return {outcome: Fraction(count, trials) for outcome, count in Counter(run(source) for _ in range(trials)).items()}


def simulate_evenly(run: Callable[[DiceSource], Outcome], trials: int) -> dict[Outcome, Fraction]:
    dice = _DealtDice()
    return simulate(lambda _: run(dice.begin_trial()), trials)
