"""Which parts of a roll's damage are rolled again, where a critical rolls its dice twice."""

import re

from pbp.dice import Node, parse
from pbp.dice.parser import bare_dice
from pbp.dice.tree import Chain, Dice, Name, SizedDice
from pbp.errors import FormulaError
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell
from pbp.game.workshop.formulas import as_term, die_between, leading_span
from pbp.game.workshop.items import WEAPON, weapons_of
from pbp.names import fold

# A sign after an operator belongs to its number, as in `2 * -1`, so the two are passed over together.
_BRACKET_OR_SIGN = r"""\[[^\[\]]*\]|"[^"]*"|[-+*/<>=] *-|[-+()]"""


_Names = set[tuple[str, ...]]


def terms_to_roll_again(amount: str, table: Table) -> list[str]:
    """List the added terms that have dice. One with a bonus inside is refused, as that would count twice too."""
    names = _names_of_dice(table)
    rolled = [term for term in added_terms(amount) if _has_dice(parse(term), names)]
    if not rolled or any(_has_bonus(parse(term), names) for term in rolled):
        raise BadCell(
            "To roll its dice twice, the amount must add up dice and bonuses, such as 2d6 + stat or weapon's damage. "
            "Write it so, or choose “Double it”."
        )
    return rolled


def check_is_no_range(typed: str) -> None:
    """5-10 is thrown as 1d6 + 4, and the GM may mean either that die again, or all of it."""
    span = leading_span(typed)
    if span and span[0] != 1:
        dice = die_between(*span)
        raise BadCell(f"A range has no dice of its own. Choose “Double it”, or write {dice} to roll that die twice.")


def dice_again(term: str) -> str:
    """A weapon or a sheet may hold a bonus along with its dice."""
    return f"without_bonus({term})" if isinstance(parse(term), Name) else term


def has_dice(formula: str, table: Table) -> bool:
    return _has_dice(parse(formula), _names_of_dice(table))


def added_terms(formula: str) -> list[str]:
    """Part a formula where it adds, and leave out what it subtracts. One that cannot be read has no terms."""
    try:
        return [as_term(term) for term in _split_sum(as_term(formula))]
    except FormulaError:
        return []


def _split_sum(formula: str) -> list[str]:
    terms = []
    start = depth = 0
    for mark in re.finditer(_BRACKET_OR_SIGN, formula):
        if mark[0] == "(":
            depth += 1
        elif mark[0] == ")":
            depth -= 1
        elif mark[0][0] in "+-" and not depth:
            terms.append(formula[start : mark.start()])
            start = mark.start()
    terms.append(formula[start:])
    signed = [term.strip("+ ") for term in terms]
    return [term for term in signed if term and not term.startswith("-")]


def _names_of_dice(table: Table) -> _Names:
    """Find the values that are dice: a sheet's, a formula's or an item's. Each is as `names_in` would give it."""
    names: _Names = {(WEAPON, "damage")}
    for name, field in table.get("sheet", {}).items():
        if field.get("is") == "dice":
            names.add((fold(name),))
    weapons = weapons_of(table)
    for name, item in table.get("items", {}).items():
        owner = (WEAPON,) if name in weapons else ()
        names.update((*owner, fold(key)) for key, cell in item.items() if bare_dice(str(cell)))
    for name, formula in table.get("formulas", {}).items():
        if bare_dice(str(formula)):
            names.add((fold(name),))
    return names


def _has_dice(formula: Node, names: _Names) -> bool:
    for node in formula.walk():
        is_named_dice = isinstance(node, Name) and tuple(map(fold, node.path)) in names
        if is_named_dice or isinstance(node, Dice | SizedDice):
            return True
    return False


def _has_bonus(node: Node, names: _Names) -> bool:
    """The sum in `(level + 1)d6` only counts the dice."""
    if isinstance(node, SizedDice) or not _has_dice(node, names):
        return False
    is_sum = isinstance(node, Chain) and node.rest[0][0] in ("+", "-")
    if is_sum and not all(_has_dice(part, names) for part in node.children()):
        return True
    return any(_has_bonus(part, names) for part in node.children())
