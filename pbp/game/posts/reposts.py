"""Requests that a player has made again in another post: before the answer came, or after taking the first away."""

from collections.abc import Sequence

from pbp.game.posts import edits, likeness
from pbp.markup.request import signature
from pbp.markup.scanner import Scanner
from pbp.model import Post, Request
from pbp.play.entries import Event
from pbp.rules.orders import Order
from pbp.store.ledger import Ledger
from pbp.store.outbox import Outbox
from pbp.store.records import PostRecord, RequestRecord

_HARMLESS_TWICE = ("status", "help", "effect")


class Reposts:
    """What one author has had rolled lately, and may now be asking for again."""

    def __init__(self, ledger: Ledger, scanner: Scanner) -> None:
        self._ledger = ledger
        self._scanner = scanner
        self._by_words: dict[str, str] = {}
        self._by_action: dict[tuple[str, str], str] = {}

    def __bool__(self) -> bool:
        return bool(self._by_words)

    def note_taken_away(self, recent: Sequence[PostRecord]) -> None:
        """Note the rolls that were deleted or edited out, if no later roll of the author's has followed."""
        for record in recent:
            gone = [old for old in record.requests if record.deleted or (old.gone and not old.excused)]
            if record.has("done") and not gone:
                break
            how = ", whose post was deleted" if record.deleted else ", whose tag was edited out"
            for old, event in self._rolled(record, gone):
                self._note_words(old, event, how)
                # Other words, such as a label or another stat, would buy a second try.
                if (order := event.sealed.order) and not event.verb:
                    self._by_action.setdefault((order.actor, order.action), _question(event, how))

    def note_unanswered(self, recent: Sequence[PostRecord], post: Post, answered: int) -> None:
        """Note the rolls in the thread whose reply had not appeared when this post was written."""
        for record in recent:
            is_after = record.forum_id.isdigit() and int(record.forum_id) > answered
            if is_after and record.thread == post.thread and self._was_unanswered(record, post):
                for old, event in self._rolled(record, record.requests):
                    self._note_words(old, event, "")

    def question(self, request: Request, orders: Sequence[Order]) -> str:
        """Give a reason to hold a request, or nothing."""
        asked = [self._by_words.get(signature(request))]
        asked += [self._by_action.get((order.actor, order.action)) for order in orders]
        return next(filter(None, asked), "")

    def _was_unanswered(self, record: PostRecord, post: Post) -> bool:
        replies = Outbox(self._ledger).to_post(record.key)
        if public := [reply for reply in replies if reply.audience == "public"]:
            return any(reply.is_waiting or reply.sent_as > int(post.id) for reply in public)
        return any(reply.is_waiting for reply in replies if reply.audience == "private")

    def _rolled(self, record: PostRecord, requests: list[RequestRecord]) -> list[tuple[RequestRecord, Event]]:
        done = {old.slot: old for old in requests if old.state == "done"}
        events = self._ledger.events_of(record.key) if done else []
        return [
            (done[event.entry.origin.slot], event)
            for event in events
            if event.entry.origin.slot in done and event.entry.kind not in _HARMLESS_TWICE
        ]

    def _note_words(self, old: RequestRecord, event: Event, how: str) -> None:
        self._by_words.setdefault(signature(edits.as_written(self._scanner, old)), _question(event, how))


def _question(event: Event, how: str) -> str:
    return f"Is this new, or the same as #{event.number}{how}?"


def question_about_parts(ledger: Ledger, record: PostRecord, repeated: list[RequestRecord]) -> str:
    """Give a reason to hold what earlier parts of a merged post have asked for. No reply can have come between."""
    slots = [old.slot for old in repeated if old.state == "done"]
    for event in ledger.events_of(record.key) if slots else []:
        if event.entry.origin.slot in slots and event.entry.kind not in _HARMLESS_TWICE:
            return _question(event, "")
    if any(old.state in ("early", "held", "edited") for old in repeated):
        return "Is this new, or the same as the one before it, which has not been rolled yet?"
    return ""


def mended_by(record: PostRecord, recent: list[PostRecord]) -> list[PostRecord]:
    """Find the refusals that this post has put right by asking again, and leave them with nothing to say."""
    refusals = [
        (earlier, request)
        for earlier in recent
        for request in earlier.requests
        if request.state == "refused" and request.explained
    ]
    if not refusals:
        return []
    texts = {request.text for request in record.requests if request.state in ("done", "early")}
    accepted = [set(likeness.tag_words(text)) for text in texts]
    mended = {}
    for earlier, request in refusals:
        refused = set(likeness.tag_words(request.text))
        if any(likeness.says_it_all(words, refused) for words in accepted):
            request.problems = []
            mended[earlier.key] = earlier
    return list(mended.values())
