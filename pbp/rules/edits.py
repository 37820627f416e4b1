"""Setting values by hand, under any rules."""

from collections import Counter
from collections.abc import Mapping

from pbp.dice.values import Plain, exact, number
from pbp.errors import RequestError
from pbp.names import fold, hint, shorten
from pbp.rules import sheets
from pbp.rules.describing import phrases
from pbp.rules.effects import SheetChange
from pbp.rules.orders import Performed, Result
from pbp.rules.quantities import is_counted
from pbp.rules.rulebook import Rules
from pbp.rules.schema import Stored
from pbp.rules.typed_amounts import TypedAmountRun

_LONGEST_TITLE = 50


def holds_a_number(rules: Rules, key: str, sheet: Mapping[str, Stored]) -> bool:
    """A text that is given for such a value is a formula."""
    field = rules.field_of(key)
    return field.is_number if field else type(sheet.get(key)) in (int, float)


def _in_brief(changes: str) -> str:
    """Keep as many whole changes as fit a title."""
    if len(changes) <= _LONGEST_TITLE:
        return changes
    whole, _, _ = changes[:_LONGEST_TITLE].rpartition(", ")
    return f"{whole}, and more" if whole else shorten(changes, _LONGEST_TITLE)


class HiddenSlip(RequestError):
    """A change that does not fit a hidden value. The reason would give that value away."""

    @property
    def public(self) -> str:
        return "That change does not fit what is hidden. The GM can see why."


class EditRun(TypedAmountRun):
    def perform(self) -> Performed:
        actor = self.order.actor
        self._own_rules = self.rules.of(actor)
        self._owner = self.sheets.name(actor) or self.order.new_name
        wanted: sheets.Sheet = {}
        for key, operator, value in self.order.edits:
            thrown_before = self.names.dice_thrown
            amount = self._worked_out(key, value)
            if operator == "-=":
                self._check_has(key, amount)
            if key == "conditions" and isinstance(value, list):
                self._set_conditions(operator, value)
            elif operator == "=":
                self.sheets.write(actor, key, amount)
            else:
                self.sheets.adjust(actor, key, amount, 1 if operator == "+=" else -1)
            # A sum stops at the end of its range, and so do dice, but a value given outright must be in it.
            is_outright = operator == "=" and self.names.dice_thrown == thrown_before
            if is_outright and amount is not None and not isinstance(amount, bool | str | list):
                wanted[key] = amount if isinstance(amount, int) else float(amount)
        for key in wanted:
            self._check_range(key, {**self.sheets.sheet(actor), **wanted})
            self.sheets.write(actor, key, sheets.value_of(self._own_rules, key, wanted))
        self.narrative.heading = ("Set by the player" if self.order.by_player else "Set by the GM",)
        return self.finish()

    def _worked_out(self, key: str, value: Stored | None) -> Plain:
        actor = self.order.actor
        if not (isinstance(value, str) and holds_a_number(self._own_rules, key, self.sheets.sheet(actor))):
            return exact(value) if isinstance(value, float) else value
        is_hidden = self.sheets.cast.is_hidden(actor, key)
        amount = number(self.amount(value, self._own_rules.label(key), hidden=is_hidden).value)
        field = self._own_rules.field_of(key)
        return int(amount) if field and field.kind == "number" else amount

    def _result(self, changes: list[SheetChange], *, for_gm: bool) -> Result:
        result = super()._result(changes, for_gm=for_gm)
        if result.verdict:
            return result
        said = phrases(self.rules, self.sheets.cast, changes, openly=not for_gm)
        # That a hidden value is as it was would tell what it is.
        is_hidden = any(self.sheets.cast.is_hidden(self.order.actor, key) for key, _, _ in self.order.edits)
        unsaid = "updated" if changes or (is_hidden and not for_gm) else "no change"
        whose = " (set by the player)" if self.order.by_player else ""
        result.verdict = f"– {_in_brief(next(iter(said.values()), unsaid))}{whose}"
        result.character = self._owner
        return result

    def _slip(self, key: str, reason: str) -> RequestError:
        is_hidden = any(self.sheets.cast.is_hidden(self.order.actor, tied) for tied in self._own_rules.tied_to(key))
        return HiddenSlip(reason) if is_hidden else sheets.BadValue(key, reason)

    def _check_range(self, key: str, sheet: sheets.Sheet) -> None:
        try:
            sheets.check_range(self._own_rules, key, sheet)
        except sheets.BadValue as error:
            raise self._slip(key, str(error)) from error

    def _check_has(self, key: str, amount: Plain) -> None:
        """The GM's sum stops at the end of its range, but a player cannot spend more than there is."""
        if isinstance(amount, list):
            self._check_held(key, amount)
        elif self.order.by_player and number(self.sheets.read(self.order.actor, key)) < number(amount):
            raise self._slip(key, f"{self._owner} has less {self._own_rules.label(key)} than that. Take less.")

    def _check_held(self, key: str, names: list[str]) -> None:
        held = self.sheets.names(self.order.actor, key)
        label = self._own_rules.label(key)
        counts = Counter(map(fold, held))
        for name, wanted in Counter(names).items():
            count = counts[fold(name)]
            if not count:
                raise self._slip(key, f"{self._owner}'s {label} do not include {name}. {hint(name, held)}")
            if count < wanted and is_counted(self._own_rules, key):
                raise self._slip(key, f"{self._owner} has {name} ×{count}, so {wanted} cannot be taken. Take fewer.")

    def _set_conditions(self, operator: str, names: list[str]) -> None:
        actor = self.order.actor
        named = set(map(fold, names))
        for held in self.sheets.names(actor, "conditions"):
            is_taken_away = operator == "-=" and fold(held) in named
            is_replaced = operator == "=" and fold(held) not in named
            if is_taken_away or is_replaced:
                self.sheets.clear(actor, held)
        if operator != "-=":
            length, unit = int(str(self.order.given.get("turns", 0))), str(self.order.given.get("unit", ""))
            for name in names:
                self.sheets.give(actor, name, length=length, unit=unit)
