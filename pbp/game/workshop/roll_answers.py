"""What the workshop knows of a roll: the GM's answers, between the form and the rule file."""

from msgspec import Struct

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.formulas import EITHER, names_in
from pbp.game.workshop.items import WEAPON
from pbp.names import fold

# The values that a condition's bonus changes, where that is not the roller's total.
DICE_POOL = "dice_pool"
ROLL_UNDER = "roll_under"
THEIRS = {"add": "their_roll", "under": "they_need", "pool": "their_pool"}
NAME_EITHER = "The player may name either, so write “stat or skill” here too."


class Roll(Struct, kw_only=True):
    """Each formula is in the rule file's own language."""

    kind: str = "add"
    """add, under, pool, or none for what is done without a roll."""
    dice: str = "d20"
    value: str = ""
    """What is added to the dice, what they must be under, or how many they are."""
    reading: str = "count"
    lowest_hit: int = 0
    ones_cancel: bool = False
    again: int = 0
    """The lowest face that explodes, if any does."""
    top_counts_twice: bool = False
    two_tops: bool = False
    """Two dice on their top face make a success critical."""
    botch: str = ""
    """How many 1s make a pool with no success a critical failure, if it can be one: any or most."""
    chance_die: bool = False
    """A pool of none is one die, which succeeds only on its top face."""
    against: str = "difficulty"
    """difficulty, defence, opposed or nothing."""
    usual: int | None = None
    defence: str = ""
    theirs: str = ""
    ties_fail: bool = False
    best: str = ""
    worst: str = ""
    either: str = ""
    """The tests for a critical success, a critical failure, and a critical of whichever the roll is."""
    results: dict[str, Table] = {}
    effect: str = ""
    """hurts, heals, backfires or none."""
    amount: str = ""
    on_critical: str = ""
    """double, twice or none."""
    rolled_again: list[str] = []
    """The terms of the amount that have dice, where a critical rolls those twice."""
    gives: str = ""
    advantage: bool = False
    takes_turn: bool = False
    costs: Table = {}
    about: str = ""

    @property
    def quantity(self) -> str:
        return "healing" if self.effect == "heals" else "damage"

    @property
    def amount_name(self) -> str:
        """What the steps call the quantity. A sheet may well have a Damage or a Healing of its own."""
        return "healing_done" if self.effect == "heals" else "damage_dealt"

    @property
    def is_certain(self) -> bool:
        return self.kind == "none"

    @property
    def has_backlash(self) -> bool:
        return any("backlash" in row for row in self.results.values())

    @property
    def top_face(self) -> int:
        """That of a pool's die."""
        return int(self.dice.removeprefix("d"))

    @property
    def takes_either(self) -> bool:
        """The player names a stat or a skill."""
        return EITHER in self.value

    def lacks_either(self, formula: str) -> bool:
        """Tell whether a formula reads only the stat or only the skill, and so gets 0 when the other is named."""
        names = names_in(formula) if self.takes_either else []
        return (("stat",) in names) != (("skill",) in names)

    @property
    def least_margin(self) -> int:
        """The least difference that is a success."""
        return 1 if self.ties_fail else 0

    @property
    def has_against(self) -> bool:
        return self.kind == "under" or self.against != "nothing"

    @property
    def formulas(self) -> list[str]:
        formulas = [self.dice, self.value, self.defence, self.theirs, self.best, self.amount]
        for row in self.results.values():
            formulas.append(str(row.get("amount", row.get("backlash", ""))).removeprefix("="))
        return [formula for formula in formulas if formula]

    @property
    def names(self) -> list[tuple[str, ...]]:
        """Those that its formulas use, as `names_in` gives them."""
        return [name for formula in self.formulas for name in names_in(formula)]

    @property
    def uses_weapon(self) -> bool:
        return any(name[0] == WEAPON for name in self.names)


def results_name(action: str) -> str:
    return f"{fold(action)}_results"
