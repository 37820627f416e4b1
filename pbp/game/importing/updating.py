"""Laying a posted sheet on one that is in play. What play has changed is kept, and nothing is healed."""

from collections import Counter

from msgspec import Struct

from pbp.game.importing.found import Found, Question
from pbp.game.importing.labels import Labels
from pbp.play.sheet_merge import merged_list
from pbp.rules.schema import Stored
from pbp.rules.sheets import Sheet, names_at
from pbp.store.session import Session


class Update(Struct, kw_only=True):
    now: Sheet
    changes: Sheet = {}
    kept: list[str] = []
    """The keys that stay as play has them, though the post says otherwise."""
    questions: list[Question] = []


def update_for(session: Session, labels: Labels, character: str, found: Found) -> Update:
    store, now = session.sheet_store, session.roster.values(character)
    imported = store.last_imported(character)
    before = (store.version(character, 0) or now) | (imported or {})
    update = Update(now=dict(now))
    for key, posted in found.values.items():
        if key == "name" or posted == now.get(key):
            continue
        if isinstance(posted, list):
            _update_list(update, key, posted, names_at(before, key), was_imported=key in (imported or {}))
        elif not labels.most_of(key):
            _update_value(update, labels, found, key, before.get(key))
    for key in found.values:
        if labels.most_of(key):
            _update_gauge(update, key, labels.most_of(key), found, before.get(key))
    return update


def _update_list(update: Update, key: str, posted: list[str], before: list[str], *, was_imported: bool) -> None:
    now = names_at(update.now, key)
    if not was_imported:
        # What the GM wrote on the sheet was never in the post, so the post has not dropped it.
        before = list((Counter(before) & Counter(posted)).elements())
    merged = merged_list(key, before, posted, now, may_hold_play=True) or []
    if isinstance(merged, list) and Counter(merged) != Counter(now):
        update.changes[key] = merged
    elif Counter(posted) != Counter(now):
        update.kept.append(key)


def _update_value(update: Update, labels: Labels, found: Found, key: str, before: Stored | None) -> None:
    posted, now = found.values[key], update.now.get(key)
    is_limit = any(labels.most_of(other) == key for other in labels.rules.tied_to(key))
    is_lowered = is_limit and isinstance(now, int | float) and isinstance(posted, int | float) and posted < now
    if posted == before or (is_lowered and key not in found.sources):
        update.kept.append(key)
        return
    if key == "player":
        why = f"The sheet is {f'{now}’s' if now else 'an NPC’s'}."
    elif is_lowered:
        why = f"This would lower it from {now}."
    elif now != before:
        why = f"It has become {now} since the sheet was made."
    else:
        update.changes[key] = posted
        return
    update.questions.append(Question(key, found.sources.get(key, ""), why, str(posted)))


def _update_gauge(update: Update, key: str, most_key: str, found: Found, before: Stored | None) -> None:
    """HP stays full if it was, and otherwise follows a post only downwards."""
    posted, now = found.values[key], update.now.get(key)
    most = update.changes.get(most_key, update.now.get(most_key))
    if not (isinstance(posted, int | float) and isinstance(most, int | float)):
        return
    is_settled = all(question.key != most_key for question in update.questions)
    is_untouched = now is None or (now == update.now.get(most_key) and is_settled)
    is_news = posted != before and (most_key in found.sources or posted >= most)
    if is_untouched and (now is None or is_news or most_key in update.changes):
        if min(posted, most) != now:
            update.changes[key] = min(posted, most)
    elif posted != now:
        update.kept.append(key)
