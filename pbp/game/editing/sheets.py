"""Sheets as forms show and save them. Only what the GM changed is written, so what play changed stays."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from pbp.dice.values import names_in
from pbp.errors import FileError, PbpError
from pbp.game.core import Core
from pbp.game.editing.saving import FieldErrors, write_text
from pbp.game.editing.typed import TypedValues, as_text, in_a_form
from pbp.game.importing.saving import Importer
from pbp.game.replies.status import Standing, status_of_game
from pbp.names import fold
from pbp.play.roster import Roster, SheetRecord
from pbp.play.sheet_merge import merged_list
from pbp.rules.quantities import spelt_out
from pbp.rules.rulebook import Rules
from pbp.rules.sheets import BadValue, Sheet, check_range, missing, put, value_of
from pbp.store.sheet_files import SheetFiles, parse_sheet


class ChangedMeanwhile(FieldErrors):
    """The GM changed values that play has changed too."""


def is_list(rules: Rules, key: str) -> bool:
    field = rules.field_of(key)
    return field is not None and field.kind == "list"


class Listing(Struct, frozen=True):
    """One sheet, for the GM's list of them."""

    id: str
    standing: Standing
    fault: str
    lacks: list[str]


class Sheets:
    """The GM's sheets. A character is known by its id, and so is a file that is no character yet."""

    def __init__(self, core: Core) -> None:
        assert core.folder
        self._core = core
        self._folder = core.folder / "sheets"

    def listing(self) -> list[Listing]:
        """List the players' characters by name, and then the NPCs."""
        rules = self._core.rules
        with self._core.reading() as session:
            roster = session.roster
            standings = status_of_game(session, roster.everyone(), openly=False).characters
            rows = []
            for one in standings:
                lacks = [rules.label(key) for key in missing(rules, roster.values(one.id))]
                rows.append(Listing(one.id, one, roster.fault(one.id), lacks))
        return sorted(rows, key=lambda row: (not row.standing.player, fold(row.standing.name)))

    def spare_files(self) -> dict[str, SheetRecord]:
        with self._core.reading() as session:
            return session.roster.spare_files()

    def values(self, character: str) -> dict[str, str]:
        """Give a sheet as a form shows it."""
        with self._core.reading() as session:
            self._path(session.roster, character)
            values = session.roster.values(character)
            return {key: in_a_form(self._core.rules, key, value) for key, value in values.items()}

    def fault(self, character: str) -> str:
        with self._core.reading() as session:
            return session.roster.fault(character)

    def path(self, character: str) -> Path:
        with self._core.reading() as session:
            return self._path(session.roster, character)

    def _path(self, roster: Roster, character: str) -> Path:
        record = roster.records.get(character)
        if record is None or record.gone or not record.file:
            raise PbpError("That sheet is no longer there. Choose one from the list of sheets.")
        return self._folder / record.file

    def check_text(self, text: str, path: Path) -> None:
        parse_sheet(self._core.rules, text, path)

    def save_text(self, character: str, text: str, version: str) -> None:
        with self._core.writing() as session:
            write_text(self._path(session.roster, character), text, version=version)

    @cached_property
    def importer(self) -> Importer:
        return Importer(self._core)

    def save(self, character: str, opened: Mapping[str, str], typed: Mapping[str, str]) -> str:
        """Store the values in `typed` that differ from `opened`, and give the name.

        With no character the sheet is new, and `opened` is the one that it copies, if any.
        """
        stored = opened if character else {}
        edited = {key: text.strip() for key, text in typed.items() if text.strip() != stored.get(key, "")}
        with self._core.writing() as session:
            roster = session.roster
            if not character:
                sheet = _edited_sheet(self._core.rules, roster, character, opened, edited)
                SheetFiles(self._folder, session).add(sheet)
                return str(sheet["name"])
            path = self._path(roster, character)
            current = roster.sheet(character)
            sheet = _edited_sheet(self._core.rules, roster, character, opened, edited)
            clashes = {}
            for key in edited:
                now = as_text(current.get(key))
                if not is_list(self._core.rules, key) and now not in (opened.get(key, ""), as_text(sheet.get(key))):
                    clashes[key] = f"This became {now or 'empty'} while you edited. Save again to overrule that."
            if clashes:
                raise ChangedMeanwhile(clashes)
            if sheet != current:
                session.record_edit(character, sheet, path.name)
        return str(sheet["name"])

    def remove(self, character: str) -> Path:
        """Set a sheet's file aside under a name that pbp does not read, and give that name."""
        with self._core.writing() as session:
            path = self._path(session.roster, character)
            if session.scenes.is_fighting(character) and not session.roster.fault(character):
                raise PbpError(f"{session.roster.name(character)} is in the fight. Take them out of it first.")
            kept = path.with_name(f"{path.name}.removed")
            while kept.exists():
                kept = kept.with_name(f"{kept.name}+")
            try:
                path.rename(kept)
            except OSError as error:
                raise FileError(path, f"cannot be renamed ({error.strerror}). Check its permissions.") from error
            # Read at once, so that a new file of the same name is not taken for an edit of this one.
            SheetFiles(path.parent, session).read_changes()
        return kept


def _edited_sheet(
    rules: Rules, roster: Roster, character: str, opened: Mapping[str, str], edited: Mapping[str, str]
) -> Sheet:
    sheet = dict(roster.values(character))
    typed = TypedValues(rules)
    faults = {}
    for key, text in edited.items():
        try:
            if is_list(rules, key):
                before = [member for member in opened.get(key, "").split("\n") if member]
                members = typed.value(key, text, held=[*before, *spelt_out(rules, key, before)])
                now = names_in(value_of(rules, key, sheet)) if key in sheet else []
                started_from = spelt_out(rules, key, before) if character else []
                put(sheet, key, merged_list(key, started_from, members, now) or None)
            else:
                put(sheet, key, typed.value(key, text) if text else None)
        except BadValue as error:
            faults[key] = str(error)
    for key in sheet:
        try:
            check_range(rules, key, sheet)
        except BadValue as error:
            faults.setdefault(key, str(error))
    name = fold(str(sheet.get("name", "")))
    if not name:
        faults["name"] = "Give the character a name."
    elif any(one != character and fold(roster.name(one)) == name for one in roster.everyone()):
        faults["name"] = "Another character has this name. Choose one that tells them apart."
    if faults:
        raise FieldErrors(faults)
    return sheet
