"""The step for tables: those that are rolled on, and those that the rules look things up in."""

from typing import Any

import msgspec
from msgspec import Struct

from pbp.game.editing.saving import FieldErrors
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import number_in, put, shown, value_of
from pbp.game.workshop.formulas import as_amount
from pbp.game.workshop.grids import Grid, Renames, at_field, check_names, open_grid, with_open_grid
from pbp.game.workshop.roll_answers import results_name
from pbp.game.workshop.roll_reading import rolls_of
from pbp.game.workshop.sheet_names import arguments_in, value_names
from pbp.rules.ranges import Ranges
from pbp.rules.tables import WEIGHT, part_options

_RESULT = "result"
_NAME = "name"
"""A row of several cells is called by this one. It has the same column as a row that is only a result."""


class OneTable(Struct):
    name: str = ""
    dice: str = ""
    grid: Grid = msgspec.field(default_factory=Grid)


class Tables(Struct):
    tables: dict[str, OneTable] = {}
    remove: str = ""


def _listed(table: Table) -> dict[str, str]:
    """Give the name of each table by its id. A roll's results are shown with the roll."""
    results = set(map(results_name, rolls_of(table)))
    return {f"t{place}": name for place, name in enumerate(table.get("tables", {})) if name not in results}


def _rows(entries: Table) -> dict[str, Table]:
    options = part_options(entries).options
    rows = {
        name: row if isinstance(row, dict) else {_NAME: row} for name, row in entries.items() if name not in options
    }
    return _retitled(rows, _NAME, _RESULT)


def _retitled(rows: dict[str, Table], old: str, new: str) -> dict[str, Table]:
    if any(new in row for row in rows.values()):
        return rows
    return {name: {new if key == old else key: cell for key, cell in row.items()} for name, row in rows.items()}


def read(table: Table) -> Tables:
    form = Tables()
    for table_id, name in _listed(table).items():
        entries = table["tables"][name]
        dice = shown(part_options(entries).options.get("roll"))
        form.tables[table_id] = OneTable(shown(name), dice, open_grid(_rows(entries), [_RESULT]))
    form.tables["new"] = OneTable(grid=open_grid({}, [_RESULT]))
    return form


def write(table: Table, old: Tables, new: Tables) -> Renames:
    names = _listed(table)
    typed = {}
    for table_id, one in new.tables.items():
        is_blank = not one.name and all(row.is_empty for row in one.grid.rows.values())
        if table_id in old.tables and table_id != new.remove and not is_blank:
            typed[table_id] = one
    tables = {name: entries for name, entries in table.get("tables", {}).items() if name not in names.values()}
    check_names({f"tables.{table_id}.name": one.name for table_id, one in typed.items()}, tables)
    renames: Renames = {}
    for table_id, one in typed.items():
        before = old.tables[table_id]
        entries = table["tables"][names[table_id]] if table_id in names else {}
        name = names[table_id] if one.name == before.name else one.name
        tables[name], renamed_rows = _written(table, entries, f"tables.{table_id}", before, one)
        if table_id not in names:
            continue
        renames |= _meant_elsewhere(table, names[table_id], renamed_rows)
        if name != names[table_id]:
            if names[table_id] in table.get("sheet", {}):
                fault = f"This table goes with the sheets' {names[table_id]}, and must keep that name."
                raise FieldErrors({f"tables.{table_id}.name": fault})
            renames[names[table_id]] = name
    put(table, "tables", tables)
    return renames


def _meant_elsewhere(table: Table, name: str, renamed_rows: Renames) -> Renames:
    """Keep the rows that tags and sheets can name. Any other is only a result, which has been typed over."""
    if not renamed_rows:
        return {}
    fields = [*table.get("sheet", {}).values(), *table.get("shared", {}).values()]
    if any(_names_rows_of(field, name, table) for field in fields if isinstance(field, dict)):
        return renamed_rows
    if not any(argument.get("is") == name for _, argument in arguments_in(table)):
        return {}
    others = {*value_names(table), *table.get("items", {}), *table.get("conditions", {}), *table.get("cast", {})}
    return {old: new for old, new in renamed_rows.items() if old not in others}


def _names_rows_of(field: Table, name: str, table: Table) -> bool:
    """A value may also list the rows as its choices, as a season does those of a table of scarcity."""
    choices = field.get("choices")
    if isinstance(choices, list) and len(choices) > 1 and all(choice in table["tables"][name] for choice in choices):
        return True
    return name in (field.get("names"), choices)


def _cell(column: str, text: str) -> Any:
    """A result such as "Yes" is only text."""
    return (text or None) if column == _RESULT and number_in(text) is None else value_of(text)


def _written(table: Table, entries: Table, field: str, old: OneTable, new: OneTable) -> tuple[Table, Renames]:
    options = dict(part_options(entries).options)
    if old.dice != new.dice:
        with at_field(f"{field}.dice"):
            put(options, "roll", as_amount(new.dice, table).lower())
    rows, renames = with_open_grid(_rows(entries), f"{field}.grid", old.grid, new.grid, read=_cell)
    if rows and not any(rows.values()) and not Ranges(rows).are_all_numbered and not entries:
        # A bare list of results, of which each is as likely as the next.
        return options | {name: {WEIGHT: 1} for name in rows}, renames
    if not any(isinstance(row, dict) and _RESULT in row for row in entries.values()):
        rows = _retitled(rows, _RESULT, _NAME)
    for name, row in rows.items():
        if row.keys() == {_NAME} and not isinstance(entries.get(name), dict):
            rows[name] = row[_NAME]
    return options | rows, renames
