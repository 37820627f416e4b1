"""A roll's table of results, such as "7-9: a partial success", as a grid."""

import math
import re
from itertools import pairwise

from msgspec import Struct

from pbp.game.editing.saving import FieldErrors
from pbp.game.editing.toml_text import Table
from pbp.game.workshop.cells import BadCell, number_in, put, put_flag, shown
from pbp.game.workshop.critical_dice import has_dice
from pbp.game.workshop.formulas import as_amount, in_words
from pbp.game.workshop.grids import Grid, Row, at_field, grid_of
from pbp.game.workshop.roll_answers import NAME_EITHER, Roll
from pbp.game.workshop.spans import span_of

_TO_SELF = re.compile(r"(.+?)(?: damage)? to (?:your|them|one|my)?sel(?:f|ves)", re.IGNORECASE)
_SHARES = {"half": " // 2", "double": " * 2", "triple": " * 3"}


class _Level(Struct, order=True):
    low: float
    high: float
    field: str
    """Where its row is in the form. Empty for one that the GM left unsaid."""
    row: Row

    @property
    def counts(self) -> str:
        return self.row.cells.get("counts", "")


def results_grid(roll: Roll) -> Grid:
    spoken = {roll.amount_name + share: word for word, share in _SHARES.items()}
    spoken[roll.amount_name] = ""
    rows = {}
    for span, row in roll.results.items():
        amount = in_words(row.get("amount")).removeprefix("=")
        if "backlash" in row:
            amount = f"{in_words(row['backlash']).removeprefix('=')} to self"
        rows[re.sub("-$", " or less", span)] = {
            "called": shown(row["name"]),
            "counts": f"critical {row['outcome']}" if row.get("critical") else shown(row["outcome"]),
            "amount": spoken.get(amount, amount),
            "say": shown(row.get("say")),
        }
    said = {span: cells for span, cells in rows.items() if not _goes_without_saying(span, cells, roll)}
    return grid_of(said if said and roll.has_against else rows)


def _goes_without_saying(span: str, cells: dict[str, str], roll: Roll) -> bool:
    """Tell whether a row is one that `_plain_levels` would make."""
    low, high = _ends_of(span)
    counts = "success" if low >= roll.least_margin else "failure"
    is_on_one_side = low >= roll.least_margin or high < roll.least_margin
    return is_on_one_side and cells == {"called": counts.capitalize(), "counts": counts, "amount": "", "say": ""}


def _ends_of(span: str) -> tuple[float, float]:
    """A rule file's own way to write a range may be none that the form reads."""
    try:
        return span_of(span)
    except BadCell:
        return -math.inf, math.inf


def is_tie_a_failure(roll: Roll) -> bool:
    for span, row in roll.results.items():
        low, high = _ends_of(span)
        if low <= 0 <= high:
            return bool(row["outcome"] == "failure")
    return False


def check_levels_retyped(grid: Grid, before: Grid, roll: Roll, field: str) -> None:
    """Rows for totals are no rows for margins, nor the other way round."""
    for row_id, row in before.rows.items():
        if grid.rows.get(row_id, Row()).name != row.name:
            return
    if before.rows:
        meaning = "how much the roll succeeds by" if roll.has_against else "the total"
        advice = f"These numbers now mean {meaning}. Change them to suit, or remove the rows."
        raise FieldErrors({f"{field}.results.rows.{next(iter(before.rows))}.name": advice})


def results_in(grid: Grid, roll: Roll, table: Table, field: str) -> dict[str, Table]:
    """Give the table's rows in order. `field` is the roll's place in the form."""
    levels = _typed_levels(grid, field)
    if not levels:
        return {}
    has_amounts = bool(roll.effect) and any(level.row.cells.get("amount") for level in levels)
    if roll.has_against:
        _check_tie(levels, roll)
        _check_margins(levels)
        levels = sorted([*levels, *_plain_levels(levels, roll)])
    else:
        _check_whole(levels)
        _check_ends(levels, roll)
        # A bonus can carry a roll past either end.
        levels[0].low, levels[-1].high = -math.inf, math.inf
    results = {}
    for level in levels:
        result = _result(level.row, f"{level.field}.cells")
        if has_amounts:
            with at_field(f"{level.field}.cells.amount" if level.field else f"{field}.amount"):
                result |= _amounts(level.row, roll, table)
        results[_key(level)] = result
    return results


def _typed_levels(grid: Grid, field: str) -> list[_Level]:
    levels = []
    for row_id, row in grid.rows.items():
        if not row.is_empty:
            place = f"{field}.results.rows.{row_id}"
            with at_field(f"{place}.name"):
                levels.append(_Level(*span_of(row.name), place, row))
    levels.sort()
    for lower, level in pairwise(levels):
        if level.low <= lower.high:
            raise FieldErrors({f"{level.field}.name": "This overlaps another row."})
    return levels


