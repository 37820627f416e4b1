"""The names that one run has given to values."""

from collections.abc import Mapping, Set

from msgspec import Struct

from pbp.dice import Node, Rolled
from pbp.dice.values import Value
from pbp.names import fold


class Variable(Struct):
    rolled: Rolled
    """Its value, as it shows in a later working."""
    die: Value = None
    """What its first dice came to, before any bonus."""
    unrolled: Node | None = None
    """An argument that was given as dice is rolled when it is first needed, and only then."""
    whose: str = ""
    subjects: Set[str] = frozenset()
    """After a `let`: whose modifiers it has had, and by which names."""


class Loan(Struct):
    key: str
    variable: Variable
    callers: Variable | None
    """What the name meant before."""


class Variables:
    """`let` names a value for the rest of the run. `with` and `each` name one for the steps inside them."""

    def __init__(self) -> None:
        self._named: dict[str, Variable] = {}
        self._left_over: set[str] = set()
        """Names that inner steps were given and their caller never had. They stay readable, as in a verdict."""
        self.of_characters: dict[tuple[str, str], Variable] = {}
        """By character and folded name. Copies share these, so that they outlast a loop."""

    def get(self, name: str) -> Variable | None:
        return self._named.get(fold(name))

    def let(self, name: str, variable: Variable) -> None:
        key = fold(name)
        self._named[key] = variable
        self._left_over.discard(key)

    def get_for(self, character: str, name: str) -> Variable | None:
        return self.of_characters.get((character, fold(name)))

    def let_for(self, character: str, name: str, variable: Variable) -> None:
        self.of_characters[character, fold(name)] = variable

    def all(self) -> Mapping[str, Variable]:
        """By folded name."""
        return self._named

    def without(self, *names: str) -> "Variables":
        """Give a copy that lacks these names."""
        copy = Variables()
        copy._named = {key: variable for key, variable in self._named.items() if key not in names}
        copy._left_over = set(self._left_over)
        copy.of_characters = self.of_characters
        return copy

    def lend(self, name: str, variable: Variable) -> Loan:
        key = fold(name)
        callers = None if key in self._left_over else self._named.get(key)
        self.let(name, variable)
        return Loan(key, variable, callers)

    def take_back(self, loan: Loan) -> None:
        # If the inner steps used `let` on the name, that reaches the caller like any other `let`.
        if self._named[loan.key] is not loan.variable:
            return
        if loan.callers is None:
            self._left_over.add(loan.key)
        else:
            self._named[loan.key] = loan.callers
