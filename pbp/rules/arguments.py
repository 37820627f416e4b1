"""Giving an action's arguments their values: as given, or else the default, or else the only one possible."""

from collections import Counter

from msgspec.structs import replace

from pbp.dice import Rolled, parse
from pbp.dice.rolled import Blank, Fact, Literal, withheld
from pbp.dice.values import Faces, Value, name_of, names_in, number, numbers_in, plain
from pbp.errors import RequestError
from pbp.names import fold, hint, matches
from pbp.rules.engine import Run
from pbp.rules.schema import Argument
from pbp.rules.shared import SHARED
from pbp.rules.things import Company, Row, Selection, Who
from pbp.rules.variables import Variable


def fill_arguments(run: Run) -> None:
    order = run.order
    defaults = run.rules.program.actions[order.action].defaults
    for name, argument in run.rules.actions[order.action].arguments.items():
        given: Value = order.given.get(name)
        is_hidden = False
        if isinstance(given, str | list) and argument.is_choice:
            for choice in names_in(given):
                _check_still_there(run, argument, choice)
        if given is None and name in defaults:
            default = run.evaluate(defaults[name], name)
            given = _as_given(run, argument, default.value)
            # Whom an action is aimed at, and with what, is there for all to see.
            is_hidden = default.concealed and argument.kind != "character" and not argument.carried_in
        if argument.carried_in and isinstance(given, list):
            _check_all_carried(run, name, argument, given)
        elif argument.carried_in:
            given = _carried(run, name, argument, given)
        if given is None and argument.required:
            given = _only_opponent(run, name, argument)
        if isinstance(given, str) and argument.takes_dice and name in order.given:
            meaning: Rolled = Fact(given, label=name)
            variable = Variable(meaning, unrolled=parse(given))
        else:
            meaning = meaning_of(run, name, argument, given, order.actor)
            variable = Variable(withheld(meaning, name) if is_hidden else meaning)
        run.names.variables.let(name, variable)
        if isinstance(given, str | list) and argument.is_choice:
            run.subjects.update(map(fold, names_in(given)))
        if argument.gm_decides and name in order.chosen_by:
            chosen = argument.label or name, _as_chosen(argument, meaning.value), order.chosen_by[name]
            run.narrative.chosen.append(chosen)


def _check_still_there(run: Run, argument: Argument, choice: str) -> None:
    """A roll that was called for or held may name a skill or a row that has been renamed since."""
    kind, key = argument.kind, f"{argument.kind}.{choice}"
    if key in run.rules.declared_keys:
        return
    holder = run.rules.holder_of(kind, run.order.actor)
    if run.rules.of(holder).is_group(kind):
        is_there = key in run.rules.of(holder).declared_keys or key in run.sheets.sheet(holder)
    else:
        is_there = kind not in run.rules.tables or bool(argument.or_in or run.rules.row(kind, choice))
    if not is_there:
        raise RequestError(f"There is no {choice} now. Ask for the roll afresh.")


def signed(bonus: str) -> str:
    return bonus if bonus.startswith(("+", "-")) else f"+{bonus}"


def _as_chosen(argument: Argument, value: Value) -> str:
    if value is True:
        return ""
    return signed(name_of(value) or "0") if argument.kind == "bonus" else name_of(value)


def _choices(run: Run, argument: Argument) -> list[str]:
    holder = run.rules.holder_of(argument.kind, run.order.actor)
    return run.rules.choices(argument, run.sheets.sheet(holder))


def _as_given(run: Run, argument: Argument, default: Value) -> Value:
    inner = plain(default)
    if argument.kind in ("number", "bonus", "flag") or inner is None:
        return inner
    if isinstance(default, Who):
        return default.id
    if isinstance(default, Company):
        return default.ids if argument.several and default.ids else None
    if isinstance(inner, str) and run.rules.is_listed_member(argument, inner):
        return inner
    found = names_in(default)
    if argument.kind == "character":
        found = [character for name in found for character in run.sheets.cast.named(name)]
    elif choices := _choices(run, argument):
        found = [choice for name in found for choice in matches(name, choices)]
    if argument.several and len(found) > 1:
        return found
    return found[0] if len(found) == 1 and found[0] else None


