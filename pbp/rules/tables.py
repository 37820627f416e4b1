"""A table of the rules: its rows, and how it is rolled on."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct

from pbp.dice import Node, Rolled, Roller
from pbp.dice.rolled import Decided, Literal, any_hidden, withheld
from pbp.dice.values import plain, spell
from pbp.errors import FileError
from pbp.names import fold, listed
from pbp.rules.program import Cell, Formula, cell_formula, compile_formula, compile_text
from pbp.rules.ranges import Ranges, key_form, spell_range
from pbp.rules.source import Source

Cells = dict[str, Cell]
WEIGHT = "weight"
_MOST_GAPS = 8


class Written(Struct, frozen=True):
    """A table as its file has it. Only one that can be rolled on has options, so others may have rows of any name."""

    rows: Mapping[str, Any]
    options: Mapping[str, Any] = {}
    is_random: bool = False


def part_options(entries: Mapping[str, Any]) -> Written:
    options = {}
    if cell_formula(entries.get("roll")):
        options["roll"] = entries["roll"]
    if isinstance(entries.get("hidden"), bool):
        options["hidden"] = entries["hidden"]
    rows = {name: row for name, row in entries.items() if name not in options}
    ranges = Ranges(rows)
    if ranges.has_ranges or _are_weighted(rows):
        # This is how a file that extends another takes a row out.
        rows = {name: row for name, row in rows.items() if row is not False}
    if ranges.are_all_numbered or _are_weighted(rows):
        return Written(rows, options, is_random=True)
    return Written(entries)


def _are_weighted(rows: Mapping[str, Any]) -> bool:
    return any(isinstance(row, dict) and WEIGHT in row for row in rows.values())


class RuleTable(Struct, frozen=True, dict=True):
    name: str
    rows: dict[str, Cell | Cells]
    options: Cells
    source: Source
    is_deck: bool = False

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges(self.rows)

    @cached_property
    def _by_name(self) -> dict[str, tuple[str, Cell | Cells]]:
        entries = [*self.options.items(), *self.rows.items()]
        return {form(name): (name, row) for form in (fold, key_form) for name, row in entries}

    def named(self, name: str) -> tuple[str, Cell | Cells] | None:
        return self._by_name.get(key_form(name)) or self._by_name.get(fold(name))

    @cached_property
    def dice(self) -> Formula | None:
        """What is rolled to choose among numbered rows."""
        if isinstance(given := self.options.get("roll"), Formula):
            return given
        return compile_formula(f"d{self.ranges.sides}", self.source) if self.ranges.sides else None

    @cached_property
    def is_weighted(self) -> bool:
        return not self.ranges.are_all_numbered and _are_weighted(self.rows)

    @property
    def is_public(self) -> bool:
        """Anyone may roll on it by a tag. Single numbers alone may be a scale, and no random table."""
        if self.options.get("hidden"):
            return False
        if self.is_deck:
            return True
        if self.is_weighted:
            return all(isinstance(row, dict) and WEIGHT in row for row in self.rows.values())
        return self.dice is not None and (self.ranges.has_ranges or "roll" in self.options)

    def flaws(self) -> Iterator[FileError]:
        """Name the gaps and overlaps, among the rows and among each row's columns."""
        totals = self._totals()
        yield from _flaws(self.ranges, self.source, with_gaps=totals is None)
        if totals and not self.ranges.clashes and (lacking := _runs(t for t in totals if not self.ranges.find(t))):
            gaps = listed(lacking[:_MOST_GAPS], "or")
            yield self.source.at("roll").fault(f"nothing covers {gaps}. Add a row, or widen one.")
        for name, row in self.rows.items():
            if isinstance(row, dict):
                yield from _flaws(Ranges(row), self.source.at(name), with_gaps=True)

    def _totals(self) -> list[int] | None:
        """List what the table's own `roll` can come to, unless that depends on a sheet."""
        from pbp.dice.odds import odds_of

        dice = self.options.get("roll")
        if not isinstance(dice, Formula) or dice.mentions:
            return None
        return sorted(odds_of(dice.node).chances)


def _flaws(ranges: Ranges, source: Source, *, with_gaps: bool) -> Iterator[FileError]:
    for name, clash in ranges.clashes:
        yield source.at(name).fault(clash)
    if with_gaps:
        for name, gap in ranges.gaps():
            yield source.at(name).fault(f"nothing covers {gap}. Add a row, or widen one.")


def _runs(numbers: Iterator[int]) -> list[str]:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return [spell_range(low, high) for low, high in runs]


class Phrase(Node, frozen=True):
    """A random table's text with formulas in it, such as "{1d4} dogs"."""

    parts: tuple[str | Node, ...]

    def work(self, roller: Roller) -> Rolled:
        parts = [Literal(part) if isinstance(part, str) else part.work(roller) for part in self.parts]
        text: Rolled = Literal("".join(spell(plain(part.value)) for part in parts))
        if any(part.concealed for part in parts):
            text = withheld(text)
        causes = [part for part in parts if part.threw]
        members = [*causes, text]
        return Decided(text.value, True, any_hidden(members), members) if causes else text


def with_formulas_filled(cell: Cell, source: Source) -> Cell:
    if not isinstance(cell, str):
        return cell
    parts = compile_text(cell, source).parts
    formulas = [part for part in parts if isinstance(part, Formula)]
    if not formulas:
        return cell
    phrase = Phrase(tuple(part if isinstance(part, str) else part.node for part in parts))
    mentions = tuple(node for formula in formulas for node in formula.mentions)
    return Formula(phrase, cell, source, mentions, " ".join(filter(None, [formula.unreadable for formula in formulas])))
