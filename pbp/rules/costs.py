"""What an action needs before it starts: that it is ready again, and that its costs are paid."""

from pbp.dice import RandomDice
from pbp.dice.rolled import Fact, Rolled
from pbp.dice.values import number
from pbp.rules import timers
from pbp.rules.arguments import fill_arguments
from pbp.rules.effects import Renews
from pbp.rules.engine import Run
from pbp.rules.moments import OF_A_FIGHT, in_hours, minutes_in, plural
from pbp.rules.orders import Cast, Order
from pbp.rules.program import Cost
from pbp.rules.rulebook import READY_AT, READY_IN, Rules
from pbp.rules.things import Place


def pay_for(run: Run, action: str) -> None:
    """Charge whoever is acting, or refuse."""
    if action in run.rules.cooldown_units:
        _use_up(run, action)
    elif (cooldown := run.rules.actions[action].cooldown) and (minutes := minutes_in(cooldown)):
        _use_up_by_the_clock(run, action, minutes)
    for cost in run.rules.program.actions[action].costs:
        _pay(run, cost)


def check_payable(rules: Rules, cast: Cast, order: Order, *, in_fight: bool) -> None:
    """Refuse an action that costs more than its actor has. Nothing is charged."""
    run = Run(rules, cast, order, RandomDice(), in_fight=in_fight)
    fill_arguments(run)
    pay_for(run, order.action)


def _use_up(run: Run, action: str) -> None:
    me = run.names.me
    unit = run.rules.cooldown_units[action]
    if unit in ("turn", "round") and not run.in_fight:
        return
    if left := number(run.sheets.read(me, f"{READY_IN}.{action}")):
        units = plural(unit) if left > 1 else unit
        run.refuse((f"{run.sheets.name(me)} can use {action} again after {left} more {units}.",))
    timers.start_cooldown(run.sheets, me, action)
    run.effects.append(Renews(me, action))


def _use_up_by_the_clock(run: Run, action: str, minutes: int) -> None:
    """Only a trial, as for the odds, has no post, and so no time."""
    if (post := run.names.post) is None:
        return
    me = run.names.me
    key = f"{READY_AT}.{action}"
    if (left := int(number(run.sheets.read(me, key))) - post.time) > 0:
        run.refuse((f"{run.sheets.name(me)} can use {action} again in {in_hours(left)}.",))
    run.sheets.write(me, key, post.time + minutes)


def _pay(run: Run, cost: Cost) -> None:
    place = run.place(cost.place)
    field = run.rules.of(place.character).field_of(place.key)
    # Outside a fight there are no turns to ration.
    if field and field.refills in OF_A_FIGHT and not run.in_fight:
        return
    amount = run.measure(cost.amount, place.name)
    if number(amount.value) > number(place.value):
        _refuse(run, place, amount)
    run.sheets.adjust(place.character, place.key, amount.value, -1)


def _refuse(run: Run, place: Place, amount: Rolled) -> None:
    owner = run.sheets.name(place.character)
    group, dot, _ = place.key.partition(".")
    label = f"{run.rules.of(place.character).label(group)} ({place.name})" if dot else place.name
    left = Fact(number(place.value), False, run.sheets.cast.is_hidden(place.character, place.key))
    run.refuse((f"Not enough {label}: this takes ", amount, f", and {owner} has ", left, "."))
