"""Formulas as a rules post would word them: "weapon's damage - target's Armour", and "5-10" for damage."""

import re
from collections.abc import Callable, Iterable, Iterator

from pbp.dice import Node, parse
from pbp.dice.parser import is_comparison
from pbp.dice.tree import Call, Chain, Dice, Logic, Name, SizedDice, Wrapped
from pbp.errors import FormulaError
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell, shown
from pbp.game.workshop.sheet_names import choosers, groups_of, members_of, value_names
from pbp.names import fold

_SPOKEN = (
    (r"\b(?:the|my|your|attacker's)\s+", ""),
    (r"\b(?:(?:target|opponent|enemy|defender)(?:'s)?|their)\s+(?=[^\W\d])(?!(?:and|or|in|not)\b)", "target."),
    (r"\bweapon(?:'s)?\s+(?=[^\W\d])(?!(?:and|or|in|not)\b)", "weapon."),
    (r"\bplus\b", "+"),
    (r"(?<=\s)(?:x|times)(?=[\s\d])|×", "*"),
    (r"\bdivided by\b|÷", "/"),
    (r"\bminus\b|[−–—]", "-"),
    (r"^\s*[+=]\s*", ""),
)
# What damage may be worked out from, once the dice have fallen.
_OF_THE_ROLL = (
    (r"\b(?:their|(?:target|opponent|enemy|defender)['’]s) (?:roll|total)\b", "against"),
    (r"\bmargin\b", "difference"),
    (r"\broll\b(?!\s*\()", "total"),
)
_SPAN = re.compile(r"(\d{1,6}) ?(?:[-–—]|to) ?(\d{1,6})")
# Within a sum, only a dash with no spaces around it makes a range.
_SPAN_IN_A_SUM = re.compile(r"(?<![\w.])(\d{1,6})(?:-| to )(\d{1,6})(?![\w.])")
_EITHER_TYPED = re.compile(r"(?i)\b(target\.)?(?:stat or (?:\1)?skill|skill or (?:\1)?stat)\b")
EITHER = "(stat or skill)"


def in_words(formula: object) -> str:
    text = re.sub(r"\btarget\.\w+\((\w+)\)", _same_member, shown(formula))
    text = re.sub(r"(?<![\w(])second_(?=\w)", "second ", text)
    return re.sub(r"\b(target|weapon)\.(?=[^\W\d])", r"\1's ", text)


def _same_member(found: re.Match[str]) -> str:
    group = found[0].removeprefix("target.").partition("(")[0]
    return f"target.{found[1]}" if found[1] in choosers(group) else found[0]


def as_formula(typed: str, table: Table) -> str:
    text = _with_either_bracketed(_reworded_around_names(typed.replace("’", "'"), table))
    text = _SPAN_IN_A_SUM.sub(_span_as_dice, text)
    text = re.sub(r"""(?i)\b(?:target(?:'s)?|their) "([^"]+)\"""", lambda found: _quoted_member(found, table), text)
    for group in groups_of(table):
        text = _with_choosers(text, group)
    try:
        if text:
            parse(text)
    except FormulaError as error:
        raise BadCell(str(error)) from error
    return text


def _span_as_dice(found: re.Match[str]) -> str:
    low, high = int(found[1]), int(found[2])
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_in_quotes = before.count('"') % 2 or before.count("'") % 2
    if low >= high or is_in_quotes:
        return found[0]
    if re.search(r"[\w)][-+*/]+$", before):
        raise BadCell(f"Is {found[0]} a range? Then put spaces around it. If not, write {low} - {high}.")
    is_only_added = before.rstrip()[-1:] in ("", "+", "(", ",") and after.lstrip()[:1] in ("", "+", "-", ")", ",")
    dice = die_between(low, high)
    return dice if is_only_added else f"({dice})"


def _with_either_bracketed(text: str) -> str:
    """In "stat or skill + 10", the 10 is added to either. In "target's stat or skill", both are the target's."""

    def bracketed(found: re.Match[str]) -> str:
        either = "target.stat or target.skill" if found[1] else "stat or skill"
        has_brackets = text[: found.start()].endswith("(") and text[found.end() :].startswith(")")
        return either if has_brackets else f"({either})"

    return _EITHER_TYPED.sub(bracketed, text)


def _with_choosers(text: str, group: str) -> str:
    first, second = choosers(group)
    text = re.sub(rf"(?i)\b(?:an? ?)?(?:second|2nd|other) {re.escape(first)}\b", second, text)
    if re.search(rf"(?i)(?<![\w.]){re.escape(first)} ?\+ ?{re.escape(first)}\b(?! ?[*/])", text):
        raise BadCell(f"For two that the player names, write {first} + second {first}. To double one, {first} * 2.")
    for word in (first, second):
        text = re.sub(rf"(?i)\btarget\.{re.escape(word)}\b(?! ?(?!(?:and|or) )[\w(])", f"target.{group}({word})", text)
    return text


