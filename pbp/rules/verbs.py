"""What steps can do. Each verb checks itself when the rules are loaded, and runs itself in play."""

from collections import Counter
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from pbp import limits
from pbp.dice.rolled import Fact, Literal
from pbp.dice.tree import Name
from pbp.dice.values import name_of, names_in, number, plain, spell
from pbp.errors import FormulaError, SetupError
from pbp.names import fold
from pbp.rules.checker import Checker
from pbp.rules.effects import Begins, Choice, KeepsTurn, Leaves, Renews, Spawns, Tells
from pbp.rules.engine import Run, Stop
from pbp.rules.functions import EACH_MEMBER
from pbp.rules.keeping import kept_values
from pbp.rules.loops import Each, Repeat
from pbp.rules.narrative import worded
from pbp.rules.program import Block, Cell, Formula, Text, Verb
from pbp.rules.revising import Change, Reroll, Way
from pbp.rules.source import RuleFault, Source
from pbp.rules.things import Row, Steps
from pbp.rules.variables import Variable

_WAYS = {1: "gained", -1: "lost"}


class Guarded(Struct, frozen=True):
    """One step of a rule file: its verbs, and when they apply."""

    source: Source
    when: Formula | None
    unless: Formula | None
    has_outcome: bool
    is_quiet: bool
    verbs: tuple[Verb, ...]

    def check(self, checker: Checker) -> None:
        checker.formulas(self.when, self.unless)
        for verb in self.verbs:
            verb.check(checker)

    def run(self, run: Run) -> None:
        was_quiet = run.is_quiet
        run.is_quiet |= self.is_quiet
        try:
            run.names.spend()
            if self._applies(run):
                for verb in self.verbs:
                    verb.run(run)
        except FormulaError as error:
            raise RuleFault(self.source, str(error)) from error
        finally:
            run.is_quiet = was_quiet

    def _applies(self, run: Run) -> bool:
        if self.has_outcome and run.narrative.success is not None:
            return False
        if self.when and not run.test(self.when):
            return False
        return not (self.unless and run.test(self.unless))


class Need(Struct, frozen=True):
    test: Formula
    otherwise: Text

    def check(self, checker: Checker) -> None:
        checker.formulas(self.test)
        checker.texts(self.otherwise)

    def run(self, run: Run) -> None:
        # Only a trial, as for the odds, has no post. It is taken to have one that will do.
        if run.names.post is None and _reads_post(run, self.test):
            return
        if not run.test(self.test):
            run.refuse(run.fill(self.otherwise))


def _reads_post(run: Run, formula: Formula) -> bool:
    names = {fold(node.path[0]) for node in formula.mentions if isinstance(node, Name)}
    return "post" in names and not (run.rules.defines("post") or run.names.variables.get("post"))


class Let(Struct, frozen=True):
    name: str
    value: Formula
    label: Text

    def check(self, checker: Checker) -> None:
        checker.define(self.name)
        checker.modifiable.append(self.name)
        checker.formulas(self.value)
        checker.texts(self.label)
        if fold(self.name) in checker.rules.keys or self.name in checker.rules.header.shared:
            advice = (
                f'let only names a value for this action. To change the sheet, write set = "{self.name}", to = "…".'
            )
            checker.fault(self.value.source, advice)

    def run(self, run: Run) -> None:
        run.let(self.name, self.value, self.label)


class LetFor(Struct, frozen=True):
    """`let = "unit.roll"` names a value for one character."""

    who: Formula
    name: str
    value: Formula
    label: Text

    def check(self, checker: Checker) -> None:
        checker.define_part(self.name)
        checker.formulas(self.who, self.value)
        checker.texts(self.label)
        if checker.is_defined(self.name):
            advice = f'Choose another name, or to change the sheet, write set = "{self.who.written}.{self.name}".'
            checker.fault(self.who.source, f"the rules have a {self.name} already. {advice}")

    def run(self, run: Run) -> None:
        run.let_for(run.character(self.who), self.name, self.value, self.label)


