"""Taking changed files into the ledger: as edits, as new characters, or as files that must wait for the GM."""

from collections import Counter

from pbp.errors import PbpError, RequestError
from pbp.names import fold, listed
from pbp.play.roster import SheetRecord
from pbp.play.sheet_merge import merged
from pbp.rules.sheets import Sheet, differences
from pbp.store.session import Session
from pbp.store.sheet_owners import SheetFile, owners_of


class Intake:
    """One reading of the folder. `settled` are the characters whose files are sound and as they were."""

    def __init__(self, session: Session, files: list[SheetFile], settled: set[str]) -> None:
        self._session = session
        self._roster = session.roster
        self._records = session.roster.records
        self._store = session.sheet_store
        self._files = files
        self._settled = settled
        self._owners: dict[str, str] = {}

    def take_in(self) -> None:
        ahead = self._ahead_of_ledger()
        for character, record in self._records.items():
            if record.unmarked_until is None:
                record.unmarked_until = record.stamp
                self._roster.store(character, record)
        copies = set()
        for character, record in self._roster.spare_files().items():
            copies.add(record.file)
            self._roster.forget(character)
        unsettled = {one: record for one, record in self._records.items() if one not in self._settled}
        claimable = {one: record for one, record in unsettled.items() if record.values}
        self._owners = owners_of(self._store, self._files, claimable, copies)
        spare = self._hold_namesakes()
        for found in ahead:
            if found.file not in spare:
                raise _partly_restored(found, self._session.log.head)
        owned = set(self._owners.values())
        for character, record in unsettled.items():
            if character not in owned and record.file and not record.gone:
                self._lose(character, record)
        for found in self._files:
            if found.file in spare:
                record = SheetRecord(unmarked_until=0, adopted=False)
                self._note_file(f"file {found.file}", record, found)
            else:
                self._take(found)

    def _ahead_of_ledger(self) -> list[SheetFile]:
        # A stamp with no mark can be ahead only of a ledger from before marks, in a file that this ledger knows.
        unmarked = {(record.file, record.name) for record in self._records.values() if record.unmarked_until is None}
        ahead = []
        for found in self._files:
            stamp = found.stamp
            is_ours = stamp.game == self._store.game_mark if stamp.game else (found.file, found.name) in unmarked
            if is_ours and stamp.entry > self._session.log.head:
                ahead.append(found)
        return ahead

    def _playing(self, found: SheetFile) -> SheetRecord | None:
        """Give the record of a file's character, if that one was in the game before this reading."""
        record = self._records.get(self._owners.get(found.file, ""))
        return record if record and record.adopted and not record.gone else None

    def _name_of(self, found: SheetFile) -> str:
        record = self._playing(found)
        return record.name if record and found.fault else found.name

    def _right_to_name(self, found: SheetFile) -> tuple[bool, ...]:
        record = self._playing(found)
        has_had_it = record is not None and fold(record.name) == fold(self._name_of(found))
        was_sound = record is not None and not record.fault
        return has_had_it, was_sound, found.file in self._owners, not found.fault

    def _hold_namesakes(self) -> set[str]:
        """Leave each name to whoever had it, and give the others a fault. Gives the files that are nobody's."""
        holders = {fold(self._records[one].name): self._records[one].file for one in self._settled}
        # Of two with the same right, the one that came first has the shorter id.
        by_age = sorted(self._files, key=lambda found: len(self._owners.get(found.file, "")))
        unknown: dict[str, SheetFile] = {}
        spare = set()
        for found in sorted(by_age, key=self._right_to_name, reverse=True):
            name = self._name_of(found)
            if fold(name) not in holders:
                holders[fold(name)] = found.file
                if not self._playing(found):
                    unknown[fold(name)] = found
                continue
            if not found.fault:
                both = f"sheets/{holders[fold(name)]} and sheets/{found.file} are both called {name}"
                if first := unknown.get(fold(name)):
                    first.fault = found.fault = first.fault or f"{both}. Remove one, or change its name."
                else:
                    found.fault = (
                        f"{both}, and only the first is in play. Remove one, or change the name in the second."
                    )
            if not self._playing(found):
                spare.add(found.file)
                self._owners.pop(found.file, None)
        return spare

    def _lose(self, character: str, record: SheetRecord) -> None:
        if record.values:
            record.gone, record.signature = True, ""
        else:
            # An undo has removed this character, so there is no longer a file to set aside.
            record.file, record.written = "", True
        self._roster.store(character, record)

    def _note_file(self, character: str, record: SheetRecord, found: SheetFile) -> None:
        record.file = found.file
        record.signature = found.signature
        record.digest = found.digest
        record.fault = found.fault
        record.gone = False
        self._roster.store(character, record)

    def _take(self, found: SheetFile) -> None:
        character = self._owners.get(found.file) or self._roster.new_id(found.name)
        record = self._records.get(character) or SheetRecord(unmarked_until=0, adopted=False)
        has_moved = record.file != found.file
        if not record.adopted:
            self._adopt(character, record, found)
            return
        self._note_file(character, record, found)
        if found.fault:
            return
        try:
            self._take_edits(character, record, found, has_moved=has_moved)
        except RequestError as error:
            record.fault = f"sheets/{found.file}: {error}"
            self._roster.store(character, record)

    def _adopt(self, character: str, record: SheetRecord, found: SheetFile) -> None:
        """A new character starts as written. A stamp that it came with is another's, and is replaced."""
        record.values = found.values
        if found.fault:
            self._note_file(character, record, found)
            return
        record.adopted = True
        if found.stamp.entry:
            record.came_with = str(found.stamp)
            record.came_at = record.stamp = self._session.log.head
            record.written = False
            if not self._session.log.head:
                record.notice = (
                    f"sheets/{found.file} has been played before, and starts as written. If that was in this game, "
                    "its ledger is missing: restore the whole folder before you play on."
                )
        self._store.put_version(character, record.stamp, found.values)
        self._note_file(character, record, found)
        self._session.check_new_sheet(character)

    def _take_edits(self, character: str, record: SheetRecord, found: SheetFile, *, has_moved: bool) -> None:
        """A value that differs from what it was at the file's stamp is the GM's own edit. All else follows play."""
        is_borrowed = str(found.stamp) == record.came_with
        entry = record.came_at if is_borrowed else found.stamp.entry
        opened = self._store.version(character, entry) or record.values
        # What was saved in one file says nothing of another.
        last_saved = opened
        if not has_moved:
            last_saved = self._store.last_saved(character, entry) or opened
        is_unsure = has_moved or not found.stamp.entry
        edited = merged(record.values, found.values, opened=opened, last_saved=last_saved, may_hold_play=is_unsure)
        if is_unsure:
            record.notice = self._what_was_kept(found, edited)
        if edited != record.values:
            self._session.record_edit(character, edited, found.file)
        if found.values != last_saved:
            self._store.put_last_saved(character, entry, found.values)
        record.written = found.values == record.values and found.stamp.entry == record.stamp and not is_borrowed
        self._roster.store(character, record)

    def _what_was_kept(self, found: SheetFile, edited: Sheet) -> str:
        """The GM may have meant to start the character afresh, and so is told of play's changes."""
        keys = [change.key for change in differences("", found.values, edited)]
        rules = self._session.rules
        labels = [rules.label(key) for key in keys if not rules.is_bookkeeping(key)]
        if not labels:
            return ""
        return (
            f"sheets/{found.file} lacked what play has done to {found.name}'s {listed(labels)}, so pbp has put that "
            "back. If you meant it as you saved it, open the file afresh and change it again."
        )


def _partly_restored(found: SheetFile, head: int) -> PbpError:
    """With entries missing, posts would be rolled again onto sheets that have had them. So this stops the game."""
    return PbpError(
        f"sheets/{found.file} has had entry {found.stamp.entry} of this game applied, but the ledger ends at {head}, "
        "so only part of a backup seems to have been restored. Restore the whole folder, or to play on without the "
        'lost entries, delete the sheet\'s "# pbp:" line.'
    )


def namesakes(records: dict[str, SheetRecord]) -> set[str]:
    """Find the characters in play who share a name, as when an undo brings back one whose name was given anew."""
    names = {one: fold(record.name) for one, record in records.items() if record.is_sound and record.file}
    if len(set(names.values())) == len(names):
        return set()
    counts = Counter(names.values())
    return {character for character, name in names.items() if counts[name] > 1}
