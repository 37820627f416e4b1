"""Loading rules that are being written, with each fault put in the workshop's terms."""

import re
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import asdict

from pbp.errors import FileError
from pbp.game.editing.toml_text import Table
from pbp.game.examples import read_cast
from pbp.game.workshop.forms import WORKSHOP_STEPS
from pbp.game.workshop.item_columns import columns_passed_over, words_in_sums
from pbp.names import shorten
from pbp.rules.loader import BadSetting, RuleFaults, SettingValue, rules_from, with_bases
from pbp.rules.rulebook import Rules
from pbp.rules.source import RuleFile

_PLACE = re.compile(r"in (\w+)(?:\.([^.,]+))?[^,]*, (?:(?:step|no\.) [\d.]+, )?")
_PASSED_OVER = (
    "a roll uses {0}, which is both a character's value and a column of the items. "
    "Call the column something else, such as “{0} bonus”, and add that in the roll too."
)
_NO_AMOUNT = "a roll counts with its {0}, and “{1}” is no number. Write a plain number or dice, or leave it empty."


class Fault(Struct, frozen=True):
    step: str
    """The one where it can be mended."""
    entry: str
    """The roll, item or table that has it, if any."""
    text: str


def load_draft(file: RuleFile, settings: Mapping[str, SettingValue]) -> tuple[Rules | None, list[Fault]]:
    """Give rules that can be tried, or else their faults. House rules that no longer apply are left out."""
    try:
        files = with_bases(file)
        try:
            rules = rules_from(files, settings)
        except BadSetting:
            rules = rules_from(files, {})
        errors = [*rules.table_flaws(), *read_cast(rules)[1]]
    except FileError as error:
        errors = [error]
    except RuleFaults as error:
        errors = error.faults
    if errors:
        return None, list(dict.fromkeys(map(_placed, errors)))
    if faults := _faults_of_items(asdict(rules.header)):
        return None, faults
    return rules, []


def _faults_of_items(table: Table) -> list[Fault]:
    faults = [Fault("items", "", _PASSED_OVER.format(column)) for column in columns_passed_over(table)]
    for name, column in words_in_sums(table):
        faults.append(Fault("items", name, _NO_AMOUNT.format(column, shorten(table["items"][name][column]))))
    return faults


def _placed(error: FileError) -> Fault:
    place = _PLACE.match(error.fault)
    for name, step in WORKSHOP_STEPS.items():
        if place and place[1] in step.parts:
            return Fault(name, place[2] or "", error.fault[place.end() :])
    return Fault("text", f"line {error.line}" if error.line else "", error.fault)
