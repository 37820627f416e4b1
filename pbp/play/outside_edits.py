"""What the GM changes outside of play, as in a sheet's file. It is taken as it stands."""

from pbp.names import fold
from pbp.play import running
from pbp.play.entries import Event
from pbp.play.origin import Origin
from pbp.play.play import Play
from pbp.play.roster import as_sheet
from pbp.play.sheet_merge import merged_list
from pbp.rules.edits import HiddenSlip
from pbp.rules.orders import Order
from pbp.rules.sheets import BadValue, Sheet, check_range, differences, names_at, put


def record_edit(play: Play, character: str, edited: Sheet, heading: str) -> None:
    before = play.roster.values(character)
    if play.rules.naming_characters or play.rules.shared.naming_characters:
        edited = _still_known_by_old_name(before, edited)
    order = Order(edits=[(one.key, "=", one.after) for one in differences(character, before, edited)], actor=character)
    with play.attempt():
        event = _record(running.start(play, order, Origin()), edited, heading)
        event.entry.secret = character not in play.roster.in_view()


def _still_known_by_old_name(before: Sheet, edited: Sheet) -> Sheet:
    """A value such as a region's holder may have that name."""
    old_name, aliases = str(before.get("name", "")), names_at(edited, "aliases")
    if fold(old_name) in map(fold, [str(edited.get("name", "")), *aliases]):
        return edited
    return edited | {"aliases": [*aliases, old_name]}


def repeat_edit(play: Play, old: Event, order: Order, origin: Origin) -> None:
    """A file holds whole lists, but the GM who edited it meant only what they added and took away."""
    edited = dict(play.roster.values(order.actor))
    was = as_sheet({one.key: one.before for one in old.sealed.own_changes if one.thing == order.actor and one.before})
    edits = []
    for key, operator, value in order.edits:
        is_list = isinstance(value, list) or isinstance(was.get(key), list)
        put(edited, key, merged_list(key, was.get(key), value, edited.get(key)) if is_list else value)
        edits.append((key, operator, edited.get(key)))
    try:
        for key, _, _ in edits:
            check_range(play.rules.of(order.actor), key, edited)
    except BadValue as error:
        raise HiddenSlip(str(error)) from error
    started = running.start(play, Order(edits=edits, actor=order.actor), origin, in_fight=old.sealed.in_fight)
    event = _record(started, edited, old.entry.account.heading, replaying=old)
    event.entry.secret = old.entry.secret


def _record(started: running.Started, edited: Sheet, heading: str, replaying: Event | None = None) -> Event:
    run = started.run
    run.sheets.changed[run.order.actor] = edited
    run.narrative.verdict = ("has an edited sheet",)
    run.narrative.heading = (heading,)
    return started.record(run.finish(), "edit", replaying=replaying)
