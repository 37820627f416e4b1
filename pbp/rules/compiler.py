"""Turning steps as they are written, each of which may do several things, into verbs."""

from collections.abc import Iterator

from pbp.dice.values import exact
from pbp.rules import verbs
from pbp.rules.loops import Each, Repeat
from pbp.rules.moments import split_length
from pbp.rules.program import Block, Cost, Formula, Modification, Script, Text, Verb, compile_formula, compile_text
from pbp.rules.revising import Way
from pbp.rules.schema import Action, Condition, Modifier, Step
from pbp.rules.source import Source


def optional_formula(written: str | float | None, within: Source, key: str) -> Formula | None:
    return None if written is None or written == "" else compile_formula(written, within.at(key))


def modifications(modifiers: list[Modifier], source: Source) -> list[Modification]:
    # An empty one stands in for one whose fault has been reported.
    return [modification(one, source.at(place)) for place, one in enumerate(modifiers) if one != Modifier()]


def modification(modifier: Modifier, source: Source) -> Modification:
    edges = {True: modifier.advantage, False: modifier.disadvantage}
    return Modification(
        on=_as_list(modifier.on),
        against=_as_list(modifier.against),
        of=_as_list(modifier.of),
        when=optional_formula(modifier.when, source, "when"),
        add=optional_formula(modifier.add, source, "add"),
        times=exact(modifier.times),
        edges=tuple(edge for edge, is_given in edges.items() if is_given),
        kind=modifier.kind,
        source=source,
    )


