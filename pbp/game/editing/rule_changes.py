"""Changing the rules of a game in play: what the change would break, and saving it together with the mends."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from msgspec import Struct

from pbp.dice.values import names_in
from pbp.errors import FileError, PbpError
from pbp.files import parse_toml, read_bytes, read_text, with_line_feeds, write_atomically
from pbp.game.checking import try_rules
from pbp.game.core import Core
from pbp.game.editing.breakages import Breakage, Breakages
from pbp.game.editing.saving import version_of, write_text
from pbp.game.editing.sheet_mends import Mender
from pbp.game.editing.toml_text import rewritten
from pbp.game.examples import run_examples
from pbp.game.settings import load_settings, parse_settings, settings_path
from pbp.names import fold, listed
from pbp.play.outside_edits import record_edit
from pbp.rules.loader import BadSetting, RuleFaults, SettingValue, rules_from, shipped_rules, with_bases
from pbp.rules.orders import Order
from pbp.rules.rulebook import Rules
from pbp.rules.shared import SHARED, SHARED_NAME
from pbp.rules.sheets import Sheet
from pbp.rules.source import RuleFile
from pbp.store.session import Session


class BrokenExample(Struct, frozen=True):
    path: Path
    place: int
    fault: str


class Review(Struct, kw_only=True):
    faults: list[str] = []
    """With any, the rules cannot be saved."""
    doubts: list[str] = []
    """Faults that came up in a trial, and may be due to its made-up values."""
    examples: list[BrokenExample] = []
    """Saving takes these out."""
    house_rules: list[str] = []
    """Those in game.toml that the new rules do not allow. Saving takes these out too."""
    breakages: list[Breakage] = []
    stranded: list[str] = []
    """Called and held rolls that name an action, a skill or the like that is gone."""
    unread: list[str] = []
    """The files of sheets that have a fault, and so cannot be mended with the others."""

    @property
    def is_clear(self) -> bool:
        return self == Review()


def review_rules(
    file: RuleFile, settings: Mapping[str, SettingValue], extended_by: Sequence[RuleFile] = ()
) -> tuple[Rules | None, Review]:
    """Check a rule file as `pbp check` does, with a game's own `settings`. Rules that do not load are None."""
    try:
        files = [*extended_by, *with_bases(file)]
        rules_from(files, {})
    except FileError as error:
        return None, Review(faults=[str(error)])
    except RuleFaults as error:
        return None, Review(faults=list(map(str, error.faults)))
    allowed = {name: value for name, value in settings.items() if _allows(files, name, value)}
    rules = rules_from(files, allowed)
    review = _tried(rules)
    review.house_rules = [name for name in settings if name not in allowed]
    if not review.faults:
        for level in range(len(extended_by) + 1):
            review.examples += _broken_examples(files[level:])
    return rules, review


def _allows(files: list[RuleFile], name: str, value: SettingValue) -> bool:
    try:
        rules = rules_from(files, {name: value})
    except (BadSetting, RuleFaults):
        return False
    return not any(one.range_fault(key) for key, one in rules.settings.items() if fold(key) == fold(name))


def _broken_examples(files: list[RuleFile]) -> list[BrokenExample]:
    try:
        _, faults = run_examples(files)
    except RuleFaults:
        # A file that others extend need not be whole by itself.
        return []
    return [BrokenExample(files[0].path, place, fault.fault) for place, fault in faults.items()]


def _tried(rules: Rules) -> Review:
    findings = try_rules(rules)
    return Review(faults=list(map(str, findings.faults)), doubts=list(map(str, findings.warnings)))


def check_house_rules(rules: Rules, changes: Mapping[str, SettingValue | None]) -> None:
    """Refuse settings under which a roll cannot be worked out. `changes` are as `read_house_rules` gives them."""
    settings = {key.removeprefix("settings."): value for key, value in changes.items() if value is not None}
    changed = rules_from(rules.files, settings)
    if changed.settings != rules.settings and (faults := try_rules(changed).faults):
        raise PbpError(f"With those settings the rules have a fault, so nothing was saved. {faults[0]}")