class Set(Struct, frozen=True):
    place: Formula
    value: Formula
    label: Text

    def check(self, checker: Checker) -> None:
        checker.place(self.place)
        checker.formulas(self.value)
        checker.texts(self.label)

    def run(self, run: Run) -> None:
        place = run.place(self.place)
        label = run.label_of(place.name, place.character, self.label)
        value = run.measure(self.value, place.name, label).value
        field = run.rules.of(place.character).field_of(place.key)
        wants_name = field is not None and field.kind == "text" and not isinstance(plain(value), str)
        run.sheets.write(place.character, place.key, name_of(value) if wants_name else plain(value))


class Adjust(Struct, frozen=True):
    """`add`, or with a sign of -1, `take`."""

    place: Formula
    amount: Formula
    sign: int
    label: Text
    count: Formula | None
    """How many of each name, for a list."""

    def check(self, checker: Checker) -> None:
        checker.place(self.place)
        checker.formulas(self.amount, self.count)
        checker.texts(self.label)

    def run(self, run: Run) -> None:
        if run.is_running_sum(self.place.written):
            run.add_to_sum(self.place.written, run.measure(self.amount, self.place.written, self.label), self.sign)
            return
        place = run.place(self.place)
        label = run.label_of(f"{place.name} {_WAYS[self.sign]}", place.character, self.label)
        amount = run.measure(self.amount, place.name, label).value
        if self.count is None:
            run.sheets.adjust(place.character, place.key, amount, self.sign)
            return
        if not isinstance(place.value, list):
            raise RuleFault(self.count.source, f"count is for lists, and {self.place.written} is none. Leave it out.")
        count = max(int(number(run.measure(self.count, "how many").value)), 0)
        run.sheets.adjust_several(place.character, place.key, names_in(amount), count, self.sign)


class Give(Struct, frozen=True):
    condition: Formula
    to: Formula | None
    length: Formula | None
    unit: str
    """That of the length. With none, it is in turns."""
    by: Formula | None

    def check(self, checker: Checker) -> None:
        checker.formulas(self.condition, self.to, self.length, self.by)
        if self.length:
            checker.length(self.length.source, "lasts", self.unit)

    def run(self, run: Run) -> None:
        if condition := _condition(run, self.condition):
            character = run.character(self.to)
            length = int(number(run.measure(self.length, f"{self.unit or 'turn'}s").value)) if self.length else 0
            by = run.sheets.name(run.character(self.by))
            run.sheets.give(character, condition, by=by, length=length, unit=self.unit)
            run.effects.append(Renews(character, condition))


class Clear(Struct, frozen=True):
    condition: Formula
    holder: Formula | None
    by: Formula | None

    def check(self, checker: Checker) -> None:
        checker.formulas(self.condition, self.holder, self.by)

    def run(self, run: Run) -> None:
        by = run.character(self.by) if self.by else ""
        run.sheets.clear(run.character(self.holder), _condition(run, self.condition), by=by)


def _condition(run: Run, formula: Formula) -> str:
    value = run.evaluate(formula).value
    # A flag or a number may share its name with the condition that is meant.
    is_shadowed = formula.written in run.rules.conditions and not isinstance(plain(value), str)
    name = formula.written if is_shadowed else name_of(value)
    return next((condition for condition in run.rules.conditions if fold(condition) == fold(name)), name)


class Shuffle(Struct, frozen=True):
    deck: str
    source: Source

    def check(self, checker: Checker) -> None:
        checker.known(self.source, self.deck, checker.rules.header.decks)

    def run(self, run: Run) -> None:
        run.names.dealer.shuffle(self.deck)


class _Revise(Struct, frozen=True):
    name: Text
    """That of one of the roll's `let`s."""
    source: Source

    def check(self, checker: Checker) -> None:
        checker.texts(self.name)
        if self.name.parts == (self.name.written,):
            checker.revised.append((self.source, self.name.written))

    def _name_and_share(self, run: Run) -> tuple[str, str]:
        return fold(worded(run.fill(self.name), for_gm=True)), run.aimed_at[0] if run.aimed_at else run.order.actor


