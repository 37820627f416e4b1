"""The step for the sample characters, and keeping them fit for the rules as those change."""

from collections import defaultdict
from typing import Any

import msgspec
from msgspec import Struct

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell, number_in, put, shown, value_of
from pbp.game.workshop.grids import Grid, Renames, edited, grid_of
from pbp.game.workshop.health import health_values
from pbp.game.workshop.items import WEAPON, carrier_of, weapons_of
from pbp.game.workshop.sheet_names import arguments_in, groups_of, members_of

_FULL_HEALTH = 20
# Where in its range a made-up value lies, so that the sample characters differ.
_SHARES = (0.7, 0.5, 0.3, 0.6, 0.4)


class Cast(Struct):
    cast: Grid = msgspec.field(default_factory=Grid)
    remove: str = ""


def _paths(table: Table) -> dict[str, tuple[str, ...]]:
    """Give the place on a sheet of each column."""
    paths: list[tuple[str, ...]] = [("player",)]
    paths += [(group, member) for group in groups_of(table) for member in members_of(table, group)]
    paths += [
        (name,) for name, field in table.get("sheet", {}).items() if not field.keys() & {"names", "open", "quiet"}
    ]
    return {f"c{place}": path for place, path in enumerate(paths)}


def _at(sheet: Table, path: tuple[str, ...]) -> Any:
    value = sheet.get(path[0])
    if len(path) > 1 and isinstance(value, dict):
        return value.get(path[1])
    return value


def _set(sheet: Table, path: tuple[str, ...], value: object) -> None:
    if len(path) > 1:
        group = sheet[path[0]] if isinstance(sheet.get(path[0]), dict) else {}
        put(group, path[1], value)
        value = group
    put(sheet, path[0], value)


def read(table: Table) -> Cast:
    paths = _paths(table)
    sheets = table.get("cast", {}).items()
    grid = grid_of(
        {name: {column: shown(_at(sheet, path)) for column, path in paths.items()} for name, sheet in sheets}
    )
    for column, (name, *member) in paths.items():
        grid.columns[column] = member[0] if member else table.get("sheet", {}).get(name, {}).get("label", name)
    return Cast(grid)


def write(table: Table, old: Cast, new: Cast) -> Renames:
    paths = _paths(table)

    def change(sheet: Table, column: str, text: str) -> Table:
        if path := paths.get(column):
            kind = table.get("sheet", {}).get(path[0], {"is": "text"}).get("is", "number")
            if text and kind in ("number", "decimal") and number_in(text) is None:
                raise BadCell("This must be a number.")
            _set(sheet, path, text if kind == "text" else value_of(text, as_list=kind == "list"))
        return sheet

    new.cast.rows.pop(new.remove, None)
    cast, renames = edited(table.get("cast", {}), "cast", old.cast, new.cast, change)
    put(table, "cast", cast)
    return renames


class _Part(Struct):
    """One entry of the rules' `[sheet]`: a value, or a group of them."""

    field: Table = {}
    places: dict[tuple[str, ...], int] = {}
    """Its values, numbered among all that the rules give a sheet."""


def refit_cast(before: Table, table: Table, renames: Renames) -> None:
    """Take off the sample characters what the rules have lost, and make up what they have gained."""
    renames = {old: new for old, new in renames.items() if new not in table.get("tables", {})}
    old_parts, parts = _parts(before, renames), _parts(table, {})
    for name in old_parts | parts:
        old, new = old_parts[name], parts[name]
        if old != new:
            for number, sheet in enumerate(table.get("cast", {}).values()):
                _refit_part(table, sheet, number, old, new)
    _refit_items(before, table)


def _parts(table: Table, renames: Renames) -> defaultdict[str, _Part]:
    parts: defaultdict[str, _Part] = defaultdict(_Part)
    _player, *paths = _paths(table).values()
    for place, written in enumerate(paths):
        path = tuple(renames.get(name, name) for name in written)
        parts[path[0]].field = table["sheet"][written[0]]
        parts[path[0]].places[path] = place
    return parts


def _refit_part(table: Table, sheet: Table, number: int, old: _Part, new: _Part) -> None:
    """`number` is the sheet's among the sample characters."""
    values = [_at(sheet, path) for path in old.places]
    made_up = [_made_up(old.field, number + place) for place in old.places.values()]
    is_untouched = sorted(map(str, values)) == sorted(map(str, made_up))
    has_new_range = _range_of(new.field) != _range_of(old.field)
    has_moved = list(old.places.values()) != list(new.places.values())
    follows = is_untouched and (has_new_range or has_moved) and not table.get("examples")
    # One who lists only some of a group, as their trained skills, gains none.
    gains = "names" in new.field and "optional" not in new.field and None not in values
    for path in old.places.keys() - new.places.keys():
        _set(sheet, path, None)
    for path, place in new.places.items():
        if path not in old.places:
            _refit_value(table, sheet, path, number + place, anew=gains)
        elif follows or new.field != old.field:
            _refit_value(table, sheet, path, number + place, anew=follows)


def _refit_items(before: Table, table: Table) -> None:
    """One who has lost their weapon gets another, and so does everyone when the rules get their first."""
    carrier = carrier_of(table)
    lost = list(before.get("items", {}).keys() - table.get("items", {}).keys())
    weapons = list(weapons_of(table))
    is_any_item_a_weapon = any(name == WEAPON and one.get("is") == "item" for name, one in arguments_in(before))
    are_first = bool(weapons) and not (weapons_of(before) or is_any_item_a_weapon)
    for number, sheet in enumerate(table.get("cast", {}).values()):
        carried = sheet.get(carrier, [])
        if isinstance(carried, list) and (are_first or any(item in lost for item in carried)):
            kept = [item for item in carried if item not in lost]
            if weapons and not any(item in weapons for item in kept):
                kept.append(weapons[number % len(weapons)])
            put(sheet, carrier, kept)


def _refit_value(table: Table, sheet: Table, path: tuple[str, ...], place: int, *, anew: bool) -> None:
    field = table["sheet"][path[0]]
    value = _at(sheet, path)
    if field.get("is", "number") != "number":
        return
    if path[0] in health_values(table):
        _refit_health(sheet, path[0], field)
        return
    is_needed = value is None and not field.keys() & {"optional", "default"}
    if is_needed or anew or (isinstance(value, int) and _is_outside(field, value)):
        _set(sheet, path, _made_up(field, place))


def _range_of(field: Table) -> list[float | None]:
    """A limit that is another value's name is none."""
    return [limit if isinstance(limit, int | float) else None for limit in (field.get("min"), field.get("max"))]


def _is_outside(field: Table, value: int) -> bool:
    low, high = _range_of(field)
    return (low is not None and value < low) or (high is not None and value > high)


def _refit_health(sheet: Table, name: str, field: Table) -> None:
    """Where the rules say what full health is, the sheet is left to them."""
    value = sheet.get(name)
    if "default" in field:
        if value == _FULL_HEALTH or not isinstance(value, int) or value > field["default"]:
            put(sheet, name, None)
    elif "optional" in field:
        put(sheet, name, None)
    elif value is None:
        sheet[name] = _FULL_HEALTH


def _made_up(field: Table, place: int) -> int:
    low, high = (field[key] if isinstance(field.get(key), int) else None for key in ("min", "max"))
    if low is None:
        low = 0 if high is None else min(high, 0)
    if high is None:
        high = low + 5
    return int(low + round((high - low) * _SHARES[place % len(_SHARES)]))
