"""Starting any order, and the one that needs no rules: plain dice."""

import re
from functools import lru_cache

from pbp import limits
from pbp.dice import DiceSource, Roller, parse_list
from pbp.dice.parser import is_comparison
from pbp.dice.rolled import Literal
from pbp.dice.tree import Dice, Name, Node, SizedDice
from pbp.dice.values import number
from pbp.errors import FormulaError, RequestError
from pbp.names import shorten
from pbp.rules.actions import ActionRun, ConditionRun
from pbp.rules.arguments import signed
from pbp.rules.awards import AwardRun
from pbp.rules.edits import EditRun
from pbp.rules.engine import Run
from pbp.rules.goods import BuyRun, GiveRun, LootRun, SellRun
from pbp.rules.harm import HarmRun
from pbp.rules.narrative import Explanations, Narrative, TypedRoll
from pbp.rules.orders import Cast, Order, Performed, Result
from pbp.rules.passing_time import INITIATIVE, InitiativeRun, MomentRun
from pbp.rules.picking import PickRun
from pbp.rules.resuming import ResumedRun
from pbp.rules.rulebook import SHUFFLE_ACTION, Rules
from pbp.rules.scope import Names
from pbp.rules.table_actions import ShuffleRun, TableRun
from pbp.rules.typed_names import TypedNames

_RUNS_OF_VERBS: dict[str, type[Run]] = {
    "give": GiveRun,
    "loot": LootRun,
    "sell": SellRun,
    "buy": BuyRun,
    "pick": PickRun,
    "hurt": HarmRun,
    "heal": HarmRun,
    "award": AwardRun,
}


def start(rules: Rules, cast: Cast, order: Order, source: DiceSource, *, in_fight: bool = False) -> Run:
    """Prepare any order. `perform` carries it out."""
    kind = Run
    if order.resumed:
        kind = ResumedRun
    elif order.verb:
        kind = _RUNS_OF_VERBS[order.verb]
    elif order.dice:
        kind = _DiceRun
    elif order.edits:
        kind = EditRun
    elif order.moment:
        kind = InitiativeRun if order.moment == INITIATIVE else MomentRun
    elif order.effect:
        kind = ConditionRun
    elif rules.is_built_in(order.action):
        kind = ShuffleRun if order.action == SHUFFLE_ACTION else TableRun
    elif order.action:
        kind = ActionRun
    return kind(rules, cast, order, source, in_fight=in_fight)


@lru_cache(maxsize=1024)
def uses_sheet(dice: str) -> bool:
    return any(isinstance(node, Name) for formula in parse_list(dice) for node in formula.walk())


def dice_of(order: Order) -> str:
    """Give an order's plain dice with its `mod` added."""
    if not (mod := order.given.get("mod")):
        return order.dice
    formula, *others = parse_list(order.dice)
    if others or is_comparison(formula):
        raise RequestError("It is unclear what mod= should be added to. Write it into the dice instead.")
    return re.sub(r"(?i)(\s+(?:adv|dis)\w*)?$", rf"{signed(str(mod))}\1", order.dice, count=1)


def check_of(order: Order) -> int | None:
    return int(str(order.given["check"])) if "check" in order.given else None


def roll_plain(order: Order, source: DiceSource) -> Result:
    """Roll dice that use no sheet."""
    roller = Roller(source)
    narrative = Narrative()
    _roll(order, roller, narrative)
    return narrative.result(roller.throws, [], for_gm=False)


def _roll(order: Order, roller: Roller, narrative: Narrative) -> None:
    dice = dice_of(order)
    check = check_of(order)
    formulas = _repeated(dice, int(str(order.given.get("times", 1))))
    rolls = [_roll_one(formula, roller, check, is_one_of_many=len(formulas) > 1) for formula in formulas]
    if not roller.dice_thrown and not any(map(has_dice, formulas)):
        raise FormulaError(f"There are no dice in “{shorten(dice)}”. Write dice like d20+3.")
    narrative.items += rolls
    narrative.totals = [roll.rolled for roll in rolls]
    narrative.against = None if check is None else Literal(check)
    passed = [roll.success for roll in rolls if roll.success is not None]
    if len(rolls) > 1:
        narrative.verdict = (f"succeeds {sum(passed)} of {len(passed)} times" if passed else "rolls",)
        return
    narrative.success = rolls[0].success
    narrative.shows_score = not rolls[0].is_question
    narrative.verdict = ({True: "succeeds", False: "fails", None: f"rolls {shorten(dice, 24)}"}[narrative.success],)


def _repeated(dice: str, times: int) -> tuple[Node, ...]:
    formulas = parse_list(dice)
    if len(formulas) * times > limits.ROLLS_IN_REQUEST:
        raise RequestError(f"That is past the limit of {limits.ROLLS_IN_REQUEST} rolls in a request. Ask for fewer.")
    if len(dice) * times > limits.REQUEST_CHARACTERS:
        raise RequestError(
            f"Written out {times} times, that is past the limit of {limits.REQUEST_CHARACTERS:,} characters. "
            "Shorten it, or use a lower times=."
        )
    return formulas * times


def _roll_one(formula: Node, roller: Roller, check: int | None, *, is_one_of_many: bool) -> TypedRoll:
    rolled = formula.work(roller)
    total = int(number(rolled.value))
    is_question = check is None and is_comparison(formula)
    success = None
    if check is not None:
        success = total >= check
    elif is_question:
        success = bool(total)
    return TypedRoll(rolled, total, success, is_question, is_one_of_many)


def has_dice(formula: Node) -> bool:
    return any(isinstance(node, Dice | SizedDice) for node in formula.walk())


class _DiceRun(Run):
    def _scope(self, source: DiceSource) -> Names:
        order = self.order
        # Only the GM acts for an NPC, and may choose to roll with its hidden values in the open.
        is_npc = bool(order.actor) and not self.sheets.sheet(order.actor).get("player")
        self._typed = TypedNames(self.sheets, order.actor, source, may_use_hidden=is_npc or order.reader_is_gm)
        return self._typed

    def perform(self) -> Performed:
        order = self.order
        _roll(order, self.names, self.narrative)
        if self.names.derived:
            self.narrative.items.insert(0, Explanations(self.narrative.totals[0], self.names.derived))
        self.narrative.notes += dict.fromkeys(self._typed.readings)
        self.narrative.chosen = [(name, str(order.given[name]), chooser) for name, chooser in order.chosen_by.items()]
        self.narrative.character = self.sheets.name(order.actor) if order.actor else ""
        return self._performed()
