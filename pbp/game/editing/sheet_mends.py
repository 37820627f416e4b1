"""Mending what new rules break on a game's sheets, as the GM chooses."""

from collections.abc import Mapping
from contextlib import suppress

from pbp.dice.values import exact
from pbp.errors import FileError
from pbp.files import parse_toml, with_line_feeds
from pbp.game.editing.breakages import Breakage, Breakages
from pbp.game.editing.saving import FieldErrors
from pbp.game.editing.toml_text import Table, rewritten
from pbp.rules.quantities import gathered, written
from pbp.rules.rulebook import BOOKKEEPING
from pbp.rules.schema import Stored
from pbp.rules.sheets import BadValue, Sheet, clean, fit, leaves, proper_key, put
from pbp.store.sheet_files import parse_sheet

REMOVE = "-"
KEEP = "="
NEW_DEFAULT = "new"
NEAREST = "nearest"
"""With an answer under this id, a number that is out of range goes to the nearest that is allowed."""


class Mender:
    def __init__(self, breakages: Breakages, answers: Mapping[str, str]) -> None:
        """`answers` are by the id of each breakage."""
        self._breakages = breakages
        self._old = breakages.old
        self._new = breakages.new
        self._answers = answers

    def mended(self, text: str, file: str) -> str:
        """Give a sheet's text as the new rules can read it."""
        text = with_line_feeds(text)
        before = parse_sheet(self._old, text, file)
        after = self.answered(before)
        table = parse_toml(text, file)
        text = rewritten(text, table, self._laid_out(table, before, after))
        try:
            parse_sheet(self._new, text, file)
        except FileError as error:
            culprit = next(self._breakages.of(before), None)
            if culprit is None:
                raise
            raise FieldErrors(
                {culprit.id: f"That would leave {before['name']}'s sheet unreadable: {error.fault}"}
            ) from error
        return text

    def answered(self, before: Sheet) -> Sheet:
        breakages = list(self._breakages.of(before))
        lost = [one for one in breakages if one.kind == "lost"]
        sheet = self._with_new_keys(before, lost)
        _rename_members(
            sheet, {(one.key, one.member): self._choice(one) for one in breakages if one.kind == "unlisted"}
        )
        # For each value that may not fit, the breakage to ask about.
        asked = {self._choice(one): one for one in lost if self._choice(one) in sheet}
        for breakage in breakages:
            typed = self._answers.get(breakage.id, "").strip()
            if breakage.kind == "usual":
                self._keep_default(sheet, before, breakage)
            elif breakage.kind == "unfit" or (breakage.kind == "needed" and typed and breakage.key not in sheet):
                asked[breakage.key] = breakage
                sheet[breakage.key] = self._cleaned(breakage, typed) if typed else breakage.values[0]
        for key, breakage in asked.items():
            self._make_fit(sheet, key, breakage)
        return sheet

    def _choice(self, breakage: Breakage) -> str:
        allowed = (KEEP, NEW_DEFAULT) if breakage.kind == "usual" else (KEEP, REMOVE, *breakage.successors)
        if (answer := self._answers.get(breakage.id, "")) not in allowed:
            raise FieldErrors({breakage.id: "Choose what becomes of it."})
        return answer

    def _with_new_keys(self, before: Sheet, lost: list[Breakage]) -> Sheet:
        """All are renamed at once, as one may take the name that another gives up."""
        new_keys = {key: key for key in before}
        new_keys |= {one.key: self._choice(one) for one in lost if self._choice(one) != KEEP}
        for breakage in lost:
            new_key = self._choice(breakage)
            if new_key != REMOVE and list(new_keys.values()).count(new_key) > 1:
                raise FieldErrors({breakage.id: f"{before['name']} would have two values of that name. Choose again."})
        return {new_keys[key]: value for key, value in before.items() if new_keys[key] != REMOVE}

    def _keep_default(self, sheet: Sheet, before: Sheet, breakage: Breakage) -> None:
        if self._choice(breakage) == KEEP:
            for key in self._breakages.left_to_default(breakage.key, before):
                sheet.setdefault(key, breakage.values[0])

    def _cleaned(self, breakage: Breakage, typed: str) -> Stored:
        try:
            return clean(self._new, breakage.key, typed)
        except BadValue as error:
            raise FieldErrors({breakage.id: str(error)}) from error

    def _make_fit(self, sheet: Sheet, key: str, breakage: Breakage) -> None:
        value = sheet[key]
        advice = ""
        if isinstance(value, int | float) and not isinstance(value, bool):
            advice = " You can have it moved to the nearest that is allowed, below."
            if self._answers.get(NEAREST):
                sheet[key] = fit(self._new, key, sheet, exact(value))
        if reason := self._breakages.objection(key, sheet):
            raise FieldErrors({breakage.id: f"For {sheet['name']}, {reason}{advice}"})

    def _laid_out(self, table: Table, before: Sheet, after: Sheet) -> Table:
        """Give the file's own tables with the new values. Any other stays where and as the GM wrote it."""
        found = {proper_key(self._old, path): (path, value) for path, value in leaves(table)}
        misread = [key for key, (path, _) in found.items() if key in after and self._would_misread(path, key)]
        if after == before and not misread:
            return table
        groups = {key.partition(".")[0]: path[0] for key, (path, _) in found.items() if "." in key and len(path) > 1}
        laid: Table = {}
        for key in [*after, *(key for key in found if key not in before and key not in after)]:
            group, _, member = key.partition(".")
            new_path = (groups.get(group, group), member) if member else (key,)
            path, value = found.get(key, (new_path, None))
            *outer, name = new_path if key in misread else path
            if after.get(key) != before.get(key):
                value = after[key]
                if isinstance(value, list):
                    value = list(map(written, gathered(self._new, key, value)))
            holder = laid.setdefault(outer[0], {}) if outer else laid
            holder[name] = value
        return laid | {key: value for key, value in table.items() if value == {} and key not in laid}

    def _would_misread(self, path: tuple[str, ...], key: str) -> bool:
        """A file may give a value by its label or by another name, which the rules no longer have for it."""
        key_now = self._breakages.lost.key_now(key)
        with suppress(BadValue):
            if proper_key(self._new, path) == key_now:
                return False
        return key_now in self._new.declared_keys


def _rename_members(sheet: Sheet, answers: Mapping[tuple[str, str], str]) -> None:
    """`answers` are by a key and a name in its value."""
    answers = {place: answer for place, answer in answers.items() if answer != KEEP}
    for key in {key for key, _ in answers}:
        value = sheet[key]
        names = [answers.get((key, name), name) for name in (value if isinstance(value, list) else [str(value)])]
        kept = [name for name in names if name != REMOVE]
        put(sheet, key, kept if isinstance(value, list) else next(iter(kept), None))
    # A condition's timer and its cause go with it.
    conditions = {name: answer for (key, name), answer in answers.items() if key == "conditions"}
    for group in BOOKKEEPING:
        values = {name: sheet.pop(f"{group}.{name}", None) for name in conditions}
        for name, answer in conditions.items():
            if answer != REMOVE:
                put(sheet, f"{group}.{answer}", values[name])
