"""Doing one old entry again: under which rules, whether it still fits, and bringing it back as it was."""

from msgspec.structs import replace

from pbp.errors import RequestError
from pbp.play import effects, running, scene_trackers
from pbp.play.effects import hides_its_changes
from pbp.play.entries import Event
from pbp.play.origin import Origin
from pbp.play.outside_edits import repeat_edit
from pbp.play.play import Play
from pbp.remedies import Remedy
from pbp.rules.edits import HiddenSlip
from pbp.rules.orders import Order
from pbp.rules.rulebook import Rules
from pbp.rules.shared import SHARED
from pbp.rules.sheets import differences


def rules_for(play: Play, event: Event, *, todays: bool) -> Rules:
    """Give the rules of an entry's day, with their settings, unless the GM asks for today's."""
    if not todays and event.sealed.rules != play.todays_rules.version:
        rules = play.archive.rules_of(event.sealed.rules)
        if rules is None:
            raise RequestError(f"The rules of #{event.number}'s day cannot be read.", remedy=Remedy.USE_TODAYS_RULES)
        return rules
    action = event.sealed.order.action if event.sealed.order else ""
    if action and action not in play.todays_rules.actions:
        raise RequestError(f"Today's rules have no {action}, which #{event.number} used.", remedy=Remedy.USE_OLD_RULES)
    return play.todays_rules


def fits(play: Play, event: Event) -> bool:
    """An entry fits if the things that it wrote to are as it found them, in all that it read or changed."""
    if scene_trackers.would_miss_one(play, event):
        return False
    state = play.state
    changes = event.sealed.own_changes
    for thing in {*event.sealed.wrote, *(change.thing for change in changes)}:
        if any(state.get(thing, key) != value for key, value in event.sealed.used.get(thing, {}).items()):
            return False
    with state.supposing():
        for change in changes:
            exists = bool(state.values(change.thing)) or change.key == "name" or change.thing == SHARED
            if not exists or state.get(change.thing, change.key) != change.before:
                return False
            state.apply([change])
    return True


def bring_back(play: Play, old: Event, origin: Origin) -> Event:
    """Make a new entry that is an old one over again, at its place, with no rule run and no die thrown."""
    explained = old.sealed.correction.notes if old.sealed.correction else []
    account = replace(old.entry.account, notes=[note for note in old.entry.account.notes if note not in explained])
    entry = replace(
        old.entry,
        time=int(play.clock()),
        account=account,
        origin=replace(origin, private=origin.private or old.entry.origin.private),
        replaces=0,
        sealed="",
    )
    sealed = replace(
        old.sealed,
        changes=list(old.sealed.changes),
        turns_ended=list(old.sealed.turns_ended),
        player=old.player,
        voids=[],
        correction=None,
    )
    if entry.kind == "undo":
        # What it came to was true of its own time.
        account.changes = []
        sealed.account = replace(sealed.account, changes=[]) if sealed.account else None
    with play.attempt(old.sealed.place, records_scene=False):
        event = play.add(entry, sealed)
    sealed.rules = old.sealed.rules
    sealed.in_scene = old.sealed.in_scene
    play.state.apply(sealed.own_changes)
    if hides_its_changes(sealed.order):
        play.veils.cover(sealed.own_changes, event.parties_told)
    return event


def repeat(play: Play, old: Event, order: Order | None, origin: Origin) -> None:
    """Do an entry over without moving the turn."""
    if order is None:
        _repeat_note(play, old, origin)
        return
    if order.actor and not order.new_name and not play.roster.exists(order.actor):
        raise RequestError(f"{old.entry.account.character} has no sheet.")
    if order.effect and order.effect not in play.roster.conditions(order.actor):
        raise RequestError(f"{old.entry.account.character} is not {order.effect}.")
    try:
        if old.entry.kind == "edit":
            repeat_edit(play, old, order, origin)
            return
        event, _ = running.start(play, order, origin, in_fight=old.sealed.in_fight).perform(replaying=old)
    except HiddenSlip as error:
        # Its own words promise the GM a reason, which the entry that takes this one's place does not keep.
        raise RequestError(f"That change no longer fits {old.entry.account.character}'s sheet.") from error
    if not order.actor:
        event.entry.account.character = old.entry.account.character


def _repeat_note(play: Play, old: Event, origin: Origin) -> None:
    """It ran no rules, but what it says has been done must be done again to the values as they now are."""
    account = replace(old.entry.account, changes=[], notes=[])
    event = play.note(old.entry.kind, account, origin, about=old.sealed.character, secret=old.entry.secret)
    for character in old.sealed.turns_ended:
        effects.count_down(play, event, character)
    if renaming := scene_trackers.renaming_to_redo(play, old):
        scene_trackers.follow(play, event, renaming)
    cleared_away = [change.thing for change in old.sealed.own_changes if change.key == "name" and change.after is None]
    for character in cleared_away:
        effects.change_sheets(play, event, differences(character, play.roster.values(character), {}))
