"""Letting a formula name a column of the items, such as armour."""

from collections.abc import Iterator
from typing import Any

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.formulas import names_in
from pbp.game.workshop.items import carrier_of, columns_of
from pbp.game.workshop.roll_reading import rolls_of
from pbp.game.workshop.sheet_names import value_names
from pbp.names import fold

_PARTS_WITH_FORMULAS = ("formulas", "fight", "conditions", "always")


def add_up_columns(before: Table, table: Table) -> None:
    """Let "armour" or "target's armour" mean that of all the items which they carry."""
    used = _in_rolls(table) | _in_new_formulas(before, table)
    taken = set(map(fold, value_names(table)))
    for name, column in columns_of(table).items():
        if name in used and name not in taken:
            table.setdefault("formulas", {})[column] = f"{carrier_of(table)}.{column}"


def columns_passed_over(table: Table) -> list[str]:
    """Find those whose name a roll uses, but for something else.

    Items with a kind are left out, as their columns, such as a spell's level, are seldom meant to add up.
    """
    columns = {key for item in table.get("items", {}).values() if "kind" not in item for key in item}
    used = _in_rolls(table) if columns else set()
    found = []
    for name in value_names(table):
        formula = str(table.get("formulas", {}).get(name, ""))
        if fold(name) in used and (fold(carrier_of(table)), fold(name)) not in names_in(formula):
            found += [column for column in columns if fold(column) == fold(name)]
    return found


def _in_rolls(table: Table) -> set[str]:
    return _of_characters([name for roll in rolls_of(table).values() for name in roll.names])


def _in_new_formulas(before: Table, table: Table) -> set[str]:
    names = []
    for part in _PARTS_WITH_FORMULAS:
        if table.get(part) != before.get(part):
            for formula in set(_formulas_in(table.get(part))).difference(_formulas_in(before.get(part))):
                names += names_in(formula)
    return _of_characters(names)


def _of_characters(names: list[tuple[str, ...]]) -> set[str]:
    return {name[-1] for name in names if name[:-1] in ((), ("target",))}


def _formulas_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for member in value:
            yield from _formulas_in(member)
    elif isinstance(value, dict):
        yield from _formulas_in([inner for key, inner in value.items() if key != "about"])
