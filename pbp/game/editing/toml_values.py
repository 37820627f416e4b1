"""Writing one key and its value as TOML, with the comments that stood inside the old value."""

import json
import re
from difflib import SequenceMatcher
from typing import Any

from msgspec import Struct

from pbp.lines import TOML_STRING

WIDTH = 120
_TOKEN = re.compile(rf"{TOML_STRING}|#[^\n]*|\s+|.", re.DOTALL)


class _Member(Struct):
    """One of a list, as it is written."""

    text: str = ""
    above: list[str] = []
    beside: list[str] = []


def are_tables(value: object) -> bool:
    members = list(value.values()) if isinstance(value, dict) else value
    return isinstance(members, list) and bool(members) and all(isinstance(member, dict) for member in members)


def pair(key: str, value: object) -> str:
    line = f"{key} = {inline(value)}"
    if isinstance(value, list) and are_tables(value) and (len(value) > 1 or len(line) > WIDTH):
        return "\n".join([f"{key} = [", *(f"  {inline(member)}," for member in value), "]"])
    return line


def dotted(keys: tuple[str, ...]) -> str:
    return ".".join(key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*|[0-9]+", key) else inline(key) for key in keys)


def inline(value: object) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{dotted((key,))} = {inline(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)


def changed_pair(key: str, written: str, before: object, after: object) -> str:
    """Give a key with its new value. `written` is the old value's text."""
    comments = _comments_in(written)
    if comments and isinstance(before, list) and isinstance(after, list):
        return "\n".join([f"{key} = [", *(f"  {line}" for line in _changed_lines(written, before, after)), "]"])
    return "\n".join([*comments, pair(key, after)])


def _comments_in(written: str) -> list[str]:
    return [token for token in _TOKEN.findall(written) if token.startswith("#")] if "#" in written else []


def _changed_lines(written: str, before: list[Any], after: list[Any]) -> list[str]:
    """Write a member to a line. One that takes another's place takes its comments too."""
    *old, ending = _members(written)
    lines = []
    matcher = SequenceMatcher(None, list(map(inline, before)), list(map(inline, after)), autojunk=False)
    for what, start, end, new_start, new_end in matcher.get_opcodes():
        replaced = old[start:end]
        for value in after[new_start:new_end]:
            member = replaced.pop(0) if replaced else _Member()
            lines += member.above
            if what != "equal":
                lines += _comments_in(member.text)
                member.text = inline(value)
            lines.append("  ".join([f"{member.text},", *member.beside]))
        # What stood over a member that is gone may be the title of those after it.
        lines += [comment for member in replaced for comment in member.above]
    return lines + ending.above


def _members(written: str) -> list[_Member]:
    """Split a list's text. The last has only the comments that follow them all."""
    members: list[_Member] = []
    coming = _Member()
    depth = 0
    is_in_member = is_on_its_line = False
    for token in _TOKEN.findall(written.strip()[1:-1]):
        if depth == 0 and token == ",":
            is_in_member = False
        elif depth == 0 and token.isspace():
            is_on_its_line = is_on_its_line and "\n" not in token
        elif depth == 0 and token.startswith("#"):
            comments = members[-1].beside if is_on_its_line else coming.above
            comments.append(token)
        else:
            if not is_in_member:
                members.append(coming)
                coming = _Member()
            is_in_member = is_on_its_line = True
            depth += (token in ("[", "{")) - (token in ("]", "}"))
            members[-1].text += token
    return [*members, coming]
