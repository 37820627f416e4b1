"""One roll as the form shows it, and as the GM answers it."""

import re

import msgspec
from msgspec import Struct

from pbp.game.editing.saving import FieldErrors
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell, number_in, shown, tick, value_of, whole_number
from pbp.game.workshop.critical_dice import check_is_no_range, terms_to_roll_again
from pbp.game.workshop.formulas import as_amount, as_formula, as_term, dice_in, in_words, names_in, within_quotes
from pbp.game.workshop.grids import Grid, at_field
from pbp.game.workshop.items import carrier_of
from pbp.game.workshop.other_side import check_whose, in_words_of_both_sides, mirrored
from pbp.game.workshop.range_dice import dice_for_range, range_in_words
from pbp.game.workshop.roll_answers import NAME_EITHER, Roll
from pbp.game.workshop.roll_criticals import AS_ONE_KIND, best_in_words, critical_test, naturals_in, overlap
from pbp.game.workshop.roll_pools import BOTCHES, READINGS
from pbp.game.workshop.roll_results import check_levels_retyped, results_grid, results_in
from pbp.game.workshop.sheet_names import value_names
from pbp.names import fold, hint, matches


class RollForm(Struct):
    name: str = ""
    about: str = ""
    is_custom: str = ""
    """Its steps are not such as the form makes."""
    kind: str = ""
    dice: str = ""
    value: str = ""
    reading: str = ""
    lowest_hit: str = ""
    ones_cancel: str = ""
    again: str = ""
    top_counts_twice: str = ""
    two_tops: str = ""
    botch: str = ""
    chance_die: str = ""
    against: str = ""
    usual: str = ""
    defence: str = ""
    theirs: str = ""
    ties_fail: str = ""
    best: str = ""
    worst: str = ""
    either: str = ""
    results: Grid = msgspec.field(default_factory=Grid)
    effect: str = ""
    amount: str = ""
    on_critical: str = ""
    gives: str = ""
    advantage: str = ""
    takes_turn: str = ""
    costs: str = ""


def form_of(name: str, roll: Roll, table: Table) -> RollForm:
    form = RollForm(shown(name), shown(roll.about), results=results_grid(roll))
    for key in ("kind", "reading", "botch", "against", "effect", "on_critical", "gives", "usual"):
        setattr(form, key, shown(getattr(roll, key)))
    form.dice = range_in_words(roll.dice) or in_words(roll.dice)
    form.value, form.amount = in_words(roll.value), in_words(roll.amount)
    for key in ("ones_cancel", "top_counts_twice", "two_tops", "chance_die", "ties_fail", "advantage", "takes_turn"):
        setattr(form, key, tick(getattr(roll, key)))
    form.defence = in_words_of_both_sides(roll.defence, table)
    if roll.theirs != mirrored(roll, table):
        form.theirs = in_words_of_both_sides(roll.theirs, table)
    form.lowest_hit = shown(roll.lowest_hit or None)
    form.again = shown(roll.again or None)
    form.best, form.worst, form.either = best_in_words(roll), naturals_in(roll.worst), naturals_in(roll.either)
    form.costs = ", ".join(f"{amount} {_cost_in_words(value, table)}" for value, amount in roll.costs.items())
    return form


def roll_of(form: RollForm, before: RollForm, old: Roll, table: Table, field: str) -> Roll:
    """Read the answers that apply to this kind of roll. `before` is the form as it was shown, for the `old` roll."""
    return _Answers(form, before, old, table, field).roll()


