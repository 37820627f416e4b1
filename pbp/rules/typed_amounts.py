"""Runs in which the GM types an amount, which may be dice or a formula: `2d6`, `max_hp / 2`."""

from pbp.dice import DiceSource, Rolled, parse
from pbp.dice.rolled import withheld
from pbp.dice.values import number
from pbp.errors import RequestError
from pbp.rules.engine import Run
from pbp.rules.narrative import Working
from pbp.rules.scope import Names
from pbp.rules.typed_names import TypedNames


class TypedAmountRun(Run):
    def _scope(self, source: DiceSource) -> Names:
        self._typed = TypedNames(self.sheets, self.order.actor, source, may_use_hidden=True)
        return self._typed

    def amount(self, typed: str, label: str, *, hidden: bool = False) -> Rolled:
        """Work an amount out, and show how. With `hidden`, only the GM may learn what it comes to."""
        formula = parse(typed)
        # These are the tag's own dice, whatever the rules have thrown before them.
        with self.names.aside("dice"):
            rolled = formula.work(self.names)
        number(rolled.value)
        self.narrative.notes += self._typed.readings
        self._typed.readings.clear()
        tells_of_hidden = rolled.threw if hidden else rolled.hidden
        if tells_of_hidden and not self.order.reader_is_gm:
            raise RequestError("In the open, this would give a hidden value away. Give a plain number, or add secret.")
        if rolled.threw or rolled.has_arithmetic():
            shown = withheld(rolled) if hidden else rolled
            self.explain(shown)
            self.narrative.items.append(Working(shown, (label,)))
        return rolled
