"""The first step: what a character's sheet holds."""

import re
from difflib import SequenceMatcher

import msgspec
from msgspec import Struct

from pbp.game.editing.saving import FieldErrors
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.bonuses import lets_that_get_bonuses
from pbp.game.workshop.cells import BadCell, number_in, put, put_flag, shown, tick, value_of, whole_number
from pbp.game.workshop.formulas import as_formula, in_words
from pbp.game.workshop.grids import Grid, Renames, at_field, edited, grid_of
from pbp.game.workshop.health import health_values
from pbp.game.workshop.roll_answers import DICE_POOL, ROLL_UNDER, THEIRS
from pbp.game.workshop.sheet_names import choosers, groups_of, members_of, value_names
from pbp.names import fold, matches
from pbp.rules.rulebook import BUILT_IN

_USUAL_GROUPS: dict[str, Table] = {"stats": {}, "skills": {"default": 0}}
_WORDS_OF_A_ROLL = (
    *("total", "against", "difference", "target", "check", "mod", "avoided", "damage_dealt", "healing_done"),
    *(DICE_POOL, ROLL_UNDER, *THEIRS.values()),
)
_ENTRY = re.compile(r"""\s*(?:[-*•]\s*|\d+[.)]\s+)?(?:["“]([^"”]+)["”]|([^,;\t(]+))\s*(?:\(([^)]*)\)?)?[^,;\t]*""")


class Group(Struct):
    title: str = ""
    names: str = ""
    min: str = ""
    max: str = ""
    default: str = ""


class Stats(Struct):
    name: str = ""
    about: str = ""
    groups: dict[str, Group] = {}
    values: Grid = msgspec.field(default_factory=Grid)
    formulas: Grid = msgspec.field(default_factory=Grid)


def _groups(table: Table) -> dict[str, Table]:
    groups = groups_of(table)
    if not groups.keys() <= _USUAL_GROUPS.keys():
        return groups
    return {name: dict(field) for name, field in _USUAL_GROUPS.items() if name not in table.get("sheet", {})} | groups


def _ordered_groups(table: Table) -> dict[str, tuple[str, Table]]:
    groups = sorted(_groups(table).items(), key=lambda pair: pair[0] == "skills")
    return {f"g{place}": pair for place, pair in enumerate(groups)}


def _links(table: Table, group: str) -> dict[str, str]:
    """Give the stat that each skill goes with, where it has one."""
    names = table.get("sheet", {}).get(group, {}).get("names")
    rows = table.get("tables", {}).get(names, {}) if isinstance(names, str) else {}
    return {name: row["stat"] for name, row in rows.items() if isinstance(row, dict) and "stat" in row}


def read(table: Table) -> Stats:
    form = Stats(shown(table.get("name")), shown(table.get("about")))
    for group_id, (group, field) in _ordered_groups(table).items():
        links = _links(table, group)
        names = []
        for name in members_of(table, group) if field.get("names") else ():
            written = f'"{name}"' if re.search("[,;(]", name) else name
            names.append(f"{written} ({links[name]})" if name in links else written)
        limits = [shown(field.get(key)) for key in ("min", "max", "default")]
        form.groups[group_id] = Group(
            shown(field.get("label", group.replace("_", " "))), shown(", ".join(names)), *limits
        )
    values = {}
    for name, field in table.get("sheet", {}).items():
        if not field.keys() & {"names", "open", "choices"} and name not in health_values(table):
            values[name] = {key: shown(field.get(key)) for key in ("is", "default", "min", "max")}
            values[name] |= {"hidden": tick(field.get("hidden")), "status": tick(name in table.get("status", ()))}
    form.values = grid_of(values)
    form.formulas = grid_of({name: {"formula": in_words(one)} for name, one in table.get("formulas", {}).items()})
    return form


def write(table: Table, old: Stats, new: Stats) -> Renames:
    if not new.name:
        raise FieldErrors({"name": "Give the rules a name."})
    for key, before, after in (("name", old.name, new.name), ("about", old.about, new.about)):
        if before != after:
            put(table, key, after)
    renames: Renames = {}
    for group_id, (group, field) in _ordered_groups(table).items():
        if group_id in new.groups:
            renames |= _write_group(
                table, group, field, f"groups.{group_id}", old.groups[group_id], new.groups[group_id]
            )
    renames |= _write_values(table, old.values, new.values)
    formulas, renamed = edited(
        table.get("formulas", {}), "formulas", old.formulas, new.formulas, lambda _, __, text: as_formula(text, table)
    )
    for row_id, row in new.formulas.rows.items():
        if row.name and not row.cells.get("formula"):
            raise FieldErrors({f"formulas.rows.{row_id}.cells.formula": "Say how it is worked out."})
    if formulas != table.get("formulas", {}):
        put(table, "formulas", formulas)
    _check_unique(table, old, new)
    return renames | renamed


def _write_group(table: Table, group: str, field: Table, place: str, old: Group, new: Group) -> Renames:
    for key in ("min", "max", "default"):
        if getattr(old, key) != getattr(new, key):
            with at_field(f"{place}.{key}"):
                put(field, key, whole_number(getattr(new, key)))
    with at_field(f"{place}.max"):
        _check_range(field)
    if old.names == new.names:
        return {}
    before = members_of(table, group) if field.get("names") else []
    stats = members_of(table, "stats") if group != "stats" and "stats" in groups_of(table) else []
    links = _typed_names(new.names, stats, f"{place}.names")
    renames = _renames(before, list(links))
    sheet = table.setdefault("sheet", {})
    others = {key: value for key, value in field.items() if key != "names"}
    sheet[group] = {"names": _stored_names(table, group, field, links, renames), **others}
    if isinstance(also := field.get("also"), dict):
        kept = {other: name for other, name in also.items() if renames.get(name, name) in links and other not in links}
        put(sheet[group], "also", kept)
    if not links:
        del sheet[group]
    return renames


