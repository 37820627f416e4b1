"""Where something stands in the rule files. Lines are worked out only when there is a fault to report."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from pbp.errors import FileError, SetupError
from pbp.files import parse_toml
from pbp.lines import KeyPath, lines_of
from pbp.rules.ranges import key_form

_parsed = lru_cache(maxsize=32)(parse_toml)


class RuleFile(Struct, frozen=True, dict=True):
    path: Path
    text: str

    @classmethod
    def already_parsed(cls, path: Path, text: str, table: dict[str, Any]) -> "RuleFile":
        file = cls(path, text)
        vars(file)["table"] = table
        return file

    @cached_property
    def table(self) -> dict[str, Any]:
        """It is shared, and must not be changed."""
        return _parsed(self.text, self.path)

    def has(self, keys: KeyPath) -> bool:
        """A list is replaced whole, so the file that has one has all that is in it."""
        written: Any = self.table
        for key in keys:
            if isinstance(key, int) or not isinstance(written, dict):
                break
            written = {key_form(name): value for name, value in written.items()}.get(key_form(key))
        return written is not None

    @cached_property
    def lines(self) -> dict[KeyPath, int]:
        """The line on which each value starts, by its folded keys."""
        return lines_of(self.text, key_form)


class Source(Struct, frozen=True):
    files: tuple[RuleFile, ...]
    """A file, then those that it extends."""
    keys: KeyPath = ()

    def at(self, *keys: str | int) -> "Source":
        return Source(self.files, (*self.keys, *keys))

    @property
    def place(self) -> str:
        """Name the part of the rules, as in "actions.attack"."""
        names = []
        for key in self.keys:
            if isinstance(key, int) or key == "steps":
                break
            names.append(key)
        return ".".join(names)

    @property
    def where(self) -> str:
        """Name the part and the step in it, as in "actions.attack, step 2". Its first inner step is step 2.1."""
        numbers = ".".join(str(key + 1) for key in self.keys if isinstance(key, int))
        if not numbers:
            return self.place
        return f"{self.place}, {'no.' if self.place.endswith(('ties', 'modifies')) else 'step'} {numbers}"

    def locate(self) -> tuple[Path, int | None]:
        """Find the file whose value is in force or, if none has it, the nearest table that should."""
        keys = tuple(key_form(key) if isinstance(key, str) else key for key in self.keys)
        for length in range(len(keys), 0, -1):
            for file in self.files:
                if keys[:length] in file.lines:
                    return file.path, file.lines[keys[:length]]
        return self.files[0].path, None

    @property
    def is_inherited(self) -> bool:
        """It is written in a file that the rules extend."""
        return len(self.files) > 1 and not self.files[0].has(self.keys)

    def fault(self, message: str) -> "PlacedFault":
        return PlacedFault(self, message)


class PlacedFault(FileError):
    """A fault that is found in the rules before play."""

    def __init__(self, source: Source, message: str) -> None:
        path, line = source.locate()
        super().__init__(path, f"in {source.where}, {message}", line=line)
        self.source = source


class RuleFault(SetupError):
    """A fault in the rules that only showed in play."""

    is_news_for_gm = True

    def __init__(self, source: Source, fault: str) -> None:
        self.source = source
        self.path, self.line = source.locate()
        self.place = source.place
        self.fault = fault
        line = f", line {self.line}" if self.line else ""
        super().__init__(f"The rules cannot work this out. {self.path.name}{line}, in {source.where}: {fault}")

    @property
    def public(self) -> str:
        return "The rules cannot work this out. The GM has been told."