def _as_list(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


class Compiler:
    def __init__(self) -> None:
        self.answers: set[str] = set()
        """The actions that the steps so far wait for."""
        self.on_answers: dict[str, Block] = {}

    def action(self, action: Action, source: Source, defaults: dict[str, Formula]) -> Script:
        return Script(
            steps=self.block(action.steps, source.at("steps")),
            verdicts={
                True: compile_text(action.success, source.at("success")),
                False: compile_text(action.failure, source.at("failure")),
                None: compile_text(action.does, source.at("does")),
            },
            heading=compile_text(action.heading, source.at("heading")),
            creates=optional_formula(action.creates, source, "creates"),
            defaults=defaults,
            costs=[
                Cost(
                    compile_formula(place, source.at("costs", place)),
                    compile_formula(amount, source.at("costs", place)),
                )
                for place, amount in action.costs.items()
            ],
        )

    def condition(self, name: str, condition: Condition, source: Source) -> Script:
        does = compile_text(condition.does or f"is {name}", source.at("does"))
        steps = self.block(condition.each_turn, source.at("each_turn"))
        at = self.hooks(condition.at, source.at("at"))
        return Script(steps=steps, verdicts=dict.fromkeys((True, False, None), does), at=at)

    def hooks(self, hooks: dict[str, list[Step]], source: Source) -> dict[str, Block]:
        return {moment: self.block(steps, source.at(moment)) for moment, steps in hooks.items()}

    def block(self, steps: list[Step], source: Source) -> Block:
        return Block(tuple(self._step(step, source.at(place)) for place, step in enumerate(steps)))

    def _step(self, step: Step, source: Source) -> Verb:
        when = optional_formula(step.when, source, "when")
        unless = optional_formula(step.unless, source, "unless")
        found = [
            *_changing(step, source),
            *self._inner(step, source),
            *_concluding(step, source, self._on_answer(step, source)),
        ]
        self.answers.update(step.answers)
        return verbs.Guarded(source, when, unless, bool(step.outcome or step.degree), step.quiet, tuple(found))

    def _on_answer(self, step: Step, source: Source) -> str:
        if not step.on_answer:
            return ""
        place = ".".join(map(str, source.keys))
        self.on_answers[place] = self.block(step.on_answer, source.at("on_answer"))
        return place

    def _inner(self, step: Step, source: Source) -> Iterator[Verb]:
        if not (step.do or step.then):
            return
        is_property = "." in step.do
        yield verbs.Do(
            source=source.at("do"),
            sequence="" if is_property else step.do,
            steps_of=compile_formula(step.do, source.at("do")) if is_property else None,
            then=self.block(step.then, source.at("then")),
            given={name: compile_formula(value, source.at("with", name)) for name, value in step.given.items()},
            label=_label(step, source),
            who=optional_formula(step.who, source, "who"),
            each=_loop(step, source),
        )


def _loop(step: Step, source: Source) -> Each | Repeat | None:
    if step.repeat != "":
        until = optional_formula(step.until, source, "until")
        return Repeat(step.each, compile_formula(step.repeat, source.at("repeat")), until)
    return Each(step.each, compile_formula(step.among, source.at("in"))) if step.each else None


def _label(step: Step, source: Source) -> Text:
    return compile_text(step.label, source.at("label")) if step.label else Text()


def _let(step: Step, source: Source) -> Verb:
    value = compile_formula(step.be, source.at("be"))
    who, _, name = step.let.rpartition(".")
    if who:
        return verbs.LetFor(compile_formula(who, source.at("let")), name, value, _label(step, source))
    return verbs.Let(name, value, _label(step, source))


def _changing(step: Step, source: Source) -> Iterator[Verb]:
    """Give the verbs that come before a step's inner steps."""
    label = _label(step, source)
    to = optional_formula(step.to, source, "to")
    origin = optional_formula(step.source, source, "from")
    by = optional_formula(step.by, source, "by")
    count = optional_formula(step.count, source, "count")
    if step.need:
        yield verbs.Need(compile_formula(step.need, source.at("need")), compile_text(step.otherwise, source.at("else")))
    if step.let:
        yield _let(step, source)
    if step.set and to:
        yield verbs.Set(compile_formula(step.set, source.at("set")), to, label)
    if step.add != "" and to:
        yield verbs.Adjust(to, compile_formula(step.add, source.at("add")), 1, label, count)
    if step.take != "" and origin:
        yield verbs.Adjust(origin, compile_formula(step.take, source.at("take")), -1, label, count)
    if step.give:
        amount, unit = split_length(step.lasts) or (step.turns, "")
        length = optional_formula(amount, source, "lasts" if unit else "turns")
        yield verbs.Give(compile_formula(step.give, source.at("give")), to, length, unit, by)
    for condition in filter(None, _as_list(step.clear)):
        yield verbs.Clear(compile_formula(condition, source.at("clear")), origin, by)
    if step.reroll:
        place = source.at("reroll")
        only = optional_formula(step.only, source, "only")
        yield verbs.RollAgain(compile_text(step.reroll, place), place, step.keep, only)
    if step.change:
        place = source.at("change")
        times = optional_formula(step.times, source, "times")
        # Beside another way to change it, `to` belongs to another verb.
        amounts: dict[Way, Formula | None] = {"by": by, "times": times} if by or times else {"to": to}
        for way, change in amounts.items():
            if change:
                yield verbs.ChangeRoll(compile_text(step.change, place), place, way, change)
    if step.shuffle:
        yield verbs.Shuffle(step.shuffle, source.at("shuffle"))


def _concluding(step: Step, source: Source, on_answer: str) -> Iterator[Verb]:
    """Give the verbs that come after a step's inner steps."""
    if step.degree:
        yield verbs.Grade(compile_formula(step.degree, source.at("degree")))
    if step.outcome:
        yield verbs.Decide(step.outcome)
    if step.critical:
        yield verbs.Critical()
    if step.verdict:
        yield verbs.SetVerdict(compile_text(step.verdict, source.at("verdict")))
    if step.say:
        yield verbs.Say(compile_text(step.say, source.at("say")))
    if step.tell:
        yield verbs.Tell(compile_text(step.tell, source.at("tell")), optional_formula(step.to, source, "to"))
    if step.wait_for:
        chooser = compile_formula(step.wait_for, source.at("wait_for"))
        standing_order = optional_formula(step.standing_order, source, "standing_order")
        yield verbs.WaitFor(chooser, step.answers, standing_order, on_answer, source.at("answers"))
    if step.spawn:
        count = optional_formula(step.count, source, "count")
        yield verbs.Spawn(compile_text(step.spawn, source.at("spawn")), count, step.side == "enemies")
    if step.begin:
        yield verbs.BeginMoment(step.begin, source.at("begin"))
    if step.leaves:
        yield verbs.Leave(compile_formula(step.leaves, source.at("leaves")))
    if step.keep_turn:
        yield verbs.KeepTurn()
    if step.stop:
        yield verbs.End()
