"""Making a TOML text say something else, by rewriting only the statements that differ.

tomlkit takes a third of a second over a large rule file, and the workshop does this at every key.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import tomli
from msgspec import Struct
from msgspec.structs import replace

from pbp.game.editing.toml_values import WIDTH, are_tables, changed_pair, dotted, inline, pair
from pbp.lines import TOML_STRING

Table = dict[str, Any]
Keys = tuple[str, ...]

_TOKEN = re.compile(rf"{TOML_STRING}|#[^\n]*|[][{{}}\n]", re.DOTALL)
_KEY = re.compile(rf"""(?:{TOML_STRING}|[^="'])+""")
_ABOVE = re.compile(r"(?:[ \t]*(?:#[^\n]*)?\n)*")
# Each entry of these parts of a rule file gets a heading of its own.
_HEADED_PARTS = ("actions", "conditions", "tables", "cast")
# The one table whose order matters, as an argument's default can read those before it.
_ORDERED = "arguments"


class _Statement(Struct, frozen=True, kw_only=True):
    """A heading, or a key with its value."""

    above: str = ""
    """The blank lines and comments before it."""
    text: str
    comment: str = ""
    keys: Keys
    section: Keys
    is_heading: bool = False
    place: int | None = None
    """Which `[[entry]]` of the list at `keys` it belongs to."""


def rewritten(text: str, before: Table, after: Table) -> str:
    """Give `text`, which says `before` and has line feeds, changed so that it says `after`."""
    return text if before == after else _changed(text, before, after, {}).text


def rewritten_and_parsed(text: str, before: Table, after: Table, renames: Mapping[str, str]) -> tuple[str, Table]:
    """Give the new text's table too, with its keys in the text's order. Only the parts that changed are parsed.

    `renames` are new names by old ones, where those are known.
    """
    document = _changed(text, before, after, renames)
    changed = {part for part in after if after[part] != before.get(part)}
    parts = before | tomli.loads("\n".join(one.text for one in document.statements if one.keys[0] in changed))
    return document.text, {one.keys[0]: parts[one.keys[0]] for one in document.statements}


def _changed(text: str, before: Table, after: Table, renames: Mapping[str, str]) -> "_Document":
    document = _Document(text, renames)
    document.change_table((), before, after)
    return document


@lru_cache(maxsize=8)
def _split(text: str) -> tuple[tuple[_Statement, ...], str]:
    statements = []
    section: Keys = ()
    place = None
    lists: dict[Keys, int] = {}
    pieces = list(_pieces(text if text.endswith("\n") else f"{text}\n"))
    for above, body, comment in pieces[:-1]:
        is_heading = body.lstrip().startswith("[")
        if is_heading:
            section = _keys_in(body.strip().strip("[]"))
            outer = next((keys for keys in lists if _is_under(section, keys)), None)
            if body.lstrip().startswith("[[") and outer in (None, section):
                outer = section
                lists[section] = lists.get(section, -1) + 1
            section, place = (section, None) if outer is None else (outer, lists[outer])
        keys = section if is_heading or place is not None else section + _keys_in(_key_of(body))
        statement = _Statement(
            above=above, text=body, comment=comment, keys=keys, section=section, is_heading=is_heading, place=place
        )
        statements.append(statement)
    return tuple(statements), pieces[-1][0]


def _pieces(text: str) -> Iterator[tuple[str, str, str]]:
    """Give what stands above each statement, its text and its comment. The last is only what follows them all."""
    position = 0
    while True:
        above = _ABOVE.match(text, position)
        assert above
        if above.end() == len(text):
            yield above[0], "", ""
            return
        depth = 0
        for token in _TOKEN.finditer(text, above.end()):
            if token[0] in ("[", "{"):
                depth += 1
            elif token[0] in ("]", "}"):
                depth -= 1
            elif depth == 0 and token[0].startswith(("#", "\n")):
                break
        body = text[above.end() : token.start()].rstrip()
        position = text.index("\n", token.start()) + 1
        yield above[0], body, text[above.end() + len(body) : position - 1]


def _key_of(statement: str) -> str:
    key = _KEY.match(statement)
    assert key
    return key[0].rstrip()


def _keys_in(dotted: str) -> Keys:
    keys = []
    table = tomli.loads(f"{dotted} = 0")
    while table:
        [(key, table)] = table.items()
        keys.append(key)
    return tuple(keys)


def _is_under(keys: Keys, outer: Keys) -> bool:
    return keys[: len(outer)] == outer


class _Document:
    def __init__(self, text: str, renames: Mapping[str, str]) -> None:
        self._renames = renames
        statements, self._ending = _split(text)
        # The comments at the top are the file's own, such as a sheet's stamp, and outlast the statement below them.
        self._opening = statements[0].above if statements else ""
        self.statements = [replace(one, above="") for one in statements[:1]] + list(statements[1:])

    @property
    def text(self) -> str:
        body = "".join(f"{one.above}{one.text}{one.comment}\n" for one in self.statements)
        return self._opening + body.lstrip("\n") + self._ending

    def _under(self, keys: Keys) -> list[int]:
        return [at for at, one in enumerate(self.statements) if one.keys[: len(keys)] == keys]

    def change_table(self, keys: Keys, before: Table, after: Table) -> None:
        before = dict(before)
        for old, new in self._successors(keys, before, after).items():
            if (keys or not isinstance(after[new], dict | list)) and self._rename((*keys, old), new):
                before[new] = before.pop(old)
        added: list[tuple[list[str], Table]] = []
        earlier: list[str] = []
        for key, value in after.items():
            if key in before:
                if before[key] != value:
                    self._change((*keys, key), before[key], value, earlier)
                earlier.append(key)
            elif added and len(added[-1][0]) == len(earlier):
                added[-1][1][key] = value
            else:
                added.append((list(earlier), {key: value}))
        for previous, entries in added:
            self._add(keys, entries, previous)
        self._remove(keys, before.keys() - after.keys())

    def _successors(self, keys: Keys, before: Table, after: Table) -> dict[str, str]:
        """Give the new key of each that was renamed: as is known, or else one that is like it and has its place."""
        gone, come = _neighbours(before, after), _neighbours(after, before)
        found = {old: self._renames[old] for old in gone if self._renames.get(old) in come}
        if keys[-1:] == (_ORDERED,):
            return found
        for new, neighbour in come.items():
            alike = (old for old in gone if gone[old] == neighbour and _are_alike(before[old], after[new]))
            if new not in found.values() and (old := next((one for one in alike if one not in found), None)):
                found[old] = new
        return found

    def _rename(self, keys: Keys, name: str) -> bool:
        """A key that gives way to a new one hands on its place and its comments, unless it holds `[[entries]]`."""
        places = self._under(keys)
        if any(self.statements[at].place is not None for at in places):
            return False
        for at in places:
            old = self.statements[at]
            new_keys = (*keys[:-1], name, *old.keys[len(keys) :])
            section = new_keys[: len(old.section)]
            if old.is_heading:
                text = f"[{dotted(new_keys)}]"
            else:
                text = dotted(new_keys[len(section) :]) + old.text.removeprefix(_key_of(old.text))
            self.statements[at] = replace(old, text=text, keys=new_keys, section=section)
        return True

    def _change(self, keys: Keys, before: Any, after: Any, earlier: list[str]) -> None:
        at = self._under(keys)[0]
        first = self.statements[at]
        if first.place is not None and first.keys == keys and isinstance(after, list) and are_tables(after):
            self._change_list(keys, before, after)
        elif first.keys == keys and not first.is_heading:
            key = _key_of(first.text)
            written = first.text.removeprefix(key).partition("=")[2]
            self.statements[at] = replace(first, text=changed_pair(key, written, before, after))
        elif isinstance(before, dict) and isinstance(after, dict) and after and not _is_reordered(keys, before, after):
            self.change_table(keys, before, after)
        else:
            self._remove(keys[:-1], {keys[-1]})
            self._add(keys[:-1], {keys[-1]: after}, earlier)

    def _change_list(self, keys: Keys, before: list[Table], after: list[Table]) -> None:
        places = self._under(keys)
        old = [self.statements[at] for at in places]
        new = []
        for entry in after:
            if entry in before:
                place = before.index(entry)
                new += [one for one in old if one.place == place]
            else:
                new += _list_entry(keys, entry)
        self._remove(keys[:-1], {keys[-1]})
        self.statements[places[0] : places[0]] = new

    def _remove(self, table: Keys, names: set[str]) -> None:
        if names:
            gone = {(*table, name) for name in names}
            self.statements = [one for one in self.statements if one.keys[: len(table) + 1] not in gone]

    def _add(self, table: Keys, entries: Table, earlier: list[str]) -> None:
        """Put new entries after the last of the `earlier` ones that they can follow."""
        headed = {key: value for key, value in entries.items() if _wants_heading((*table, key), value)}
        if plain := {key: value for key, value in entries.items() if key not in headed}:
            self._add_pairs(table, plain, earlier)
        if not headed:
            return
        places = (earlier and self._under((*table, earlier[-1]))) or self._under(table)
        at = places[-1] + 1 if places else len(self.statements)
        while at < len(self.statements) and not self.statements[at].is_heading:
            at += 1
        self.statements[at:at] = [one for key, value in headed.items() for one in _section((*table, key), value)]

    def _add_pairs(self, table: Keys, entries: Table, earlier: list[str]) -> None:
        places = self._under(table)
        hosts = [at for at in places if _is_under(table, self.statements[at].section)]
        if not hosts and table:
            at = places[0] if places else len(self.statements)
            self.statements[at:at] = [_heading(table), *_pairs(table, (), entries)]
            return
        before = {(*table, key) for key in earlier} | {table}
        followed = [at for at in hosts if self.statements[at].keys[: len(table) + 1] in before]
        if followed:
            at, section = followed[-1] + 1, self.statements[followed[-1]].section
        elif table:
            at, section = hosts[0], self.statements[hosts[0]].section
        else:
            at, section = 0, ()
        self.statements[at:at] = _pairs(section, table[len(section) :], entries)


def _neighbours(table: Table, other: Table) -> dict[str, str | None]:
    """Give each key that `other` lacks, with the last one before it that both have."""
    neighbours = {}
    last = None
    for key in table:
        if key in other:
            last = key
        else:
            neighbours[key] = last
    return neighbours


def _are_alike(before: object, after: object) -> bool:
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return True
    return before == after or 2 * sum(after.get(key) == value for key, value in before.items()) > len(before)


def _is_reordered(keys: Keys, before: Table, after: Table) -> bool:
    return keys[-1] == _ORDERED and [key for key in before if key in after] != [key for key in after if key in before]


def _wants_heading(keys: Keys, value: object) -> bool:
    if isinstance(value, dict):
        return len(keys) == 1 or (len(keys) == 2 and (keys[0] in _HEADED_PARTS or len(inline(value)) > WIDTH))
    return keys == ("examples",) and are_tables(value)


def _section(keys: Keys, value: Any) -> list[_Statement]:
    if isinstance(value, list):
        return [one for entry in value for one in _list_entry(keys, entry)]
    headed = {key: inner for key, inner in value.items() if _wants_heading((*keys, key), inner)}
    plain = {key: inner for key, inner in value.items() if key not in headed}
    own = [_heading(keys), *_pairs(keys, (), plain)] if plain or not headed else []
    return own + [one for key, inner in headed.items() for one in _section((*keys, key), inner)]


def _heading(keys: Keys) -> _Statement:
    return _Statement(above="\n", text=f"[{dotted(keys)}]", keys=keys, section=keys, is_heading=True)


def _list_entry(keys: Keys, entry: Table) -> list[_Statement]:
    heading = replace(_heading(keys), text=f"[[{dotted(keys)}]]")
    return [replace(one, keys=keys, place=-1) for one in (heading, *_pairs(keys, (), entry))]


def _pairs(section: Keys, within: Keys, entries: Mapping[str, Any]) -> list[_Statement]:
    statements = []
    for key, value in entries.items():
        keys = (*within, key)
        if isinstance(value, dict) and are_tables(value):
            statements += _pairs(section, keys, value)
        else:
            statements.append(_Statement(text=pair(dotted(keys), value), keys=section + keys, section=section))
    return statements