def without_examples(file: RuleFile, broken: Sequence[BrokenExample]) -> str:
    table = file.table
    places = {example.place for example in broken if example.path == file.path}
    if not places:
        return file.text
    kept = [example for place, example in enumerate(table["examples"]) if place not in places]
    others = {key: value for key, value in table.items() if key != "examples"}
    return rewritten(file.text, table, others | ({"examples": kept} if kept else {}))


class RuleChange:
    """New text for one of a game's rule files, or for its game.toml, which may name other rules.

    `version` is that of the file when it was opened. A shipped file is never written: the game gets a copy of its own.
    `renames` are the new names that the change is known to give, by the old ones.
    """

    def __init__(
        self,
        folder: Path,
        path: Path,
        text: str,
        version: str,
        extended_by: Sequence[RuleFile] = (),
        renames: Mapping[str, str] | None = None,
    ) -> None:
        self._renames = renames or {}
        self._folder = folder
        self._settings_path = settings_path(folder)
        self._version = version
        self._opened = path
        self._extended_by = extended_by
        self.path = _unused_path(folder) if path in shipped_rules().values() else path
        self.text = with_line_feeds(text)

    @cached_property
    def _reviewed(self) -> tuple[Rules | None, Review]:
        if self.path != self._settings_path:
            settings = self._game_table().get(self._spelt("settings"))
            house_rules = settings if isinstance(settings, dict) else {}
            return review_rules(RuleFile(self.path, self.text), house_rules, self._extended_by)
        try:
            rules = parse_settings(self.text, self.path).rules
        except PbpError as error:
            return None, Review(faults=[str(error)])
        with suppress(PbpError):
            if rules.version == load_settings(self._folder).rules.version:
                return rules, Review()
        return rules, _tried(rules)

    def review(self) -> Review:
        rules, review = self._reviewed
        if rules and not review.faults:
            with self._game_held() as session:
                if session:
                    breakages = Breakages(session.rules, rules, self._renames)
                    review.breakages = breakages.of_all([session.roster.values(one) for one in _sound(session)])
                    review.breakages += self._of_shared(session, rules).of_all([_shared_values(session)])
                    review.unread = _unread(session) if breakages.lost.are_any else []
                    review.stranded = _stranded(session, rules, self._renames)
        return review

    def save(self, answers: Mapping[str, str]) -> None:
        """Write the rules and the mended sheets, all or none. `answers` are by the id of each breakage."""
        rules, review = self._reviewed
        if rules is None or review.faults:
            raise PbpError(f"Rules with a fault are never put into play. {review.faults[0]}")
        with self._game_held() as session:
            self._check_unchanged()
            texts = {}
            if session:
                texts = self._mended_sheets(session, rules, answers)
                self._mend_shared(session, rules, answers)
            if self.path == self._settings_path:
                texts[self.path] = self.text
            else:
                for file in (*self._extended_by, RuleFile(self.path, self.text)):
                    texts[file.path] = with_line_feeds(without_examples(file, review.examples))
                texts[self._settings_path] = self._game_text(review.house_rules)
            _write_all(texts)

    def _check_unchanged(self) -> None:
        is_stale = bool(self._version) and self._version != version_of(self._opened)
        is_stale |= any(read_text(file.path).content != file.text for file in self._extended_by)
        if self.path != self._opened:
            # The game may have been given a copy of its own meanwhile.
            with suppress(PbpError):
                is_stale |= load_settings(self._folder).rules.files[0].path != self._opened
        if is_stale:
            raise PbpError(
                f"{self._opened.name} changed while you edited it, so nothing was saved. Open it afresh to see how."
            )

    @contextmanager
    def _game_held(self) -> Iterator[Session | None]:
        """Keep play from changing a sheet meanwhile. A game whose present rules do not load has no play."""
        try:
            settings = load_settings(self._folder)
        except PbpError:
            yield None
            return
        core = Core(self._folder, settings)
        with closing(core.ledger):
            core.refresh()
            with core.writing() as session:
                yield session

    def _mended_sheets(self, session: Session, rules: Rules, answers: Mapping[str, str]) -> dict[Path, str]:
        mender = Mender(Breakages(session.rules, rules, self._renames), answers)
        texts = {}
        for character in _sound(session):
            path = self._folder / "sheets" / session.roster.records[character].file
            texts[path] = mender.mended(read_text(path).content, f"sheets/{path.name}")
        return texts

    def _of_shared(self, session: Session, rules: Rules) -> Breakages:
        return Breakages(session.rules.shared, rules.shared, self._renames)

    def _mend_shared(self, session: Session, rules: Rules, answers: Mapping[str, str]) -> None:
        """They have no file, so the entry is made here. It is committed only if the files are written."""
        before = _shared_values(session)
        after = Mender(self._of_shared(session, rules), answers).answered(before)
        if after != before:
            del after["name"]
            with session.under(rules):
                record_edit(session, SHARED, after, "Changed with the rules")
                session.save()

    def _game_table(self) -> dict[str, object]:
        return parse_toml(read_text(self._settings_path).content, self._settings_path)

    def _spelt(self, key: str) -> str:
        return next((written for written in self._game_table() if fold(written) == key), key)

    def _game_text(self, dropped: list[str]) -> str:
        before = self._game_table()
        after = dict(before)
        if self.path != self._opened:
            after[self._spelt("rules")] = self.path.name
        settings = before.get(self._spelt("settings"))
        if isinstance(settings, dict):
            after[self._spelt("settings")] = {name: value for name, value in settings.items() if name not in dropped}
        return rewritten(with_line_feeds(read_text(self._settings_path).content), before, after)