class ChangeRoll(_Revise, frozen=True):
    way: Way
    amount: Formula

    def check(self, checker: Checker) -> None:
        super().check(checker)
        checker.formulas(self.amount)

    def run(self, run: Run) -> None:
        name, about = self._name_and_share(run)
        amount = run.names.deferred(self.amount)
        run.revisions.append(Change(name=name, about=about, reaction=run.order.action, way=self.way, amount=amount))


class RollAgain(_Revise, frozen=True):
    keep: str
    only: Formula | None

    def check(self, checker: Checker) -> None:
        super().check(checker)
        checker.formulas_with([EACH_MEMBER], self.only)

    def run(self, run: Run) -> None:
        name, about = self._name_and_share(run)
        test = run.names.deferred(self.only) if self.only else None
        only = (lambda face: bool(plain(test(face).value))) if test else None
        run.revisions.append(Reroll(name=name, about=about, reaction=run.order.action, keep=self.keep, only=only))


class Do(Struct, frozen=True):
    """Inner steps: a sequence's or a property's, and then its own."""

    source: Source
    sequence: str
    steps_of: Formula | None
    then: Block
    given: dict[str, Formula]
    label: Text
    who: Formula | None
    each: Each | Repeat | None

    def check(self, checker: Checker) -> None:
        checker.known(self.source, self.sequence, checker.rules.program.sequences)
        checker.formulas(self.steps_of, self.who, *self.given.values())
        checker.texts(self.label)
        checker.block(self.then)
        for name in self.given:
            checker.define(name)
        if self.each:
            self.each.check(checker)

    def run(self, run: Run) -> None:
        block = Block(self._called(run).steps + self.then.steps)
        variables = run.names.variables
        loans = [variables.lend(name, run.variable(name, formula, self.label)) for name, formula in self.given.items()]
        inner = partial(self.each.repeat, run, block) if self.each else partial(run.run, block)
        try:
            run.names.acting_as(run.character(self.who), inner)
        finally:
            for loan in reversed(loans):
                variables.take_back(loan)

    def _called(self, run: Run) -> Block:
        found = run.evaluate(self.steps_of).value if self.steps_of else None
        return found.block if isinstance(found, Steps) else run.rules.program.sequences.get(self.sequence, Block())


class _Plain(Struct, frozen=True):
    """A verb with nothing in it that can be wrong."""

    def check(self, checker: Checker) -> None:
        pass


class Decide(_Plain, frozen=True):
    outcome: str

    def run(self, run: Run) -> None:
        run.narrative.success = self.outcome == "success"
        run.names.variables.let("outcome", Variable(Literal(self.outcome)))


class Critical(_Plain, frozen=True):
    def run(self, run: Run) -> None:
        run.narrative.critical = True
        run.names.variables.let("critical", Variable(Fact(True, label="critical")))


class Grade(Struct, frozen=True):
    """A degree of success: a table's row, whose cells do what the steps of the same names would."""

    row: Formula

    def check(self, checker: Checker) -> None:
        checker.define("degree")
        checker.formulas(self.row)

    def run(self, run: Run) -> None:
        row = run.choose(self.row, "result").value
        if not isinstance(row, Row) or row.cells.get("outcome") not in ("success", "failure"):
            raise RuleFault(self.row.source, 'A degree is a row of a table, with outcome = "success" or "failure".')
        run.names.variables.let("degree", Variable(Literal(row)))
        Decide(str(row.cells["outcome"])).run(run)
        if row.cells.get("critical") is True:
            Critical().run(run)
        if verdict := row.cells.get("verdict"):
            SetVerdict(_as_text(verdict)).run(run)
        if remark := row.cells.get("say"):
            run.say(_as_text(remark))


def _as_text(cell: Cell) -> Text:
    return Text(cell.written, (cell,)) if isinstance(cell, Formula) else Text(str(cell), (str(cell),))


class SetVerdict(Struct, frozen=True):
    text: Text

    def check(self, checker: Checker) -> None:
        checker.texts(self.text)

    def run(self, run: Run) -> None:
        run.verdict = replace(self.text, me=run.names.me)


