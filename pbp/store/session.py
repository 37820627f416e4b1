"""A game in play on a ledger: loading it, and saving what play has done."""

from collections.abc import Callable, Sequence

from pbp import limits
from pbp.names import account_key
from pbp.play import approval
from pbp.play.origin import Origin
from pbp.play.outside_edits import record_edit
from pbp.play.play import Play
from pbp.play.roster import SheetRecord
from pbp.play.state import CAST, is_character, is_scene
from pbp.rules.rulebook import Rules
from pbp.rules.sheets import Sheet
from pbp.store.archive import LedgerArchive
from pbp.store.ledger import Ledger
from pbp.store.records import PostRecord
from pbp.store.sheet_store import SheetStore


class Session(Play):
    """It is good for as long as no other process writes to the ledger, and no transaction of its own fails."""

    def __init__(self, rules: Rules, ledger: Ledger, clock: Callable[[], float], threads: Sequence[str]) -> None:
        self.ledger = ledger
        self.sheet_store = SheetStore(ledger)
        self._archive = LedgerArchive(ledger, self.sheet_store)
        super().__init__(rules, self._archive, self.sheet_store, clock)
        self.threads = threads
        _, self.head_hash = ledger.head()

    def record_edit(self, character: str, edited: Sheet, file: str) -> None:
        record_edit(self, character, edited, f"Edited in sheets/{file}")
        was_waiting = approval.is_waiting(self, character)
        approval.release_if_mended(self, character, Origin())
        self.save()
        if was_waiting and not approval.is_waiting(self, character):
            self._tell_of_waiting_posts(character)

    def _tell_of_waiting_posts(self, character: str) -> None:
        """A mere look at the game may take an edit in, and must throw no dice."""
        if posts := self.posts_waiting_for(character):
            tags = " ".join(f"[pbp accept {post.key}]" for post in posts)
            self._add_notice(
                character,
                f"{self.roster.name(character)}'s sheet is now within the limits. To roll what its player has posted "
                f"meanwhile, press “Roll it” in the inbox, or write {tags}.",
            )

    def posts_waiting_for(self, character: str) -> list[PostRecord]:
        """List the posts of a character's player that wait for a sheet, the earliest first."""
        player = account_key(self.roster.player(character))
        waiting = []
        for post in reversed(self.ledger.unsettled_posts(limits.UNSETTLED_POSTS)):
            is_theirs = bool(player) and player in (account_key(post.author), f"#{post.author_id}")
            if is_theirs and post.has("setup") and not post.question:
                waiting.append(post)
        return waiting

    def check_new_sheet(self, character: str) -> None:
        if notice := approval.hold_if_past_limits(self, character):
            self.save()
            self._add_notice(character, notice)

    def _add_notice(self, character: str, notice: str) -> None:
        record = self.roster.records[character]
        record.notice = f"{record.notice} {notice}".strip()
        self.roster.store(character, record)

    def save(self) -> None:
        """Write what has been gathered so far into the open transaction."""
        if unstored := self.log.unstored():
            self.head_hash = self.ledger.append(unstored, self.head_hash)
            self.log.head = unstored[-1].number
            self._archive.save_rules(self.rules)
        in_scenes = self._those_in_scenes()
        if self.state.unsaved():
            self._save_state()
        self._stamp_for_their_part(in_scenes)

    def _save_state(self) -> None:
        changes = self.state.changes_since(0)
        for thing, values in self.state.unsaved().items():
            if is_character(thing):
                self._save_sheet(thing)
            else:
                self._archive.save(thing, values, [change for change in changes if change.thing == thing])
        self.state.note_saved()

    def _save_sheet(self, character: str) -> None:
        record = self.roster.records.get(character) or SheetRecord(unmarked_until=0)
        sheet = self.roster.values(character)
        if sheet != record.values and not record.gone:
            record.values = sheet
            self._stamp(character, record)

    def _those_in_scenes(self) -> list[str]:
        """List at least those who have come by a part in a scene since the last saving."""
        characters = [*self.scenes.main.fighters, *self.waits.all_calls()]
        changed = self.state.unsaved()
        for thing in filter(is_scene, changed):
            characters += self.scenes.get(thing).fighters
        characters += changed.get(CAST, ())
        return characters

    def _stamp_for_their_part(self, characters: list[str]) -> None:
        """A place in a scene, or a call, is worth a stamp too: only that tells the file from a namesake's."""
        for character in characters:
            record = self.roster.records.get(character)
            if record and not record.stamp and record.is_sound:
                self._stamp(character, record)

    def _stamp(self, character: str, record: SheetRecord) -> None:
        record.stamp = self.log.head
        record.written = False
        self.roster.store(character, record)
        self.sheet_store.put_version(character, record.stamp, record.values)
