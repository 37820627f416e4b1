"""Putting something else in an entry's place in the story.

The state is wound back to just before that place, the correction is made, and the later entries are laid on top
again. One that no longer fits is done again with its own dice, but only on the GM's word. Taking a correction back
brings back all that it replaced, as it was, wherever that still fits.
"""

from msgspec.structs import replace

from pbp.errors import RequestError
from pbp.names import listed
from pbp.play import changed_rules, holding, reopening, rounds, time, turns
from pbp.play.answers import answer_by_standing_orders, with_answer
from pbp.play.commands import Amend, Undo
from pbp.play.entries import Correction, Event, Place, title
from pbp.play.explaining import explain, numbers
from pbp.play.origin import Origin
from pbp.play.play import Play
from pbp.play.redoing import bring_back, fits, repeat, rules_for
from pbp.play.scene import is_of_fight
from pbp.play.state import Change, inverse
from pbp.play.telling import news_of_correction, tell
from pbp.play.waits import is_of_calls, undoable
from pbp.remedies import Remedy
from pbp.rules.effects import Choice, Spawns
from pbp.rules.orders import Order, Result
from pbp.rules.rulebook import Rules
from pbp.rules.shared import SHARED
from pbp.rules.sheets import BadValue


class Reworking:
    def __init__(self, play: Play, target: Event, command: Amend | Undo, origin: Origin) -> None:
        self._play = play
        self._target = target
        self._command = command
        self._origin = origin
        self._place = target.sealed.place
        self._mark = play.state.mark()
        self._first = len(play.log.events)
        self._seen_before = play.roster.in_view()
        self._later = play.archive.changing_after(self._place)
        self._originals: dict[int, Event] = {}
        """By the number of a replayed entry, what stood in its place before, and is to come back."""
        self._remade: dict[Place, Event | None] = {}
        """What now stands in each place that has been reworked, if anything does."""
        self._suspended_turns: list[str] = []
        self._notes: list[str] = []
        self._newly_begun: list[str] = []
        self._newly_spawned: list[tuple[Event, list[Spawns]]] = []
        self._newly_asked: list[Choice] = []
        self._has_replayed = False
        self._rules_have_changed = False

    def replace_with(self, order: Order | None, *, like: Event) -> None:
        """Put `order` in the target's place, with the dice and the rules of `like`, or put nothing there."""
        target = self._target
        beside = [event for event in self._later if event.sealed.position == target.sealed.position]
        rewinds_scene = self._may_rewind_scene(order, beside)
        if order and not rewinds_scene:
            self._suspended_turns = self._play.scene.suspended_turns()
        if target.sealed.scene_changes and not rewinds_scene and target.sealed.order is None:
            raise RequestError(
                f"Play has moved on since #{target.number}. Undo the later entries first, the last one first."
            )
        followers = [event for event in beside if rewinds_scene or _are_one_moment(target, event)]
        if order is None and not rewinds_scene:
            followers += filter(self._came_of_target, beside)
        returning = []
        if target.entry.kind == "undo" and order and not rewinds_scene:
            reopening.withdraw_question(self._play, target)
            returning = [one for one in self._taken_along() if self._came_of_target(one) or _was_begun_by(like, one)]
        self._wind_back()
        made = self._put_in_place(order, like, followers, rewinds_scene=rewinds_scene)
        # An earlier correction may have spawned copies, which are then not beside the target.
        copies = [event for event in self._later if event.sealed.spawned and event not in beside]
        if rewinds_scene:
            followers += [event for event in copies if _was_begun_by(target, event)]
        else:
            begun = [event for event in (*beside, *copies) if _was_begun_by(target, event)]
            followers += [event for event in begun if not _was_begun_by(made, event)]
            self._note_lacking_copies(made, [*begun, *returning])
            self._newly_begun = [moment for moment in made.sealed.begins if moment not in like.sealed.begins]
        self._take_place_of(made, followers)
        self._lay_on_top(self._later_without(followers), returning=returning)
        if not rewinds_scene:
            self._reopen(made)
        self._finish(made, may_have_felled=order is not None)

    def _may_rewind_scene(self, order: Order | None, beside: list[Event]) -> bool:
        """The turn goes back only if nothing has moved it since. `beside` are the entries that the target set off."""
        # Going back would have the answers given afresh, without what their givers have spent on them since.
        if order and any(event.sealed.order and event.sealed.order.reactions for event in beside):
            return False
        if changes := self._target.sealed.scene_changes:
            return self._still_hold(changes)
        return self._was_answered_at_once(beside)

    def _taken_along(self) -> list[Event]:
        """Where the target is a correction, list what it took back besides the entry that it replaced."""
        return self._play.archive.events(self._target.sealed.voids[1:])

    def _note_lacking_copies(self, made: Event, standing: list[Event]) -> None:
        there = [event.sealed.spawned for event in standing]
        if lacking := [spawn for spawn in made.sealed.spawns if (made.sealed.place, spawn) not in there]:
            self._newly_spawned.append((made, lacking))

    def _reopen(self, made: Event) -> None:
        """The scene stays as it is, but for what the correction is owed."""
        if made.entry.kind == "undo":
            reopening.ask_again(self._play, self._target)
        if names := reopening.give_turns_back(self._play, self._target, made):
            self._notes.append(f"The turn goes back to {listed(names)}, who need not have lost it.")
        elif any(map(is_of_fight, self._target.sealed.scene_changes)):
            self._notes.append("The fight has moved on since, so the turn stays where it is.")
        if names := reopening.lost_earlier_turns(self._play, self._target, made):
            self._notes.append(
                f"{listed(names)} need not have lost a turn in a round that is over. "
                "The GM can make up for it by acting for them out of turn, with waive."
            )
        self._newly_asked = [waiting.choice for waiting in self._play.waits.choices() if waiting.since >= made.number]

    def take_back_correction(self) -> None:
        """The target is a correction. Restore what it replaced, and what its replay did."""
        archive = self._play.archive
        earlier, *taken_along = [archive.events([number])[0] for number in self._target.sealed.voids]
        made_with = self._made_with_target()
        replays = [event for event in made_with if event.sealed.voids and self._stands(event)]
        self._originals = {event.number: archive.events([event.entry.replaces])[0] for event in replays}
        later = {event.number: event for event in (*self._later, *replays)}
        self._later = sorted(later.values(), key=lambda event: event.sealed.place)
        followers = [event for event in made_with if not event.sealed.voids]
        correction = self._target.sealed.correction
        if correction and self._is_as_left(correction, followers):
            self._reverse(correction, followers, earlier, taken_along)
        elif earlier.entry.kind == "undo" or earlier.sealed.order:
            self.replace_with(earlier.sealed.order, like=earlier)
        else:
            raise RequestError(f"#{earlier.number} cannot be brought back. Ask for it afresh.")

    def _made_with_target(self) -> list[Event]:
        """List the other entries of the request that made the target, unless the target is only one of its replays."""
        origin = self._target.entry.origin
        of_post = self._play.archive.events_of(origin.post)
        first, *others = [event for event in of_post if event.entry.origin.slot == origin.slot]
        return others if first.number == self._target.number else []

    def _stands(self, event: Event) -> bool:
        standing = self._play.archive.standing_at(event.sealed.place)
        return standing is not None and standing.number == event.number

    def _still_hold(self, changes: list[Change]) -> bool:
        return all(self._play.state.get(change.thing, change.key) == change.after for change in changes)

    def _was_answered_at_once(self, beside: list[Event]) -> bool:
        """A question that is asked and answered in one request leaves no mark on the scene."""
        sealed = self._target.sealed
        if sealed.step or not (sealed.waited_for and sealed.order and sealed.order.action):
            return False
        # Done afresh, it would take a turn in a fight that has begun since.
        if not {sealed.character, *sealed.waited_for.split(",")}.isdisjoint(self._play.scene.fighters):
            return False
        return set(sealed.waited_for.split(",")) <= {event.sealed.character for event in beside if event.sealed.order}

    def _came_of_target(self, event: Event) -> bool:
        """Tell whether the target is an answer, and this is the action going on after it."""
        order = event.sealed.order
        return order is not None and order.resumed is not None and order.resumed.answered_at == self._place

    def _is_as_left(self, correction: Correction, followers: list[Event]) -> bool:
        """Tell whether the scene, and the story up to the target, are as that correction left them."""
        if self._play.archive.has_newer_before(self._place, self._target.number):
            return False
        return self._still_hold(correction.scene) and all(map(self._stands, followers))

    def _reverse(
        self, correction: Correction, followers: list[Event], earlier: Event, taken_along: list[Event]
    ) -> None:
        play = self._play
        self._wind_back()
        play.state.apply(inverse(correction.scene))
        made = bring_back(play, earlier, self._origin)
        self._take_place_of(made, followers)
        if made.entry.kind == "undo":
            holding.drop_due(play, "the GM has taken the turn back")
        self._lay_on_top(self._later_without(followers), returning=taken_along)
        self._finish(made, may_have_felled=self._has_replayed)

    def _wind_back(self) -> None:
        roster = self._play.roster
        changes = [change for event in (self._target, *self._later) for change in event.sealed.own_changes]
        for character in dict.fromkeys(change.thing for change in changes):
            if character in roster.records and roster.records[character].gone:
                raise RequestError(f"{roster.name(character)}'s sheet is missing. Put its file back, and try again.")
            roster.sheet(character)
        self._play.state.apply(inverse(changes))
        self._hide_again(self._target)

    def _hide_again(self, event: Event) -> None:
        """A hidden tracker that comes back is hidden, even if an open one has had its name since."""
        self._play.veils.add(SHARED, event.sealed.hidden_removed)

    def _put_in_place(self, order: Order | None, like: Event, followers: list[Event], *, rewinds_scene: bool) -> Event:
        play = self._play
        target = self._target
        count = len(play.log.events)
        restores_scene = rewinds_scene and target.entry.kind != "undo"
        with play.attempt(self._place):
            if restores_scene:
                play.state.apply(inverse(target.sealed.scene_changes))
            if order is None:
                self._note_undone()
            else:
                self._redo(order, [like, *followers, *self._taken_along()], rewinds_scene=rewinds_scene)
        made = play.log.events[count]
        # Undoing this later must lead back to before the action, not to after its first version.
        if order is not None and restores_scene:
            firsts = {(one.thing, one.key): one for one in made.sealed.scene_changes + target.sealed.scene_changes}
            from_start = [replace(one, after=play.state.get(one.thing, one.key)) for one in firsts.values()]
            made.sealed.set_scene_changes(from_start)
        elif order is not None and not made.sealed.scene_changes:
            made.sealed.set_scene_changes(target.sealed.scene_changes)
        return made

    def _note_undone(self) -> None:
        target = self._target
        label = self._command.label if isinstance(self._command, Undo) else ""
        account = Result(verdict=f"The GM undoes {title(target.entry)}", label=label)
        made = self._play.note("undo", account, self._origin, secret=target.entry.secret)
        made.sealed.player = target.player
        if target.sealed.account:
            made.sealed.account = replace(account, verdict=f"The GM undoes {title(target.for_gm())}")
        holding.drop_due(self._play, "the GM has taken the turn back")

    def _redo(self, order: Order, earlier: list[Event], *, rewinds_scene: bool) -> None:
        play = self._play
        old = earlier[0]
        origin = replace(self._origin, private=old.entry.origin.private or self._origin.private)
        if old.sealed.order and order.occasion:
            # The amended roll itself keeps its dice, even if it is given to another character.
            given_over = replace(old.sealed, order=replace(old.sealed.order, actor=order.actor))
            earlier = [replace(old, sealed=given_over), *earlier[1:]]
        with play.under(self._rules_for(old)), play.doing_again(earlier):
            if rewinds_scene:
                # The call that the action answered stays answered.
                play.state.apply(filter(is_of_calls, old.sealed.scene_changes))
                turns.act(play, order, origin, called=True)
            else:
                repeat(play, old, order, origin)

    def _rules_for(self, event: Event) -> Rules:
        self._rules_have_changed |= event.sealed.rules != self._play.todays_rules.version
        if self._command.todays_rules:
            changed_rules.check_todays_rules_read(self._play, event, self._mark)
        return rules_for(self._play, event, todays=self._command.todays_rules)

    def _take_place_of(self, made: Event, followers: list[Event]) -> None:
        made.entry.replaces = self._target.number
        made.sealed.voids = [event.number for event in (self._target, *followers)]
        self._remade = {event.sealed.place: None for event in filter(self._came_of_target, followers)}
        self._remade[self._place] = made
        if made.entry.kind == "undo":
            for place in self._remade:
                for waiting in self._play.waits.suspended_at(place):
                    self._play.waits.stop_waiting(waiting)
        if told := [event for event in followers if event.entry.kind != "upkeep" and not event.entry.origin.private]:
            self._notes.insert(0, f"This also takes back {numbers(told)}.")

    def _later_without(self, followers: list[Event]) -> list[Event]:
        taken_back = {event.number for event in followers}
        return [event for event in self._later if event.number not in taken_back]

    def _lay_on_top(self, standing: list[Event], *, returning: list[Event]) -> None:
        """`returning` are entries that went with the one which has just been brought back."""
        state = self._play.state
        returns = {event.number for event in returning}
        misfits = []
        for event in sorted([*standing, *returning], key=lambda event: event.sealed.place):
            original = self._originals.get(event.number)
            if event.number in returns:
                self._bring_back_or_replay(event)
            elif original and (self._command.replay or fits(self._play, original)):
                _replaces(self._bring_back_or_replay(original), event)
            elif fits(self._play, event) and not self._has_lost_its_cause(event):
                state.apply(event.sealed.own_changes)
            elif self._command.replay or self._came_of_target(event):
                _replaces(self._replay(event), event)
            else:
                misfits.append(event)
                state.apply(event.sealed.own_changes)
        if misfits:
            raise RequestError(
                f"The same values were changed later, by {numbers(misfits)}. Nothing has been changed.",
                remedy=Remedy.REPLAY,
            )

    def _has_lost_its_cause(self, event: Event) -> bool:
        """Tell whether it follows from an entry as that was, or for a replay, whether its actor is now down."""
        if event.sealed.spawned and event.sealed.spawned[0] in self._remade:
            asker = self._remade[event.sealed.spawned[0]]
            return asker is None or not _was_begun_by(asker, event)
        order = event.sealed.order
        if order is None:
            return False
        if order.resumed and not self._remade.keys().isdisjoint((order.resumed.asked_at, order.resumed.answered_at)):
            return self._as_resumed_now(order) != order
        roster = self._play.roster
        had = event.sealed.used.get(order.actor, {}).get("conditions") or []
        is_down = bool(order.action) and not roster.can_act(order.actor) and had != roster.conditions(order.actor)
        return self._command.replay and is_down and not order.waived

    def _as_resumed_now(self, order: Order) -> Order | None:
        """Give an order with its question and its answer as they now stand, or None if either is gone."""
        resumed = order.resumed
        if resumed is None:
            return order
        if resumed.asked_at in self._remade:
            asking = self._remade[resumed.asked_at]
            choices = asking.sealed.suspended if asking else []
            choice = next((one for one in choices if one.asked == resumed.asked), None)
            if choice is None:
                return None
            resumed = replace(resumed, steps=choice.on_answer, kept=choice.kept)
        if resumed.answered_at and resumed.answered_at in self._remade:
            answer = self._remade[resumed.answered_at]
            if not (answer and answer.sealed.order and answer.sealed.order.actor == resumed.chooser):
                return None
            resumed = with_answer(resumed, answer)
        return replace(order, resumed=resumed)

    def _bring_back_or_replay(self, event: Event) -> Event:
        order = event.sealed.order
        if not fits(self._play, event) or (order and self._as_resumed_now(order) != order):
            return self._replay(event)
        made = self._remade[event.sealed.place] = bring_back(self._play, event, self._origin)
        return made

    def _replay(self, event: Event) -> Event:
        play = self._play
        rules = self._rules_for(event)
        self._has_replayed = True
        self._hide_again(event)
        try:
            with play.attempt(event.sealed.place), play.under(rules), play.doing_again([event]):
                order = event.sealed.order and self._as_resumed_now(event.sealed.order)
                if event.sealed.order and not order:
                    raise RequestError("Nothing waits for that answer any more.")
                if event.sealed.spawned and self._has_lost_its_cause(event):
                    raise RequestError("Nothing spawns that copy any more.")
                repeat(play, event, order, self._origin)
        except RequestError as error:
            with play.attempt(event.sealed.place):
                account = Result(verdict=f"Entry #{event.number} can no longer happen", notes=[error.public])
                play.note("undo", account, self._origin, secret=event.entry.secret).sealed.player = event.player
        made = self._remade[event.sealed.place] = play.log.last
        self._note_lacking_copies(made, self._later)
        made.sealed.set_scene_changes(event.sealed.scene_changes)
        return made

    def _finish(self, made: Event, *, may_have_felled: bool) -> None:
        play = self._play
        all_made = play.log.events[self._first :]
        voided = play.archive.events([number for event in all_made for number in event.sealed.voids])
        changed_rules.check_no_lost_name_changes(play, all_made, voided, self._mark)
        self._check_sheets_hold_today()
        if self._rules_have_changed and self._command.todays_rules:
            self._notes.append("The rules have changed since. This is worked out under today's, as the GM asked.")
        elif self._rules_have_changed:
            self._notes.append("The rules have changed since. This is worked out under those of its day.")
        notes = explain(play, made, self._target, self._notes, since=self._mark, seen_before=self._seen_before)
        self._carry_on(all_made, voided)
        with play.attempt():
            rounds.end_if_spent(play, self._suspended_turns, self._origin, have_acted=True)
            if may_have_felled or not all(map(play.roster.values, play.scene.fighters)):
                rounds.pass_over_unable(play, self._origin)
        made.sealed.correction = Correction(undoable(play.state.changes_since(self._mark)), notes)

    def _carry_on(self, made: list[Event], voided: list[Event]) -> None:
        """What the correction newly sets off happens now, and not at its place in the story."""
        play = self._play
        count = len(play.log.events)
        with play.attempt():
            answer_by_standing_orders(play, self._newly_asked, self._origin)
            for message in news_of_correction(voided, made):
                tell(play, message, self._origin)
            for asker, spawns in self._newly_spawned:
                time.spawn(play, asker, spawns, self._origin)
            for moment in self._newly_begun:
                time.come_for_all(play, moment, self._origin)
            time.follow_up(play, count, self._origin)
            if len(play.log.events) > count:
                rounds.move_on(play, self._origin)

    def _check_sheets_hold_today(self) -> None:
        play = self._play
        is_under_old_rules = self._rules_have_changed and not self._command.todays_rules
        is_old = self._target.sealed.rules != play.todays_rules.version
        try:
            changed_rules.check_sheets_hold_today(play, self._mark, ranges_too=is_under_old_rules or is_old)
        except BadValue as error:
            if is_under_old_rules:
                raise RequestError(
                    "The rules of that day give a value that today's do not allow.", remedy=Remedy.USE_TODAYS_RULES
                ) from error
            raise RequestError(
                "That would bring back a value that today's rules do not allow. Put the sheet right with set instead."
            ) from error


def _are_one_moment(one: Event, other: Event) -> bool:
    """A day or a rest may take several entries."""
    first, second = one.sealed.order, other.sealed.order
    return first is not None and second is not None and bool(first.among) and first.moment == second.moment


def _was_begun_by(action: Event, event: Event) -> bool:
    """Tell whether it is a moment that the action began, or the coming of a copy that it spawned."""
    if event.sealed.spawned:
        place, spawn = event.sealed.spawned
        return place == action.sealed.place and spawn in action.sealed.spawns
    return event.sealed.order is not None and event.sealed.order.moment in action.sealed.begins


def _replaces(made: Event, old: Event) -> None:
    made.entry.replaces = old.number
    made.sealed.voids = [old.number]
