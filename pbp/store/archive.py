"""What play needs of a game's past, as the ledger has it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pbp.errors import PbpError
from pbp.play.entries import Event, Place
from pbp.play.state import MAIN_SCENE, Change, Values, is_character
from pbp.rules.loader import SettingValue, rules_from
from pbp.rules.rulebook import Rules
from pbp.rules.source import RuleFile
from pbp.store.ledger import Ledger, StoredValue, decode, encode
from pbp.store.sheet_store import SheetStore

_STANDING = "number NOT IN (SELECT number FROM voided)"
_IN_SCENE = f"? IN ('', coalesce(json_extract(sealed, '$.in_scene'), '{MAIN_SCENE}'))"
# Stored texts have no paths. This stands in for one where a fault is reported.
_EARLIER_FILE = Path("the rules of that day")


class LedgerArchive:
    def __init__(self, ledger: Ledger, sheets: SheetStore) -> None:
        self._ledger = ledger
        self._sheets = sheets
        self._things: dict[str, Values] = {}
        self._rules: dict[str, Rules | None] = {}

    def last_number(self) -> int:
        return self._ledger.head()[0]

    def keys(self) -> dict[str, bytes]:
        return self._ledger.keys()

    def values_of(self, thing: str) -> Values:
        if thing in self._things:
            return self._things[thing]
        if record := self._sheets.records.get(thing):
            return {} if record.gone else record.values
        if is_character(thing):
            return {}
        rows = self._ledger.rows("SELECT key, value FROM things WHERE thing = ? ORDER BY key", thing)
        self._things[thing] = {key: decode(value, StoredValue) for key, value in rows}
        return self._things[thing]

    def save(self, thing: str, values: Values, changes: Sequence[Change]) -> None:
        """Store a thing that is no character, which these changes have brought to these values."""
        for change in changes:
            self._ledger.put_value(thing, change.key, change.after)
        self._things[thing] = values

    def events(self, numbers: Sequence[int]) -> list[Event]:
        return self._ledger.events("number IN (SELECT value FROM json_each(?)) ORDER BY number", encode(numbers))

    def events_of(self, post: str) -> list[Event]:
        return self._ledger.events_of(post)

    def still_asks(self, post: str, slot: int) -> bool:
        record = self._ledger.post(post)
        if record is None or record.deleted:
            return False
        is_waiting = any(one.slot == slot and one.state in ("early", "dropped") for one in record.requests)
        return is_waiting or record.source == "command"

    def has_newer_before(self, place: Place, number: int) -> bool:
        query = "SELECT 1 FROM entries WHERE number > ? AND (+position, +step) < (?, ?) LIMIT 1"
        return bool(self._ledger.rows(query, number, *place))

    def seeded_by(self, post: str, slot: int) -> list[Event]:
        its_slot = "coalesce(json_extract(public, '$.seed[1]'), json_extract(sealed, '$.entry.seed[1]'))"
        return self._ledger.events(f"post = ? AND {its_slot} = ?", post, slot)

    def at_position(self, position: int) -> list[Event]:
        return self._ledger.events("position = ? ORDER BY number", position)

    def standing_at(self, place: Place) -> Event | None:
        found = self._ledger.events(f"position = ? AND step = ? AND {_STANDING} ORDER BY number DESC LIMIT 1", *place)
        return found[0] if found else None

    def standing_after(self, place: Place, most: int, scene: str = "") -> list[Event]:
        where = f"(position, step) > (?, ?) AND {_STANDING} AND {_IN_SCENE} ORDER BY position, step LIMIT ?"
        return self._ledger.events(where, *place, scene, most)

    def latest_standing(self, most: int, scene: str, character: str) -> list[Event]:
        where = f"{_STANDING} AND ({_IN_SCENE} OR instr(sealed, ?)) ORDER BY position DESC, step DESC LIMIT ?"
        return self._ledger.events(where, scene, encode(character), most)

    def latest_public(self, kinds: Sequence[str], since: Place, scene: str, most: int) -> list[Event]:
        where = f"""(position, step) >= (?, ?) AND {_STANDING}
            AND json_extract(public, '$.kind') IN (SELECT value FROM json_each(?)) AND {_IN_SCENE}
            ORDER BY position DESC, step DESC LIMIT ?"""
        return self._ledger.events(where, *since, encode(kinds), scene, most)[::-1]

    def changing_after(self, place: Place) -> list[Event]:
        where = f"(position, step) > (?1, ?2) AND (changing OR position = ?1) AND {_STANDING} ORDER BY position, step"
        return self._ledger.events(where, *place)

    def save_rules(self, rules: Rules) -> None:
        if self._rules.get(rules.version):
            return
        texts = [file.text for file in rules.files]
        settings = {name: setting.value for name, setting in rules.settings.items()}
        self._ledger.insert("INSERT OR IGNORE INTO rule_files VALUES (?, ?)", rules.version, encode([texts, settings]))
        self._rules[rules.version] = rules

    def rules_of(self, version: str) -> Rules | None:
        if version not in self._rules:
            self._rules[version] = self._read_rules(version)
        return self._rules[version]

    def _read_rules(self, version: str) -> Rules | None:
        """The stored texts are those of a file and of all that it extended, so no file of today is read."""
        rows = self._ledger.rows("SELECT files FROM rule_files WHERE version = ?", version)
        if not rows:
            return None
        texts, settings = decode(rows[0][0], tuple[list[str], dict[str, SettingValue]])
        files = [RuleFile(_EARLIER_FILE, text) for text in texts]
        try:
            usual = rules_from(files, {}).settings
            house_rules = {name: value for name, value in settings.items() if value != usual[name].value}
            return replace(rules_from(files, house_rules), version=version)
        except PbpError:
            return None
