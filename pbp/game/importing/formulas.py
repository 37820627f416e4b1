"""Working out the formulas of a rule file's `[import]`, for a sheet that is in no game yet."""

from functools import lru_cache

from pbp.dice import HandDice, parse
from pbp.dice.rolled import Literal
from pbp.dice.values import Number, number
from pbp.errors import PbpError
from pbp.rules.rulebook import Rules
from pbp.rules.scope import Names
from pbp.rules.sheets import Sheet
from pbp.rules.trials import StandIns
from pbp.rules.variables import Variable
from pbp.rules.workspace import Workspace

_parsed = lru_cache(64)(parse)


def worked_out(rules: Rules, formula: str, sheet: Sheet, **given: int | str) -> Number | None:
    """Give nothing where the sheet lacks what the formula needs."""
    cast = StandIns([sheet | {"name": "Someone"}])
    names = Names(Workspace(rules, cast), cast.everyone()[0], HandDice([]))
    for name, value in given.items():
        names.variables.let(name, Variable(Literal(value)))
    try:
        return number(_parsed(formula).work(names).value)
    except PbpError:
        return None
