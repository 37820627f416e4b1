"""The names that a rule file gives to the numbers on a sheet, and to the parts of a tag."""

import re

from pbp.game.editing.toml_text import Table


def groups_of(table: Table) -> dict[str, Table]:
    """Give the groups of numbers whose members the rules name, such as the stats."""
    fields = table.get("sheet", {}).items()
    return {name: field for name, field in fields if field.get("names") and field.get("is", "number") == "number"}


def members_of(table: Table, group: str) -> list[str]:
    names = table["sheet"][group].get("names", [])
    return names if isinstance(names, list) else list(table.get("tables", {}).get(names, {}))


def one_of(group: str) -> str:
    """Give the word for whichever member of a group the player names."""
    return re.sub("ies$", "y", group).removesuffix("s")


def choosers(group: str) -> tuple[str, str]:
    """Give the words for the first and the second member that the player names."""
    return one_of(group), f"second_{one_of(group)}"


def value_names(table: Table) -> list[str]:
    """List the numbers that a formula can take from anyone's sheet."""
    names = [member for group in groups_of(table) for member in members_of(table, group)]
    for name, field in table.get("sheet", {}).items():
        if field.get("is", "number") in ("number", "decimal", "dice") and not field.keys() & {"names", "open"}:
            names.append(name)
    return [*names, *table.get("formulas", {})]


def arguments_in(table: Table) -> list[tuple[str, Table]]:
    """List all that a tag can give, each with its name: the shared arguments, and every action's own."""
    holders = [table, *table.get("actions", {}).values()]
    return [pair for holder in holders for pair in holder.get("arguments", {}).items()]
