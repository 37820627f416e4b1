"""The names on a sheet that meant something under earlier rules, and under later ones do not."""

from collections.abc import Mapping
from functools import cached_property

from pbp.names import fold
from pbp.rules.rulebook import Rules

_Spellings = Mapping[str, str]
"""Names by their folded form."""
_ONLY_A_CHARACTERS = ("name", "player", "aliases")


class LostNames:
    def __init__(self, old: Rules, new: Rules, renames: Mapping[str, str] | None = None) -> None:
        """`renames` are new names by old ones, where those are known. They tell of a name that is used anew."""
        self._old = old
        self._new = new
        self._renames = {fold(name): fold(new_name) for name, new_name in (renames or {}).items()}
        self._old_keys = dict.fromkeys(old.keys.values())
        self._new_keys = dict.fromkeys(new.keys.values())

    @property
    def are_any(self) -> bool:
        has_lost_a_name = any(before.keys() - after.keys() for before, after in self._all_lists)
        return has_lost_a_name or bool(self._renames or self._old.keys.keys() - self._new.keys.keys())

    def key_now(self, key: str) -> str:
        """A value may only have changed its spelling, or kept its old name as another."""
        return self._new.keys.get(fold(key), key)

    def is_lost(self, key: str) -> bool:
        if self._old.is_bookkeeping(key) and key not in self._old_keys:
            return False
        if self._old.field_of(key) is None:
            return False
        if self.key_now(key) in self._new_keys:
            return self._renamed_key(key) not in ("", self.key_now(key))
        field = self._new.field_of(key)
        return key in self._old_keys or not (field and field.open)

    def _renamed_key(self, key: str) -> str:
        group, _, name = key.rpartition(".")
        new_name = self._renames.get(fold(name))
        return self._new.keys.get(fold(group) + new_name, "") if new_name else ""

    def old_key_of(self, key: str) -> str:
        return self._old_keys_by_new.get(key, key)

    @cached_property
    def _old_keys_by_new(self) -> dict[str, str]:
        return {self._renamed_key(key): key for key in self._old_keys}

    def keys_in_place_of(self, key: str) -> list[str]:
        added = sorted(new_key for new_key in self._new_keys if new_key not in self._old_keys)
        return list(dict.fromkeys(filter(None, [self._renamed_key(key), *added])))

    def lost_in(self, key: str, value: object) -> list[str]:
        """List the items, conditions and the like that a sheet's list or text names, each as often as it does."""
        names = value if isinstance(value, list) else [value]
        return [name for name in names if isinstance(name, str) and self._lists_that_lost(key, name)]

    def names_in_place_of(self, key: str, name: str) -> list[str]:
        found = []
        for before, after in self._lists_that_lost(key, name):
            found.append(after.get(self._renames.get(fold(name), ""), ""))
            found += [new_name for folded, new_name in after.items() if folded not in before]
        return list(dict.fromkeys(filter(None, found)))

    def is_used_anew(self, key: str, name: str) -> bool:
        return any(fold(name) in after for _, after in self._lists_that_lost(key, name))

    def on(self, sheet: Mapping[str, object]) -> set[tuple[str, str]]:
        """Give each as a key and a name in its value, which is empty where the key itself is lost."""
        lost = {(key, "") for key in sheet if self.is_lost(key)}
        return lost.union((key, name) for key, value in sheet.items() for name in self.lost_in(key, value))

    def _lists_that_lost(self, key: str, name: str) -> list[tuple[_Spellings, _Spellings]]:
        folded = fold(name)
        new_name = self._renames.get(folded, folded)
        found = []
        for before, after in self._lists_for(key):
            is_renamed = new_name != folded and new_name in after
            if folded in before and (folded not in after or is_renamed):
                found.append((before, after))
        return found

    def _lists_for(self, key: str) -> list[tuple[_Spellings, _Spellings]]:
        """A value with no choices, such as immunities, may still be read for any of the rules' names."""
        if choices := self._old.spellings(key):
            return [(choices, self._new.spellings(self.key_now(key)))]
        if key in _ONLY_A_CHARACTERS or self._old.is_bookkeeping(key) or self._old.field_of(key) is None:
            return []
        return self._all_lists

    @cached_property
    def _all_lists(self) -> list[tuple[_Spellings, _Spellings]]:
        before, after = _lists_of(self._old), _lists_of(self._new)
        return [(before[source], after[source]) for source in before if source in after]


def _lists_of(rules: Rules) -> dict[str, _Spellings]:
    lists = {"conditions": list(rules.conditions), "items": list(rules.items)}
    lists |= {f"tables.{name}": list(table.rows) for name, table in rules.tables.items()}
    lists |= {f"sheet.{group}": rules.members(group) for group in rules.group_spellings.values()}
    return {source: {fold(name): name for name in names} for source, names in lists.items()}
