"""The GM hurting and healing a character, by the steps that the rules have for that."""

from functools import partial

from pbp.dice.rolled import Fact, Literal
from pbp.dice.values import number
from pbp.errors import RequestError
from pbp.names import fold
from pbp.rules.engine import Unmet
from pbp.rules.orders import Performed
from pbp.rules.scope import NOTHING
from pbp.rules.typed_amounts import TypedAmountRun
from pbp.rules.variables import Variable


class HarmRun(TypedAmountRun):
    def perform(self) -> Performed:
        order = self.order
        is_healing = order.verb == "heal"
        self._health = self.rules.keys.get(fold(self.rules.header.health), "")
        steps = self.rules.program.heal if is_healing else self.rules.program.hurt
        if not (steps.steps or self._health):
            raise RequestError(f"These rules do not say what {order.verb} does. Use set, or add [harm] to the rules.")
        self.keep_true(order.actor)
        typed = self.amount(str(order.given["amount"]), "healing" if is_healing else "damage")
        amount = max(int(number(typed.value)), 0)
        self.names.variables.let("amount", Variable(Fact(amount, label="amount")))
        harm_type = str(order.given.get("type", ""))
        self.names.variables.let("type", Variable(Literal(harm_type) if harm_type else NOTHING))
        self.narrative.heading = ("Healed by the GM" if is_healing else "Hurt by the GM",)
        try:
            if steps.steps:
                self.names.acting_as(order.actor, partial(self.run_to_end, steps))
            else:
                self.sheets.adjust(order.actor, self._health, amount, 1 if is_healing else -1)
        except Unmet as unmet:
            if not self.names.dice_thrown:
                raise
            return self.call_off(unmet)
        if self.verdict.written:
            # Its names are the rules', which mean nothing where the amount was typed.
            self.narrative.verdict = self.names.acting_as(order.actor, partial(self.fill, self.verdict))
        elif is_healing:
            self.narrative.verdict = (self._healed(amount),)
        elif harm_type:
            # The rules may have made more or less of it, which the working shows.
            self.narrative.verdict = (f"is hit with {amount} {harm_type} damage",)
        else:
            self.narrative.verdict = (f"is hurt for {amount}",)
        return self.finish()

    def _healed(self, amount: int) -> str:
        """Say what was really regained, unless that would tell how hurt someone was whose health is hidden."""
        actor, health = self.order.actor, self._health
        if not (health and all(self.may_tell(actor, key) for key in self.rules.tied_to(health))):
            return f"is healed for up to {amount}"
        regained = number(self.sheets.read(actor, health)) - number(self.sheets.read(actor, health, original=True))
        return f"regains {regained or 'no'} {self.rules.label(health)}"
