"""Letting a formula name a column of the items, such as armour."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell
from pbp.game.workshop.formulas import names_in, names_in_arithmetic
from pbp.game.workshop.items import WEAPON, amount_cell, carrier_of, columns_of, is_amount_in_words, weapons_of
from pbp.game.workshop.roll_reading import rolls_of
from pbp.game.workshop.sheet_names import value_names
from pbp.names import fold
from pbp.rules.program import cell_formula

_PARTS_WITH_FORMULAS = ("formulas", "fight", "conditions", "always")
_Names = list[tuple[str, ...]]


def add_up_columns(before: Table, table: Table) -> None:
    """Let "armour" or "target's armour" mean that of all the items which they carry."""
    taken = set(map(fold, value_names(table)))
    free = {name: column for name, column in columns_of(table).items() if name not in taken}
    if not free:
        return
    used = _of_characters(_in_rolls(table)) | _in_new_formulas(before, table)
    for name, column in free.items():
        if name in used:
            table.setdefault("formulas", {})[column] = f"{carrier_of(table)}.{column}"


def read_columns_as_amounts(before: Table, table: Table) -> None:
    """A cell such as "1-4" becomes dice once a sum reads its column, as if it had been typed afterwards."""
    in_words = _cells_in_words(table)
    if not in_words:
        return
    read, was_read = _columns_read(table), _columns_read(before)
    settled = {(name, column) for name, column in _cells_in_words(before) if fold(column) in was_read}
    for name, column in in_words - settled:
        item = table["items"][name]
        if fold(column) in read:
            # What cannot be read stays, and shows as a fault of the rules.
            with suppress(BadCell):
                item[column] = amount_cell(item[column], table)


def _cells_in_words(table: Table) -> set[tuple[str, str]]:
    """Each is an item's name and a column."""
    cells: set[tuple[str, str]] = set()
    for name, item in table.get("items", {}).items():
        cells.update((name, key) for key, cell in item.items() if isinstance(cell, str) and is_amount_in_words(cell))
    return cells


def columns_passed_over(table: Table) -> list[str]:
    """Find those whose name a roll uses, but for something else.

    Items with a kind are left out, as their columns, such as a spell's level, are seldom meant to add up.
    """
    columns = {key for item in table.get("items", {}).values() if "kind" not in item for key in item}
    if not columns:
        return []
    names = _behind_rolls(table, names_in)
    used = _of_characters(names) & set(map(fold, value_names(table)))
    passed_over = used - _columns_in(names, fold(carrier_of(table)))
    return sorted(column for column in columns if fold(column) in passed_over)


def words_in_sums(table: Table) -> list[tuple[str, str]]:
    """Find the cells that a roll would count with, and that are no amounts. Each is an item's name and a column."""
    if not table.get("items"):
        return []
    names = _behind_rolls(table, names_in_arithmetic)
    of_all = _columns_in(names, fold(carrier_of(table)))
    of_weapons = of_all | _columns_in(names, WEAPON)
    if not of_weapons:
        return []
    weapons = weapons_of(table)
    found = []
    for name, item in table["items"].items():
        counted = of_weapons if name in weapons else of_all
        for column, cell in item.items():
            if fold(column) in counted and cell and isinstance(cell, str) and not cell_formula(cell):
                found.append((name, column))
    return found


def _columns_read(table: Table) -> set[str]:
    in_formulas = [name for formula in _formulas_in(table.get("formulas")) for name in names_in(formula)]
    return _columns_in(_in_rolls(table) + in_formulas, WEAPON, fold(carrier_of(table)))


def _columns_in(names: _Names, *owners: str) -> set[str]:
    return {name[-1] for name in names if len(name) > 1 and name[-2] in owners}


def _in_rolls(table: Table) -> _Names:
    return [name for roll in rolls_of(table).values() for name in roll.names]


def _behind_rolls(table: Table, find: Callable[[str], _Names]) -> _Names:
    """List the names that the rolls use, also by way of values that are worked out."""
    unread = {fold(name): str(formula) for name, formula in table.get("formulas", {}).items()}
    names = [name for roll in rolls_of(table).values() for formula in roll.formulas for name in find(formula)]
    while worked_out := _of_characters(names) & unread.keys():
        for name in worked_out:
            names += find(unread.pop(name))
    return names


def _in_new_formulas(before: Table, table: Table) -> set[str]:
    names = []
    for part in _PARTS_WITH_FORMULAS:
        if table.get(part) != before.get(part):
            for formula in set(_formulas_in(table.get(part))).difference(_formulas_in(before.get(part))):
                names += names_in(formula)
    return _of_characters(names)


def _of_characters(names: _Names) -> set[str]:
    return {name[-1] for name in names if name[:-1] in ((), ("target",))}


def _formulas_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for member in value:
            yield from _formulas_in(member)
    elif isinstance(value, dict):
        yield from _formulas_in([inner for key, inner in value.items() if key != "about"])
