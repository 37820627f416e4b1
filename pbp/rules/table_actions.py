"""The actions that rules get for having tables or decks: rolling on one, drawing and shuffling."""

from pbp.dice.rolled import Literal
from pbp.errors import FormulaError, RequestError
from pbp.names import hint, matches, shorten
from pbp.rules.engine import Run
from pbp.rules.narrative import Remark, sentence
from pbp.rules.orders import Performed
from pbp.rules.ranges import Ranges
from pbp.rules.source import RuleFault
from pbp.rules.tables import RuleTable
from pbp.rules.things import Row


class TableRun(Run):
    """A roll on a public table, which needs no character."""

    def perform(self) -> Performed:
        name = str(self.order.given.get("name", ""))
        table = self.rules.tables.get(name)
        if table is None or not table.is_public:
            public = [one.name for one in self.rules.tables.values() if one.is_public]
            raise RequestError(f"Which table? {hint('', public)}")
        if table.is_deck:
            return self._draw(name)
        if "count" in self.order.given:
            raise RequestError(f"count= is for decks, and {name} is a table. Use one tag for each roll.")
        column = self._column(table)
        try:
            rolled = self.names.roll_on(Literal(name), Literal(column) if column else None)
        except FormulaError as error:
            raise RuleFault(table.source, str(error)) from error
        self.show(rolled, name)
        found = rolled.value
        if isinstance(found, Row) and found.name in table.rows and not table.is_weighted:
            for heading, cell in found.cells.items():
                value = self.show(self.names.cell(heading, cell, testing=False), heading)
                self.narrative.items.append(Remark((f"{sentence(heading)}: ", value)))
        self.narrative.heading = (sentence(name.replace("_", " ")),)
        self.narrative.verdict = (f"rolls on {name.replace('_', ' ')}: ", rolled)
        return self.finish()

    def _draw(self, deck: str) -> Performed:
        if "column" in self.order.given:
            raise RequestError(f"{deck} is a deck, and has no columns. Leave out column=.")
        count = int(str(self.order.given.get("count", 1)))
        cards = self.show(self.names.dealer.draw_several(deck, count, self.names), deck)
        self.narrative.heading = (sentence(deck.replace("_", " ")),)
        self.narrative.verdict = ("draws ", cards)
        return self.finish()

    def _column(self, table: RuleTable) -> str:
        typed = str(self.order.given.get("column", ""))
        if not typed:
            return ""
        rows = [row for row in table.rows.values() if isinstance(row, dict)]
        headings = list(dict.fromkeys(heading for row in rows for heading in row))
        if typed.isdecimal() and Ranges(headings).find(int(typed[:16])):
            return typed[:16]
        if len(found := matches(typed, headings)) != 1:
            raise RequestError(f"The table {table.name} has no column “{shorten(typed)}”. {hint(typed, headings)}")
        return found[0]


class ShuffleRun(Run):
    """The GM shuffles a deck. If there is only one, it need not be named."""

    def perform(self) -> Performed:
        decks = self.rules.header.decks
        deck = str(self.order.given.get("deck") or next(iter(decks), ""))
        if deck not in decks or (len(decks) > 1 and not self.order.given):
            raise RequestError(f"Which deck? {hint('', decks)}")
        self.names.dealer.shuffle(deck)
        self.narrative.verdict = (f"shuffles {deck.replace('_', ' ')}",)
        return self.finish()