def _check_whole(levels: list[_Level]) -> None:
    if len(levels) == 1:
        raise FieldErrors({f"{levels[0].field}.name": "Add a row for what happens on the other numbers."})
    for lower, level in pairwise(levels):
        if level.low > lower.high + 1:
            raise FieldErrors({f"{level.field}.name": f"No row covers {lower.high + 1}. Close the gap."})


def _check_ends(levels: list[_Level], roll: Roll) -> None:
    """A critical goes to the row at one end of the table."""
    ends = [levels[0].counts, levels[-1].counts]
    for outcome, is_wanted in (("success", roll.best), ("failure", roll.worst or roll.botch or roll.chance_die)):
        if is_wanted and all(ends) and not any(counts.endswith(outcome) for counts in ends):
            advice = f"A critical {outcome} needs the first or the last row to count as a {outcome}. Add such a row."
            raise FieldErrors({f"{levels[0].field}.cells.counts": advice})


def _check_margins(levels: list[_Level]) -> None:
    """Rows that get worse as they go up were meant for the dice of a roll under."""
    for lower, level in pairwise(levels):
        if lower.counts.endswith("success") and level.counts.endswith("failure"):
            advice = "Here the numbers are how much the roll succeeds by, so failures are below 0, as in -10 to -1."
            raise FieldErrors({f"{level.field}.name": advice})


def _check_tie(levels: list[_Level], roll: Roll) -> None:
    for level in levels:
        if roll.ties_fail and level.low <= 0 <= level.high and level.counts.endswith("success"):
            raise FieldErrors({f"{level.field}.name": "0 is a tie, which you have said is not enough. Start at 1."})


def _plain_levels(levels: list[_Level], roll: Roll) -> list[_Level]:
    """Against a number, whatever has no row is a plain success or failure."""
    starts = [-math.inf, *(level.high + 1 for level in levels)]
    ends = [*(level.low - 1 for level in levels), math.inf]
    plain = []
    for start, end in zip(starts, ends, strict=True):
        failing = _Level(start, min(end, roll.least_margin - 1), "", Row(cells={"counts": "failure"}))
        passing = _Level(max(start, roll.least_margin), end, "", Row(cells={"counts": "success"}))
        plain += [failing, passing]
    return [level for level in plain if level.low <= level.high and level.low != math.inf and level.high != -math.inf]


def _key(level: _Level) -> str:
    if level.low == -math.inf:
        return f"{level.high}-"
    if level.high == math.inf:
        return f"{level.low}+"
    if level.low == level.high:
        return str(level.low)
    return f"{level.low}-{level.high}" if level.low >= 0 else f"{level.low} to {level.high}"


def _result(row: Row, field: str) -> Table:
    counts = row.cells.get("counts", "")
    if counts not in ("success", "failure", "critical success", "critical failure"):
        raise FieldErrors({f"{field}.counts": "Choose whether this is a success or a failure."})
    result: Table = {"name": row.cells.get("called") or counts.capitalize(), "outcome": counts.split()[-1]}
    put_flag(result, "critical", counts.startswith("critical"))
    put(result, "say", row.cells.get("say"))
    return result


def _amounts(row: Row, roll: Roll, table: Table) -> Table:
    to_self = _TO_SELF.fullmatch(row.cells.get("amount", ""))
    if to_self and roll.effect != "backfires" and row.cells["counts"].endswith("failure"):
        return {"backlash": number_in(to_self[1]) or f"={_own_amount(to_self[1], roll, table)}"}
    amount = _amount(row, roll, table)
    return {} if amount is None else {"amount": amount}


def _amount(row: Row, roll: Roll, table: Table) -> int | float | str | None:
    typed = row.cells.get("amount", "").lower().removesuffix(f" {roll.quantity}")
    applies = row.cells["counts"].endswith("failure") == (roll.effect == "backfires")
    if not applies:
        if typed not in ("", "0", "no", "none"):
            or_else = "" if roll.effect == "backfires" else f", or write “{typed} to self”"
            raise BadCell(f"A {row.cells['counts']} does no {roll.quantity}. Change what this row counts as{or_else}.")
        return None
    if typed in ("no", "none"):
        return 0
    if (number := number_in(typed)) is not None:
        return number
    share = _share(typed)
    if share is None:
        own = _own_amount(row.cells["amount"], roll, table)
        if roll.on_critical == "twice" and has_dice(own, table):
            raise BadCell("A critical would roll the usual dice twice, and not these. Choose “Double it” below.")
        return f"={own}"
    if not roll.amount:
        raise BadCell(f"Give this row's {roll.quantity}, or the usual {roll.quantity} below.")
    return f"={roll.amount_name}{share}"


def _own_amount(typed: str, roll: Roll, table: Table) -> str:
    amount = as_amount(typed, table)
    if roll.lacks_either(amount):
        raise BadCell(NAME_EITHER)
    return amount


def _share(typed: str) -> str | None:
    """Give what "half" or "150%" does to the usual amount, or None for an amount of the row's own."""
    if typed in ("", "normal", "full"):
        return ""
    if percent := re.fullmatch(r"(\d{1,4}) ?%", typed):
        return f" * {percent[1]} // 100"
    return _SHARES.get(typed)
