"""The one place where a run's effects reach the game, whoever ran it: a player, an answer, a turn's start, a replay."""

from collections.abc import Sequence

from msgspec.structs import replace

from pbp.play import wear
from pbp.play.entries import Event
from pbp.play.play import Play
from pbp.play.scene import is_tracker
from pbp.play.scene_parts import Waiting
from pbp.play.state import Change
from pbp.rules import timers
from pbp.rules.describing import describe
from pbp.rules.effects import Choice, KeepsTurn, Leaves, Renews, SheetChange
from pbp.rules.orders import Order, Performed
from pbp.rules.rulebook import RETIRED
from pbp.rules.shared import SHARED
from pbp.rules.workspace import Workspace


def apply_effects(
    play: Play, event: Event, performed: Performed, *, turn_of: str = "", replaying: Event | None = None
) -> None:
    """`turn_of` is the character whose turn the run uses up. A run that is `replaying` an entry moves no turn."""
    if not (performed.effects or turn_of or replaying):
        # None would mean an old entry, of which it is not known.
        event.sealed.waited_for = ""
        return
    change_sheets(play, event, performed.changes, secret=hides_its_changes(event.sealed.order))
    choices = performed.choices
    event.sealed.waited_for = ",".join(dict.fromkeys(choice.chooser for choice in choices))
    event.sealed.suspended = [choice for choice in choices if choice.on_answer]
    if replaying:
        _wait_again(play, event, choices, replaying)
        for character in replaying.sealed.turns_ended:
            count_down(play, event, character, performed)
    elif choices:
        # A turn with some of its budget left goes on after the answers.
        goes_on = play.rules.program.turn_ends is not None and KeepsTurn() in performed.effects
        _wait(play, event, choices, "" if goes_on else turn_of)
    elif turn_of and KeepsTurn() not in performed.effects:
        end_turn(play, event, turn_of, performed)
    leave(play, _leaving(performed))


def hides_its_changes(order: Order | None) -> bool:
    """A moment is secret only for whom it is about, and makes no value more hidden than it was."""
    return order is not None and order.secret and not (order.moment or order.hides_no_more)


def add_effects(play: Play, event: Event, performed: Performed) -> None:
    """Apply a run that has no entry of its own, as part of `event`."""
    _add_changes(play, event, performed.changes)
    leave(play, _leaving(performed))


def _leaving(performed: Performed) -> list[str]:
    return [effect.character for effect in performed.effects if isinstance(effect, Leaves)]


def change_sheets(play: Play, event: Event, asked: Sequence[SheetChange], *, secret: bool = False) -> None:
    """Make the changes that the rules ask for, as part of `event`."""
    if not asked:
        return
    changes = as_changes(asked)
    event.sealed.changes += changes
    event.entry.recasts |= recasts(asked)
    removed = [change.key for change in changes if change.thing == SHARED and change.after is None]
    event.sealed.hidden_removed += [key for key in removed if is_tracker(key) and play.veils.covers(SHARED, key)]
    wear.note(play, event, changes)
    play.state.apply(changes)
    if secret:
        play.veils.cover(changes, event.parties_told)


def as_changes(asked: Sequence[SheetChange]) -> list[Change]:
    return [Change(change.character, change.key, change.before, change.after) for change in asked]


def recasts(changes: Sequence[SheetChange]) -> bool:
    return any(
        change.key == RETIRED or (change.key in ("name", "player") and change.after is not None) for change in changes
    )


def _wait(play: Play, event: Event, choices: list[Choice], turn_of: str) -> None:
    for choice in choices:
        waiting = Waiting(choice, event.number, bool(turn_of), event.entry.secret, turn_of)
        if choice.on_answer:
            waiting = replace(waiting, asking=event.sealed.order, asked_at=event.sealed.place)
        play.waits.wait(waiting)
        if waiting.secret:
            event.entry.account.notes.append(f"This waits for {play.roster.name(choice.chooser)}.")


def _wait_again(play: Play, event: Event, choices: list[Choice], old: Event) -> None:
    """What the old entry asked has been asked, and may have been answered. Only a difference is news."""
    if old.sealed.waited_for is None:
        _renew_suspended(play, event)
        return
    asked = old.sealed.waited_for.split(",")
    choosers = {choice.chooser for choice in choices}
    turn_of = ""
    versions = [version.number for version in play.thrower.versions(old)]
    for waiting in play.scene.waiting():
        if waiting.since in versions:
            turn_of = waiting.held_turn
            if waiting.choice.chooser not in choosers:
                play.waits.stop_waiting(waiting)
    _renew_suspended(play, event)
    _wait(play, event, [choice for choice in choices if choice.chooser not in asked], turn_of)


def _renew_suspended(play: Play, event: Event) -> None:
    """An action that still waits must go on with what it has now come to."""
    for waiting in play.waits.suspended_at(event.sealed.place):
        play.waits.stop_waiting(waiting)
        choices = [choice for choice in event.sealed.suspended if choice.asked == waiting.choice.asked]
        _wait(play, event, choices, waiting.held_turn)


def end_turn(play: Play, event: Event, character: str, performed: Performed | None = None) -> None:
    if (fight := play.scene.fight) is None:
        return
    play.scene.set_fight(replace(fight, acted=[*fight.acted, character]))
    for waiting in play.waits.holding_up(character):
        play.waits.stop_waiting(waiting)
    if character not in fight.aged:
        count_down(play, event, character, performed)


def count_down(play: Play, event: Event, character: str, performed: Performed | None = None) -> None:
    """Let a character's conditions age by one turn, as part of `event`."""
    event.sealed.turns_ended.append(character)
    if play.roster.fault(character) or not play.roster.values(character):
        return
    workspace = Workspace(play.rules, play.roster)
    effects = performed.effects if performed else []
    renewed = [effect.condition for effect in effects if isinstance(effect, Renews) and effect.character == character]
    timers.count_down(workspace, character, ("turn",), renewed)
    _add_changes(play, event, workspace.changes())


def _add_changes(play: Play, event: Event, changes: list[SheetChange]) -> None:
    if not changes:
        return
    names = {change.character: play.roster.name(change.character) for change in changes}
    event.tell_changes(
        describe(play.rules, play.roster, changes, names, openly=True),
        for_gm=describe(play.rules, play.roster, changes, names, openly=False),
    )
    change_sheets(play, event, changes)


def leave(play: Play, characters: list[str]) -> None:
    for character in characters:
        scene = play.scenes.of(character)
        if (fight := scene.fight) is None:
            continue
        scene.set_fight(fight.without([character]))
        for waiting in play.waits.choices():
            if character in (waiting.choice.asker, waiting.choice.chooser, waiting.held_turn):
                play.waits.stop_waiting(waiting)
