"""One run of the rules: what its steps work with, and the effects and narrative that come of it."""

import zlib
from collections.abc import Callable, Container, Iterator, Set
from contextlib import contextmanager, suppress
from functools import partial

from pbp.dice import DiceSource, Rolled
from pbp.dice.rolled import Blank, Fact, Recalled, withheld
from pbp.dice.sources import role_on
from pbp.dice.tree import Dice, Name, SizedDice
from pbp.dice.values import Faces, Named, Value, number, plain
from pbp.errors import RequestError, SetupError
from pbp.names import fold
from pbp.rules.describing import describe
from pbp.rules.effects import Effect, KeepsTurn, SheetChange
from pbp.rules.functions import is_function
from pbp.rules.narrative import Explanations, Narrative, Remark, Words, Working, holds_hidden, worded
from pbp.rules.orders import Cast, Order, Performed, Result
from pbp.rules.program import Block, Formula, Text
from pbp.rules.revising import Change, NoSuchDice, Reroll, Revision
from pbp.rules.rulebook import AWAITS_APPROVAL, Rules
from pbp.rules.scope import Names, name_in
from pbp.rules.shared import SHARED
from pbp.rules.source import RuleFault
from pbp.rules.things import Company, Place, Row, Selection, Who
from pbp.rules.variables import Variable
from pbp.rules.workspace import Workspace

_NO_LABEL = Text()
_THINGS = (Row, Who, Company, Selection, Faces)


class Unmet(RequestError):
    """Something that the action needs is not so."""

    def __init__(self, reason: str, *, public: str) -> None:
        super().__init__(reason)
        self._public = public

    @property
    def public(self) -> str:
        return self._public


class Stop(Exception):
    """A step has ended the action."""


