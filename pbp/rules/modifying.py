"""Working a value out with all that conditions, items and arguments declare that they do to it."""

from collections.abc import Set
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from pbp.dice import Rolled, Roller
from pbp.dice.rolled import Applied, Bonus, Fact, any_hidden, any_threw, because_of, withheld
from pbp.dice.roller import Edge
from pbp.dice.tree import Call, Chain, Constant, Name
from pbp.dice.values import names_in, number, plain
from pbp.names import fold
from pbp.rules.program import Borne, Formula, Modification
from pbp.rules.things import Who

if TYPE_CHECKING:
    from pbp.rules.scope import Names


class _InForce(Struct):
    modification: Modification
    name: str
    holder: str
    hidden: bool
    """The public may not know that it applies."""


class Modifying:
    """One value of whoever is acting. Its `subjects` are the folded names by which modifiers may mean it."""

    def __init__(self, names: "Names", formula: Formula, subjects: Set[str]) -> None:
        self._names = names
        self._formula = formula
        self._subjects = subjects
        self._causes: list[Rolled] = []
        """The tests that threw dice."""

    def work(self) -> Rolled:
        names = self._names
        in_force = self._in_force()
        edges = [Edge(edge, one.name, one.hidden) for one in in_force for edge in one.modification.edges]
        with names.with_edges(edges):
            rolled = names.work(self._formula)
        # What was left out stays left out.
        if plain(rolled.value) is not None:
            rolled = self._multiplied(self._added(rolled, in_force), in_force)
        for cause in reversed(self._causes):
            rolled = because_of(cause, rolled)
        return rolled

    def _in_force(self) -> list[_InForce]:
        names = self._names
        subjects = self._not_yet_modified()
        places = sorted({place for subject in subjects for place in names.rules.modifiers.get(subject, ())})
        target = self._target()
        found = []
        for place in places:
            borne = names.rules.program.modifiers[place]
            modification = borne.modification
            if modification.of and not (names.me == names.actor and names.action in modification.of):
                continue
            for holder, meant in ((names.me, modification.on), (target, modification.against)):
                if holder and not subjects.isdisjoint(map(fold, meant)) and (one := self._applying(borne, holder)):
                    found.append(one)
        return found

    def _not_yet_modified(self) -> Set[str]:
        """`total + 2` builds on a value that has had its modifiers, and does not get them again."""
        names = self._names
        subjects = set(self._subjects)
        for node in self._formula.mentions:
            if not isinstance(node, Name) or (used := fold(node.path[0])) not in subjects:
                continue
            variable = names.variables.get(used)
            if variable and variable.whose == names.me:
                subjects -= variable.subjects
            elif not variable and names.rules.definition(used).sort == "formula":
                subjects.remove(used)
        return subjects

    def _target(self) -> str:
        variable = self._names.variables.get("target")
        who = variable.rolled.value if variable else None
        return who.id if isinstance(who, Who) and self._names.me == self._names.actor else ""

    def _applying(self, borne: Borne, holder: str) -> _InForce | None:
        names = self._names
        hidden = self._holding(borne, holder)
        if hidden is None:
            return None
        one = _InForce(borne.modification, borne.name, holder, hidden)
        if borne.modification.when is None:
            return one
        explained = len(names.derived)
        with names.aside(self._role(one)):
            test = names.acting_as(holder, partial(names.test, borne.modification.when))
        del names.derived[explained:]
        one.hidden |= test.concealed
        if test.threw:
            self._causes.append(_named_dice(test, one))
        return one if plain(test.value) else None

    def _holding(self, borne: Borne, holder: str) -> bool | None:
        """Tell whether it is hidden that a character has the thing, or give None if they do not have it."""
        names = self._names
        if borne.sort == "argument":
            variable = names.variables.get(borne.name)
            is_given = variable is not None and bool(plain(variable.rolled.value))
            return False if is_given and borne.action == names.action and holder == names.actor else None
        if borne.sort == "rule" or (borne.sort == "item" and names.rules.items[borne.name].get("always_carried")):
            return False
        keys = names.rules.item_fields if borne.sort == "item" else ["conditions"]
        bearers = {borne.name} if borne.sort == "item" else names.rules.counted_as[borne.name]
        for key in keys:
            if not bearers.isdisjoint(names_in(names.workspace.read(holder, key))):
                return names.workspace.cast.is_hidden(holder, key)
        return None

    def _role(self, one: _InForce) -> str:
        """Roles are on the public record."""
        return f"{self._names.role} + {'?' if one.hidden else fold(one.name)}"

    def _added(self, rolled: Rolled, in_force: list[_InForce]) -> Rolled:
        adding = [(one, one.modification.add) for one in in_force if one.modification.add]
        rivals: dict[object, list[tuple[_InForce, Formula]]] = {}
        for place, (one, add) in enumerate(adding):
            is_penalty = add.written.lstrip().startswith("-")
            rivals.setdefault((fold(one.modification.kind) or place, is_penalty), []).append((one, add))
        for group in rivals.values():
            terms = [self._term(one, add) for one, add in group]
            sign = terms[0][0]
            amount = _strongest([term for _, term in terms])
            if amount.threw or amount.hidden or amount.value:
                rolled = joined(rolled, sign, amount, self._names)
        return rolled

    def _term(self, one: _InForce, add: Formula) -> tuple[str, Rolled]:
        """Give a sign and an amount, so that a penalty reads "− frightened 2"."""
        names = self._names
        with names.aside(self._role(one)):
            rolled = names.acting_as(one.holder, partial(names.work, add))
        sign = "+"
        if add.written.lstrip().startswith("-"):
            sign = "-"
            is_negation = isinstance(rolled, Applied) and rolled.function == "-"
            rolled = rolled.parts()[0] if is_negation else Call("-", (Constant(rolled),)).work(names)
        if rolled.threw:
            return sign, _named_dice(rolled, one)
        return sign, _named_amount(Fact(number(rolled.value), False, rolled.hidden, one.name), one)

    def _multiplied(self, rolled: Rolled, in_force: list[_InForce]) -> Rolled:
        rivals: dict[tuple[object, bool], list[_InForce]] = {}
        for place, one in enumerate(in_force):
            if (times := one.modification.times) != 1:
                rivals.setdefault((fold(one.modification.kind) or place, times < 1), []).append(one)
        has_fraction = False
        for (_, lessens), group in rivals.items():
            strongest = min if lessens else max
            one = strongest(group, key=lambda rival: rival.modification.times)
            has_fraction |= one.modification.times.denominator > 1
            factor = _named_amount(Fact(one.modification.times, label=one.name), one)
            rolled = joined(rolled, "*", factor, self._names)
        return rounded_down(rolled, self._names) if has_fraction else rolled


def joined(left: Rolled, sign: str, right: Rolled, roller: Roller) -> Rolled:
    return Chain(Constant(left), ((sign, Constant(right)),)).work(roller)


def rounded_down(rolled: Rolled, roller: Roller) -> Rolled:
    return Call("floor", (Constant(rolled),)).work(roller)


def _strongest(amounts: list[Rolled]) -> Rolled:
    strongest = max(amounts, key=lambda amount: number(amount.value))
    if len(amounts) == 1 or not (any_threw(amounts) or any_hidden(amounts)):
        return strongest
    return Applied(strongest.value, any_threw(amounts), any_hidden(amounts), amounts, "max")


def _named_amount(fact: Fact, one: _InForce) -> Rolled:
    return withheld(fact) if one.hidden else fact


def _named_dice(rolled: Rolled, one: _InForce) -> Rolled:
    note = f"[{one.name}]"
    if one.hidden:
        return Bonus(rolled.value, True, True, (withheld(rolled),), gm_note=note)
    return Bonus(rolled.value, True, rolled.hidden, (rolled,), note)
