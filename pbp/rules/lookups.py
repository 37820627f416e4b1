"""Finding a table's row by a key, or by rolling for it."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import TYPE_CHECKING, TypeVar

from pbp.dice import Rolled, parse, working
from pbp.dice.rolled import Blank, Literal, LookedUp, because_of
from pbp.dice.values import name_of, number, plain
from pbp.errors import FormulaError
from pbp.names import fold, hint
from pbp.rules.program import Cell
from pbp.rules.ranges import Ranges
from pbp.rules.tables import WEIGHT, Cells, RuleTable
from pbp.rules.things import Row

if TYPE_CHECKING:
    from pbp.rules.scope import Names

Found = TypeVar("Found")


class Lookup:
    """One use of one table. A column picks among the cells of the row."""

    def __init__(self, names: "Names", table: RuleTable, column: Rolled | None, *, testing: bool) -> None:
        self._names = names
        self._table = table
        self._column = column
        self._testing = testing

    def by_key(self, key: Rolled) -> Rolled:
        table = self._table
        found = self._find(key, table.rows, table.ranges, table.named)
        if found is None:
            raise FormulaError(f"The table {table.name} has no row for {_wanted(key)}. Add one.")
        name, row = found
        if self._column:
            return because_of(key, because_of(self._column, self._in_column(name, row, self._column)))
        if isinstance(row, dict):
            return because_of(key, self._whole(name, row) if table.ranges.are_all_numbered else Literal(Row(name, row)))
        cell = self._names.cell(name, row, testing=self._testing)
        if key.threw:
            return because_of(key, cell)
        return because_of(key, LookedUp(cell.value, cell.threw, cell.hidden, (key, cell)))

    def by_chance(self) -> Rolled:
        table = self._table
        if table.is_weighted or (self._column and not table.ranges.are_all_numbered):
            return self._by_weight()
        if table.dice is None:
            raise FormulaError(
                f'The table {table.name} does not say how it is rolled. Add its dice, as in roll = "2d6", '
                "or give each row a weight."
            )
        # The column was worked out first, so any dice of its own are shown first.
        column = self._column
        if column and column.threw:
            self._column = Literal(column.value)
            return because_of(column, self.by_chance())
        return self.by_key(self._names.cell("roll", table.dice, testing=False))

    def _by_weight(self) -> Rolled:
        """One die has a face for each unit of weight. With a column, that column holds the weights."""
        column = self._column or Literal(WEIGHT)
        rows = self._table.rows
        weights = [self._in_column(name, row, column) for name, row in rows.items()]
        amounts = [number(weight.value) for weight in weights]
        if any(amount < 0 or amount != int(amount) for amount in amounts) or not any(amounts):
            raise FormulaError(f"The weights of {self._table.name} must be whole numbers, 0 or more, and not all 0.")
        reach = list(accumulate(amounts))
        die = parse(f"d{reach[-1]}").work(self._names)
        name, row = list(rows.items())[bisect_left(reach, number(die.value))]
        assert isinstance(row, dict), "its weight was found in it"
        result = because_of(die, self._whole(name, row))
        for cause in reversed([column, *weights]):
            if cause.threw:
                result = because_of(cause, result)
        return result

    def _whole(self, name: str, row: Cells) -> Rolled:
        """A row with several cells is called by its `name` cell, if it has one."""
        if "name" not in row:
            return Literal(Row(name, row))
        called = self._names.cell("name", row["name"], testing=False)
        return because_of(called, Literal(Row(name_of(called.value), row)))

    def _in_column(self, name: str, row: Cell | Cells, column: Rolled) -> Rolled:
        if not isinstance(row, dict):
            # A row of one value is the same in every column.
            if self._table.ranges.are_all_numbered:
                return self._names.cell(name, row, testing=self._testing)
            row = {}
        spellings = {fold(heading): (heading, cell) for heading, cell in row.items()}
        found = self._find(column, row, Ranges(row), lambda wanted: spellings.get(fold(wanted)))
        if found is None:
            wanted = _wanted(column)
            raise FormulaError(f"In the table {self._table.name}, the row {name} has no {wanted}. {hint(wanted, row)}")
        return self._names.cell(*found, testing=self._testing)

    def _find(
        self,
        key: Rolled,
        entries: Mapping[str, Found],
        ranges: Ranges,
        named: Callable[[str], tuple[str, Found] | None],
    ) -> tuple[str, Found] | None:
        inner = plain(key.value)
        name = inner if isinstance(inner, str) else name_of(key.value)
        is_numeral = name.removeprefix("-").isdecimal()
        if not is_numeral and (found := named(name)):
            return found
        if isinstance(inner, list) or (isinstance(inner, str) and not is_numeral):
            return None
        if ranges.clashes:
            raise FormulaError(f"In the table {self._table.name}, {ranges.clashes[0][1]}")
        covering = ranges.find(int(inner) if isinstance(inner, str) else number(inner))
        return None if covering is None else (covering, entries[covering])


def _wanted(key: Rolled) -> str:
    return "an empty value" if isinstance(key, Blank) else working(key)
