"""The step for health, what happens when it runs out, and who goes first."""

from msgspec import Struct
from msgspec.structs import replace

from pbp.errors import PbpError
from pbp.game.editing.saving import FieldErrors
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell, number_in, put, put_flag, shown, tick, whole_number
from pbp.game.workshop.formulas import as_formula, dice_in, in_words
from pbp.game.workshop.grids import Renames, at_field
from pbp.game.workshop.sheet_names import value_names
from pbp.names import fold

_USUAL_NAME = "HP"
_USUAL_AT_ZERO = "down"
_THEN = ", then "
_OF_THE_MAXIMUM = ("max", "default", "optional", "about")


class Health(Struct):
    is_elsewhere: str = ""
    """Health is a member of a group, and is changed with that."""
    called: str = ""
    full: str = ""
    """A number or a formula. Empty where each sheet has a maximum of its own."""
    hidden: str = ""
    at_zero: str = ""
    initiative: str = ""
    ties: str = ""
    each_round: str = ""


def health_values(table: Table) -> list[str]:
    """List the sheet's value for health and, if it has one, the value that is its maximum."""
    sheet = table.get("sheet", {})
    health = table.get("health", "")
    if health not in sheet:
        return []
    return [name for name in (health, sheet[health].get("max")) if name in sheet]


def _zero_steps(health: str, condition: str) -> list[Table]:
    return [{"when": f"{health} == 0", "give": condition}, {"when": f"{health} > 0", "clear": condition}]


def _maximum_steps(health: str, maximum: str, formula: object) -> list[Table]:
    """Work a maximum out, and give a new sheet all of it."""
    worked_out = {"set": maximum, "to": formula}
    filled = {"set": health, "to": maximum}
    return [
        {"when": f"{health}.value == ''", "then": [worked_out, filled]},
        worked_out,
        {"when": f"{health} > {maximum}", **filled},
    ]


def _maximum_formula(table: Table) -> object:
    values = health_values(table)
    always = table.get("always", [])
    if len(values) < 2 or len(always) < 2:
        return None
    formula = always[1].get("to")
    for_new_sheet, worked_out, _ = _maximum_steps(values[0], values[1], formula)
    return formula if always[0].get("then") == for_new_sheet["then"] and always[1] == worked_out else None


def read(table: Table) -> Health:
    fight = table.get("fight", {})
    form = Health(
        initiative=in_words(fight.get("initiative")),
        ties=_THEN.join(map(in_words, fight.get("ties", ()))),
        each_round=tick(fight.get("each_round")),
    )
    health, *maximum = health_values(table) or [""]
    if not health:
        form.is_elsewhere = shown(table.get("health"))
        form.at_zero = _USUAL_AT_ZERO
        return form
    field = table["sheet"][health]
    form.called = shown(field.get("label", health))
    form.full = in_words(_maximum_formula(table)) if maximum else shown(field.get("max"))
    form.hidden = tick(field.get("hidden"))
    form.at_zero = condition_at_zero(table)
    return form


def condition_at_zero(table: Table) -> str:
    always = table.get("always", [])
    for step in always:
        if all(one in always for one in _zero_steps(table.get("health", ""), step.get("give", ""))):
            return str(step["give"])
    return ""


def write(table: Table, old: Health, new: Health) -> Renames:
    _write_turns(table, old, new)
    if not old.called and (new.full or new.hidden):
        new.called = new.called or _USUAL_NAME
    if old.is_elsewhere or not (old.called or new.called):
        return {}
    if not new.called:
        _write_zero(table, old.at_zero, "")
        _drop_maximum_steps(table)
        for name in health_values(table):
            del table["sheet"][name]
        del table["health"]
        return {}
    if fold(new.called) in {fold(name) for name in value_names(table) if name not in health_values(table)}:
        raise FieldErrors({"called": f"Something else is called {new.called}. Give one of them another name."})
    if not old.called:
        table["health"] = "health" if "hp" in table.setdefault("sheet", {}) else "hp"
        table["sheet"][table["health"]] = {"label": new.called, "min": 0}
    if not old.called or old.full != new.full:
        with at_field("full"):
            _write_maximum(table, new)
    for name, label in zip(health_values(table), (new.called, f"max {new.called}"), strict=False):
        if old.called != new.called:
            table["sheet"][name]["label"] = label
        if old.hidden != new.hidden or old.full != new.full:
            put_flag(table["sheet"][name], "hidden", new.hidden)
    return _write_zero(table, old.at_zero if old.called else "", new.at_zero)


