"""One pass over a post's requests: which stand, which are new, and which must wait for the GM."""

from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from pbp import limits
from pbp.errors import RequestError
from pbp.game.posts import edits
from pbp.game.posts.authors import speaker_of
from pbp.game.posts.measuring import measured
from pbp.game.posts.merged import Parts
from pbp.game.posts.outcome import Directions, Outcome
from pbp.game.posts.reposts import Reposts, question_about_parts
from pbp.game.referee import Referee
from pbp.markup.scanner import Scanner, is_misspelt
from pbp.model import Request
from pbp.names import listed
from pbp.play import holding, releasing, turns
from pbp.play.entries import Entry
from pbp.play.origin import Origin
from pbp.play.problems import problem_of
from pbp.remedies import Message, Remedy
from pbp.requests.settling import Settling
from pbp.requests.speaker import Speaker
from pbp.rules.orders import Order
from pbp.store.records import PostRecord, RequestRecord
from pbp.store.session import Session

_MOST_IN_A_TURN = 12


class PassContext(Struct, frozen=True):
    """What every pass of one paste or poll works with."""

    session: Session
    scanner: Scanner
    gms: Sequence[str]
    merges_posts: bool
    settle: Callable[[Settling, Origin, Outcome], None]
    """Accepts or dismisses what another post has waiting."""


def _entries_by_slot(session: Session, record: PostRecord) -> dict[int | None, list[Entry]]:
    entries: dict[int | None, list[Entry]] = {}
    if record.slots:
        for event in session.ledger.events_of(record.key):
            entries.setdefault(event.entry.origin.slot, []).append(event.as_result())
    return entries


def catch_up_on_early(session: Session, record: PostRecord) -> None:
    """A request that waited for its turn may since have gone off, been dropped, or been brought back."""
    were_early = [request for request in record.requests if request.may_have_waited]
    if not were_early:
        return
    still_early = session.waits.held_requests()
    entries = _entries_by_slot(session, record)
    for request in were_early:
        if (record.key, request.slot) not in still_early:
            request.state = "done" if request.slot in entries else "dropped"
            request.problems = [problem for problem in request.problems if not problem.held]
        elif request.state == "dropped":
            request.state = "early"


