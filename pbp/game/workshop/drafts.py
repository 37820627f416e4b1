"""Rules that are being written. They are kept in the user's folder, so that closing the page or pbp loses nothing."""

import re
import secrets
import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pbp.errors import FileError, PbpError
from pbp.files import read_text, shipped, user_folder, with_line_feeds, write_privately
from pbp.game.editing.saving import version_of, version_of_text
from pbp.rules.loader import shipped_rules
from pbp.rules.source import RuleFile
from pbp.store.ledger import sha256

_lock = threading.Lock()


class Draft(Struct, frozen=True, kw_only=True):
    id: str
    text: str
    path: str
    """The rule file that it is to become, and `version` that file's when the draft was begun."""
    version: str = ""
    revision: int = 0
    """New at each change, so that an older page cannot undo a newer one. A count would begin again after a discard."""
    page: str = ""
    """The open page whose typing made the last change, and which may go on changing it."""
    renames: dict[str, str] = {}
    """New names, by those that the rule file has. The text does not show them where an old one is used anew."""

    def renamed(self, renames: Mapping[str, str]) -> "Draft":
        """Take in those of one more change."""
        followed = {old: renames.get(new, new) for old, new in self.renames.items()}
        fresh = {old: new for old, new in renames.items() if old not in self.renames.values()}
        return replace(self, renames={old: new for old, new in (fresh | followed).items() if old != new})

    def may_be_changed_by(self, page: str, revision: str) -> bool:
        """`revision` is the one that the page was opened at."""
        return revision == str(self.revision) or (bool(page) and page == self.page)

    @property
    def file(self) -> RuleFile:
        return RuleFile(Path(self.path), self.text)

    @property
    def has_changes(self) -> bool:
        return version_of_text(self.text) != self.version

    @property
    def name(self) -> str:
        with suppress(FileError):
            return str(self.file.table.get("name", ""))
        return ""


def _folder(draft_id: str) -> Path:
    return user_folder() / "workshop" / draft_id


def begin_draft(start: str) -> Draft:
    """Begin rules for a new game, from shipped ones or from next to nothing."""
    source = shipped_rules().get(start, shipped("config") / "my-own-game.toml")
    draft_id = f"new-{secrets.token_hex(6)}"
    draft = Draft(
        id=draft_id, text=with_line_feeds(read_text(source).content), path=str(_folder(draft_id) / "rules.toml")
    )
    _store(draft)
    return draft


def draft_for(folder: Path, rule_file: Path) -> Draft:
    """Give the changes that are being made to a game's rules, which may be none yet."""
    draft_id = f"game-{sha256(str(folder))[:12]}"
    text = with_line_feeds(read_text(rule_file).content)
    stored = _stored(draft_id)
    if stored and stored.has_changes and stored.text != text:
        return stored
    unchanged = Draft(id=draft_id, text=text, path=str(rule_file), version=version_of(rule_file))
    return replace(unchanged, revision=stored.revision, page=stored.page) if stored else unchanged


def open_draft(draft_id: str) -> Draft:
    if re.fullmatch(r"new-[0-9a-f]+", draft_id) and (draft := _stored(draft_id)):
        return draft
    raise PbpError("Those rules are no longer in the workshop. If you made a game of them, they are on its Rules page.")


def new_drafts() -> list[Draft]:
    """List those that have not become a game yet, the latest first."""
    paths = sorted(_folder("").glob("new-*/draft.json"), key=lambda path: -path.stat().st_mtime)
    return list(filter(None, (_stored(path.parent.name) for path in paths)))


def keep_draft(draft: Draft, page: str, *, stays_open: bool) -> bool:
    """Store what a page has made of the revision that it was opened at, unless another page has changed that since."""
    with _lock:
        stored = _stored(draft.id)
        if stored is None and not draft.has_changes:
            return True
        stored = stored or Draft(id=draft.id, text="", path=draft.path)
        is_same = draft.text == stored.text and draft.version == stored.version
        if not stored.may_be_changed_by(page, str(draft.revision)):
            return is_same
        if not is_same:
            _store(replace(draft, revision=secrets.randbelow(10**8), page=page if stays_open else ""))
        elif stored.page == page and not stays_open:
            _store(replace(stored, page=""))
    return True


def write_out(draft: Draft) -> Path:
    """Give a new game's rules as a file, for the game to copy."""
    write_privately(Path(draft.path), draft.text)
    return Path(draft.path)


def discard_draft(draft_id: str) -> None:
    with _lock:
        shutil.rmtree(_folder(draft_id), ignore_errors=True)


def _store(draft: Draft) -> None:
    write_privately(_folder(draft.id) / "draft.json", msgspec.json.encode(draft).decode())


def _stored(draft_id: str) -> Draft | None:
    try:
        return msgspec.json.decode((_folder(draft_id) / "draft.json").read_bytes(), type=Draft)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
