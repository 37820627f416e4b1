"""Finding the line on which a value stands in TOML text."""

import re
from collections.abc import Callable, Iterator

from pbp.files import with_line_feeds
from pbp.names import fold

# The keys and the places in lists that lead to a value.
KeyPath = tuple[str | int, ...]
TOML_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_TOKEN = re.compile(TOML_STRING + r"""|#[^\n]*|[][{}=,.\n]|[^][{}=,.\s#"']+""", re.DOTALL)


def lines_of(text: str, form: Callable[[str], str]) -> dict[KeyPath, int]:
    """Give the line on which each value starts, by its keys, each put into `form`."""
    return _LineFinder(text, form).find()


def line_of(text: str, *keys: str) -> int | None:
    """Find the value that these keys lead to or, if it is missing, the nearest table that should have it."""
    lines, path = lines_of(text, fold), tuple(map(fold, keys))
    return next((lines[path[:length]] for length in range(len(path), 0, -1) if path[:length] in lines), None)


class _LineFinder:
    """TOML readers keep no positions, so this walks text that one of them has already accepted."""

    def __init__(self, text: str, form: Callable[[str], str]) -> None:
        self._form = form
        self._tokens = self._read(with_line_feeds(text))
        self._line = 1
        self._found: dict[KeyPath, int] = {}
        self._last_places: dict[KeyPath, int] = {}

    def _read(self, text: str) -> Iterator[str]:
        for match in _TOKEN.finditer(text):
            if not match[0].startswith("#"):
                yield match[0]
            self._line += match[0].count("\n")

    def find(self) -> dict[KeyPath, int]:
        table: KeyPath = ()
        for token in self._tokens:
            if token == "[":
                table = self._heading()
            elif token not in ("\n", "]"):
                self._pair(table, token)
        return self._found

    def _heading(self) -> KeyPath:
        token = next(self._tokens)
        is_list = token == "["
        *outer, last = self._names(next(self._tokens) if is_list else token, until="]")
        keys: KeyPath = ()
        for name in outer:
            keys = (*keys, name)
            if keys in self._last_places:
                keys = (*keys, self._last_places[keys])
        keys = (*keys, last)
        if is_list:
            self._last_places[keys] = self._last_places.get(keys, -1) + 1
            keys = (*keys, self._last_places[keys])
        self._note(keys)
        return keys

    def _names(self, token: str, *, until: str) -> list[str]:
        names = []
        while token != until:
            if token != ".":
                names.append(self._form(token.strip("\"'")))
            token = next(self._tokens)
        return names

    def _pair(self, table: KeyPath, token: str) -> str:
        keys = (*table, *self._names(token, until="="))
        return self._value(keys, next(self._tokens))

    def _value(self, keys: KeyPath, token: str) -> str:
        """Walk a value that starts with `token`, and give the sign that ends it."""
        self._note(keys)
        if token in ("[", "{"):
            self._members(keys, closing="]" if token == "[" else "}")
        return next((sign for sign in self._tokens if sign in (",", "]", "}", "\n")), "\n")

    def _members(self, keys: KeyPath, *, closing: str) -> None:
        place = 0
        for token in self._tokens:
            if token == closing:
                return
            if token in (",", "\n"):
                continue
            ending = self._value((*keys, place), token) if closing == "]" else self._pair(keys, token)
            if ending == closing:
                return
            place += 1

    def _note(self, keys: KeyPath) -> None:
        for length in range(1, len(keys) + 1):
            self._found.setdefault(keys[:length], self._line)
