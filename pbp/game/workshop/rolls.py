"""The step for rolls: changing, adding, renaming and removing them, and the names of difficulties."""

import re

from msgspec import Struct
from msgspec.structs import replace

from pbp.errors import PbpError
from pbp.game.editing.saving import FieldErrors
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.bonuses import follow_renamed_rolls
from pbp.game.workshop.cells import LOCKED, BadCell, follow, put, shown
from pbp.game.workshop.grids import Renames, at_field, check_names
from pbp.game.workshop.health import add_health_if_none
from pbp.game.workshop.items import weapons_of
from pbp.game.workshop.roll_action import DIFFICULTIES, action_of
from pbp.game.workshop.roll_answers import Roll, results_name
from pbp.game.workshop.roll_form import RollForm, form_of, roll_of
from pbp.game.workshop.roll_reading import rolls_of
from pbp.names import fold
from pbp.requests.verbs import VERBS

_NAMED_NUMBER = re.compile(r"\s*([^\W\d][^,;\n]*?)[\s:=]*(-?\d{1,9})\s*(?:[,;\n]|$)")


class Rolls(Struct):
    rolls: dict[str, RollForm] = {}
    difficulties: str = ""
    add: str = ""
    remove: str = ""


def _ids(table: Table) -> dict[str, str]:
    return {f"a{place}": name for place, name in enumerate(table.get("actions", {}))}


def read(table: Table) -> Rolls:
    form = Rolls()
    rolls = rolls_of(table)
    for roll_id, name in _ids(table).items():
        if name in rolls:
            form.rolls[roll_id] = form_of(name, rolls[name], table)
        else:
            form.rolls[roll_id] = RollForm(shown(name), shown(table["actions"][name].get("about")), is_custom="yes")
    named = table.get("tables", {}).get(DIFFICULTIES, {})
    form.difficulties = LOCKED
    if all(type(number) is int for number in named.values()):
        form.difficulties = ", ".join(f"{name} {number}" for name, number in named.items())
    return form


def write(table: Table, old: Rolls, new: Rolls) -> Renames:
    names = _ids(table)
    rolls = rolls_of(table)
    typed = {roll_id: new.rolls.get(roll_id, one) for roll_id, one in old.rolls.items() if roll_id != new.remove}
    check_names({f"rolls.{roll_id}.name": one.name for roll_id, one in typed.items()})
    actions = table.pop("actions", {})
    if new.remove in names:
        _remove(table, names[new.remove])
    renames: Renames = {}
    for roll_id, form in typed.items():
        name, before = names[roll_id], old.rolls[roll_id]
        action = actions[name]
        if name not in rolls:
            if before.about != form.about:
                put(action, "about", form.about)
            table.setdefault("actions", {})[name] = action
            continue
        roll = roll_of(form, before, rolls[name], table, f"rolls.{roll_id}")
        planned = action_of(name, rolls[name], table)
        if roll.effect:
            add_health_if_none(table)
        if form.name != before.name:
            name = _rename(table, name, form.name, f"rolls.{roll_id}.name")
            renames[names[roll_id]] = name
        table.setdefault("actions", {})[name] = follow(action, planned, action_of(name, roll, table))
        _store_results(table, name, roll)
    if renames:
        follow_renamed_rolls(table, renames)
    if old.difficulties != new.difficulties:
        with at_field("difficulties"):
            put(table.setdefault("tables", {}), DIFFICULTIES, _named_numbers(new.difficulties))
    if new.add:
        _add(table, new.add)
    return {}


def _remove(table: Table, name: str) -> None:
    table.get("tables", {}).pop(results_name(name), None)
    if table.get("default_action") == name:
        del table["default_action"]


def _rename(table: Table, name: str, typed: str, field: str) -> str:
    new_name = typed.lower()
    if not re.fullmatch(r"[^\W\d][\w' -]*", new_name) or re.match(r"d\d", new_name) or fold(new_name) in VERBS:
        raise FieldErrors({field: "Choose a plain word that is not one of pbp's own, such as attack or dodge."})
    is_default = table.get("default_action") == name
    _remove(table, name)
    if is_default:
        table["default_action"] = new_name
    return new_name


def _store_results(table: Table, name: str, roll: Roll) -> None:
    if roll.results:
        table.setdefault("tables", {})[results_name(name)] = {"hidden": True} | roll.results
    else:
        table.get("tables", {}).pop(results_name(name), None)


def _named_numbers(typed: str) -> dict[str, int]:
    if _NAMED_NUMBER.sub("", typed).strip(" ."):
        raise BadCell("Give each a name and a number, as in: Easy 5, Hard 15.")
    return {name: int(number) for name, number in _NAMED_NUMBER.findall(typed)}


def _without_amounts(result: Table) -> Table:
    return {key: cell for key, cell in result.items() if key not in ("amount", "backlash")}


def _add(table: Table, wanted: str) -> None:
    """A new roll starts from the game's first, since most games roll everything in one way."""
    rolled = (roll for roll in rolls_of(table).values() if not roll.is_certain)
    roll = replace(next(rolled, Roll(usual=10)), about="", costs={}, gives="", effect="", amount="")
    roll.results = {span: _without_amounts(row) for span, row in roll.results.items()}
    name = wanted if wanted in ("attack", "heal") else "test"
    if name != "test":
        add_health_if_none(table)
        roll.effect = "hurts" if name == "attack" else "heals"
        roll.amount = "weapon.damage" if name == "attack" and weapons_of(table) else "1d6"
        roll.rolled_again = [roll.amount]
        roll.takes_turn = True
    if name == "heal" and roll.against in ("opposed", "defence"):
        # Nobody resists being healed.
        roll.against = "nothing" if roll.kind == "under" else "difficulty"
        roll.results = {}
    taken = set(map(fold, table.setdefault("actions", {})))
    free = [one for one in (name, *(f"{name} {letter}" for letter in "bcdef")) if fold(one) not in taken]
    if not free:
        raise PbpError("Give the rolls that you have added names of their own first.")
    name = free[0]
    table.setdefault("default_action", name)
    table["actions"][name] = action_of(name, roll, table)
    _store_results(table, name, roll)
