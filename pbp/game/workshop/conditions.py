"""The step for conditions: what each stops, adds and costs."""

import re

import msgspec
from msgspec import Struct

from pbp.game.editing.saving import FieldErrors
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.bonuses import actions_with_a_total, bonus_in, modifiers_for, only_rolls, places_for_bonus
from pbp.game.workshop.cells import LOCKED, BadCell, number_in, put, put_flag, shown, whole_number
from pbp.game.workshop.formulas import (
    as_amount,
    as_formula,
    at_least_zero,
    in_words,
    is_sum_of_plain_dice,
    without_floor,
)
from pbp.game.workshop.grids import Grid, Renames, edited, grid_of
from pbp.game.workshop.health import add_health_if_none, condition_at_zero
from pbp.names import hint, matches, shorten

_STOPS = ("out", "cannot_act")


class Conditions(Struct):
    conditions: Grid = msgspec.field(default_factory=Grid)


def _harm(table: Table, formula: object) -> list[Table]:
    return [{"take": formula, "from": table.get("health")}]


def _amount(typed: str, table: Table) -> object:
    """Harm heals only where the GM starts it with a minus."""
    if number := number_in(typed):
        return number
    amount = as_amount(typed, table)
    return amount if amount.startswith("-") or is_sum_of_plain_dice(amount) else at_least_zero(amount)


def _rolls_named(typed: str, table: Table) -> list[str]:
    if typed.lower() in ("all", "all rolls"):
        return []
    known = actions_with_a_total(table)
    rolls = []
    for name in filter(None, re.split(r" ?(?:,|\band\b|\bor\b) ?", typed)):
        found = matches(name, known) or matches(name.removesuffix(" rolls"), known)
        if len(found) != 1:
            raise BadCell(f"No roll is called “{shorten(name)}”. {hint(name, known)}")
        rolls.append(found[0])
    return list(dict.fromkeys(rolls))


def read(table: Table) -> Conditions:
    rows = {}
    places = places_for_bonus(table)
    for name, condition in table.get("conditions", {}).items():
        each_turn = condition.get("each_turn", [])
        bonus = bonus_in(condition, places)
        does_more = bonus is None and condition.get("modifies")
        harm = each_turn[0].get("take") if each_turn else None
        rows[name] = {
            "stops": next((key for key in _STOPS if condition.get(key)), ""),
            "bonus": LOCKED if does_more else in_words(bonus),
            "only": LOCKED if does_more else shown(only_rolls(condition)),
            "harm": in_words(without_floor(shown(harm))) if each_turn in ([], _harm(table, harm)) else LOCKED,
            "turns": LOCKED if "lasts" in condition else shown(condition.get("turns")),
            "about": shown(condition.get("about")),
        }
    return Conditions(grid_of(rows))


def write(table: Table, old: Conditions, new: Conditions) -> Renames:
    if any(row.cells.get("harm") not in (None, "", LOCKED) for row in new.conditions.rows.values()):
        add_health_if_none(table)
    places = places_for_bonus(table)

    def change(condition: Table, column: str, text: str) -> Table:
        if column == "stops":
            for key in _STOPS:
                put_flag(condition, key, key == text)
        elif column == "bonus":
            bonus = number_in(text) or as_formula(text, table)
            put(condition, "modifies", modifiers_for(bonus, places, only_rolls(condition)) if text else None)
        elif column == "only":
            _limit_bonus(condition, places, _rolls_named(text, table))
        elif column == "harm":
            put(condition, "each_turn", _harm(table, _amount(text, table)) if text else None)
        elif column == "turns":
            put(condition, "turns", whole_number(text, 1))
        elif column == "about":
            put(condition, "about", text)
        return condition

    for row in new.conditions.rows.values():
        # There must be a bonus before it can be limited.
        row.cells = {"bonus": row.cells.get("bonus", "")} | row.cells
    conditions, renames = edited(table.get("conditions", {}), "conditions", old.conditions, new.conditions, change)
    _check_lasts_until_healed(table, old.conditions, new.conditions)
    put(table, "conditions", conditions)
    return renames


def _limit_bonus(condition: Table, places: Table, rolls: list[str]) -> None:
    bonus = bonus_in(condition, places)
    if bonus is not None:
        condition["modifies"] = modifiers_for(bonus, places, rolls)
    elif rolls:
        raise BadCell("Give the bonus or penalty that those rolls get.")


def _check_lasts_until_healed(table: Table, old: Grid, new: Grid) -> None:
    at_zero = condition_at_zero(table)
    for row_id, row in old.rows.items():
        turns = new.rows.get(row_id, row).cells.get("turns")
        if row.name == at_zero and turns and turns != row.cells["turns"]:
            advice = "This one lasts for as long as their health is 0. Leave it empty."
            raise FieldErrors({f"conditions.rows.{row_id}.cells.turns": advice})