def add_health_if_none(table: Table) -> None:
    """Give rules the usual health, if they have none. They start without, so that no sheet needs it for nothing."""
    if table.get("health"):
        return
    old = read(table)
    try:
        write(table, old, replace(old, called=_USUAL_NAME))
    except FieldErrors as error:
        raise PbpError("These rules have no health yet. Name it under “Health and turns”.") from error


def _drop_maximum_steps(table: Table) -> None:
    if (formula := _maximum_formula(table)) is not None:
        health, maximum = health_values(table)
        steps = _maximum_steps(health, maximum, formula)
        put(table, "always", [step for step in table["always"][1:] if step not in steps])


def _write_maximum(table: Table, new: Health) -> None:
    _drop_maximum_steps(table)
    sheet = table["sheet"]
    health, *old_maximum = health_values(table)
    field = sheet[health] = {key: value for key, value in sheet[health].items() if key not in _OF_THE_MAXIMUM}
    for name in old_maximum:
        del sheet[name]
    if number_in(new.full) is not None:
        field["max"] = field["default"] = whole_number(new.full, 1)
        return
    maximum = field["max"] = f"max_{health}"
    sheet[maximum] = {"label": f"max {new.called}", "min": 1}
    if not new.full:
        return
    formula = as_formula(new.full, table)
    if dice_in(formula):
        raise BadCell("Health that is rolled differs for everyone. Leave this empty, and put it on each sheet.")
    field |= {"optional": True, "about": "Leave it empty for full health."}
    sheet[maximum] |= {"optional": True, "quiet": True, "about": "Leave it empty. The rules work it out."}
    table["always"] = _maximum_steps(health, maximum, formula) + table.get("always", [])


def _write_zero(table: Table, before: str, after: str) -> Renames:
    if before == after:
        return {}
    after = next((name for name in table.get("conditions", {}) if fold(name) == fold(after) and name != before), after)
    _check_only_at_zero(table, after)
    health = table["health"]
    always = [step for step in table.get("always", []) if step not in _zero_steps(health, before)]
    put(table, "always", always + (_zero_steps(health, after) if after else []))
    conditions = table.setdefault("conditions", {})
    if after in conditions:
        return {}
    condition = conditions.pop(before, {"out": True})
    if after:
        conditions[after] = condition
    return {before: after} if before and after else {}


def _check_only_at_zero(table: Table, condition: str) -> None:
    """It is taken off anyone who has health left, so nothing else could give it."""
    is_given = any(step.get("give") == condition for one in table.get("actions", {}).values() for step in one["steps"])
    if is_given or "turns" in table.get("conditions", {}).get(condition, {}):
        advice = f"A roll gives {condition}, or it ends by itself. Choose a name that is only for those at 0."
        raise FieldErrors({"at_zero": advice})


def _write_turns(table: Table, old: Health, new: Health) -> None:
    fight = table.get("fight", {})
    if old.initiative != new.initiative:
        with at_field("initiative"):
            put(fight, "initiative", as_formula(new.initiative, table))
    if old.ties != new.ties:
        with at_field("ties"):
            ties = [as_formula(tie.strip(" ,"), table) for tie in new.ties.split(" then ")]
        put(fight, "ties", list(filter(None, ties)))
    if old.each_round != new.each_round:
        put_flag(fight, "each_round", new.each_round)
    put(table, "fight", fight)
