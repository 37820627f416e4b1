"""Refusing a correction that a change of the rules since its entry would make wrong."""

from collections.abc import Iterable

from pbp.errors import RequestError
from pbp.play.entries import Event
from pbp.play.play import Play
from pbp.play.state import is_character
from pbp.remedies import Remedy
from pbp.rules import sheets
from pbp.rules.lost_names import LostNames


def _lost_since(play: Play, event: Event) -> LostNames | None:
    if event.sealed.rules == play.todays_rules.version:
        return None
    rules = play.archive.rules_of(event.sealed.rules)
    return LostNames(rules, play.todays_rules) if rules else None


def check_todays_rules_read(play: Play, event: Event, since: int) -> None:
    """The sheets have been wound back since a mark, perhaps to before a skill or an item got its new name."""
    lost = _lost_since(play, event)
    if lost is None:
        return
    for thing, today in play.state.as_at(since).items():
        if is_character(thing) and thing in event.sealed.used and lost.on(play.state.values(thing)) - lost.on(today):
            raise RequestError(
                f"At #{event.number}, a sheet had something that the rules have since renamed or dropped.",
                remedy=Remedy.USE_OLD_RULES,
            )


def check_no_lost_name_changes(play: Play, made: list[Event], since: int) -> None:
    """A refund of Mana would not reach the value that Mana has become."""
    voided = play.archive.events([number for event in made for number in event.sealed.voids])
    if _changes_to_lost_names(play, voided, since) != _changes_to_lost_names(play, made, since):
        raise RequestError(
            "That would change a value, an item or a condition that the rules have since renamed or dropped. "
            "Nothing has been changed. Put the sheets right with set instead."
        )


def _changes_to_lost_names(play: Play, events: Iterable[Event], since: int) -> dict[tuple[str, str, str], list[object]]:
    """Give them by character, key and name. One that the sheet has kept can be corrected like any other."""
    today = play.state.as_at(since)
    found: dict[tuple[str, str, str], list[object]] = {}
    for event in sorted(events, key=lambda event: event.sealed.place):
        lost = _lost_since(play, event)
        if lost is None:
            continue
        for change in filter(lambda change: is_character(change.thing), event.sealed.own_changes):
            amounts: dict[str, object] = {"": change.after} if lost.is_lost(change.key) else {}
            before, after = lost.lost_in(change.key, change.before), lost.lost_in(change.key, change.after)
            for name in {*before, *after}:
                if gained := after.count(name) - before.count(name):
                    amounts[name] = gained
            kept = lost.on(today.get(change.thing, {}))
            for name, amount in amounts.items():
                if (change.key, name) not in kept:
                    found.setdefault((change.thing, change.key, name), []).append(amount)
    return found


def check_sheets_hold_today(play: Play, since: int, *, ranges_too: bool) -> None:
    """A sheet's file is read under today's rules, whichever rules changed it."""
    rules = play.todays_rules
    for change in play.state.changes_since(since):
        if not is_character(change.thing) or change.after is None:
            continue
        sheets.proper_key(rules, tuple(change.key.split(".", 1)))
        if ranges_too:
            sheets.check_range(rules, change.key, play.roster.values(change.thing))
