"""Amend and undo. Nothing is erased: a correction is a new entry that takes an old one's place in the story."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from pbp.errors import AboutASecret, RequestError
from pbp.play import holding, reach
from pbp.play.commands import Amend, Undo
from pbp.play.entries import Event
from pbp.play.origin import Origin
from pbp.play.play import Play
from pbp.play.reworking import Reworking
from pbp.play.state import is_like_a_sheet
from pbp.play.unamendable import refusal_to_amend
from pbp.remedies import Remedy
from pbp.rules.orders import Order, Reaction
from pbp.rules.shared import SHARED


def undo(play: Play, command: Undo, origin: Origin) -> None:
    with _target(play, command.number) as (named, standing):
        first = len(play.log.events)
        reworking = Reworking(play, standing, command, origin)
        if named.entry.replaces and named.number == standing.number:
            reworking.take_back_correction()
        elif standing.entry.kind == "undo":
            raise RequestError(f"#{named.number} has been undone already, by #{standing.number}.")
        elif standing.entry.kind == "edit" and standing.sealed.character == SHARED:
            raise RequestError(f"#{named.number} came with a change of the rules. Change those back, or use set.")
        else:
            _check_meant(play, named, command)
            reworking.replace_with(None, like=standing)
        holding.follow_correction(play, standing, play.log.events[first])


def _check_meant(play: Play, named: Event, command: Undo) -> None:
    is_part = named.entry.kind == "fight" and (named.sealed.step or named.entry.account.throws)
    if is_part and not command.whole and play.archive.standing_at((named.sealed.position, 1)):
        raise RequestError(
            f"#{named.number} cannot go without all who came into the fight with it. Is that what you want? "
            "To change only someone's place, reorder the fight.",
            remedy=Remedy.UNDO_WHOLE,
        )


def amend(play: Play, command: Amend, origin: Origin) -> None:
    with amending(play, command.number) as (standing, old):
        new = command.change
        order = replace(
            new,
            action=old.action,
            verb=old.verb,
            edits=new.edits or old.edits,
            dice=new.dice or old.dice,
            actor=new.actor or old.actor,
            given=old.given | new.given,
            opponent=old.opponent if new.actor in ("", old.actor) else "",
            chosen_by=old.chosen_by | new.chosen_by,
            new_name=old.new_name,
            label=new.label or old.label,
            secret=old.secret,
            sees_hidden=old.secret,
            hides_no_more=old.hides_no_more,
            occasion=old.occasion,
            goes_on=old.goes_on,
            post=old.post,
            waived=old.waived or new.waived,
        )
        order = replace(order, reactions=[one for one in old.reactions if _still_answers(play, one, standing, order)])
        if order.actor != old.actor or reach.targets_of(play, order) != reach.targets_of(play, old):
            reach.check_reach(play, order)
        first, mark = len(play.log.events), play.state.mark()
        Reworking(play, standing, command, origin).replace_with(order, like=standing)
        made = play.log.events[first]
        if _is_the_same(standing, made) and not _has_changed_sheets(play, mark):
            _tell_of_no_change(play, made, command)


def _is_the_same(old: Event, new: Event) -> bool:
    """The notes may differ, as they tell how the words were read and what a correction came to."""

    def gist(event: Event) -> tuple[object, ...]:
        sealed = event.sealed
        accounts = [replace(account, notes=[]) for account in (event.entry.account, sealed.account) if account]
        return sealed.order and replace(sealed.order, readings=[]), sealed.rules, sealed.own_changes, accounts

    return gist(old) == gist(new)


def _has_changed_sheets(play: Play, mark: int) -> bool:
    before = play.state.as_at(mark)
    return any(before[thing] != play.state.values(thing) for thing in before if is_like_a_sheet(thing))


def _tell_of_no_change(play: Play, made: Event, command: Amend) -> None:
    """To give an argument the value that it has is allowed, as a program may send the same amendment twice."""
    advice = f"An amendment uses the sheets as they were then. If one was wrong, {_remedy(play, made, command.number)}."
    if command.todays_rules:
        raise RequestError(f"Nothing would change, as #{command.number} was worked out under today's rules. {advice}")
    note = f"This changes nothing. {advice}"
    made.entry.account.notes.append(note)
    if made.sealed.correction:
        made.sealed.correction.notes.append(note)


def _remedy(play: Play, event: Event, number: int) -> str:
    order = event.sealed.order
    action = play.todays_rules.actions.get(order.action) if order else None
    if action:
        bonuses = [name for name, argument in action.arguments.items() if argument.kind == "bonus"]
    else:
        bonuses = ["mod"] if order and order.dice else []
    if not bonuses:
        return "undo the entry and ask for it afresh"
    return f"make up the difference, as in [pbp amend {number} {bonuses[0]}=2]"


def _still_answers(play: Play, reaction: Reaction, old: Event, new: Order) -> bool:
    """A reaction goes with an amended roll, unless its reactor has no more part in that."""
    reactor = reaction.order.actor
    if reactor == old.sealed.character:
        return reactor == new.actor
    named = reach.aimed_at(play.rules, new) if new.action in play.rules.actions else []
    return not named or reactor in named or reactor not in old.sealed.aimed_at


@contextmanager
def amending(play: Play, number: int) -> Iterator[tuple[Event, Order]]:
    """Give the roll that now stands for an entry, and its order. An error raised about a secret one is secret."""
    with _target(play, number) as (named, standing):
        if standing.entry.kind == "undo":
            raise RequestError(
                f"#{named.number} has been undone. To bring it back, write [pbp undo {standing.number}]."
            )
        if not (standing.can_be_amended and standing.sealed.order):
            raise refusal_to_amend(play, standing)
        yield standing, standing.sealed.order


@contextmanager
def _target(play: Play, number: int) -> Iterator[tuple[Event, Event]]:
    """Find the entry that was named, and the one that now stands in its place."""
    named = entry_numbered(play, number)
    place = named.sealed.position, 0 if named.entry.kind == "fight" else named.sealed.step
    standing = play.archive.standing_at(place)
    if not standing:
        raise RequestError(f"#{named.number} went with the entry that it followed from, which has been undone.")
    try:
        with play.scenes.within(play.scenes.get(standing.sealed.in_scene)):
            yield named, standing
    except RequestError as error:
        if named.entry.secret:
            raise AboutASecret(error.message.cause, remedy=error.message.remedy) from error
        raise


def entry_numbered(play: Play, number: int) -> Event:
    found = play.archive.events([number])
    if not found:
        raise RequestError(f"There is no entry #{number}. The last is #{play.log.head}.")
    return found[0]