class Run:
    """One order for one character. By itself it does no more than keep the sheets that it touches true."""

    def __init__(self, rules: Rules, cast: Cast, order: Order, source: DiceSource, *, in_fight: bool = False) -> None:
        self.rules = rules
        self.order = order
        self.in_fight = in_fight
        self.sheets = Workspace(rules, cast, order.post.time if order.post else 0)
        self.names = self._scope(source)
        self.names.in_fight = in_fight
        self.names.start_afresh()
        self.names.post = order.post
        self.names.round = order.round
        self.narrative = Narrative(label=order.label, notes=list(order.readings))
        self.names.dealer.is_secret = order.secret
        self.names.dealer.notes = self.narrative.notes
        self.effects: list[Effect] = []
        """All but the changes to sheets, which are known only at the end."""
        self.verdict = Text()
        """The verdict before its values are filled in."""
        self.subjects: set[str] = set()
        """The other folded names by which modifiers may mean the total, such as the action's."""
        self.is_quiet = False
        """Only what throws dice gets a line."""
        self.usual_verdicts: dict[bool | None, Text] = {}
        self.aimed_at: list[str] = []
        self.outcomes: dict[str, bool] = {}
        """For each of several targets, whether the action succeeded."""
        self.has_several_outcomes = False
        self.revisions: list[Revision] = []
        """What reactions are yet to do to its values."""
        self._reactions_threw = 0
        self._in_hidden_loop = False
        self._shares: list[str] = []
        """The characters whose share of the run this is, the outermost first."""

    def _scope(self, source: DiceSource) -> Names:
        return Names(self.sheets, self.order.actor, source)

    def perform(self) -> Performed:
        self.keep_true(self.order.actor)
        return self._performed()

    def creates(self) -> bool:
        """Tell whether the order makes a new sheet."""
        return False

    def keep_true(self, character: str) -> None:
        if self.rules.program.always.steps and character not in (SHARED, ""):
            # These steps look at every sheet, so what they read says nothing of what the action depends on.
            used = self.sheets.used
            self.sheets.used = {}
            try:
                self.names.acting_as(character, partial(self.run_to_end, self.rules.program.always), sheet_first=True)
            finally:
                self.sheets.used = used

    def for_character(self, character: str, work: Callable[[], None]) -> None:
        """Do one character's share of the run, as that character and with dice of their own."""
        with self.share_of(character):
            self.names.acting_as(character, work)

    @contextmanager
    def share_of(self, character: str) -> Iterator[None]:
        """Keep one character's dice apart, so that they stay theirs if the entry is amended."""
        self._shares.append(character)
        try:
            yield
        finally:
            self._shares.pop()

    def run_to_end(self, block: Block) -> None:
        try:
            self.run(block)
        except Stop:
            return

    def run(self, block: Block, *, tells_of_hidden: bool = False) -> None:
        """In a loop over a hidden list, all that the steps work out `tells_of_hidden`."""
        outer = self._in_hidden_loop
        self._in_hidden_loop |= tells_of_hidden
        try:
            for step in block.steps:
                step.run(self)
        finally:
            self._in_hidden_loop = outer

    def finish(self) -> Performed:
        narrative = self.narrative
        sheets = self.sheets
        sheets.refit()
        for character in list(sheets.changed):
            if sheets.changed[character]:
                self.keep_true(character)
        if SHARED in sheets.changed and self.rules.program.always.steps:
            self._keep_true_to_shared_values()
        narrative.verdict = narrative.verdict or self.fill(self.verdict)
        narrative.character = sheets.name(self.order.actor) if self.order.actor else ""
        if total := self.names.variables.get("total"):
            narrative.totals = [total.rolled]
            against = self.names.variables.get("against")
            narrative.against = against.rolled if against else None
        return self._performed()

    def _keep_true_to_shared_values(self) -> None:
        """Anyone's `always` may rest on them. Those whom the players do not know of catch up when they next act."""
        changed = [change.key for change in self.sheets.changes() if change.character == SHARED]
        if all(map(self.rules.shared.is_bookkeeping, changed)):
            return
        for character in self.sheets.cast.company("", "everyone"):
            self.names.allow_more_work()
            # A sheet that cannot be read holds up nobody else.
            with suppress(SetupError):
                self.keep_true(character)

    def _performed(self) -> Performed:
        sheets = self.sheets
        changes = sheets.changes()
        account = self._result(changes, for_gm=self.order.reader_is_gm)
        full = account
        changes_hidden = any(sheets.cast.is_hidden(change.character, change.key) for change in changes)
        if not self.order.reader_is_gm and (changes_hidden or self.narrative.hidden):
            full = self._result(changes, for_gm=True)
        return Performed(
            account=account,
            gm_account=None if full is account or full == account else full,
            effects=[*changes, *self.effects],
            used=sheets.used,
            wrote=list(sheets.changed),
            aimed_at=self.aimed_at,
            outcomes=self.outcomes,
            reactions_threw=self._reactions_threw,
        )

    def _result(self, changes: list[SheetChange], *, for_gm: bool) -> Result:
        lines = []
        if told := list(filter(self._is_worth_telling, changes)):
            names = {character: self.sheets.name(character) for character in self.sheets.changed}
            lines = describe(self.rules, self.sheets.cast, told, names, openly=not for_gm)
        result = self.narrative.result(self.names.throws, lines, for_gm=for_gm)
        draws = self.names.dealer.open_draws
        # The record must not name a card that the working hides.
        if draws and all(result.shows(draw.card) for draw in draws):
            result.draws = draws
        return result

    def _is_worth_telling(self, change: SheetChange) -> bool:
        """What the GM sets by hand is always told."""
        field = self.rules.of(change.character).field_of(change.key)
        return bool(self.order.edits) or not (field and field.quiet)

    def may_tell(self, character: str, key: str) -> bool:
        """Say whether the reader of this run may learn a value."""
        return self.order.reader_is_gm or not self.sheets.cast.is_hidden(character, key)

    def refuse(self, reason: Words, advice: str = "") -> None:
        """Why an NPC cannot do something may rest on what is hidden of them, so only the GM is told."""
        actor = self.order.actor
        is_npcs = not self.sheets.sheet(actor).get("player")
        if is_npcs and not all(self.may_tell(actor, key) for key in self.sheets.sheet(actor)):
            text = worded(reason, for_gm=True)
            public = f"{self.sheets.name(actor)} cannot do that. The GM can see why."
            waiver = "The GM waived a requirement."
        else:
            text = worded(reason, for_gm=self.order.reader_is_gm)
            public = text + advice
            waiver = f"The GM waived this: {text}"
        if not self.order.waived:
            raise Unmet(text + advice, public=public)
        self.narrative.notes.append(waiver)

    def check_able(self, despite: Container[str] = ()) -> None:
        actor = self.order.actor
        if self.order.stands_aside:
            return
        name = self.sheets.name(actor)
        if self.sheets.sheet(actor).get(AWAITS_APPROVAL) and not self.order.waived:
            raise SetupError(f"{name}'s sheet waits for the GM's approval.")
        for held in self.sheets.names(actor, "conditions"):
            condition = self.rules.conditions.get(held)
            if condition and condition.stops_acting and held not in despite:
                why = f"is {held} and cannot act" if self.may_tell(actor, "conditions") else "cannot act just now"
                self.refuse((f"{name} {why}.",))

    def call_off(self, unmet: Unmet) -> Performed:
        """End a run that is refused after it has thrown dice. Those go on the record, and nothing else comes of it."""
        self.sheets.changed.clear()
        self.effects = [KeepsTurn()]
        self.revisions = []
        self.narrative.success = False
        self.narrative.critical = False
        self.narrative.verdict = ("is stopped",)
        self.narrative.items.append(Remark((unmet.public,)))
        return self.finish()

    def say(self, text: Text) -> None:
        words = self.fill(text)
        # Even with the names left out, the number of such lines would tell the length of a hidden list.
        self.narrative.items.append(Remark(words, gm_only=self._in_hidden_loop and holds_hidden(words)))

    def measure(
        self,
        formula: Formula,
        role: str,
        label: Text = _NO_LABEL,
        *,
        shown: bool = False,
        subjects: Set[str] = frozenset(),
    ) -> Rolled:
        """Work a formula out with the dice of a role. It gets a line if it throws any, or is a sum to be `shown`."""
        self._take_role(role)
        rolled = self.names.modified(formula, subjects)
        if self._in_hidden_loop and not rolled.threw:
            rolled = withheld(rolled)
        self.explain(rolled)
        if rolled.threw or (shown and not self.is_quiet and _is_sum(rolled)):
            working = Working(
                rolled, (), shows_value=not (self.is_quiet and isinstance(formula.node, (Dice, SizedDice)))
            )
            self.narrative.items.append(working)
            working.label = self.fill(label) or self._whose(role)
        return rolled

    def variable(self, name: str, formula: Formula, label: Text = _NO_LABEL) -> Variable:
        """Work out the value for a name. A later working shows it by that name, unless it has one of its own."""
        return _named(name, self.measure(formula, name, label, shown=True), formula)

    def let(self, name: str, formula: Formula, label: Text = _NO_LABEL) -> Rolled:
        subjects = {fold(name)}
        is_total = "total" in subjects
        if is_total and self.names.me == self.names.actor:
            subjects |= self.subjects
        if "against" in subjects:
            subjects.add(fold(f"{self.names.action}.against"))
        rolled = self.measure(formula, name, label, shown=True, subjects=subjects)
        if self.revisions:
            rolled = self._revised(name, rolled, partial(self.measure, formula, subjects=subjects))
        variable = _named(name, rolled, formula)
        variable.whose = self.names.me
        variable.subjects = subjects
        if is_total and isinstance(plain(variable.rolled.value), (str, list)):
            raise RuleFault(formula.source, "The total must be a number.")
        self.names.variables.let(name, variable)
        return variable.rolled

    def let_for(self, character: str, name: str, formula: Formula, label: Text) -> None:
        variable = self.variable(name, formula, self.label_of(name, character, label))
        self.names.variables.let_for(character, name, variable)

    def roll_arguments(self) -> None:
        """Throw the dice that the tag gave, and no step has needed yet."""
        for name, variable in self.names.variables.all().items():
            if variable.unrolled:
                self.show(self.names.look_up((name,), (), testing=False), name)

    def is_running_sum(self, name: str) -> bool:
        """Tell whether a name is that of a `let` with a number in it, and no value on a sheet."""
        variable = self.names.variables.get(name)
        return variable is not None and not isinstance(variable.rolled.value, Named | str | list)

    def add_to_sum(self, name: str, amount: Rolled, sign: int) -> None:
        """Unlike another `let`, this outlasts a loop over characters."""
        variable = self.names.variables.get(name)
        assert variable
        total = number(variable.rolled.value) + sign * number(amount.value)
        variable.rolled = Fact(total, False, variable.rolled.hidden or amount.concealed, name.replace("_", " "))

    def _revised(self, name: str, rolled: Rolled, roll_again: Callable[[str, Text], Rolled]) -> Rolled:
        """Give a value with all that reactions do to it: first the rerolls, and then their changes."""
        due = [one for one in self.revisions if one.name == fold(name) and self._is_share_of(one.about)]
        self.revisions = [one for one in self.revisions if one not in due]
        dice_before = self.names.dice_thrown
        for count, reroll in enumerate([one for one in due if isinstance(one, Reroll)], 1):
            role, label = f"{name} again {count}", f"{name}, rolled again with {reroll.reaction}"
            if reroll.only:
                again = self._partly_again(rolled, reroll, role, label)
            else:
                again = roll_again(role, Text(label, (label,)))
            rolled = reroll.kept_of(rolled, again)
        for count, change in enumerate([one for one in due if isinstance(one, Change)], 1):
            self._take_role(f"{name} changed {count}")
            changed = change.applied_to(rolled, self.names)
            self.narrative.revise(rolled, changed, self._whose(name))
            rolled = changed
        self._reactions_threw += self.names.dice_thrown - dice_before
        return rolled

    def _partly_again(self, rolled: Rolled, reroll: Reroll, role: str, label: str) -> Rolled:
        self._take_role(role)
        try:
            again = reroll.partly(rolled, self.names)
        except NoSuchDice:
            raise RequestError(f"That roll has no dice that {reroll.reaction} would throw again.") from None
        self.narrative.items.append(Working(again, (label,)))
        return again

    def _is_share_of(self, character: str) -> bool:
        """What is done for one of several targets does nothing for another."""
        targets = set(self.aimed_at)
        return len(targets) < 2 or character in self._shares or targets.isdisjoint(self._shares)

    def test(self, formula: Formula) -> bool:
        return bool(plain(self.choose(formula).value))

    def choose(self, formula: Formula, what: str = "test") -> Rolled:
        """What only chooses the way is no part of the working, unless it throws dice."""
        self._take_role("test")
        rolled = self.names.test(formula)
        if rolled.threw:
            self._show_dice(rolled, what)
        else:
            self.names.derived.clear()
        return rolled

    def evaluate(self, formula: Formula, what: str = "roll") -> Rolled:
        """Work out a formula that has no role of its own. Its dice go on in the role before it."""
        return self.show(self.names.work(formula), what)

    def show(self, rolled: Rolled, what: str) -> Rolled:
        """Give a value a line if it threw dice."""
        if rolled.threw:
            self._show_dice(rolled, what)
        else:
            self.explain(rolled)
        return rolled

    def _show_dice(self, rolled: Rolled, what: str) -> None:
        self.explain(rolled)
        self.narrative.items.append(Working(rolled, self._whose(what)))

    def explain(self, rolled: Rolled) -> None:
        if self.is_quiet and not rolled.threw:
            self.names.derived.clear()
        if self.names.derived:
            self.narrative.items.append(Explanations(rolled, self.names.derived))
            self.names.derived = []

    def _take_role(self, role: str) -> None:
        # Roles are on the public record, which must not tell whom a hidden list holds.
        if not self._in_hidden_loop:
            for character in self._shares:
                # An id may hold a name that is not public.
                role += f" @{zlib.crc32(character.encode()):08x}"
        self.names.role = role_on(self.order.occasion, role)

    def _whose(self, what: str) -> Words:
        me = self.names.me
        return (what if me == self.names.actor else f"{self.sheets.name(me)}'s {what}",)

    def label_of(self, what: str, holder: str, own: Text) -> Text:
        """A step's `own` label comes first. A hidden list must not be given away by whose values change."""
        if own.written:
            return own
        is_named = holder not in (self.names.actor, SHARED) and not self._in_hidden_loop and holder in self._in_sight()
        label = f"{self.sheets.name(holder)}'s {what}" if is_named else what
        return Text(label, (label,))

    def _in_sight(self) -> list[str]:
        return [self.names.me, *self.aimed_at, *self._shares]

    def fill(self, text: Text) -> Words:
        if text.me and text.me != self.names.me:
            return self.names.acting_as(text.me, partial(self.fill, text))
        if not text.parts:
            return ()
        return tuple([part if isinstance(part, str) else self._filling(part) for part in text.parts])

    def fill_unexplained(self, text: Text) -> Words:
        """Fill in a text that the reader of this run will not see. Only its dice show."""
        was_quiet, self.is_quiet = self.is_quiet, True
        try:
            return self.fill(text)
        finally:
            self.is_quiet = was_quiet

    def _filling(self, formula: Formula) -> Rolled:
        node = formula.node
        if isinstance(node, Name) and node.is_bare:
            variable = self.names.variables.get(node.path[0])
            if variable and self._goes_by_its_name(variable.rolled.value):
                return name_in(variable.rolled)
        return self.evaluate(formula)

    def _goes_by_its_name(self, value: Value) -> bool:
        """A group's member does, as `{skill}` is Stealth. A single value of a sheet stands for what it holds."""
        if isinstance(value, Place):
            return "." in value.key and not self.names.names_characters(value)
        return isinstance(value, Named) and not isinstance(value, (Faces, Selection))

    def place(self, formula: Formula) -> Place:
        # A test finds dice on a sheet without rolling them.
        found = self.names.test(formula)
        place = self.show(found, "roll").value
        if not isinstance(place, Place):
            raise RuleFault(formula.source, f"{formula.written} is not a value on a sheet, so it cannot be changed.")
        return place

    def characters(self, formula: Formula) -> list[str]:
        who = self.names.as_characters(self.evaluate(formula).value)
        return who.ids if isinstance(who, Company) else [self._one_character(who, formula)]

    def character(self, formula: Formula | None) -> str:
        """Find whom a formula means. With no formula, it is whoever is acting."""
        if formula is None:
            return self.names.me
        return self._one_character(self.names.as_characters(self.evaluate(formula).value), formula)

    def _one_character(self, who: Value, formula: Formula) -> str:
        if isinstance(who, Company):
            raise RuleFault(
                formula.source, f"{formula.written} is several characters, or none. Go over them with each."
            )
        if not isinstance(who, Who):
            advice = "Name one, such as target or me."
            if isinstance(who, Place):
                advice = "If the step also changes that value, make it two steps."
            elif who is None:
                advice = f'If it may be left out, add when = "{formula.written}".'
            raise RuleFault(formula.source, f"{formula.written} is not a character. {advice}")
        return who.id


def _named(name: str, rolled: Rolled, formula: Formula) -> Variable:
    if isinstance(rolled.value, Named) and not rolled.threw:
        return Variable(rolled)
    # What was rolled for stays a row, a character or a list. A sheet's value does so only if it was picked from one.
    is_thing = isinstance(rolled.value, _THINGS) or is_function(formula.node)
    value = rolled.value if is_thing else plain(rolled.value)
    hidden = rolled.concealed
    die = rolled.natural()
    if value is None and not hidden:
        return Variable(Blank(None), die)
    return Variable(Recalled(value, False, hidden, name.replace("_", " "), earlier=rolled), die)


def _is_sum(rolled: Rolled) -> bool:
    return rolled.has_arithmetic() and not isinstance(plain(rolled.value), (bool, str, list))