def _sound(session: Session) -> list[str]:
    return [one for one, record in session.roster.records.items() if record.is_sound and record.file]


def _shared_values(session: Session) -> Sheet:
    return {"name": SHARED_NAME, **session.roster.values(SHARED)}


def _stranded(session: Session, rules: Rules, renames: Mapping[str, str]) -> list[str]:
    orders = [call.order for calls in session.waits.all_calls().values() for call in calls]
    orders += [step.order for early in session.waits.all_plans().values() for step in early.in_order() if step.order]
    stranded = []
    for order in orders:
        if gone := _gone_from(order, session.rules, rules, renames):
            stranded.append(f"{session.roster.name(order.actor)}: {listed(gone)}")
    return stranded


def _gone_from(order: Order, old: Rules, new: Rules, renames: Mapping[str, str]) -> list[str]:
    if order.action not in old.actions:
        return []
    if order.action not in new.actions:
        return [order.action]
    gone = []
    for name, argument in old.actions[order.action].arguments.items():
        now = new.actions[order.action].arguments.get(name, argument)
        lost = set(old.choices(argument)).difference(new.choices(now))
        gone += [choice for choice in names_in(order.given.get(name)) if choice in lost or choice in renames]
    return gone


def _unread(session: Session) -> list[str]:
    records = session.roster.records.values()
    return [f"sheets/{record.file}" for record in records if record.fault and not record.gone]


def _unused_path(folder: Path) -> Path:
    paths = (folder / ("rules.toml" if number == 1 else f"rules-{number}.toml") for number in count(1))
    return next(path for path in paths if not path.exists())


def _write_all(texts: Mapping[Path, str]) -> None:
    originals: dict[Path, bytes | None] = {}
    try:
        for path, text in texts.items():
            if not path.exists() or with_line_feeds(read_text(path).content) != text:
                original = read_bytes(path) if path.exists() else None
                write_text(path, text)
                originals[path] = original
    except FileError:
        for path, original in originals.items():
            if original is None:
                path.unlink()
            else:
                write_atomically(path, original)
        raise
