"""Laying the GM's edit on a sheet that play may have changed meanwhile."""

from collections import Counter

from pbp import limits
from pbp.names import fold
from pbp.rules.quantities import Lot, lot_among
from pbp.rules.rulebook import BUILT_IN
from pbp.rules.schema import Stored
from pbp.rules.sheets import Sheet, differences, put


def merged(now: Sheet, saved: Sheet, *, opened: Sheet, last_saved: Sheet, may_hold_play: bool) -> Sheet:
    """Give the sheet as it is `now`, with what is new in `saved`.

    An editor that stays open saves the same edits again and again, so only the news since `last_saved` counts.
    With `may_hold_play`, it is not known that the file is as old as `opened`.
    """
    sheet = dict(now)
    for change in differences("", last_saved, saved):
        key = change.key
        if isinstance(change.before, list) or isinstance(change.after, list):
            put(sheet, key, merged_list(key, change.before, change.after, now.get(key), may_hold_play=may_hold_play))
        elif change.after != opened.get(key) or change.before == now.get(key):
            # A value put back as it was opened takes back the GM's own edit, but never what the game did since.
            put(sheet, key, change.after)
    return sheet


def merged_list(
    key: str, before: Stored | None, edited: Stored | None, now: Stored | None, *, may_hold_play: bool = False
) -> Stored | None:
    """Make both the GM's changes to a list and play's. The GM's order is kept, and play's additions follow."""
    if isinstance(before, list) and isinstance(edited, list) and (lots := _newly_counted(before, edited)):
        before = _spelt_out(before, lots)
        if before == edited:
            return now
        now = _spelt_out(_members(now), lots)
    if now == before:
        return edited
    in_before, in_edited, in_now = (Counter(_members(value)) for value in (before, edited, now))
    wanted: Counter[str] = Counter()
    for member in in_edited | in_now:
        by_gm = in_edited[member] - in_before[member]
        by_play = in_now[member] - in_before[member]
        if may_hold_play and by_gm * by_play > 0:
            # The file may be showing play's own change, which must not count twice.
            wanted[member] = in_before[member] + max(by_gm, by_play, key=abs)
        else:
            wanted[member] = in_before[member] + by_gm + by_play
        if key.partition(".")[0] in BUILT_IN:
            # One can have two daggers, but cannot be stunned twice.
            wanted[member] = min(wanted[member], 1)
    members = []
    for member in [*_members(edited), *_members(now)]:
        if wanted[member] > 0:
            wanted[member] -= 1
            members.append(member)
    if not members and None in (edited, now):
        return None
    return members


def _newly_counted(before: list[str], edited: list[str]) -> dict[str, Lot]:
    """Find what was stored as one name, such as "12 Arrows", and is now read from the file as several."""
    known = {fold(name): name for name in edited}
    lots = {text: lot_among(text, known) for text in before if fold(text) not in known}
    return {text: lot for text, lot in lots.items() if lot and lot.count <= limits.NAMES_IN_LIST}


def _spelt_out(texts: list[str], lots: dict[str, Lot]) -> list[str]:
    found = [lots.get(text, Lot(text)) for text in texts]
    return [lot.name for lot in found for _ in range(lot.count)]


def _members(value: Stored | None) -> list[str]:
    return value if isinstance(value, list) else []
