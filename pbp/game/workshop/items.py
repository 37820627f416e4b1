"""The step for weapons and other items."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import number_in, put, shown, value_of
from pbp.game.workshop.formulas import as_amount, leading_span
from pbp.game.workshop.grids import Grid, Renames, open_grid, with_open_grid
from pbp.names import fold, means_no
from pbp.rules.program import cell_formula

WEAPON = "weapon"


class Items(Struct):
    weapons: Grid = msgspec.field(default_factory=Grid)
    others: Grid = msgspec.field(default_factory=Grid)


def weapons_of(table: Table) -> dict[str, Table]:
    kinds = [WEAPON]
    for known in kinds:
        kinds += [
            name for name, kind in table.get("kinds", {}).items() if kind.get("kind") == known and name not in kinds
        ]
    return {name: item for name, item in table.get("items", {}).items() if item.get("kind") in kinds}


def columns_of(table: Table) -> dict[str, str]:
    """Give the properties of the items that are no weapons, by their folded names."""
    weapons = weapons_of(table)
    return {fold(key): key for name, item in table.get("items", {}).items() if name not in weapons for key in item}


def carrier_of(table: Table) -> str:
    """Name the list on a sheet that holds items, which is "items" if there is none yet."""
    lists = (name for name, field in table.get("sheet", {}).items() if field.get("is") == "list")
    return next((name for name in lists if table["sheet"][name].get("choices") in ("item", WEAPON)), "items")


def make_room_for_items(table: Table) -> None:
    if table.get("items"):
        table.setdefault("sheet", {}).setdefault(carrier_of(table), {"is": "list", "choices": "item"})
    if weapons_of(table):
        table.setdefault("kinds", {}).setdefault(WEAPON, {})


def read(table: Table) -> Items:
    weapons = weapons_of(table)
    others = {name: item for name, item in table.get("items", {}).items() if name not in weapons}
    has_one_kind = all(item["kind"] == WEAPON for item in weapons.values())
    return Items(open_grid(weapons, ["damage"], "kind" if has_one_kind else ""), open_grid(others, ["armour"]))


def write(table: Table, old: Items, new: Items) -> Renames:
    def read_cell(column: str, text: str) -> Any:
        is_amount = column == "damage" or (is_amount_in_words(text) and _is_read(table, column))
        if not is_amount or not text or number_in(text) is not None:
            return value_of(text)
        return amount_cell(text, table)

    _follow_titles(table, WEAPON, old.weapons, new.weapons)
    _follow_titles(table, carrier_of(table), old.others, new.others)
    items = table.get("items", {})
    items, renames = with_open_grid(items, "weapons", old.weapons, new.weapons, {"kind": WEAPON}, read_cell)
    items, more = with_open_grid(items, "others", old.others, new.others, read=read_cell)
    if items != table.get("items", {}) or old != new:
        put(table, "items", items)
    prices = table.get("trade", {}).get("prices", {})
    for row in (*old.weapons.rows.values(), *old.others.rows.values()):
        if row.name not in (*items, *renames, *more):
            prices.pop(row.name, None)
    return renames | more


def is_amount_in_words(text: str) -> bool:
    """Such a cell stays text, as a bow's range of 20-60 should, until a sum reads its column."""
    return bool(leading_span(text)) or _is_nothing(text)


def _is_nothing(text: str) -> bool:
    return fold(text) == "none" or text in ("-", "–", "—")


def amount_cell(text: str, table: Table) -> int | str:
    if means_no(text) or _is_nothing(text):
        return 0
    formula = as_amount(shown(value_of(text)), table)
    return formula if cell_formula(formula) else f"={formula}"


def _is_read(table: Table, column: str) -> bool:
    formulas = str([table.get("actions"), table.get("formulas")])
    return bool(re.search(rf"(?i)\.{_spelling_of(column)}\b", formulas))


def _spelling_of(column: str) -> str:
    return "[_ ]".join(map(re.escape, re.findall(r"[^\W_]+", column)))


def _follow_titles(table: Table, owner: str, old: Grid, new: Grid) -> None:
    """Carry a column's new title into the formulas that read it, such as `weapon.damage`."""
    of_kinds = {key for kind in table.get("kinds", {}).values() for key in kind}
    titles = {}
    for column, title in old.columns.items():
        new_title = new.columns.get(column) or title
        if fold(new_title) != fold(title) and title not in of_kinds:
            titles[title] = "_".join(re.findall(r"\w+", new_title.lower()))
    if not titles:
        return
    reading = re.compile(rf"(?i)\b({re.escape(owner)}\.)({'|'.join(map(_spelling_of, titles))})\b")
    by_fold = {fold(title): new_title for title, new_title in titles.items()}

    def followed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: followed(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(followed, value))
        if isinstance(value, str):
            return reading.sub(lambda found: found[1] + by_fold[fold(found[2])], value)
        return value

    table.update(followed(table))