class PostPass:
    """It brings the post's record up to date, and adds what happens to `outcome`."""

    def __init__(self, context: PassContext, record: PostRecord, outcome: Outcome, directions: Directions) -> None:
        self._context = context
        self._session = context.session
        self._record = record
        self._outcome = outcome
        self._directions = directions
        self._posted = measured(self._session.rules, record.text, record.time)
        self._added_later = False
        self._written = 0
        """How many characters of working the post's results have so far."""
        self._later: list[Request] = []
        """The requests after the one in hand."""
        self._kept_turns: list[str] = []
        """The characters whose turn went on because a later request of the post seemed to be part of it."""
        self._slot = 0

    @cached_property
    def _entries(self) -> dict[int | None, list[Entry]]:
        return _entries_by_slot(self._session, self._record)

    def run(self, requests: list[Request], *, was_edited: bool = False, reposts: Reposts | None = None) -> None:
        record = self._record
        catch_up_on_early(self._session, record)
        self._added_later = was_edited and record.has("done")
        comparison = edits.compare(self._context.scanner, record.requests, requests, self._meaning)
        gone: list[RequestRecord] = []
        edit = ""
        if comparison.removed:
            self._withdraw_early(comparison.removed)
            gone = self._note_gone(comparison)
            edit = self._edit_to_judge(comparison)
        stands_in_for_edit = self._directions.same and self._is_only_reworded(comparison, gone)
        was_made_secret = any(map(self._was_made_secret, comparison.removed))
        parts = self._parts(requests)
        record.requests = []
        for place, (request, old) in enumerate(comparison.pairs):
            # A tag that stands in for one that the GM made secret must not be what gives it away.
            stands_in_for_secret = was_made_secret if old is None else (old.secret and old.state == "edited")
            if stands_in_for_secret:
                request = replace(request, secret=True)
            stored = self._as_directed(place, request, old)
            if old and not self._is_worth_another_try(place, request, old, edit_stands=bool(edit)):
                self._keep(old)
                continue
            if old and old.state == "early":
                self._withdraw_early([old])
            # A repeat will be held, so no turn is kept open for it.
            following = range(place + 1, min(place + _MOST_IN_A_TURN, len(requests)))
            self._later = [requests[later] for later in following if not parts.is_later_repeat(later, place)]
            record.requests.append(stored)
            self._slot = record.slot_for(place)
            if self._directions.ticks.get(place) is False or (stands_in_for_edit and not old):
                stored.state = "dropped"
            elif record.question:
                stored.state = "asked"
            else:
                before = record.requests[: parts.start_of(place)]
                repeated = [before[earlier] for earlier in parts.repeated_by(place)] if before else []
                self._take(request, stored, old, edit, reposts, repeated)
                if before and stored.state in ("done", "early"):
                    self._leave_behind(before)
        if gone:
            self._tell_of_removal([old for old in gone if not old.excused])
        if self._directions.polled:
            self._tell_of_short_prose()
        record.requests += gone
        self.finish()

    def accept(self, stored: RequestRecord) -> None:
        """Carry out a request that was waiting, in the GM's wording if it has one."""
        self._added_later = bool(self._record.first_text)
        place = next(place for place, request in enumerate(self._record.requests) if request is stored)
        self._slot = self._record.slot_for(place)
        self._carry_out(edits.as_meant(self._context.scanner, stored), stored)
        for problem in stored.problems:
            self._outcome.add_problem(problem)

    def finish(self) -> None:
        session, record = self._session, self._record
        catch_up_on_early(session, record)
        if record.has("early"):
            holding.put_in_order(session, record.key, [request.slot for request in record.requests])
        session.ledger.save_post(record)

    def withdraw(self) -> None:
        """Take back all that has not been carried out. If the post returns, that is read afresh."""
        record = self._record
        catch_up_on_early(self._session, record)
        self._withdraw_early([old for old in record.requests if old.state == "early"])
        record.requests = [old for old in record.requests if old.state in ("done", "dropped")]
        record.question, record.resembles = None, ""
        self.finish()

    def _parts(self, requests: list[Request]) -> Parts:
        """A GM's requests are never taken for repeats, so their post is all one part."""
        may_repeat = self._context.merges_posts and len(requests) > 1 and not self._speaker(requests[0]).is_gm
        return Parts(self._context.scanner, self._record.text if may_repeat else "", requests)

    def _leave_behind(self, earlier: list[RequestRecord]) -> None:
        """The player has moved on, so what was refused in the earlier parts of a merged post needs nobody."""
        for old in earlier:
            if old.state == "refused":
                old.understood = True

    def _was_made_secret(self, old: RequestRecord) -> bool:
        if not old.wording or old.state == "done":
            return False
        return self._referee(edits.as_meant(self._context.scanner, old)).secret

    def _as_directed(self, place: int, request: Request, old: RequestRecord | None) -> RequestRecord:
        wording = self._directions.wordings.get(place, old.wording if old else "")
        return RequestRecord(
            text=request.text, state="refused", wording=wording, secret=request.secret, doubt=request.doubt
        )

    def _is_worth_another_try(self, place: int, request: Request, old: RequestRecord, *, edit_stands: bool) -> bool:
        directions = self._directions
        match old.state:
            case "setup" | "asked":
                return True
            case "early":
                return request.secret and not old.secret
            case "dropped":
                return directions.ticks.get(place, False)
            case "edited":
                return not edit_stands or place in directions.wordings or directions.ticks.get(place) is False
            case "held":
                return directions.ticks.get(place) is False
            case "refused":
                # A poll must not roll, hours later, what a player was told could not be done. A paste is the GM asking.
                return not directions.polled or old.doubt != request.doubt
            case _:
                return False

    def _keep(self, old: RequestRecord) -> None:
        old.gone = False
        old.excused = False
        self._record.requests.append(old)
        self._show_again(old)
        if old.state != "dropped":
            self._outcome.problems += old.problems
        elif not self._directions.polled:
            self._outcome.notes.append(Message("A request in this post was dropped before.", Remedy.ROLL_AGAIN))

    def _show_again(self, old: RequestRecord) -> None:
        self._outcome.results += [(entry, True) for entry in self._entries.get(old.slot, ())]

    def _withdraw_early(self, removed: list[RequestRecord]) -> None:
        if removed:
            holding.take_out(self._session, self._record.key, [old.slot for old in removed])

    def _note_gone(self, comparison: edits.Comparison) -> list[RequestRecord]:
        """List the requests that were edited out after they were carried out, and so stand all the same."""
        gone = [old for old in comparison.removed if old.state == "done"]
        if newly := [old for old in gone if not old.gone]:
            added = [request.text for request, old in comparison.pairs if old is None]
            what = f"{self._record.description} was edited after {self._numbers(newly)}, which stands."
            self._outcome.notes.append(Message(what, Remedy.SEE_DRAFTS))
            self._outcome.tell_gm_of(
                self._record,
                f"{what}\nBefore: {listed([old.text for old in newly])}\nNow: {listed(added) or 'nothing'}",
            )
        for old in gone:
            old.gone = True
            self._show_again(old)
        return gone

    def _edit_to_judge(self, comparison: edits.Comparison) -> str:
        """Say what the edit has done that makes anything new in the post the GM's to allow."""
        changed = [old for old in comparison.removed if old.state == "done" and not old.excused]
        if changed:
            return f"This post was edited after {self._numbers(changed)}, which stands."
        if any(old.wording and old.state in ("refused", "setup") for old in comparison.removed):
            return "This post was edited after the GM reworded it."
        return ""

    def _is_only_reworded(self, comparison: edits.Comparison, gone: list[RequestRecord]) -> bool:
        """Each new tag stands where a rolled one did, so the GM's word that it is the same post says all."""
        return len(gone) == sum(old is None for _, old in comparison.pairs)

    def _tell_of_removal(self, changed: list[RequestRecord]) -> None:
        if not changed or self._record.has("edited", "dropped"):
            return
        request = edits.as_meant(self._context.scanner, changed[0])
        message = f"{self._numbers(changed)} was edited out of its post after it was carried out. It stands."
        problem = problem_of(self._speaker(request).origin, message, secret=self._referee(request).secret)
        self._outcome.add_problem(replace(problem, public=""), is_new=False)

    def _tell_of_short_prose(self) -> None:
        """A short tag that was taken for prose may be a request after all, and nobody else would hear of it."""
        for problem in self._outcome.new_problems:
            is_prose = problem.request and not (problem.public or problem.secret)
            if is_prose and len(problem.request.split()) <= 3:
                notice = f"{self._record.description} holds {problem.request}. {problem.message}"
                self._outcome.tell_gm_of(self._record, notice)

    def _numbers(self, stored: list[RequestRecord]) -> str:
        numbers = [f"#{self._entries[old.slot][0].number}" for old in stored if old.slot in self._entries]
        return listed(numbers) or "a request"

    def _speaker(self, request: Request) -> Speaker:
        record = self._record
        origin = Origin(
            post=record.key,
            slot=self._slot,
            request=request.text,
            author=record.author,
            source=record.source,
            private=record.private,
            added_later=self._added_later,
            reworded=request.reworded,
        )
        return speaker_of(self._session.ledger, self._context.gms, origin, record.author_id, self._posted)

    def _referee(self, request: Request) -> Referee:
        return Referee(self._session, self._speaker(request), request, self._record.thread)

    def _orders(self, request: Request) -> list[Order]:
        try:
            return self._referee(request).orders()
        except RequestError:
            return []

    def _meaning(self, request: Request) -> str:
        orders = self._orders(request)
        meant = [(one.action, one.dice, one.actor, sorted(one.given.items()), one.label, one.waived) for one in orders]
        return repr(meant) if meant else ""

    def _take(
        self,
        written: Request,
        stored: RequestRecord,
        old: RequestRecord | None,
        edit: str,
        reposts: Reposts | None,
        repeated: list[RequestRecord],
    ) -> None:
        """`repeated` are the requests for the same thing in the earlier parts of a merged post."""
        request = edits.reworded(self._context.scanner, written, stored.wording)
        if is_misspelt(request) and not self._asks_for_something(request):
            # Like all prose, it stays refused with nothing said.
            return
        repost = reposts.question(written, self._orders(request)) if reposts else ""
        if repeated and not repost:
            repost = question_about_parts(self._session.ledger, self._record, repeated)
        is_taken_up = old is not None and old.state == "dropped"
        if (edit or repost) and not is_taken_up and not self._referee(request).is_prose():
            self._hold(request, stored, repost or edit)
            stored.state = "held" if repost else "edited"
        elif self._would_waste_turn(request):
            reason = "The action before it was not rolled, so the turn is kept. To pass all the same, post that again."
            stored.problems = [problem_of(self._speaker(request).origin, reason, secret=request.secret)]
            stored.understood = True
        else:
            # It takes the place of those that failed, or mending a sheet would roll them all.
            for failed in repeated:
                if failed.state in ("refused", "setup"):
                    failed.state = "dropped"
            self._carry_out(request, stored)
        for problem in stored.problems:
            self._outcome.add_problem(problem, is_new=not old or problem not in old.problems)

    def _asks_for_something(self, request: Request) -> bool:
        """Tell whether its words are surely the game's: a roll that can be read, or the name of an action."""
        referee = self._referee(request)
        if referee.is_prose():
            return False
        names_action = referee.parsed.action not in ("", self._session.rules.header.default_action)
        return bool(referee.parsed.verb or names_action or self._orders(request))

    def _would_waste_turn(self, request: Request) -> bool:
        """Tell whether this is a pass that was to follow actions of which all have been refused."""
        if len(self._record.requests) == 1:
            return False
        # An open answer must not tell of what stood in a private part of the post.
        earlier = [stored for stored in self._record.requests[:-1] if request.secret or not stored.secret]
        if not any(stored.state == "refused" for stored in earlier):
            return False
        referee = self._referee(request)
        if referee.parsed.verb != "pass":
            return False
        of_turn = [
            stored
            for stored in earlier
            if referee.shares_turn_with(self._referee(edits.as_meant(self._context.scanner, stored)))
        ]
        return {stored.state for stored in of_turn} == {"refused"}

    def _hold(self, request: Request, stored: RequestRecord, reason: str) -> None:
        origin, secret = self._speaker(request).origin, self._referee(request).secret
        problem = problem_of(origin, f"{reason} It waits for the GM.", secret=secret, held=True)
        stored.problems = [replace(problem, remedy=Remedy.SETTLE_POST)]

    def _carry_out(self, request: Request, stored: RequestRecord) -> None:
        session, record = self._session, self._record
        speaker = self._speaker(request)
        referee = Referee(session, speaker, request, record.thread)
        first_problem = len(session.log.problems)
        first_event = len(session.log.events)
        stored.state = "refused"
        stored.understood = False
        try:
            self._check_room()
            if settling := referee.settling:
                self._context.settle(settling, speaker.origin, self._outcome)
                stored.state, stored.problems = "done", []
                self._use_slot(stored)
                return
            goes_on = session.rules.program.turn_ends is not None and self._turn_goes_on(referee)
            stored.state = referee.carry_out(goes_on=goes_on)
            if goes_on:
                self._kept_turns += [event.sealed.character for event in session.log.events[first_event:]]
        except RequestError as error:
            session.log.complain(speaker.origin, error, secret=referee.secret)
        stored.problems = [
            problem for problem in session.log.problems[first_problem:] if problem.request == request.text
        ]
        if stored.state == "refused" and session.rules.program.turn_ends and not self._turn_goes_on(referee):
            self._end_kept_turns(request, speaker.origin)
        # An answer may bring on its author's turn. What this post asks of that turn replaces what an older one did.
        if not (referee.parsed.action in session.rules.answers and self._turn_goes_on(referee)):
            releasing.release_plans(session)
        self._report(stored, first_problem, first_event)
        if stored.state == "refused":
            stored.understood = not request.doubt and bool(self._meaning(request) or referee.is_a_clear_verb())
        if stored.state == "setup" and record.source != "command":
            self._outcome.notes.append(
                Message("A request waits for a sheet or the rules to be mended.", Remedy.RETRY_POST, record.key)
            )
        # A request that failed keeps its slot, so that trying it again gives the same dice.
        if stored.state in ("done", "early"):
            self._use_slot(stored)
        session.save()
        record.head = session.log.head

    def _end_kept_turns(self, refused: Request, origin: Origin) -> None:
        """A turn that was kept open for a request ends all the same when that is refused."""
        actors = [order.actor for order in self._orders(refused)]
        for character in dict.fromkeys([*self._kept_turns, *actors]):
            turns.end_kept_turn(self._session, character, origin)

    def _report(self, stored: RequestRecord, first_problem: int, first_event: int) -> None:
        """What follows from a request, such as a held action that is dropped, is told along with it."""
        log = self._session.log
        for problem in log.problems[first_problem:]:
            if problem not in stored.problems:
                self._outcome.add_problem(problem)
        entries = [event.as_result() for event in log.events[first_event:]]
        self._outcome.results += [(entry, False) for entry in entries]
        self._written += sum(len(line.text) for entry in entries for line in entry.account.lines)

    def _turn_goes_on(self, referee: Referee) -> bool:
        return any(referee.shares_turn_with(self._referee(later)) for later in self._later)

    def _use_slot(self, stored: RequestRecord) -> None:
        stored.slot = self._slot
        self._record.use_slot(self._slot)

    def _check_room(self) -> None:
        if self._written > limits.WORKING_IN_POST:
            raise RequestError(
                f"This post's results are past the limit of {limits.WORKING_IN_POST:,} characters. "
                "Ask for the rest in another post."
            )