def _typed_names(typed: str, stats: list[str], field: str) -> dict[str, str]:
    """Give each name with the stat that is in brackets after it. Anything else in brackets only describes it."""
    links: dict[str, str] = {}
    for line in typed.split("\n"):
        for entry in _ENTRY.finditer(line):
            name = " ".join((entry[1] or entry[2]).replace(".", " ").split()).removeprefix("and ")
            if fold(name) in map(fold, links):
                raise FieldErrors({field: f"{name} is there twice. If a name has a comma in it, put it in quotes."})
            if fold(name):
                linked = matches(entry[3] or "", stats)
                links[name] = linked[0] if len(linked) == 1 else ""
    return links


def _renames(before: list[str], after: list[str]) -> Renames:
    """A name that was typed over another takes its place in the file. A game's own sheets are asked about."""
    renames: Renames = {}
    for what, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if what == "replace" and end - start == new_end - new_start:
            renames.update(zip(before[start:end], after[new_start:new_end], strict=True))
    return {old: new for old, new in renames.items() if old not in after and new not in before}


def _stored_names(table: Table, group: str, field: Table, links: dict[str, str], renames: Renames) -> list[str] | str:
    """Members that have properties are the rows of a table."""
    source = field.get("names")
    if not isinstance(source, str) and not any(links.values()):
        return list(links)
    source = source if isinstance(source, str) else group
    tables = table.setdefault("tables", {})
    known = {renames.get(name, name): row for name, row in tables.get(source, {}).items()}
    rows = {name: known.get(name, {}) for name in links}
    for name, row in rows.items():
        if isinstance(row, dict):
            put(row, "stat", links[name])
    if not any(rows.values()):
        tables.pop(source, None)
        return list(links)
    tables[source] = rows
    return source


def _check_range(field: Table) -> None:
    low, high, default = (number_in(shown(field.get(key))) for key in ("min", "max", "default"))
    if low is not None and high is not None and low > high:
        raise BadCell("The highest must not be below the lowest.")
    if default is not None and ((low is not None and default < low) or (high is not None and default > high)):
        raise BadCell(f"The usual value, {default}, must be between the lowest and the highest.")


def _write_values(table: Table, old: Grid, new: Grid) -> Renames:
    def change(field: Table, column: str, text: str) -> Table:
        if column == "hidden":
            put_flag(field, column, text)
        elif column == "default":
            put(field, column, _default(field, text))
        elif column in ("min", "max"):
            put(field, column, text if number_in(text) is None else number_in(text))
        elif column == "is":
            if text not in ("", "number", "decimal", "text", "list", "flag", "dice"):
                raise BadCell("Choose from the list.")
            put(field, column, text)
        return field

    for row in new.rows.values():
        # What a value is decides how its other cells are read.
        row.cells = {"is": row.cells.get("is", "")} | row.cells
    sheet, renames = edited(table.get("sheet", {}), "values", old, new, change)
    for row_id, row in new.rows.items():
        if row != old.rows.get(row_id) and row.name in sheet:
            with at_field(f"values.rows.{row_id}.cells.max"):
                _check_range(sheet[row.name])
    if sheet != table.get("sheet", {}):
        table["sheet"] = sheet
    _write_status(table, old, new, renames)
    return renames


def _write_status(table: Table, old: Grid, new: Grid, renames: Renames) -> None:
    """The values that are ticked are shown after each reply."""
    sheet = table.get("sheet", {})
    status = [renames.get(name, name) for name in table.get("status", ())]
    for row in (old.rows | new.rows).values():
        is_wanted = bool(row.cells.get("status")) and row.name in sheet
        if is_wanted and row.name not in status:
            status.append(row.name)
        elif not is_wanted and row.name in status:
            status.remove(row.name)
    gone = {row.name for row in old.rows.values()} - sheet.keys()
    status = [name for name in status if name not in gone]
    if status != table.get("status", []):
        put(table, "status", status)


def _default(field: Table, typed: str) -> object:
    kind = field.get("is", "number")
    if kind == "number":
        return whole_number(typed)
    return typed if kind == "text" else value_of(typed, as_list=kind == "list")


def _check_unique(table: Table, old: Stats, new: Stats) -> None:
    """A formula could mean only one of two namesakes."""
    fields = _new_names(table, old, new)
    if not fields:
        return
    names = [*value_names(table), *BUILT_IN, *_WORDS_OF_A_ROLL, *lets_that_get_bonuses(table)]
    for group in groups_of(table):
        names += [group, *choosers(group)]
    folded = list(map(fold, names))
    for name, field_name in fields.items():
        if folded.count(fold(name)) > 1:
            raise FieldErrors({field_name: f"Something else is called {name}. Give one of them another name."})


def _new_names(table: Table, old: Stats, new: Stats) -> dict[str, str]:
    """Give each with the field in which it was typed."""
    fields: dict[str, str] = {}
    for group_id, (group, field) in _ordered_groups(table).items():
        if field.get("names") and group_id in new.groups and new.groups[group_id].names != old.groups[group_id].names:
            had = _typed_names(old.groups[group_id].names, [], "")
            added = [name for name in members_of(table, group) if name not in had]
            fields |= dict.fromkeys(added, f"groups.{group_id}.names")
    for grid, before, after in (("values", old.values, new.values), ("formulas", old.formulas, new.formulas)):
        for row_id, row in after.rows.items():
            if row.name and (row_id not in before.rows or row.name != before.rows[row_id].name):
                fields[row.name] = f"{grid}.rows.{row_id}.name"
    return fields
