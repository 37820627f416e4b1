"""The parts of the rules that run, as they are once compiled: each is parsed, and knows where it was written."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Literal as OneOf, Protocol

from msgspec import Struct

from pbp.dice import Node, parse
from pbp.dice.rolled import Blank, Literal
from pbp.dice.tree import Constant, Name, Part
from pbp.dice.values import Number, exact
from pbp.errors import FormulaError
from pbp.rules.schema import Stored
from pbp.rules.source import Source

if TYPE_CHECKING:
    from pbp.rules.checker import Checker
    from pbp.rules.engine import Run

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_DICE_CELL = re.compile(r"\d*d\d+(?:[a-z!]{1,3}[\d<>=]*)*\s*(?:$|[-+*/\[])")


class Formula(Struct, frozen=True):
    node: Node
    written: str
    source: Source
    mentions: tuple[Name | Part, ...] = ()
    unreadable: str = ""
    """Why it could not be parsed. The checker reports that, together with all other faults."""


class Text(Struct, frozen=True):
    """A message with `{formulas}` in it."""

    written: str = ""
    parts: tuple[str | Formula, ...] = ()
    me: str = ""
    """For a text that is filled in later, who was acting where it was given."""


class Verb(Protocol):
    """One thing that a step does."""

    def check(self, checker: "Checker") -> None: ...

    def run(self, run: "Run") -> None: ...


class Block(Struct, frozen=True):
    """Steps that run one after the other."""

    steps: tuple[Verb, ...] = ()


class Cost(Struct, frozen=True):
    place: Formula
    amount: Formula


class Script(Struct, frozen=True, kw_only=True):
    """What an action does, or a condition at the start of a turn."""

    steps: Block
    verdicts: dict[bool | None, Text]
    """For success, for failure, and for no outcome."""
    heading: Text = Text()
    creates: Formula | None = None
    defaults: dict[str, Formula] = {}
    """By argument."""
    costs: list[Cost] = []
    at: dict[str, Block] = {}
    """A condition's steps, by moment."""


class Modification(Struct, frozen=True, kw_only=True):
    """One entry of a `modifies` list."""

    on: list[str]
    against: list[str]
    of: list[str]
    """The only actions in which it holds, if any are named."""
    when: Formula | None
    add: Formula | None
    times: Number
    edges: tuple[bool, ...]
    """True for advantage, and False for disadvantage."""
    kind: str
    source: Source


class Borne(Struct, frozen=True):
    """A modification, with what has it."""

    modification: Modification
    sort: OneOf["rule", "condition", "item", "argument"]
    name: str
    action: str = ""
    """An argument's."""


# A property of an item, a cell of a table or the value of a setting.
Cell = Stored | Formula | Block


class Program(Struct, frozen=True, kw_only=True):
    always: Block
    at: dict[str, Block]
    once_at: dict[str, Block]
    actions: dict[str, Script]
    conditions: dict[str, Script]
    sequences: dict[str, Block]
    on_answers: dict[str, Block]
    """By where they are written."""
    formulas: dict[str, Formula]
    settings: dict[str, Cell]
    modifiers: list[Borne]
    before_initiative: Block
    initiative: Formula | None
    ties: list[Formula]
    turn_ends: Formula | None
    sells_for: Formula | None
    after_trade: Block
    hurt: Block
    heal: Block
    creation_limits: Block
    answers: frozenset[str]
    """The actions that only answer another character's."""


def compile_formula(written: str | float, source: Source) -> Formula:
    if isinstance(written, bool):
        written = "true" if written else "false"
    try:
        node, mentions = _read(written)
    except FormulaError as error:
        return Formula(Constant(Blank(None)), str(written), source, unreadable=str(error))
    return Formula(node, str(written), source, mentions)


@lru_cache(maxsize=4096)
def _read(written: str | float) -> tuple[Node, tuple[Name | Part, ...]]:
    node = parse(written) if isinstance(written, str) else Constant(Literal(exact(written)))
    return node, tuple(inner for inner in node.walk() if isinstance(inner, Name | Part))


def compile_text(written: str, source: Source) -> Text:
    if "{" not in written:
        return Text(written, (written,) if written else ())
    # Splitting by a pattern with a group puts what the group matched in every second place.
    pieces = enumerate(_PLACEHOLDER.split(written))
    parts = [compile_formula(piece, source) if place % 2 else piece for place, piece in pieces if piece]
    return Text(written, tuple(parts))


def compile_cell(value: Stored, source: Source) -> Cell:
    formula = cell_formula(value)
    return compile_formula(formula, source) if formula else value


def cell_formula(cell: object) -> str | None:
    """As in a spreadsheet, a cell that starts with = is a formula. So is one that starts with dice."""
    if not isinstance(cell, str):
        return None
    if cell.startswith("="):
        return cell[1:]
    return cell if _DICE_CELL.match(cell) else None