def _check_all_carried(run: Run, name: str, argument: Argument, given: list[str]) -> None:
    holder = run.rules.holder_of(argument.carried_in, run.order.actor)
    held = run.sheets.names(holder, argument.carried_in)
    for item, wanted in Counter(given).items():
        _carried(run, name, argument, item)
        if 0 < held.count(item) < wanted:
            run.refuse((f"{run.sheets.name(holder)} has fewer than {wanted} of {item}.",))


def _carried(run: Run, name: str, argument: Argument, given: Value) -> Value:
    actor = run.rules.holder_of(argument.carried_in, run.order.actor)
    owner = run.sheets.name(actor)
    choices = dict.fromkeys(_choices(run, argument))
    carried = [item for item in dict.fromkeys(run.sheets.names(actor, argument.carried_in)) if item in choices]
    if given is None and len(carried) == 1:
        return carried[0]
    at_hand = carried + [item for item in choices if run.rules.items.get(item, {}).get("always_carried")]
    if given in at_hand or (given is None and not argument.required):
        return given
    may_tell = run.may_tell(actor, argument.carried_in)
    advice = f" {hint('', at_hand)}" if at_hand and may_tell else ""
    if given is not None:
        if actor == SHARED:
            lacks = f"The {run.rules.shared.label(argument.carried_in)} has no"
        else:
            lacks = f"{owner} does not carry"
        run.refuse((f"{lacks} {name_of(given)}.",), advice)
        return given
    if carried or not may_tell:
        raise RequestError(f"Which {name}? Add {name}=…{advice}")
    if at_hand:
        raise RequestError(f"{owner} carries no {name}. To go without, add {name}={at_hand[0]}.")
    raise RequestError(f"{owner} carries no such {name}.")


def _only_opponent(run: Run, name: str, argument: Argument) -> str:
    """Only a duel leaves no doubt about what was left out."""
    if argument.kind == "character" and not argument.may_be_self:
        opponents = [run.order.opponent] if run.order.opponent else run.sheets.cast.opponents(run.order.actor)
        if len(opponents) == 1:
            run.order = replace(run.order, opponent=opponents[0])
            return opponents[0]
    choices = _to_suggest(run, argument)
    advice = [f"This needs {name}= as well.", argument.about, hint("", choices) if choices else ""]
    raise RequestError(" ".join(filter(None, advice)))


def _to_suggest(run: Run, argument: Argument) -> list[str]:
    cast = run.sheets.cast
    actor = run.order.actor
    if argument.kind == "character" and argument.may_be_self:
        return cast.names()
    if argument.kind == "character":
        others = [other for other in cast.names() if other != cast.name(actor)]
        return list(map(cast.name, cast.opponents(actor))) or others
    keys = {choice: f"{argument.kind}.{choice}" for choice in _choices(run, argument)}
    holder = run.rules.holder_of(argument.kind, actor)
    held = [choice for choice, key in keys.items() if key in run.sheets.sheet(holder) and run.may_tell(holder, key)]
    return held or run.rules.choices(argument)


def meaning_of(run: Run, name: str, argument: Argument, given: Value, actor: str) -> Rolled:
    if given is None:
        return Blank(None)
    if argument.kind == "character" and isinstance(given, str | list):
        return Literal(run.names.company([_character(run, name, argument, one) for one in names_in(given)]))
    if argument.several and argument.kind == "number":
        return Literal(Faces(numbers_in(given) or [number(given)]))
    if argument.several and isinstance(given, str | list):
        single = replace(argument, several=False)
        return Literal(Selection([meaning_of(run, name, single, one, actor) for one in names_in(given)]))
    if not isinstance(given, str):
        return Fact(given, label=name) if given else Blank(given)
    holder = run.rules.holder_of(argument.kind, actor)
    if run.rules.of(holder).is_group(argument.kind):
        return run.names.place(holder, f"{argument.kind}.{given}")
    if argument.kind == "text":
        return Literal(given)
    row = run.names.row(argument.kind, given)
    return Literal(Row(given, {}) if row is None and argument.or_in else row)


def _character(run: Run, name: str, argument: Argument, character: str) -> str:
    run.sheets.check_exists(character)
    if character == run.order.actor and not argument.may_be_self:
        raise RequestError(f"{run.sheets.name(character)} cannot be their own {name}. Name someone else.")
    run.keep_true(character)
    run.aimed_at.append(character)
    return character
