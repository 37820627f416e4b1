"""The action that a roll's answers make: its arguments, and the words of its title."""

from pbp.game.editing.toml_text import Table
from pbp.game.workshop.formulas import names_in
from pbp.game.workshop.items import WEAPON, carrier_of
from pbp.game.workshop.roll_answers import Roll
from pbp.game.workshop.roll_steps import steps_of
from pbp.game.workshop.sheet_names import choosers, groups_of, one_of
from pbp.names import fold

DIFFICULTIES = "difficulties"
# For a success and a failure: by what the roll does, or else by what it is up against.
_PLAIN_VERDICTS = {
    "hurts": ("hits {target} for {damage_dealt}", "misses {target}"),
    "heals": ("heals {target} for {healing_done}", ""),
    "backfires": ("", "takes {damage_dealt} damage"),
    "opposed": ("beats {target}", "does not beat {target}"),
}


def action_of(name: str, roll: Roll, table: Table) -> Table:
    arguments = _arguments(roll, table)
    action = {
        "about": roll.about,
        "heading": _heading(name, arguments, table),
        **_verdicts(roll),
        "takes_turn": roll.takes_turn,
        "costs": roll.costs,
        "arguments": arguments,
    }
    steps = steps_of(name, roll, table.get("health", ""))
    return {key: value for key, value in action.items() if value} | {"steps": steps}


def _heading(name: str, arguments: dict[str, Table], table: Table) -> str:
    if WEAPON in arguments:
        return f"{{{WEAPON}}}"
    chosen = [word for word, argument in arguments.items() if argument.get("is") in groups_of(table)]
    heading = " ".join(f"{{{word}}}" for word in chosen)
    if heading and name != table.get("default_action"):
        return f"{name[:1].upper()}{name[1:]}: {heading}"
    return heading


def _verdicts(roll: Roll) -> dict[str, str]:
    success, failure = _PLAIN_VERDICTS.get(roll.effect or roll.against, ("", ""))
    is_backfire = roll.effect == "backfires"
    if roll.is_certain:
        return {"does": failure if is_backfire else success}
    if roll.results:
        result = "gets “{degree.name}”"
        return {
            "success": f"{result}, and {success}" if roll.effect and success else result,
            "failure": f"{result}, and {failure}" if is_backfire else result,
        }
    verdicts = {"success": success, "failure": failure}
    may_have_no_outcome = roll.kind != "under" and roll.against in ("nothing", "difficulty") and roll.usual is None
    if roll.effect and may_have_no_outcome:
        return {"does": failure if is_backfire else success} | verdicts
    return verdicts


def _arguments(roll: Roll, table: Table) -> dict[str, Table]:
    """The player names whatever the formulas mention."""
    names = roll.names
    arguments = _members(roll, table)
    aims = roll.effect in ("hurts", "heals") or (roll.gives and roll.effect != "backfires")
    if aims or roll.against == "opposed" or any(name[0] == "target" for name in names):
        arguments["target"] = {"is": "character"}
        may_be_a_blessing = roll.gives and not roll.effect and roll.against in ("difficulty", "nothing")
        if roll.effect == "heals" or may_be_a_blessing:
            arguments["target"]["may_be_self"] = True
    if roll.uses_weapon:
        arguments[WEAPON] = {"is": WEAPON, "carried_in": carrier_of(table)}
    if roll.kind != "under" and roll.against == "difficulty":
        arguments |= _difficulty(roll, table)
    if roll.kind == "pool" and roll.reading == "count":
        arguments["tn"] = {"default": roll.lowest_hit, "min": 1, "gm_decides": True}
    if not roll.is_certain:
        arguments["mod"] = {"is": "bonus", "gm_decides": True}
    if roll.advantage:
        # To the engine advantage is the higher of two, which is the worse for one who rolls under.
        better, worse = ("disadvantage", "advantage") if roll.kind == "under" else ("advantage", "disadvantage")
        for word, also, edge in (("adv", "advantage", better), ("dis", "disadvantage", worse)):
            modifies = [{"on": "total", edge: True}]
            arguments[word] = {"is": "flag", "also": [also], "gm_decides": True, "modifies": modifies}
    return arguments


def _members(roll: Roll, table: Table) -> dict[str, Table]:
    names = roll.names
    arguments: dict[str, Table] = {}
    for group in sorted(groups_of(table), key=lambda group: group == "skills"):
        words = [word for word in choosers(group) if (fold(word),) in names]
        # A player may do without a skill of their own, but not without one that is only their target's.
        is_only_theirs = ("target", fold(group)) in names and (fold(one_of(group)),) not in names_in(roll.value)
        is_needed = not arguments or len(words) > 1 or is_only_theirs
        for word in words:
            is_optional = not is_needed or (word in ("stat", "skill") and roll.takes_either)
            arguments[word] = {"is": group, "optional": True} if is_optional else {"is": group}
    links = table.get("tables", {}).get("skills", {}).values()
    are_added = list(arguments) == ["stat", "skill"] and not roll.takes_either
    if are_added and any(isinstance(row, dict) and "stat" in row for row in links):
        # A default can read only the arguments before it.
        return {"skill": arguments["skill"], "stat": arguments["stat"] | {"default": "skill.stat"}}
    return arguments


def _difficulty(roll: Roll, table: Table) -> dict[str, Table]:
    check: Table = {"optional": True} if roll.usual is None and not roll.results else {}
    check |= {"gm_decides": True, "also": ["dc", "vs"]}
    if DIFFICULTIES not in table.get("tables", {}):
        check["also"].append("difficulty")
        return {"check": check if roll.usual is None else {"default": roll.usual} | check}
    named = {"is": DIFFICULTIES, "optional": True, "gm_decides": True}
    otherwise = "" if roll.usual is None else f", {roll.usual}"
    default = f"if(difficulty.name, {DIFFICULTIES}(difficulty){otherwise})"
    return {"difficulty": named, "check": {"default": default} | check}
