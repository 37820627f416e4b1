"""Making a TOML text say something else, by rewriting only the statements that differ.

tomlkit takes a third of a second over a large rule file, and the workshop does this at every pause in typing.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import tomli
from msgspec import Struct
from msgspec.structs import replace

Table = dict[str, Any]
Keys = tuple[str, ...]

_WIDTH = 120
_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[][{{}}\n]", re.DOTALL)
_KEY = re.compile(rf"""(?:{_STRING}|[^="'])+""")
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
    return text if before == after else _changed(text, before, after).text


def rewritten_and_parsed(text: str, before: Table, after: Table) -> tuple[str, Table]:
    """Give the new text's table too, with its keys in the text's order. Only the parts that changed are parsed."""
    document = _changed(text, before, after)
    changed = {part for part in after if after[part] != before.get(part)}
    parts = before | tomli.loads("\n".join(one.text for one in document.statements if one.keys[0] in changed))
    return document.text, {one.keys[0]: parts[one.keys[0]] for one in document.statements}


def _changed(text: str, before: Table, after: Table) -> "_Document":
    document = _Document(text)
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
    def __init__(self, text: str) -> None:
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
        for old, new in zip(list(before), after, strict=False):
            if old in after or new in before or keys[-1:] == (_ORDERED,):
                continue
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
                text = f"[{_dotted(new_keys)}]"
            else:
                text = _dotted(new_keys[len(section) :]) + old.text.removeprefix(_key_of(old.text))
            self.statements[at] = replace(old, text=text, keys=new_keys, section=section)
        return True

    def _change(self, keys: Keys, before: Any, after: Any, earlier: list[str]) -> None:
        at = self._under(keys)[0]
        first = self.statements[at]
        if first.place is not None and first.keys == keys and _are_tables(after):
            self._change_list(keys, before, after)
        elif first.keys == keys and not first.is_heading:
            self.statements[at] = replace(first, text=_pair(_key_of(first.text), after))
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


def _is_reordered(keys: Keys, before: Table, after: Table) -> bool:
    return keys[-1] == _ORDERED and [key for key in before if key in after] != [key for key in after if key in before]


def _are_tables(value: object) -> bool:
    members = list(value.values()) if isinstance(value, dict) else value
    return isinstance(members, list) and bool(members) and all(isinstance(member, dict) for member in members)


def _wants_heading(keys: Keys, value: object) -> bool:
    if isinstance(value, dict):
        return len(keys) == 1 or (len(keys) == 2 and (keys[0] in _HEADED_PARTS or len(_inline(value)) > _WIDTH))
    return keys == ("examples",) and _are_tables(value)


def _section(keys: Keys, value: Any) -> list[_Statement]:
    if isinstance(value, list):
        return [one for entry in value for one in _list_entry(keys, entry)]
    headed = {key: inner for key, inner in value.items() if _wants_heading((*keys, key), inner)}
    plain = {key: inner for key, inner in value.items() if key not in headed}
    own = [_heading(keys), *_pairs(keys, (), plain)] if plain or not headed else []
    return own + [one for key, inner in headed.items() for one in _section((*keys, key), inner)]


def _heading(keys: Keys) -> _Statement:
    return _Statement(above="\n", text=f"[{_dotted(keys)}]", keys=keys, section=keys, is_heading=True)


def _list_entry(keys: Keys, entry: Table) -> list[_Statement]:
    heading = replace(_heading(keys), text=f"[[{_dotted(keys)}]]")
    return [replace(one, keys=keys, place=-1) for one in (heading, *_pairs(keys, (), entry))]


def _pairs(section: Keys, within: Keys, entries: Mapping[str, Any]) -> list[_Statement]:
    statements = []
    for key, value in entries.items():
        keys = (*within, key)
        if isinstance(value, dict) and _are_tables(value):
            statements += _pairs(section, keys, value)
        else:
            statements.append(_Statement(text=_pair(_dotted(keys), value), keys=section + keys, section=section))
    return statements


def _pair(key: str, value: object) -> str:
    line = f"{key} = {_inline(value)}"
    if isinstance(value, list) and _are_tables(value) and (len(value) > 1 or len(line) > _WIDTH):
        return "\n".join([f"{key} = [", *(f"  {_inline(member)}," for member in value), "]"])
    return line


def _dotted(keys: Keys) -> str:
    return ".".join(key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*|[0-9]+", key) else _inline(key) for key in keys)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_dotted((key,))} = {_inline(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)
