"""The workshop's steps: a rule file's text to a form, and a changed form back to text."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from pbp.errors import FileError, PbpError
from pbp.game.editing.toml_text import Table, rewritten_and_parsed
from pbp.game.workshop import cast, conditions, health, items, rolls, stats, tables
from pbp.game.workshop.bonuses import refit_bonuses
from pbp.game.workshop.grids import Renames
from pbp.game.workshop.item_columns import add_up_columns, read_columns_as_amounts
from pbp.game.workshop.renaming import carry_renames
from pbp.game.workshop.roll_refitting import refit_rolls
from pbp.game.workshop.sheet_names import groups_of, one_of, value_names
from pbp.rules.loader import merged_table, with_bases
from pbp.rules.schema import Action, Argument, Condition, Field, Header
from pbp.rules.source import RuleFile

# The order of a rule file, for the parts that one does not have yet.
_ORDER = (
    *("name", "extends", "about", "default_action", "health", "status", "always", "settings", "rulings", "sheet"),
    *("shared", "formulas", "fight", "tables", "kinds", "items", "conditions", "actions", "cast", "examples"),
)


class Step(Struct, frozen=True):
    shape: type[Struct]
    read: Callable[[Table], Any]
    write: Callable[[Table, Any, Any], Renames]
    parts: tuple[str, ...]
    """Those of a rule file that it shows."""


WORKSHOP_STEPS = {
    "stats": Step(stats.Stats, stats.read, stats.write, ("name", "sheet", "formulas", "status")),
    "rolls": Step(rolls.Rolls, rolls.read, rolls.write, ("actions",)),
    "health": Step(health.Health, health.read, health.write, ("health", "always", "fight")),
    "items": Step(items.Items, items.read, items.write, ("items", "kinds")),
    "conditions": Step(conditions.Conditions, conditions.read, conditions.write, ("conditions",)),
    "tables": Step(tables.Tables, tables.read, tables.write, ("tables",)),
    "cast": Step(cast.Cast, cast.read, cast.write, ("cast",)),
}


class TextOnly(PbpError):
    """The forms cannot make sense of a file until its text is mended."""


class Vocabulary(Struct, frozen=True):
    """What a formula can mention, for the forms to offer."""

    chosen: list[str]
    values: list[str]
    weapons: list[str]
    conditions: list[str]
    uses_weapons: bool


@lru_cache(maxsize=8)
def _table_of(files: tuple[RuleFile, ...]) -> Table:
    table = merged_table(files)
    header = msgspec.convert(table, Header)
    parts = (
        (header.sheet, Field),
        (header.conditions, Condition),
        (header.arguments, Argument),
        (header.actions, Action),
    )
    for entries, shape in parts:
        for entry in entries.values():
            msgspec.convert(entry, shape)
    return {key: value for key, value in table.items() if value != []}


class RuleForms:
    def __init__(self, file: RuleFile) -> None:
        try:
            self._files = tuple(with_bases(file))
            self._table = _table_of(self._files)
        except (FileError, msgspec.ValidationError) as error:
            raise TextOnly("The forms cannot show these rules until their text is mended.") from error

    def form(self, step: str) -> Any:
        return WORKSHOP_STEPS[step].read(self._table)

    def vocabulary(self) -> Vocabulary:
        table = self._table
        properties = [key for weapon in items.weapons_of(table).values() for key in weapon if key != "kind"]
        labels = {name: table["sheet"][name].get("label", name) for name in health.health_values(table)}
        at_zero = health.condition_at_zero(table)
        return Vocabulary(
            chosen=list(map(one_of, groups_of(table))),
            values=[labels.get(name, name) for name in value_names(table)],
            weapons=list(dict.fromkeys(properties or ["damage"])),
            conditions=[name for name in table.get("conditions", {}) if name != at_zero],
            uses_weapons=any(items.WEAPON in str(one) for one in table.get("actions", {}).values()),
        )

    def written(self, step: str, fields: Mapping[str, str]) -> tuple[RuleFile, Renames]:
        """Give the file with what the GM changed in a step's form, and the new names among that."""
        before = self._table
        # This makes a deep copy, at a tenth of the cost of the `copy` module's.
        table = msgspec.to_builtins(before)
        renames = WORKSHOP_STEPS[step].write(table, self.form(step), typed_form(step, fields))
        if table == before:
            return self._files[0], {}
        carry_renames(before, table, renames)
        add_up_columns(before, table)
        read_columns_as_amounts(before, table)
        refit_rolls(before, table)
        refit_bonuses(before, table)
        items.make_room_for_items(table)
        cast.refit_cast(before, table, renames)
        return self._file_for(table, renames), renames

    def with_example(self, example: Table) -> RuleFile:
        return self._file_for(self._table | {"examples": [*self._table.get("examples", []), example]}, {})

    def _file_for(self, table: Table, renames: Renames) -> RuleFile:
        file, *bases = self._files
        parts = [key for key in (*_ORDER, *table) if key in table and (table[key] != {} or self._table.get(key) == {})]
        table = {key: table[key] for key in parts}
        if not bases:
            return _saying(file, table, renames)
        overlaid = _saying(file, _overlaid(file.table, self._table, table), renames)
        if _table_of((overlaid, *bases)) == table:
            return overlaid
        # A file cannot take a value away from the one that it extends, so it takes in all of that one.
        whole = {key: value for key, value in table.items() if key != "extends"}
        return _saying(file, whole, renames)


def _saying(file: RuleFile, table: Table, renames: Renames) -> RuleFile:
    return RuleFile.already_parsed(file.path, *rewritten_and_parsed(file.text, file.table, table, renames))


def _overlaid(own: Table, before: Table, after: Table) -> Table:
    """Give what a file that extends another says itself, with only what has changed laid over it."""
    own = {key: value for key, value in own.items() if key in after or key not in before}
    for key, value in after.items():
        if isinstance(value, dict) and isinstance(before.get(key), dict) and value != before[key]:
            own[key] = _overlaid(own.get(key, {}), before[key], value)
        elif value != before.get(key):
            own[key] = value
    # A renamed row keeps its place, which decides the dice that find it.
    return {key: own[key] for key in after | own if key in own}


@lru_cache(maxsize=4096)
def _tidied(text: str) -> str:
    """A row that is pasted from a spreadsheet has tabs where a list has commas."""
    lines = text.strip().replace("\t", ",").split("\n")
    return "\n".join(" ".join(line.split()) for line in lines)


def typed_form(step: str, fields: Mapping[str, str]) -> Any:
    """Put a form's fields, with names such as "weapons.rows.r3.name", back into the shape that it was made from."""
    shape = WORKSHOP_STEPS[step].shape
    nested: dict[str, Any] = {}
    try:
        for name, text in fields.items():
            if name.partition(".")[0] not in shape.__struct_fields__:
                continue
            *outer, last = name.split(".")
            holder = nested
            for key in outer:
                holder = holder.setdefault(key, {})
            holder[last] = _tidied(text)
        return msgspec.convert(nested, shape)
    except (msgspec.ValidationError, AttributeError, TypeError) as error:
        raise PbpError("That form was incomplete. Open the page again.") from error
