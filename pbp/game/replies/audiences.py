"""Who is told what: making the public reply, the private ones and the GM's notices out of a resolved post."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from pbp.game.posts.outcome import Outcome
from pbp.game.replies.rendering import Replies
from pbp.game.replies.status import by_scene, status_of
from pbp.markup.neutral import protect
from pbp.play.entries import Event, public_view, said_of_several
from pbp.play.problems import Problem
from pbp.play.scene_parts import Fight, Setting
from pbp.play.state import MAIN_SCENE, OPEN_SCENES, Change
from pbp.play.throwing import fingerprint
from pbp.rules.moments import is_a_break
from pbp.rules.passing_time import INITIATIVE
from pbp.rules.shared import SHARED
from pbp.store import outbox
from pbp.store.outbox import Audience, Reply, ReplyState
from pbp.store.session import Session


class ReplyWriter:
    def __init__(self, session: Session, outcome: Outcome, templates: Replies, state: ReplyState) -> None:
        self._session = session
        self._outcome = outcome
        self._templates = templates
        self._state: ReplyState = state
        self._replies: dict[tuple[Audience, str, str, str], Reply] = {}

    def replies(self) -> list[Reply]:
        for _, group in groupby(self._session.log.events, _shown_with):
            events = list(group)
            if _is_open_initiative(events[0]):
                rolls = [public_view(event.entry) for event in self._by_initiative(events)]
                self._add_result("public", "", events[0], self._templates.initiative(rolls))
            elif len(events) > 1:
                self._add_result("public", "", events[0], self._templates.roll_call([one.entry for one in events]))
            else:
                self._add_entry(*events)
        for problem in self._outcome.new_problems:
            if problem.public:
                shown = replace(problem, request="" if problem.secret else problem.request, message=problem.public)
                self._add_problem("public", "", problem, shown)
            if problem.secret and self._outcome.record.source != "command":
                shown = replace(problem, message=problem.to_asker or problem.message)
                self._add_problem("private", problem.author, problem, shown)
        news = [str(problem.with_request) for problem in self._outcome.new_problems if problem.is_news_for_gm]
        if notices := [*self._outcome.notices, *news]:
            notice = self._reply("gm", "", self._outcome.record.key, MAIN_SCENE)
            notice.state = "draft"
            notice.blocks += map(protect, notices)
        return list(self._replies.values())

    def _add_entry(self, event: Event) -> None:
        entry = event.entry
        if entry.kind == "status" and not self._has_status_to_show(event):
            # The entry itself prints nothing, so the request would go unanswered.
            entry = replace(entry, kind="note", account=replace(entry.account, notes=["There is nothing to show."]))
        if not entry.origin.private:
            block = self._templates.entry(public_view(entry))
            self._add_result("public", "", event, block)
            if block and not entry.secret:
                self._tell_other_scenes(event, block)
        if entry.secret:
            # Each secret goes to whoever asked for it, who need not be this post's author. The GM sees them all.
            asker = "" if entry.kind in ("effect", "upkeep") else event.sealed.player or entry.origin.author
            self._add_result("private", asker, event, self._templates.entry(entry))

    def _has_status_to_show(self, event: Event) -> bool:
        session = self._session
        here = session.scenes.get(event.sealed.in_scene)
        casts = by_scene(session, event.sealed.shows, here)
        casts.setdefault(here.id, [])
        statuses = [status_of(session, session.scenes.get(scene), cast) for scene, cast in casts.items()]
        return any(self._templates.render("status", status=status) for status in statuses)

    def _tell_other_scenes(self, event: Event, block: str) -> None:
        """A day, or a rest of several scenes, is told in each of them, and so is a correction of it."""
        session = self._session
        if not session.scenes.are_several:
            return
        order = session.thrower.versions(event)[-1].sealed.order
        if order is None or not (is_a_break(order.moment) or order.moment in session.rules.header.moments):
            return
        players = filter(session.roster.player, order.among)
        for scene in dict.fromkeys(session.scenes.of(one).id for one in players):
            if scene != event.sealed.in_scene:
                reply = self._reply("public", "", self._outcome.record.key, scene)
                reply.thread = self._thread_of(scene) or self._common_thread()
                reply.has_results = True
                reply.blocks.append(block)

    def _common_thread(self) -> str:
        """Give the thread of the scenes that have none of their own: the one that asked, unless that is a scene's."""
        asking = self._outcome.record.thread
        threads = [asking, *self._session.threads]
        return next((thread for thread in threads if not self._session.scenes.in_thread(thread)), asking)

    def _by_initiative(self, events: list[Event]) -> list[Event]:
        fight = self._session.scenes.get(events[0].sealed.in_scene).last_fight
        places = {character: place for place, character in enumerate(fight.initiative if fight else ())}
        return sorted(events, key=lambda event: places.get(event.sealed.character, 0))

    def _reply(self, audience: Audience, recipient: str, post: str, scene: str) -> Reply:
        session = self._session
        if (audience, recipient, post, scene) not in self._replies:
            own_thread = self._thread_of(scene)
            reply = Reply(
                state=self._state,
                audience=audience,
                recipient=recipient,
                post=post,
                thread=own_thread or self._outcome.record.thread,
                is_for_scenes_thread=bool(own_thread),
                scene=scene,
                head=session.log.head,
                time=int(session.clock()),
            )
            if audience == "public":
                reply.seal = outbox.seal(
                    fingerprint(session.thrower.keys["public"]), session.log.head, session.head_hash
                )
                self._choose_whom_to_show(reply)
            self._replies[audience, recipient, post, scene] = reply
        return self._replies[audience, recipient, post, scene]

    def _thread_of(self, scene: str) -> str:
        """Give a scene's own thread, if it has one. The word that it has ended still goes there."""
        session = self._session
        setting = session.scenes.get(scene).setting
        if setting is None:
            changes = [change for event in session.log.events for change in event.sealed.scene_changes]
            ended = [change.before for change in changes if (change.thing, change.key) == (OPEN_SCENES, scene)]
            setting = next((one for one in ended if isinstance(one, Setting)), None)
        return setting.thread if setting and setting.thread in session.threads else ""

    def _scene_of(self, problem: Problem) -> str:
        """A player is answered where their character is, and anyone else along with the post's results."""
        session = self._session
        told = [event.sealed.in_scene for event in session.log.events]
        own = [session.scenes.of(character).id for character in session.roster.played_by(problem.author)]
        here = [scene.id for scene in session.scenes.in_thread(self._outcome.record.thread)]
        candidates = [scene for scene in own if scene in told or scene in here] or own or told or here
        return next(iter(candidates), MAIN_SCENE)

    def _add_result(self, audience: Audience, recipient: str, event: Event, block: str) -> None:
        reply = self._reply(audience, recipient, self._outcome.record.key, event.sealed.in_scene)
        reply.has_results = True
        if block:
            reply.blocks.append(block)

    def _add_problem(self, audience: Audience, recipient: str, problem: Problem, shown: Problem) -> None:
        """What a post's record holds may be overtaken, so it is stored where it will be looked for: with that post."""
        outcome = self._outcome
        is_own = problem.post == outcome.record.key
        on_record = outcome.record.current_problems() if is_own else outcome.others.get(problem.post, [])
        may_be_overtaken = problem in on_record
        if problem.held and not may_be_overtaken:
            # It was held and let go within this one post.
            return
        post = problem.post if may_be_overtaken else outcome.record.key
        reply = self._reply(audience, recipient, post, self._scene_of(problem))
        if may_be_overtaken:
            reply.problems[len(reply.blocks)] = problem
        reply.blocks.append(self._templates.render("problem", problem=shown))

    def _choose_whom_to_show(self, reply: Reply) -> None:
        """Show whoever was asked after, and outside a fight, those in view who have just fought or been changed."""
        session, scene = self._session, reply.scene
        eventful = [event for event in session.log.events if event.sealed.shows or event.sealed.changes]
        if not eventful:
            reply.shows = []
            return
        public = [event for event in eventful if not event.entry.secret and event.sealed.in_scene == scene]
        shown = [one for event in public for one in event.sealed.shows]
        changed = {change.thing for event in public for change in self._seen_to_change(event)}
        changed.update(one for event in public for one in _released_by(event))
        if at_peace := {one for one in changed if not session.scenes.of(one).fight and session.roster.is_in_view(one)}:
            unasked = [one for one in session.roster.everyone() if one in at_peace and one not in shown]
            reply.shows_while_here = [one for one in unasked if session.scenes.of(one).id == scene]
            shown += unasked
        if SHARED in changed:
            shown.append(SHARED)
        reply.shows = list(dict.fromkeys(shown))

    def _seen_to_change(self, event: Event) -> Iterator[Change]:
        """To show just those whose secret values a dawn has cleared would tell who had acted in the night."""
        roster = self._session.roster
        for change in event.sealed.own_changes:
            is_another_players = change.thing != event.sealed.character and roster.player(change.thing)
            if not (is_another_players and roster.is_hidden(change.thing, change.key)):
                yield change


def _released_by(event: Event) -> Iterator[str]:
    """List the fighters of any fight that an entry has brought to its end."""
    for change in event.sealed.scene_changes:
        before, after = change.before, change.after
        if isinstance(before, Fight) and not before.over and (not isinstance(after, Fight) or after.over):
            yield from before.all_who_fought


def _is_open_initiative(event: Event) -> bool:
    entry, order = event.entry, event.sealed.order
    is_initiative = (order.moment == INITIATIVE) if order else (entry.kind == "fight" and bool(entry.rules))
    return is_initiative and not (entry.secret or entry.replaces)


def _shown_with(event: Event) -> tuple[int, str, str]:
    """One moment's initiative rolls share a list, and those who come in or are called together share a line."""
    if _is_open_initiative(event):
        return event.sealed.position, event.sealed.in_scene, INITIATIVE
    if event.sealed.order is None and (verdict := said_of_several(event.entry)):
        return event.sealed.position, event.sealed.in_scene, verdict
    return event.number, "", ""
