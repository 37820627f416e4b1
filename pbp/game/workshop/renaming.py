"""Carrying a new name through a rule file, so that its formulas, cast and examples still mean the same thing."""

import re
from collections.abc import Container
from typing import Any

from pbp.dice.readings import READINGS
from pbp.game.editing.toml_text import Keys, Table
from pbp.game.workshop.formulas import names_in, within_quotes
from pbp.game.workshop.grids import Renames
from pbp.game.workshop.sheet_names import arguments_in, value_names
from pbp.names import fold
from pbp.rules.rulebook import SIMPLE_ARGUMENTS
from pbp.rules.tables import part_options

# Elsewhere a key is a word of the language, which a GM's name may happen to equal.
_KEYED_BY_NAMES = ("cast", "given", "after", "prices")
_HOLDING_NAMES = ("arguments", "with", "also", "values")
_NEVER_NAMES = ("name", "label", "outcome", "player", "refills", "default_action", "of", "answers")
_PROSE = ("about", "ruling", "rulings", "say", "else", "verdict", "does", "success", "failure")
_FORMULAS = ("be", "when", "unless", "need", "add", "take", "to", "from", "initiative", "ties", "costs")
_PARTS_OF_A_ROLL = ("die", "value", "size", *READINGS)
_CHARACTERS = ("me", "actor", "it", "before", "target")
_NAMING_TABLES = ("is", "names", "choices", "types")
_BEFORE_A_TABLE = re.compile(r"\b(?:roll\(|draw\(|table )\s*$")
_OWNER = re.compile(r"(\w+)\.$")


def carry_renames(before: Table, table: Table, renames: Renames) -> None:
    """Rename in all of `table` that was in `before` already. What the GM has just typed is meant as it stands."""
    if renames:
        as_quoted = {within_quotes(old): new for old, new in renames.items() if "'" in old}
        table.update(_Renamer(before, table, as_quoted | renames).in_table(table, before, ()))


def _properties(table: Table) -> set[str]:
    """Name what items and the rows of tables have, such as `damage`."""
    holders = [table.get("items", {}), table.get("kinds", {}), *table.get("tables", {}).values()]
    return {key for holder in holders for entry in holder.values() if isinstance(entry, dict) for key in entry}


def _other_names(table: Table) -> set[str]:
    """Give all the names that are not those of tables."""
    names = {*value_names(table), *SIMPLE_ARGUMENTS}
    for part in ("sheet", "shared", "kinds", "items", "conditions", "actions"):
        names.update(table.get(part, {}))
    for name, argument in arguments_in(table):
        names.update([name, *argument.get("also", [])])
    return names


def _settled_keys(table: Table, was: Table, path: Keys) -> Container[str]:
    """Give a table's options, and the keys that have been given their new names by their own step."""
    if path[:-1] == ("tables",):
        return part_options(table).options if list(table) == list(was) else table
    return table if path == ("cast",) else ()