def _reworded_around_names(text: str, table: Table) -> str:
    """A name such as "Pick the Lock" is put in quotes, and is not reworded."""
    unusual = [name for name in value_names(table) if not _reads_as_name(name)]
    if not unusual:
        return _reworded(text)
    any_of_them = "|".join(map(re.escape, sorted(unusual, key=len, reverse=True)))
    # Splitting by a pattern with a group puts the names in every second place.
    pieces = re.split(f'"?({any_of_them})"?', text)
    return "".join(f'"{piece}"' if place % 2 else _reworded(piece) for place, piece in enumerate(pieces))


def _quoted_member(found: re.Match[str], table: Table) -> str:
    group = next((group for group in groups_of(table) if found[1] in members_of(table, group)), None)
    return f"target.{group}('{found[1]}')" if group else f"target.{fold(found[1])}"


def _reworded(text: str) -> str:
    for spoken, written in _SPOKEN:
        text = re.sub(spoken, written, text, flags=re.IGNORECASE)
    return text


def _reads_as_name(name: str) -> bool:
    return _reworded(name) == name and names_in(name) == [(fold(name),)]


def as_amount(typed: str, table: Table) -> str:
    """Read dice, damage or healing, where "5-10" is any number from 5 to 10."""
    if span := span_in(typed):
        return die_between(*span)
    if "roll" not in value_names(table):
        for spoken, written in _OF_THE_ROLL:
            typed = re.sub(spoken, written, typed, flags=re.IGNORECASE)
    return as_formula(typed, table)


def die_between(low: int, high: int) -> str:
    die = f"1d{high - low + 1}"
    if low == 0:
        return f"{die} - 1"
    if low == 1:
        return die
    return f"{die} + {low - 1}"


def as_term(formula: str) -> str:
    """Put brackets around a formula such as "Might or Wits", which a sum would otherwise pull apart."""
    if not formula:
        return formula
    node = parse(formula)
    is_negation = isinstance(node, Call) and node.function == "not"
    if is_negation or is_comparison(node) or isinstance(node, Logic):
        return f"({formula})"
    return formula


def within_quotes(name: str) -> str:
    """An apostrophe would end a formula's text, and a name is found without it."""
    return name.replace("'", "")


def is_sum_of_plain_dice(amount: str) -> bool:
    return bool(re.fullmatch(r"[\dd +]+", amount))


def at_least_zero(amount: str) -> str:
    return f"max(floor({amount}), 0)"


def without_floor(formula: str) -> str:
    """Undo `at_least_zero`."""
    start, end = at_least_zero("…").split("…")
    has_floor = formula.startswith(start) and formula.endswith(end)
    return formula[len(start) : -len(end)] if has_floor else formula


def span_in(typed: str) -> tuple[int, int] | None:
    """Give the ends of a range that is all of the text."""
    found = _SPAN.fullmatch(typed)
    return (int(found[1]), int(found[2])) if found and int(found[1]) < int(found[2]) else None


def leading_span(typed: str) -> tuple[int, int] | None:
    """Give the ends of a range that a sum starts with."""
    found = _SPAN.match(typed)
    return span_in(found[0]) if found and typed[found.end() :].lstrip()[:1] in ("", "+", "-") else None


def dice_in(formula: str) -> list[Dice | SizedDice]:
    return [node for node in parse(formula).walk() if isinstance(node, Dice | SizedDice)]


def names_in(formula: str) -> list[tuple[str, ...]]:
    """List the folded names that a formula uses, each with its parts: ("target", "hp")."""
    return _names_among(Node.walk, formula)


def names_in_arithmetic(formula: str) -> list[tuple[str, ...]]:
    """List those of `names_in` that must be numbers if the formula is. One that is compared or tested need not be."""
    return _names_among(_operands, formula)


def _names_among(parts_of: Callable[[Node], Iterable[Node]], formula: str) -> list[tuple[str, ...]]:
    try:
        nodes = parts_of(parse(formula))
    except FormulaError:
        return []
    return [tuple(map(fold, node.path)) for node in nodes if isinstance(node, Name)]


def _operands(node: Node) -> Iterator[Node]:
    is_sum = isinstance(node, Chain) and not node.compares
    takes_numbers = isinstance(node, Call) and node.function not in ("not", "count")
    if is_sum or takes_numbers or isinstance(node, Wrapped):
        for child in node.children():
            yield from _operands(child)
    else:
        yield node