class _Answers(Struct):
    form: RollForm
    before: RollForm
    old: Roll
    table: Table
    field: str

    def roll(self) -> Roll:
        form, field = self.form, self.field
        roll = Roll(
            kind=_choice(form.kind, "add", "under", "pool", "none"),
            against="nothing",
            effect=_choice(form.effect, "", "hurts", "heals", "backfires"),
            gives=form.gives,
            takes_turn=bool(form.takes_turn),
            about=self.old.about if form.about == self.before.about else form.about,
        )
        if not roll.is_certain:
            self._read_dice(roll)
            self._read_opposition(roll)
            self._read_amount_and_levels(roll)
        elif roll.effect:
            roll.amount = self._formula("amount", "Say how much, such as 2d4 + 2.")
        with at_field(f"{field}.costs"):
            roll.costs = self.old.costs if form.costs == self.before.costs else _costs(form.costs, self.table)
        return roll

    def _formula(self, key: str, needed: str = "") -> str:
        """One that was not retyped stays as it is written."""
        typed: str = getattr(self.form, key)
        with at_field(f"{self.field}.{key}"):
            if needed and not typed:
                raise BadCell(needed)
            if typed == getattr(self.before, key):
                return str(getattr(self.old, key))
            read = as_amount if key in ("dice", "amount") else as_formula
            written = read(typed, self.table)
            if key in ("theirs", "defence"):
                check_whose(typed, written, self.table)
            return as_term(written) if key in ("dice", "value", "theirs") else written

    def _read_dice(self, roll: Roll) -> None:
        form, field = self.form, self.field
        with at_field(f"{field}.dice"):
            dice = dice_for_range(form.dice) or self._formula("dice", "Say which dice are rolled, such as d20 or 2d6.")
            roll.dice = _dice(dice, roll.kind)
        needs = {"under": "Say what the dice must be under, such as stat.", "pool": "Say how many dice, such as stat."}
        roll.value = self._formula("value", needs.get(roll.kind, ""))
        if roll.kind == "pool":
            _read_pool(roll, form, field)
            return
        roll.advantage = bool(form.advantage)
        if roll.advantage and len(dice_in(roll.dice)) > 1:
            raise FieldErrors({f"{field}.dice": f"Advantage would roll only the first of these twice. {AS_ONE_KIND}"})
        _read_criticals(roll, form, self.table, field)

    def _read_opposition(self, roll: Roll) -> None:
        form, field = self.form, self.field
        roll.ties_fail = bool(form.ties_fail)
        roll.against = _choice(form.against, "difficulty", "defence", "opposed", "nothing")
        if roll.against == "opposed":
            roll.theirs = self._formula("theirs") if form.theirs else mirrored(roll, self.table)
            if not roll.theirs:
                raise FieldErrors({f"{field}.theirs": "Say what the other side rolls, such as d20 + target's stat."})
        elif roll.kind == "under":
            roll.against = "nothing"
        elif roll.against == "defence":
            roll.defence = self._formula("defence", "Say what must be reached, such as 10 + target's stat.")
        elif roll.against == "difficulty":
            with at_field(f"{field}.usual"):
                roll.usual = whole_number(form.usual)

    def _read_amount_and_levels(self, roll: Roll) -> None:
        form, field = self.form, self.field
        if roll.effect:
            has_own = any(row.cells.get("amount") for row in form.results.rows.values())
            needed = "" if has_own else "Say how much, such as 1d6, 5-10 or the difference."
            roll.amount = self._formula("amount", needed)
            roll.on_critical = _choice(form.on_critical, "", "double", "twice")
        if roll.on_critical == "twice":
            with at_field(f"{field}.on_critical"):
                check_is_no_range(form.amount)
                roll.rolled_again = terms_to_roll_again(roll.amount, self.table)
        for key in ("dice", "theirs", "defence", "best", "amount"):
            if roll.lacks_either(getattr(roll, key)):
                raise FieldErrors({f"{field}.{key}": NAME_EITHER})
        if roll.has_against != self.old.has_against:
            check_levels_retyped(form.results, self.before.results, roll, field)
        roll.results = results_in(form.results, roll, self.table, field)


def _dice(formula: str, kind: str) -> str:
    if kind == "pool":
        if not (die := re.fullmatch(r"(?i)1?d(\d+)", formula)):
            raise BadCell("Give one die, such as d6 or d10. How many are rolled is the next question.")
        return f"d{die[1]}"
    if not dice_in(formula) and not names_in(formula):
        raise BadCell(f"Write dice with a d, such as d{formula if formula.isdecimal() else 20} or 2d6.")
    return formula.replace(" + ", "+")


def _read_pool(roll: Roll, form: RollForm, field: str) -> None:
    roll.reading = _choice(form.reading, *READINGS)
    if roll.reading != "highest" and form.again:
        with at_field(f"{field}.again"):
            roll.again = _face(form.again.lower().removesuffix("again").rstrip(" -"), "explodes", 2, roll)
    if roll.reading != "count":
        return
    roll.ones_cancel = bool(form.ones_cancel)
    roll.chance_die = bool(form.chance_die)
    roll.top_counts_twice = bool(form.top_counts_twice)
    roll.two_tops = bool(form.two_tops)
    roll.botch = _choice(form.botch, "", *BOTCHES)
    with at_field(f"{field}.lowest_hit"):
        roll.lowest_hit = _face(form.lowest_hit, "is a success", 1, roll)


def _face(typed: str, does: str, least: int, roll: Roll) -> int:
    face = number_in(typed.removesuffix("+"))
    if not (isinstance(face, int) and least <= face <= roll.top_face):
        raise BadCell(f"Give the lowest face that {does}, from {least} to {roll.top_face}.")
    return face


def _read_criticals(roll: Roll, form: RollForm, table: Table, field: str) -> None:
    with at_field(f"{field}.best"):
        roll.best = critical_test(form.best, roll, table, may_be_under=roll.kind == "under")
    with at_field(f"{field}.worst"):
        roll.worst = critical_test(form.worst, roll, table)
        if overlap(roll.best, roll.worst):
            raise BadCell("That is a critical success too. If it can be both, put it under “Critical either way”.")
    with at_field(f"{field}.either"):
        roll.either = critical_test(form.either, roll, table)


def _costs(typed: str, table: Table) -> Table:
    names = [name for name in value_names(table) if name not in table.get("formulas", {})]
    by_label = {table["sheet"].get(name, {}).get("label", name): name for name in names}
    payable = by_label | {name: name for name in names if fold(name) not in map(fold, by_label)}
    payable = {item: _stock_of(item, table) for item in table.get("items", {})} | payable
    costs = {}
    for cost in value_of(typed, as_list=True) or ():
        amount, _, name = cost.partition(" ")
        found = matches(name, payable)
        if number_in(amount) is None or len(found) != 1:
            raise BadCell(f"Give a number and a value of the sheet or an item, such as 2 Mana. {hint(name, payable)}")
        if found[0] in table.get("items", {}):
            whole_number(amount, 1)
        costs[payable[found[0]]] = number_in(amount)
    return costs


def _stock_of(item: str, table: Table) -> str:
    return f"{carrier_of(table)}('{within_quotes(item)}')"


def _cost_in_words(value: str, table: Table) -> str:
    return next((item for item in table.get("items", {}) if _stock_of(item, table) == value), value)


def _choice(typed: str, *choices: str) -> str:
    return typed if typed in choices else choices[0]
