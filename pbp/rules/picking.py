"""Picking one of several things with a die."""

from pbp.dice import parse
from pbp.dice.values import names_in, number
from pbp.rules.engine import Run
from pbp.rules.narrative import Remark, Working
from pbp.rules.orders import Performed


class PickRun(Run):
    def perform(self) -> Performed:
        choices = names_in(self.order.given["choices"])
        die = parse(f"1d{len(choices)}").work(self.names)
        numbered = ", ".join(f"{place}: {choice}" for place, choice in enumerate(choices, 1))
        self.narrative.items += [Remark((numbered,)), Working(die, ("pick",))]
        self.narrative.verdict = (f"picks {choices[int(number(die.value)) - 1]}",)
        return self.finish()
