"""Understanding a roll: whose it is, its order, and whether it answers a call. No dice are thrown."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from pbp import limits
from pbp.dice.typed import standard
from pbp.errors import RequestError, Retold, SetupError
from pbp.markup.tags import FORCE
from pbp.names import fold, hint, listed, matches, shorten
from pbp.play import calls, running
from pbp.play.commands import AnswerCall, React, Roll
from pbp.play.feasibility import check_feasible
from pbp.play.scene_parts import Call
from pbp.requests import loose_words
from pbp.requests.actors import Actors
from pbp.requests.binding import Binder, whole_number
from pbp.requests.game_words import keys_of
from pbp.requests.parsing import LONGEST_LABEL, Parsed
from pbp.requests.prose import UnknownWords
from pbp.requests.second_choice import take_second_choice
from pbp.requests.verbs import VERBS
from pbp.rules.built_in import uses_sheet
from pbp.rules.orders import Order

Rolling = Roll | AnswerCall | React


class Member(Struct, frozen=True):
    """One of those whom a roll is for."""

    actor: str = ""
    """With none, it is the only one who can be meant."""
    new_name: str = ""
    """The name of a character whose sheet the action is to make."""
    readings: list[str] = []


class RollReader:
    """Understands one roll, for each character that it names."""

    def __init__(self, actors: Actors, parsed: Parsed) -> None:
        self._actors = actors
        self._parsed = parsed
        self._speaker = actors.speaker
        self._play = actors.play
        self._rules = actors.play.rules
        self._roster = actors.play.roster
        self._without_second_choice, self._typed_second_choice = take_second_choice(self._rules, parsed)

    @cached_property
    def _dice(self) -> str:
        parsed = self._parsed
        if not parsed.dice:
            return ""
        tag = "pbp" if parsed.verb else "roll"
        return standard(parsed.dice, self._play.dice_readings, lambda dice: replace(parsed, dice=dice).wording(tag))

    def repeated(self) -> list["RollReader"]:
        """Give a reader for each time that `times=` asks for an action. Plain dice repeat within one roll."""
        parsed = self._parsed
        action = self._rules.actions.get(parsed.action)
        times = [option for option in parsed.options if fold(option.key) == "times"]
        if action is None or len(times) != 1 or "times" in keys_of(action.arguments):
            return [self]
        count, _, rest = times[0].value.partition(" ")
        others = [option for option in parsed.options if option not in times]
        once = RollReader(self._actors, replace(parsed, options=others, words=f"{parsed.words} {rest}".strip()))
        return [once] * whole_number("times", count, limits.REPEATS)

    def members(self) -> tuple[list[Member], list[RequestError]]:
        """List each character once, however often it is named. A name that fails does not stop the others."""
        holders = self._parsed.macro_of
        if len(holders) > 1:
            raise self._actors.which(holders)
        if holders:
            return [Member(holders[0])], []
        if not self._parsed.who:
            return [Member()], []
        members: dict[str, Member] = {}
        errors = []
        for name in self._actors.split(self._parsed.who):
            try:
                member = self.member(name)
            except RequestError as error:
                errors.append(error)
            else:
                members.setdefault(member.actor, member)
        return list(members.values()), errors

    def member(self, name: str) -> Member:
        action = self._rules.actions.get(self._parsed.action)
        if action and action.creates and not self._roster.is_taken(name):
            # A new name may look like a slip of an old one, so the action is asked first whether it makes a sheet.
            newborn = Member(self._roster.new_id(name), new_name=name)
            if running.start(self._play, self.command(newborn).order, self._speaker.origin).run.creates():
                return newborn
        readings: list[str] = []
        return Member(self._actors.one(name, readings), readings=readings)

    def command(self, member: Member) -> Rolling:
        if member.new_name:
            return Roll(replace(self.order(member.actor), new_name=member.new_name))
        if member.actor:
            return self._for(member.actor, member.readings)
        parsed = self._parsed
        own = self._actors.own()
        if parsed.is_bare:
            called = [one for one in own if self._play.waits.calls(one)]
            if len(called) > 1:
                raise self._actors.which(called)
            return self._for(called[0] if called else "")
        needs_sheet = uses_sheet(self._dice) if parsed.dice else self._rules.needs_actor(parsed.action)
        if len(own) == 1 and (needs_sheet or not self._speaker.is_gm):
            return self._for(own[0])
        if not needs_sheet:
            return self._for("")
        if not own:
            raise self._nobodys()
        return self._for_one_of(own)

    def _nobodys(self) -> RequestError:
        # What is wrong with the words comes first, as they may be prose.
        if not self._parsed.options:
            self.order("")
        if self._speaker.acts_for_anyone:
            return RequestError(f"Whose roll is this? Add who=… {hint('', self._roster.names())}")
        broken = " A sheet cannot be read." if any(map(self._roster.fault, self._roster.everyone())) else ""
        return SetupError(f"No sheet names {self._speaker.name} as its player. The GM can add one.{broken}")

    def _for_one_of(self, own: list[str]) -> Rolling:
        """Choose the only one who can make the roll, or else who is waited for, or else whose turn it is."""
        possible = self._possible(own)
        choosers = [waiting.choice.chooser for waiting in self._play.waits.choices()]
        is_answer = self._parsed.action in self._rules.answers
        awaited = [
            one
            for one, command in possible.items()
            if isinstance(command, AnswerCall) or (is_answer and one in choosers)
        ]
        action = self._rules.actions.get(self._parsed.action)
        up = [one for one in possible if action and action.takes_turn and self._play.scenes.is_up(one)]
        for meant in (list(possible), awaited, up):
            if len(meant) == 1:
                return possible[meant[0]]
        raise self._actors.which(list(possible))

    def _possible(self, own: list[str]) -> dict[str, Rolling]:
        possible = {}
        errors = []
        for character in own:
            # A broken sheet must not hand the roll to the player's other character.
            self._roster.sheet(character)
            try:
                command = self._for(character)
                check_feasible(self._play, command.order)
            except RequestError as error:
                errors.append(error)
            else:
                possible[character] = command
        if not possible:
            raise errors[0]
        return possible

    def _for(self, actor: str, readings: Sequence[str] = ()) -> Rolling:
        open_calls = self._play.waits.calls(actor)
        if self._parsed.is_bare:
            if not open_calls:
                advice = self._instead_of_bare(actor)
                raise RequestError(f"The GM has called for no roll, so a bare tag has nothing to answer. {advice}")
            return self._answering(self.order(actor, readings, like=open_calls[0].order), open_calls[0])
        parsed = self._parsed
        if open_calls and not (parsed.action or parsed.dice or parsed.words):
            # It names no action, and only adds what the call left open.
            order = self.order(actor, readings, like=open_calls[0].order)
            return self._answering(order, calls.best_fit(order, open_calls) or open_calls[0])
        order = self.order(actor, readings)
        if order.action and self._rules.actions[order.action].reacts_to:
            return React(order)
        if open_calls and (call := calls.best_fit(order, open_calls)):
            return self._answering(order, call)
        return Roll(order, self._second_choice(actor))

    def _second_choice(self, actor: str) -> str:
        typed = self._typed_second_choice
        if not typed:
            return ""
        with self._play.scenes.within(self._roster.whereabouts(actor) or self._play.scene):
            return self._actors.names.one(typed, [], met=True)

    def _instead_of_bare(self, actor: str) -> str:
        own = [actor] if actor else self._actors.own()
        for waiting in self._play.waits.choices():
            if waiting.choice.chooser in own and not waiting.secret:
                return f"Write {listed([f'[roll {answer}]' for answer in waiting.choice.answers], 'or')}."
        usual = self._rules.actions.get(self._rules.header.default_action)
        if usual and not any(argument.required for argument in usual.arguments.values()):
            return f"For the usual roll, write [roll {self._rules.header.default_action}]."
        return "See [pbp help]."

    def _answering(self, order: Order, call: Call) -> AnswerCall:
        """Where the answer and the call differ, the GM has the last word."""
        called = call.order
        readings = list(order.readings)
        if self._speaker.is_gm:
            first, last = called, order
        else:
            first, last = order, called
            if overruled := [key for key, value in order.given.items() if called.given.get(key, value) != value]:
                readings.append(f"The GM's call (#{call.since}) decides {listed(overruled)}.")
        merged = replace(
            order,
            given=first.given | last.given,
            chosen_by=first.chosen_by | last.chosen_by,
            label=order.label or called.label,
            secret=order.secret or called.secret,
            waived=order.waived or called.waived,
            readings=readings,
        )
        return AnswerCall(merged, call.since)

    def order(self, actor: str, readings: Sequence[str] = (), *, like: Order | None = None) -> Order:
        """Make the order for one character. It is the same action or dice as `like`, if that is given."""
        # A name means whoever has it in the actor's own scene.
        with self._play.scenes.within(self._roster.whereabouts(actor) or self._play.scene):
            return self._order(actor, readings, like)

    def _order(self, actor: str, readings: Sequence[str], like: Order | None) -> Order:
        parsed = self._without_second_choice
        speaker = self._speaker
        name = like.action if like else parsed.action
        self._check_allowed(name)
        dice = self._dice or (like.dice if like else "")
        if not (dice or name):
            advice = hint(parsed.words.partition(" ")[0], self._rules.actions)
            raise self._with_other_ways(UnknownWords(f"Which action is this? {advice}"))
        binder = Binder(self._actors, name, actor)
        words = " ".join([parsed.words, *map(binder.take, parsed.options)])
        names_its_action = bool(like) or name != self._rules.header.default_action
        try:
            purpose = loose_words.place(binder, words, names_its_action=names_its_action)
        except UnknownWords as error:
            raise self._with_other_ways(error) from error
        except RequestError as error:
            if name in VERBS and parsed.is_pbp_tag and speaker.is_gm:
                raise Retold("", error, f"For pbp's own {name}, write [pbp {FORCE}{name} …].") from error
            raise
        is_always_secret = name in self._rules.actions and self._rules.actions[name].secret
        secret = parsed.secret or speaker.origin.private or is_always_secret
        return Order(
            action=name,
            dice=dice,
            actor=actor,
            given=binder.given,
            chosen_by={key: speaker.chooser for key in binder.given if binder.arguments[key].gm_decides},
            post=speaker.post,
            label=parsed.label or shorten(purpose, LONGEST_LABEL),
            secret=secret,
            sees_hidden=secret and speaker.is_gm,
            waived="waive" in parsed.flags,
            readings=[*readings, *parsed.readings, *binder.readings],
        )

    def _check_allowed(self, name: str) -> None:
        if "waive" in self._parsed.flags:
            self._speaker.must_be_gm("waive a requirement")
        if name in self._rules.actions and self._rules.actions[name].gm_only:
            self._speaker.must_be_gm(f"use {name}")

    def _with_other_ways(self, error: UnknownWords) -> UnknownWords:
        """Say what else to type, to one who asks for a roll that the game lacks."""
        if self._rules.header.fight.initiative and fold(self._parsed.words).removeprefix("for").startswith("init"):
            return UnknownWords(
                "Initiative is rolled for everyone when the GM starts a fight. "
                "To roll your own, give its dice, as in [roll 1d20+2 for=initiative]."
            )
        first = self._parsed.words.partition(" ")[0]
        if self._parsed.is_pbp_tag and first and not self._parsed.options:
            near = matches(first, [*VERBS, *self._rules.actions])
            advice = f"Did you mean {listed(near[:8], 'or')}?" if near else "[pbp help] lists what there is."
            return UnknownWords(f"“{shorten(first)}” is none of pbp's words, and nothing to roll here. {advice}")
        return UnknownWords(f"{error} For plain dice, write them as in [roll 2d6+3].")
