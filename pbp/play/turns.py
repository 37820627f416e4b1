"""Taking an action or passing: now, or by holding it for its turn."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from pbp.errors import RequestError
from pbp.play import holding, reach, rounds, running, time
from pbp.play.answers import answer_by_standing_orders, answer_choice
from pbp.play.origin import Origin
from pbp.play.play import Play
from pbp.play.scene_parts import Early
from pbp.rules.effects import Choice
from pbp.rules.engine import Unmet
from pbp.rules.orders import Order, Result
from pbp.rules.schema import Step


def act(play: Play, order: Order, origin: Origin, *, called: bool = False, second_choice: str = "") -> None:
    """Carry an order out now, or hold it until its turn. What is done again stays in the scene that it happened in."""
    with play.scenes.within(play.scene if play.redoing else reach.scene_of(play, order)):
        if second_choice and not order.waived:
            reach.check_together(play, [order.actor, second_choice])
        if called or order.waived or not _must_wait(play, order, origin):
            if _is_of_turn(play, order) and not (called or play.redoing):
                _drop_older_plan(play, order.actor, origin)
            perform(play, with_second_choice(play, order, second_choice), origin)
        else:
            _check_beforehand(play, with_second_choice(play, order, second_choice), origin)
            holding.hold(play, order.actor, Early(order, origin, second_choice=second_choice))


def _drop_older_plan(play: Play, character: str, origin: Origin) -> None:
    older = play.waits.plan(character)
    if older and older.origin.post != origin.post:
        holding.drop(play, character, older, "a newer post replaces it")


def _check_beforehand(play: Play, order: Order, origin: Origin) -> None:
    """Refuse what is sure to fail when its turn comes. What comes before it in the plan may yet meet its needs."""
    reach.check_reach(play, order)
    if not holding.takes_turn(play, order):
        return
    try:
        tried = holding.try_out_for_turn(play, order)
    except Unmet:
        if not holding.has_plan_from(play, order.actor, origin):
            raise
    else:
        _check_way_out(play, order, tried.choices)


def _must_wait(play: Play, order: Order, origin: Origin) -> bool:
    if order.actor not in play.scene.fighters:
        return False
    if holding.takes_turn(play, order):
        return not play.scene.is_up(order.actor)
    return order.action not in play.rules.answers and holding.has_plan_from(play, order.actor, origin)


def _is_of_turn(play: Play, order: Order) -> bool:
    return holding.takes_turn(play, order) and play.scene.is_up(order.actor)


def with_second_choice(play: Play, order: Order, second_choice: str) -> Order:
    """Turn an order on its second choice of target, in place of the first who has fallen or fled."""
    if not second_choice:
        return order
    targets = reach.aimed_at(play.rules, order)
    gone = next((one for one in targets if play.roster.is_down(one) or _has_left(play, one)), None)
    if gone is None or second_choice in targets:
        return order
    given = dict(order.given)
    for name, argument in play.rules.actions[order.action].arguments.items():
        named = given.get(name) if argument.kind == "character" else None
        if isinstance(named, list):
            given[name] = [second_choice if one == gone else one for one in named]
        elif named == gone:
            given[name] = second_choice
    reading = f"{play.roster.name(gone)} is out of it, so this goes to the second choice."
    return replace(order, given=given, readings=[*order.readings, reading])


def _has_left(play: Play, character: str) -> bool:
    fight = play.scene.fight
    return fight is not None and character in fight.left and character not in fight.fighters


def perform(play: Play, order: Order, origin: Origin) -> None:
    if not play.redoing:
        reach.check_reach(play, order)
    if holding.takes_turn(play, order) and not order.waived and _strikes_back_in(play, order):
        raise RequestError(f"{play.roster.name(order.actor)} has left the fight. The GM can bring them back in.")
    first = len(play.log.events)
    if order.action in play.rules.answers:
        choices = answer_choice(play, order, origin)
    else:
        turn_of = order.actor if _is_of_turn(play, order) else ""
        _, performed = running.start(play, order, origin).perform(turn_of=turn_of)
        choices = performed.choices
        _check_way_out(play, order, choices)
    answer_by_standing_orders(play, choices, origin)
    time.follow_up(play, first, origin)
    rounds.move_on(play, origin)


def _strikes_back_in(play: Play, order: Order) -> bool:
    return _has_left(play, order.actor) and any(one in play.scene.fighters for one in reach.aimed_at(play.rules, order))


def _check_way_out(play: Play, order: Order, choices: list[Choice]) -> None:
    """Only an opponent's answer can let a fighter out of the fight."""
    if not choices or order.waived or order.actor not in play.scene.fighters:
        return
    for choice in choices:
        if choice.chooser == order.actor or choice.chooser in play.roster.opponents(order.actor):
            continue
        if any(_may_leave(play.rules.actions[answer].steps) for answer in choice.answers):
            name = play.roster.name
            raise RequestError(f"{name(choice.chooser)} is not fighting {name(order.actor)}. Name one who is.")


def _may_leave(steps: Iterable[Step]) -> bool:
    return any(step.leaves or _may_leave(step.then) for step in steps)


def pass_turn(play: Play, character: str, origin: Origin) -> None:
    """Give the turn up now, or when it comes."""
    if holding.has_used_turn(play, character, origin) and not holding.has_plan_from(play, character, origin):
        note_needless_pass(play, character, origin)
    elif (fight := play.scene.fight) and character in fight.up:
        pass_now(play, character, origin)
    else:
        holding.hold(play, character, Early(None, origin))


def pass_now(play: Play, character: str, origin: Origin) -> None:
    play.note("turn", Result(verdict="passes"), origin, about=character)
    rounds.end_turn(play, character)
    rounds.move_on(play, origin)


def note_needless_pass(play: Play, character: str, origin: Origin) -> None:
    """It must not cost the next turn too."""
    play.note("upkeep", Result(verdict="has had the turn already"), origin, about=character)


def end_kept_turn(play: Play, character: str, origin: Origin) -> None:
    """A turn may have been kept open for a later action of the post, which has been refused."""
    with suppress(RequestError), play.scenes.within(play.scenes.of(character)), play.attempt():
        rounds.end_if_spent(play, [character], origin)