class _Renamer:
    def __init__(self, before: Table, table: Table, renames: Renames) -> None:
        self._renames = renames
        self._old_names = {new: old for old, new in renames.items()}
        tables = before.get("tables", {})
        renamed_tables = tables.keys() - table.get("tables", {}).keys()
        self._cast = before.get("cast", {})
        self._of_tables_alone = renamed_tables & _other_names(before)
        """The renamed tables whose old names mean something else too."""
        self._kinds = renamed_tables.difference(SIMPLE_ARGUMENTS, before.get("kinds", {}))
        """The kinds of argument that get a new name."""
        self._actions = before.get("actions", {})
        self._properties = _properties(before).union(_PARTS_OF_A_ROLL)
        self._characters = {name for name, argument in arguments_in(before) if argument.get("is") == "character"}
        self._characters.update(_CHARACTERS)
        # "Long Sword" holds no Sword, so every name is looked for, the longest first.
        known = {*value_names(before), *before.get("items", {}), *before.get("cast", {}), *renames}
        for rows in tables.values():
            if not rows.keys().isdisjoint(renames):
                known.update(rows)
        names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        self._name = re.compile(rf"(?<!\w)(?:{names})(?!\w)")
        self._renamed = re.compile("|".join(map(re.escape, renames)))

    def in_table(self, table: Table, was: Table, path: Keys) -> Table:
        has_names_for_keys = self._has_names_for_keys(path)
        settled = _settled_keys(table, was, path)
        renamed = {}
        for key, value in table.items():
            if has_names_for_keys or self._may_hold_names(key, value, path):
                value = self._in_value(value, was.get(key, was.get(self._old_names.get(key, key))), (*path, key))
            if path[-1:] == ("costs",):
                key = self._in_text(key, path)
            elif has_names_for_keys and key in was and key not in settled:
                key = self._in_key(key, table, path)
            renamed[key] = value
        return renamed

    def _in_key(self, key: str, table: Table, path: Keys) -> str:
        if key in self._of_tables_alone or (key in self._cast and path[0] == "tables"):
            return key
        new = ".".join(self._renames.get(part, part) for part in key.split("."))
        would_replace_another = new in table and new not in self._renames
        return key if would_replace_another else new

    def _has_names_for_keys(self, path: Keys) -> bool:
        if any(key in _KEYED_BY_NAMES for key in path):
            return True
        return path[:-1] == ("tables",) or (bool(path) and path[-1] in _HOLDING_NAMES)

    def _may_hold_names(self, key: str, value: Any, path: Keys) -> bool:
        if key == "is":
            return isinstance(value, str) and value in self._kinds
        if key == "also" and isinstance(value, list):
            # No formula uses an argument's other words. They are the players'.
            return "arguments" not in path
        return key not in _NEVER_NAMES

    def _in_value(self, value: Any, was: Any, path: Keys) -> Any:
        if isinstance(value, dict) and isinstance(was, dict):
            return self.in_table(value, was, path)
        if isinstance(value, list) and value == was:
            # Where one name would be a table's, those of a list are not.
            inside = (*path, "listed") if path[-1] in _NAMING_TABLES else path
            return [self._in_value(member, member, inside) for member in value]
        if isinstance(value, str) and value == was:
            return self._in_text(value, path)
        return value

    def _in_text(self, text: str, path: Keys) -> str:
        if not self._renamed.search(text):
            return text
        is_prose = any(key in _PROSE for key in path)
        is_formula = path[0] == "formulas" or path[-1] in _FORMULAS or text.startswith("=")

        def renamed(found: re.Match[str]) -> str:
            old, earlier = found[0], text[: found.start()]
            if old not in self._renames or self._is_a_namesake(old, earlier, text[found.end() :], path):
                return old
            if is_formula or earlier.count("{") > earlier.count("}"):
                return _in_formula(self._renames[old], after=earlier[-1:])
            # The condition "down" is not the word in "rounded down".
            return old if is_prose and old.islower() else self._renames[old]

        return self._name.sub(renamed, text)

    def _is_a_namesake(self, name: str, earlier: str, later: str, path: Keys) -> bool:
        """A sheet's `city` is not `weapon.city`, nor its `luck` the action in the tag `luck`."""
        if name in self._of_tables_alone:
            return not (later.startswith("(") or _BEFORE_A_TABLE.search(earlier) or path[-1] in _NAMING_TABLES)
        if name in self._cast and path[0] == "tables":
            return True
        if name in self._actions and later in (".total", ".against"):
            return True
        if earlier.endswith(".") and name in self._properties:
            owner = _OWNER.search(earlier)
            return not (owner and owner[1] in self._characters)
        return path[-1] == "tag" and not earlier and name in self._actions


def _in_formula(name: str, after: str) -> str:
    """Write a name such as "Hit/Run" so that it is not read as a sum. `after` is the character before it."""
    if after == "'":
        return within_quotes(name)
    if after == '"' or names_in(name) == [(fold(name),)]:
        return name
    return fold(name) if after == "." else f'"{name}"'
