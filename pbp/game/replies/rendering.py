"""Rendering replies from templates, which are only ever handed what their readers may see."""

import re
import traceback
from collections.abc import MutableMapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from pbp.errors import FileError
from pbp.files import read_text, shipped
from pbp.markup.neutral import STAND_INS, protect
from pbp.names import hint
from pbp.play.entries import Entry, title, title_in_list, title_of_several

_STRUCK = re.compile(r"~~(.+?)~~")
_EXAMPLE = re.compile(rf"[\[{STAND_INS['[']}](roll|pbp)\b", re.IGNORECASE)


class _Markup(str):
    """Text that already is neutral markup."""


def _finalize(value: Any) -> str:
    if isinstance(value, _Markup):
        return value
    return "" if value is None else protect(str(value))


def _working(text: str) -> _Markup:
    text = protect(text)
    return _Markup(_STRUCK.sub(r"[s]\1[/s]", text) if "~~" in text else text)


class _OwnEnvironment(jinja2.Environment):
    """For pbp's own templates, which render twice as fast without the sandbox, and read only real attributes."""

    getattr = staticmethod(getattr)  # type: ignore[assignment]

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """They use none of Jinja's, which would be copied for every reply."""
        return {}


@lru_cache(maxsize=16)
def _environment(overrides: tuple[tuple[str, str], ...]) -> jinja2.Environment:
    environment = (ImmutableSandboxedEnvironment if overrides else _OwnEnvironment)(
        loader=jinja2.ChoiceLoader(
            [jinja2.DictLoader(dict(overrides)), jinja2.FileSystemLoader(shipped("templates") / "replies")]
        ),
        finalize=_finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # There are no constants to fold, and looking for them is a large part of compiling.
        optimized=False,
    )
    environment.filters["working"] = _working
    return environment


class Replies:
    """Renders neutral markup. A file in the game's templates/ takes the place of the shipped one of its name."""

    def __init__(self, folder: Path | None, tags: tuple[str, ...]) -> None:
        paths = sorted((folder / "templates").glob("*.j2")) if folder else []
        self._overrides = {path.name: read_text(path).content.replace("\r\n", "\n") for path in paths}
        self._environment = _environment(tuple(self._overrides.items()))
        self._template = cache(self._environment.get_template)
        self._tags = tags
        self._live = re.compile(rf"\[(?=\W{{0,8}}(?:{'|'.join(map(re.escape, tags))})\b)", re.IGNORECASE)

    def entry(self, entry: Entry) -> str:
        return self.render("result", entry=entry, result=entry.account, title=title(entry))

    def roll_call(self, entries: list[Entry]) -> str:
        return self.render("result", entry=entries[0], result=entries[0].account, title=title_of_several(entries))

    def initiative(self, entries: list[Entry]) -> str:
        """A game that has its own look for results, and none for this list, keeps to that."""
        if "result.bbcode.j2" in self._overrides and "initiative.bbcode.j2" not in self._overrides:
            return "\n".join(map(self.entry, entries))
        rolls = [{"entry": entry, "result": entry.account, "title": title_in_list(entry)} for entry in entries]
        return self.render("initiative", rolls=rolls)

    def faults(self) -> list[str]:
        """List what is wrong with the game's own templates, as far as it shows without a roll."""
        known, found = sorted(path.name for path in (shipped("templates") / "replies").iterdir()), []
        for file, text in self._overrides.items():
            try:
                self._environment.parse(text)
            except jinja2.TemplateSyntaxError as error:
                found.append(str(FileError(f"templates/{file}", f"{error.message}", line=error.lineno)))
            if file not in known and not any(file in other for other in self._overrides.values()):
                found.append(f"templates/{file} is never used. {hint(file, known)}")
        return found

    def render(self, name: str, /, **values: object) -> str:
        file = f"{name}.bbcode.j2"
        try:
            text = self._template(file).render(values).strip()
        except Exception as error:
            if file not in self._overrides:
                raise
            raise FileError(
                f"templates/{file}", f"{error}. Mend the template, or remove it to use pbp's own.", line=_line_of(error)
            ) from error
        # GMs paste replies into their posts, so an example must never be a live request.
        return self._live.sub(STAND_INS["["], _EXAMPLE.sub(self._example, text))

    def _example(self, match: re.Match[str]) -> str:
        tag = match[1] if match[1].lower() in self._tags else self._tags[0]
        return STAND_INS["["] + tag


def _line_of(error: Exception) -> int | None:
    if isinstance(error, jinja2.TemplateSyntaxError):
        return error.lineno
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == "<template>"), None)
