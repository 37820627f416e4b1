"""Carrying out the plans whose turn has come, step by step."""

from pbp.errors import RequestError, Retold
from pbp.play import characters, holding, rounds, turns
from pbp.play.play import Play
from pbp.play.scene_parts import Early, plan_of
from pbp.rules.orders import Result


def release_plans(play: Play) -> None:
    """Carry out each plan whose turn has come, and drop those whose turn never will."""
    if play.waits.all_plans():
        _release_due(play)
    play.scenes.visited.clear()


def _release_due(play: Play) -> None:
    _pass_over_removed(play)
    while due := holding.due(play):
        character, plan = due[0]
        with play.scenes.within(play.scenes.of(character)):
            if play.scene.is_up(character) or not holding.needs_turn(play, character, plan):
                _take_step(play, character, plan)
            else:
                holding.drop(play, character, plan, "the fight is over for them")


def _take_step(play: Play, character: str, step: Early) -> None:
    play.waits.set_plan(character, step.then)
    first = len(play.log.events)
    refusal = None
    try:
        with play.attempt():
            _carry_out(play, character, step)
    except RequestError as error:
        refusal = error
        _spare_the_turn(play, character, step)
    if not play.waits.plan(character) and holding.has_acted(play, character, step.origin):
        turns.end_kept_turn(play, character, step.origin)
    for event in play.log.events[first:]:
        event.sealed.planned = event.sealed.character == character
    if refusal:
        keeps_turn = play.scene.is_up(character) and not holding.will_use_turn(play, character)
        keeps = f"{play.roster.name(character)} keeps the turn." if keeps_turn else ""
        message = Retold("This held action can no longer be done.", refusal, keeps)
        play.log.complain(step.origin, message, secret=step.secret)


def _carry_out(play: Play, character: str, step: Early) -> None:
    if step.order is None and holding.needs_turn(play, character, step):
        turns.pass_now(play, character, step.origin)
    elif step.order is None:
        turns.note_needless_pass(play, character, step.origin)
    elif step.order.edits:
        characters.set_as_planned(play, step.order, step.origin)
    else:
        turns.perform(play, turns.with_second_choice(play, step.order, step.second_choice), step.origin)


def _spare_the_turn(play: Play, character: str, failed: Early) -> None:
    """A pass was meant to end a turn in which they had acted. With nothing done, it would throw the turn away."""
    rest = failed.in_order()[1:]
    actions = [step for step in rest if step.order and holding.takes_turn(play, step.order)]
    if not actions and not holding.has_acted(play, character, failed.origin):
        play.waits.set_plan(character, plan_of([step for step in rest if step.order]))


def _pass_over_removed(play: Play) -> None:
    """A held action never waits for someone whose sheet has been removed."""
    for character, plan in holding.in_play(play):
        scene = play.scenes.of(character)
        fight = scene.fight
        if removed := [one for one in (fight.up if fight else ()) if not play.roster.values(one)]:
            origin = plan.origin.made_public()
            with play.scenes.within(scene), play.attempt():
                play.note("turn", Result(verdict="has no sheet now"), origin, about=removed[0])
                rounds.move_on(play, origin)
