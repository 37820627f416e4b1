"""What new rules would break on a game's sheets."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct

from pbp.rules.lost_names import LostNames
from pbp.rules.rulebook import Rules
from pbp.rules.schema import Stored
from pbp.rules.sheets import BadValue, Sheet, check_range, clean, missing


class Breakage(Struct, kw_only=True):
    """One thing that the new rules do to one or more sheets."""

    kind: Literal["lost", "unlisted", "needed", "unfit", "usual"]
    """A value that the rules no longer have, a name in a value that they no longer know, a value that they now need,
    one that they no longer allow, and one that is left to a default which has changed."""
    key: str
    member: str = ""
    label: str
    reason: str = ""
    successors: dict[str, str] = {}
    """What could take its place, with their labels."""
    is_used_anew: bool = False
    """It has been renamed, and something else has been given its old name."""
    may_stay: bool = True
    """The new rules can read a sheet that keeps it."""
    characters: list[str] = []
    values: list[Stored] = []
    """Each character's, for one that is unfit. The old default and the new, for one that is usual."""

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.key}/{self.member}"

    @property
    def is_gone(self) -> bool:
        return self.kind in ("lost", "unlisted")


class Breakages:
    def __init__(self, old: Rules, new: Rules, renames: Mapping[str, str]) -> None:
        self.old = old
        self.new = new
        self.lost = LostNames(old, new, renames)

    def of_all(self, sheets: list[Sheet]) -> list[Breakage]:
        found: dict[str, Breakage] = {}
        for sheet in sheets:
            for breakage in self.of(sheet):
                first = found.setdefault(breakage.id, breakage)
                first.characters.append(str(sheet["name"]))
                if first is not breakage and first.kind == "unfit":
                    first.values += breakage.values
        return sorted(found.values(), key=lambda breakage: not breakage.is_gone)

    def of(self, sheet: Sheet) -> Iterator[Breakage]:
        lost = self.lost
        carried_over = {lost.key_now(key): value for key, value in sheet.items() if not lost.is_lost(key)}
        for key, value in sheet.items():
            if lost.is_lost(key):
                yield self._lost(key)
            else:
                yield from self._in_value(key, value, carried_over)
        lacked_before = set(missing(self.old, sheet))
        for key in missing(self.new, carried_over):
            if key not in lacked_before:
                yield Breakage(kind="needed", key=key, label=self.new.label(key))
        for name in self._changed_defaults:
            if keys := self.left_to_default(name, sheet):
                yield self._usual(name, keys[0], carried_over)

    def _lost(self, key: str) -> Breakage:
        field = self.new.field_of(key)
        is_used_anew = self.lost.key_now(key) in self.new.declared_keys
        return Breakage(
            kind="lost",
            key=key,
            label=self.old.label(key),
            successors={new_key: self.new.label(new_key) for new_key in self.lost.keys_in_place_of(key)},
            is_used_anew=is_used_anew,
            may_stay=is_used_anew or field is None or field.open,
        )

    def _in_value(self, key: str, value: Stored, carried_over: Sheet) -> Iterator[Breakage]:
        label, key_now = self.old.label(key), self.lost.key_now(key)
        reason = self.objection(key_now, carried_over)
        names = dict.fromkeys(self.lost.lost_in(key, value))
        for name in names:
            yield Breakage(
                kind="unlisted",
                key=key,
                member=name,
                label=f"{name} in {label}",
                successors={new_name: new_name for new_name in self.lost.names_in_place_of(key, name)},
                is_used_anew=self.lost.is_used_anew(key, name),
                may_stay=not reason,
            )
        if reason and not names:
            yield Breakage(kind="unfit", key=key_now, label=label, reason=reason, values=[value])

    @cached_property
    def _changed_defaults(self) -> dict[str, tuple[Stored, Stored]]:
        """The old and the new, by the name of a value or a group."""
        changed = {}
        for name, field in self.new.fields.items():
            old_field = self.old.fields.get(self.lost.old_key_of(name))
            before = old_field.default if old_field else None
            if before is not None and field.default is not None and before != field.default:
                changed[name] = before, field.default
        return changed

    def left_to_default(self, name: str, sheet: Sheet) -> list[str]:
        """List the keys of a value or a group that a sheet lacks, and that the old rules had too."""
        keys = [f"{name}.{member}" for member in self.new.members(name)] if self.new.is_group(name) else [name]
        old_keys = {key: self.lost.old_key_of(key) for key in keys}
        return [key for key, old_key in old_keys.items() if old_key in self.old.declared_keys and old_key not in sheet]

    def _usual(self, name: str, key: str, carried_over: Sheet) -> Breakage:
        before, after = self._changed_defaults[name]
        may_stay = not self.objection(key, carried_over | {key: before})
        return Breakage(kind="usual", key=name, label=self.new.label(name), values=[before, after], may_stay=may_stay)

    def objection(self, key: str, sheet: Sheet) -> str:
        try:
            if self.new.field_of(key):
                check_range(self.new, key, sheet | {key: clean(self.new, key, sheet[key])})
        except BadValue as error:
            return str(error)
        return ""
