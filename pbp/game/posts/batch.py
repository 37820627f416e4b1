"""Resolving the posts of one paste or poll, and storing all that comes of them in one transaction."""

from collections.abc import Sequence

from pbp.errors import HandDiceError, PbpError, RequestError
from pbp.game.core import Core
from pbp.game.posts.calendar import days_due
from pbp.game.posts.outcome import Directions, Outcome
from pbp.game.posts.resolving import Resolver, scan
from pbp.game.replies.audiences import ReplyWriter
from pbp.game.replies.composing import text_of
from pbp.model import Post, Request
from pbp.play.commands import Begin, Command, EndOverdue
from pbp.play.time import with_overdue
from pbp.remedies import Message, Remedy
from pbp.store.outbox import Reply, ReplyState
from pbp.store.records import Report
from pbp.store.search import replacements
from pbp.store.session import Session

Directed = tuple[Post, Directions]


def resolve_posts(core: Core, posts: Sequence[Directed], dice: Sequence[int] | None = None) -> Report:
    bugs: dict[int, Exception] = {}
    while True:
        try:
            report = _resolve_all(core, posts, None if bugs else dice, bugs)
        except _Bug as bug:
            # Nothing was stored, so all is done again with that post set aside.
            bugs[bug.place] = bug.error
        else:
            report.notes += map(Message, core.warnings)
            return report


def note_deleted(core: Core, post_id: str) -> Report:
    report = Report()
    with core.writing() as session:
        if outcome := Resolver(session, core.scanner, core.settings).note_deleted(post_id):
            _store(core, session, outcome, report)
    return report


def _resolve_all(
    core: Core, posts: Sequence[Directed], dice: Sequence[int] | None, bugs: dict[int, Exception]
) -> Report:
    report = Report()
    scanned: dict[int, tuple[Post, list[Request]]] = {}
    for place, (post, directions) in enumerate(posts):
        needs_scan = place not in bugs and not directions.given
        try:
            scanned[place] = scan(core.scanner, post) if needs_scan else (post, [])
        except Exception as error:
            _raise_if_bug(place, error)
            raise
    is_poll = all(directions.polled for _, directions in posts)
    # Much of a thread is only story, for which no sheet needs to be looked at.
    is_story = is_poll and not any(requests for _, requests in scanned.values())
    with core.writing(reads_sheets=not is_story) as session:
        resolver = Resolver(session, core.scanner, core.settings)
        if core.settings.days == "calendar" and not is_story:
            _follow_calendar(core, session, resolver, report)
        if with_overdue(session):
            _give_command(core, session, resolver, EndOverdue(), report)
        session.begin(dice)
        for place, (post, directions) in enumerate(posts):
            session.log.events = []
            if place in bugs:
                _store(core, session, resolver.set_aside(post, directions, bugs[place]), report)
                continue
            try:
                if outcome := resolver.resolve(*scanned[place], directions):
                    _store(core, session, outcome, report)
            except Exception as error:
                _raise_if_bug(place, error)
                raise
        _check_hand_dice(session, report)
        # A poll joins its replies when it has read all.
        if not is_poll:
            replies = core.outbox.by_id(report.outbox)
            report.reply = text_of(core, replies, "public")
            report.private = text_of(core, replies, "private")
    return report


def _follow_calendar(core: Core, session: Session, resolver: Resolver, report: Report) -> None:
    for _ in range(days_due(session)):
        try:
            _give_command(core, session, resolver, Begin(), report)
        except RequestError as error:
            report.notes.append(Message(f"A new day could not begin. {error} Then write [pbp day]."))
            return


def _give_command(core: Core, session: Session, resolver: Resolver, command: Command, report: Report) -> None:
    session.begin()
    if outcome := resolver.resolve(Post(text="", author=core.gm, source="command"), [], Directions(given=command)):
        _store(core, session, outcome, report)


def _store(core: Core, session: Session, outcome: Outcome, report: Report) -> None:
    """Store a post's replies, and add all that came of it to the report."""
    session.save()
    for key, still_true in outcome.still_true().items():
        core.outbox.drop_overtaken(key, still_true)
    # A GM who pastes is shown each reason at once.
    if outcome.polled and outcome.new_problems:
        outcome.notices += outcome.untold_reasons()
    writer = ReplyWriter(session, outcome, core.templates, _first_state(core, outcome))
    replies = [core.outbox.add(reply) for reply in writer.replies()]
    if outcome.polled:
        _report_news(outcome, report, has_replies=bool(replies))
    else:
        report.results += outcome.results
        report.problems += outcome.problems
        report.notes += dict.fromkeys(outcome.notes)
        if all(reply.audience == "gm" for reply in replies):
            replies += _stored_replies(core, outcome, report)
    report.outbox += [reply.id for reply in replies]


def _report_news(outcome: Outcome, report: Report, *, has_replies: bool) -> None:
    report.results += [(entry, repeat) for entry, repeat in outcome.results if not repeat]
    report.problems += outcome.new_problems
    if has_replies or outcome.results or outcome.new_problems:
        report.notes += dict.fromkeys(outcome.notes)


def _first_state(core: Core, outcome: Outcome) -> ReplyState:
    """The bot sends the replies to what it has polled, and to commands. Those to a paste are the GM's to post."""
    forum = core.settings.forum
    bot_posts = forum.replies == "post" and bool(forum.threads)
    return "queued" if bot_posts and (outcome.polled or outcome.record.source == "command") else "draft"


def _stored_replies(core: Core, outcome: Outcome, report: Report) -> list[Reply]:
    if outcome.results and outcome.record.source != "command":
        report.notes.append(Message("This post was resolved before, so this is the stored reply.", Remedy.ROLL_AGAIN))
    posts = [outcome.shown_again]
    # A result that has been amended or undone is true only together with that.
    for number, later in replacements(core.ledger, [entry.number for entry, _ in outcome.results]).items():
        report.notes.append(Message(f"#{number} has since been replaced by #{later}."))
        posts += [event.entry.origin.post for event in core.ledger.events_after(later - 1, 1)]
    stored = [reply for post in dict.fromkeys(posts) for reply in core.outbox.to_post(post) if reply.audience != "gm"]
    return [reply for reply in stored if reply.has_results or reply.problems]


class _Bug(Exception):
    def __init__(self, place: int, error: Exception) -> None:
        self.place = place
        self.error = error


def _raise_if_bug(place: int, error: Exception) -> None:
    """Whatever is no error of pbp's or the system's is a bug met in the post at `place`."""
    if not isinstance(error, PbpError | OSError):
        import logging

        logging.getLogger(__name__).exception("pbp has a bug, met in a post")
        raise _Bug(place, error) from error


def _check_hand_dice(session: Session, report: Report) -> None:
    """Faces that are given again with a repeated post are not too many, and nor are those for one that waits."""
    hand = session.thrower.hand
    if hand is None:
        return
    is_repeat = any(repeat for _, repeat in report.results)
    is_asked = any(problem.remedy == Remedy.SAY_IF_NEW for problem in report.problems)
    if not hand.used and (is_repeat or is_asked):
        return
    try:
        hand.check_all_used()
    except HandDiceError as error:
        if not report.problems:
            raise
        first = report.problems[0]
        raise HandDiceError(f"{first.request}: {first.message} {error}") from error
