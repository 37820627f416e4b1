"""Playing a rule file's worked examples through a real game in memory."""

import html
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache

import msgspec

from pbp.errors import FileError, PbpError
from pbp.game.core import Core
from pbp.game.posts.batch import resolve_posts
from pbp.game.posts.outcome import Directions
from pbp.game.practice import practice_game, practice_post
from pbp.names import fold, hint
from pbp.rules import sheets
from pbp.rules.loader import rules_from
from pbp.rules.rulebook import Rules
from pbp.rules.schema import Example, Move, Stored
from pbp.rules.shared import SHARED
from pbp.rules.sheets import Sheet
from pbp.rules.source import RuleFile, Source
from pbp.store.records import Report
from pbp.validation import convert

_SHARED = "shared"


@lru_cache(maxsize=4)
def read_cast(rules: Rules) -> tuple[list[Sheet], list[FileError]]:
    """Give the cast's sound sheets, and the faults of the others. They are shared, and must not be changed."""
    found = []
    faults: list[FileError] = []
    for name, written in rules.header.cast.items():
        try:
            found.append(sheets.read_sheet(rules, {"name": name} | written))
        except sheets.BadValue as error:
            faults.append(Source(tuple(rules.files), ("cast", name, *error.key.split("."))).fault(str(error)))
    return found, faults


def cast_of(rules: Rules) -> list[Sheet]:
    cast, faults = read_cast(rules)
    if faults:
        raise faults[0]
    # This makes a deep copy, at a tenth of the cost of the `copy` module's.
    copies: list[Sheet] = msgspec.to_builtins(cast)
    return copies


def run_examples(files: list[RuleFile]) -> tuple[int, dict[int, FileError]]:
    """Play the first file's own examples under its own rules. Gives how many there are, and the faults by place."""
    file = files[0]
    examples = rules_from(files, {}).header.examples
    faults = {}
    for place, written in enumerate(examples):
        line = file.lines.get(("examples", place, "name")) or file.lines.get(("examples", place))
        try:
            example = convert(written, Example, file.path, "", f"examples no. {place + 1}")
        except FileError as error:
            faults[place] = FileError(file.path, error.fault, line=line)
            continue
        try:
            _play(rules_from(files, example.settings), example)
        except PbpError as error:
            faults[place] = FileError(file.path, f"the example “{example.name}” fails: {error}", line=line)
    return len(examples), faults


class _Clock:
    """It stands still, but for the hours that a move lets pass."""

    seconds = 1_800_000_000.0

    def __call__(self) -> float:
        return self.seconds


def _play(rules: Rules, example: Example) -> None:
    cast = {fold(str(sheet["name"])): sheet for sheet in cast_of(rules)}
    given = {name: _flat(values) for name, values in example.given.items()}
    shared = given.pop(_SHARED, {})
    for name, values in given.items():
        if fold(name) not in cast:
            raise PbpError(f"{name} is not in the cast. {hint(name, rules.header.cast)}")
        cast[fold(name)] |= {rules.key_for(key, ()) or key: value for key, value in values.items()}
    clock = _Clock()
    core = practice_game(rules, cast.values(), clock)
    with closing(core.ledger):
        with core.writing() as session:
            for key, value in shared.items():
                session.state.set(SHARED, rules.shared.key_for(key, ()) or key, value)
        for number, move in enumerate(example.play, 1):
            clock.seconds += move.hours_later * 3600
            try:
                report = resolve_posts(core, [(practice_post(core, move, number), Directions())], move.dice)
                faults = list(_faults(core, move, report))
            except PbpError as error:
                faults = [str(error)]
            if faults:
                raise PbpError(f"at [{move.tag}], {faults[0]}")


def _flat(values: Mapping[str, object]) -> dict[str, Stored]:
    return {".".join(path): value for path, value in sheets.leaves(values)}


def _faults(core: Core, move: Move, report: Report) -> Iterator[str]:
    messages = " ".join(problem.message for problem in report.problems)
    if bool(messages) != bool(move.refused) or move.refused.casefold() not in messages.casefold():
        yield f"it is refused: {messages}" if messages else "it is not refused."
    if report.results:
        account = report.results[0][0].account
        outcome = {True: "success", False: "failure", None: "none"}[account.success]
        for what, found, wanted in (
            ("the total", account.total, move.total),
            ("the outcome", outcome, move.outcome or None),
            ("critical", account.critical, move.critical),
        ):
            if wanted is not None and found != wanted:
                yield f"{what} is {found}, not {wanted}."
    if move.says.casefold() not in html.unescape(report.reply).casefold():
        yield f"the reply does not say “{move.says}”."
    if move.tells.casefold() not in html.unescape(report.private).casefold():
        yield f"no private reply says “{move.tells}”."
    for name, values in move.after.items():
        yield from _sheet_faults(core, name, _flat(values))


def _sheet_faults(core: Core, name: str, wanted: Mapping[str, Stored]) -> list[str]:
    with core.reading() as session:
        holder = SHARED if name == _SHARED else next(iter(session.roster.named(name)), "")
        sheet = session.roster.values(holder)
    rules = core.rules.of(holder)
    keys = {key: rules.key_for(key, sheet) or key for key in wanted}
    found = {key: sheets.value_of(rules, keys[key], sheet) for key in wanted}
    return [
        f"{name}'s {key} is {found[key]}, not {value}."
        for key, value in wanted.items()
        if found[key] != sheets.value_of(rules, keys[key], {keys[key]: value})
    ]
