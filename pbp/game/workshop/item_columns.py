"""Keeping formulas in step with the items' columns."""

from collections.abc import Iterator
from typing import Any

from pbp.errors import PbpError
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.formulas import names_in
from pbp.game.workshop.items import carrier_of, weapons_of
from pbp.game.workshop.roll_reading import rolls_of
from pbp.game.workshop.sheet_names import value_names
from pbp.names import fold

_TYPED_FORMULAS = ("formulas", "fight", "conditions", "always")


def add_up_columns(before: Table, table: Table) -> None:
    """Let "armour" or "target's armour" mean that of all the items which they carry."""
    columns = _columns(table)
    used = _in_rolls(table) | _in_new_formulas(before, table)
    for name in sorted(used & columns.keys() - set(map(fold, value_names(table)))):
        table.setdefault("formulas", {})[columns[name]] = f"{carrier_of(table)}.{columns[name]}"
    if unclear := _namesakes(table) - _namesakes(before):
        name = columns[min(unclear)]
        raise PbpError(
            f"Sheets and items would both have {name}, and a roll would use only the sheet's. "
            f"Call the items' column something else, such as “{name} bonus”, and add that in the roll too."
        )


def _columns(table: Table) -> dict[str, str]:
    weapons = weapons_of(table)
    others = [item for name, item in table.get("items", {}).items() if name not in weapons]
    return {fold(key): key for item in others for key in item}


def _namesakes(table: Table) -> set[str]:
    on_sheets = {fold(name) for name in value_names(table) if name not in table.get("formulas", {})}
    both = on_sheets & _columns(table).keys()
    return both and both & _in_rolls(table)


def _in_rolls(table: Table) -> set[str]:
    return _of_characters([name for roll in rolls_of(table).values() for name in roll.names])


def _in_new_formulas(before: Table, table: Table) -> set[str]:
    names = []
    for part in _TYPED_FORMULAS:
        if table.get(part) != before.get(part):
            for text in set(_texts_in(table.get(part))).difference(_texts_in(before.get(part))):
                names += names_in(text)
    return _of_characters(names)


def _of_characters(names: list[tuple[str, ...]]) -> set[str]:
    return {name[-1] for name in names if name[:-1] in ((), ("target",))}


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)