class Say(Struct, frozen=True):
    text: Text

    def check(self, checker: Checker) -> None:
        checker.texts(self.text)

    def run(self, run: Run) -> None:
        run.say(self.text)


class Tell(Struct, frozen=True):
    """To put a hidden value into it is to tell that value."""

    text: Text
    to: Formula | None

    def check(self, checker: Checker) -> None:
        checker.texts(self.text)
        checker.formulas(self.to)

    def run(self, run: Run) -> None:
        listeners = run.characters(self.to) if self.to else [run.names.me]
        text = worded(run.fill_unexplained(self.text), for_gm=True)
        run.effects += [Tells(listener, text) for listener in listeners]


class WaitFor(Struct, frozen=True):
    chooser: Formula
    answers: list[str]
    standing_order: Formula | None
    on_answer: str
    source: Source

    def check(self, checker: Checker) -> None:
        checker.formulas(self.chooser, self.standing_order)
        for answer in self.answers:
            checker.known(self.source, answer, checker.rules.actions)
        if self.on_answer:
            for name in ("chooser", "answer", "answer_total", "answer_outcome"):
                checker.define(name)
            checker.block(checker.rules.program.on_answers[self.on_answer])

    def run(self, run: Run) -> None:
        order = run.order
        standing = spell(plain(run.measure(self.standing_order, "order").value)) if self.standing_order else ""
        choosers = run.characters(self.chooser)
        if self.on_answer and len({*choosers, *run.aimed_at}) > 1:
            # Otherwise each answer would have the tag's dice thrown for itself.
            run.roll_arguments()
        kept = kept_values(run) if self.on_answer else []
        asking = order.action or order.effect or order.moment.replace("_", " ")
        asker = order.actor or run.names.me
        asked = Counter((one.asker, one.chooser) for one in run.effects if isinstance(one, Choice) and one.on_answer)
        for chooser in choosers:
            repeat = asked[asker, chooser] if self.on_answer else 0
            run.effects.append(Choice(asker, chooser, asking, self.answers, standing, self.on_answer, kept, repeat))


class Spawn(Struct, frozen=True):
    name: Text
    count: Formula | None
    is_enemy: bool

    def check(self, checker: Checker) -> None:
        checker.texts(self.name)
        checker.formulas(self.count)

    def run(self, run: Run) -> None:
        original = self._original(run)
        count = int(number(run.measure(self.count, "how many").value)) if self.count else 1
        earlier = sum(isinstance(effect, Spawns) for effect in run.effects)
        if earlier + count > limits.COPIES:
            raise FormulaError(f"That is past the limit of {limits.COPIES} copies at once. Spawn fewer.")
        run.effects += [Spawns(original, run.names.me, self.is_enemy, earlier + place) for place in range(count)]

    def _original(self, run: Run) -> str:
        """Only the very name will do, as a like one may be another creature's."""
        words = run.fill(self.name)
        wanted = fold(worded(words, for_gm=True))
        cast = run.sheets.cast
        for character in cast.everyone():
            if fold(cast.name(character)) == wanted:
                return character
        raise SetupError(f"There is no sheet called “{worded(words, for_gm=False)}” to copy. The GM can add it.")


class BeginMoment(Struct, frozen=True):
    moment: str
    source: Source

    def check(self, checker: Checker) -> None:
        checker.known(self.source, self.moment, ["day", *checker.rules.header.moments])

    def run(self, run: Run) -> None:
        run.effects.append(Begins(self.moment))


class Leave(Struct, frozen=True):
    who: Formula

    def check(self, checker: Checker) -> None:
        checker.formulas(self.who)

    def run(self, run: Run) -> None:
        run.effects.append(Leaves(run.character(self.who)))


class KeepTurn(_Plain, frozen=True):
    def run(self, run: Run) -> None:
        run.effects.append(KeepsTurn())


class End(_Plain, frozen=True):
    def run(self, run: Run) -> None:
        raise Stop
