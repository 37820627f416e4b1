"""Refusing a correction that a change of the rules since its entry would make wrong."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from pbp.errors import RequestError
from pbp.play.entries import Event
from pbp.play.play import Play
from pbp.play.state import Change, Values, is_character, is_like_a_sheet
from pbp.remedies import Remedy
from pbp.rules import sheets
from pbp.rules.lost_names import LostNames

# A correction asks about the same two sets of rules for each change that it replays.
_lost_between = lru_cache(maxsize=8)(LostNames)


def _lost_since(play: Play, event: Event, thing: str) -> LostNames | None:
    if event.sealed.rules == play.todays_rules.version or not is_like_a_sheet(thing):
        return None
    rules = play.archive.rules_of(event.sealed.rules)
    return _lost_between(rules.of(thing), play.todays_rules.of(thing)) if rules else None


def check_todays_rules_read(play: Play, event: Event, since: int) -> None:
    """The sheets have been wound back since a mark, perhaps to before a skill or an item got its new name."""
    for thing, today in play.state.as_at(since).items():
        lost = _lost_since(play, event, thing)
        if lost and thing in event.sealed.used and lost.on(play.state.values(thing)) - lost.on(today):
            raise RequestError(
                f"At #{event.number}, a sheet had something that the rules have since renamed or dropped.",
                remedy=Remedy.USE_OLD_RULES,
            )


def check_no_lost_name_changes(play: Play, made: list[Event], voided: list[Event], since: int) -> None:
    """A refund of Mana would not reach the value that Mana has become."""
    today = play.state.as_at(since)
    if _changes_to_lost_names(play, voided, today) != _changes_to_lost_names(play, made, today):
        raise RequestError(
            "That would change a value, an item or a condition that the rules have since renamed or dropped. "
            "Nothing has been changed. Put the sheets right with set instead."
        )


def _changes_to_lost_names(
    play: Play, events: Iterable[Event], today: Mapping[str, Values]
) -> dict[tuple[str, str, str], list[object]]:
    """Give them by character, key and name. One that the sheet has kept can be corrected like any other."""
    found: dict[tuple[str, str, str], list[object]] = {}
    for event in sorted(events, key=lambda event: event.sealed.place):
        for change in event.sealed.own_changes:
            lost = _lost_since(play, event, change.thing)
            if lost is None:
                continue
            for name, outcome in _outcomes(change, lost).items():
                if (change.key, name) not in lost.on(today.get(change.thing, {})):
                    found.setdefault((change.thing, change.key, name), []).append(outcome)
    return found


def _outcomes(change: Change, lost: LostNames) -> dict[str, object]:
    """Give what a lost value became, under no name, or else how many of each lost name the value gained."""
    if lost.is_lost(change.key):
        return {"": change.after}
    gained = Counter(lost.lost_in(change.key, change.after))
    gained.subtract(lost.lost_in(change.key, change.before))
    return {name: count for name, count in gained.items() if count}


def check_sheets_hold_today(play: Play, since: int, *, ranges_too: bool) -> None:
    """A sheet's file is read under today's rules, whichever rules changed it."""
    for change in play.state.changes_since(since):
        if not is_like_a_sheet(change.thing) or change.after is None:
            continue
        rules = play.todays_rules.of(change.thing)
        if is_character(change.thing):
            sheets.proper_key(rules, tuple(change.key.split(".", 1)))
        if ranges_too:
            sheets.check_range(rules, change.key, play.roster.values(change.thing))
