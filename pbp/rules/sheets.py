"""What a sheet's values may be under a set of rules."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from pbp import limits
from pbp.dice.parser import bare_dice
from pbp.dice.values import Number, Plain, exact, spell
from pbp.errors import RequestError
from pbp.names import fold, hint, is_slip, listed, matches
from pbp.rules.effects import SheetChange
from pbp.rules.quantities import lot_in, spelt_out
from pbp.rules.rulebook import BOOKKEEPING, Rules
from pbp.rules.schema import Field, Stored
from pbp.rules.shared import size_key

# A flat table. A group's members have keys like "skills.Stealth".
Sheet = dict[str, Stored]
_SET_ASIDE = "own_"
_NUMBER = re.compile(r"[-+]?\d{1,16}(?:\.\d{1,6})?")
_YES_OR_NO = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class BadValue(RequestError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key
        self.written_at: tuple[str, ...] = ()
        """Its keys in the file, where it came from one."""


def differences(character: str, before: Mapping[str, Stored], after: Mapping[str, Stored]) -> list[SheetChange]:
    keys = dict.fromkeys([*before, *after])
    return [
        SheetChange(character, key, before.get(key), after.get(key))
        for key in keys
        if before.get(key) != after.get(key)
    ]


def names_at(sheet: Mapping[str, Stored], key: str) -> list[str]:
    """Give a list of a sheet, which is empty if the sheet lacks it."""
    names = sheet.get(key)
    return names if isinstance(names, list) else []


def put(sheet: Sheet, key: str, value: Stored | None) -> None:
    if value is None:
        sheet.pop(key, None)
    else:
        sheet[key] = value


def read_sheet(rules: Rules, table: Mapping[str, Any]) -> Sheet:
    """Check a sheet as TOML gave it, and give each value its proper key. What the rules do not know is kept."""
    sheet: Sheet = {}
    paths: dict[str, tuple[str, ...]] = {"name": ("name",)}
    path: tuple[str, ...] = ()
    try:
        for path, value in leaves(with_notes_apart(rules, table)):
            paths[_take_value(rules, sheet, path, value)] = path
        path = paths["name"]
        if not fold(str(sheet.get("name", ""))):
            raise BadValue("name", 'the sheet has no name. Add one at the top: name = "…"')
        for key in sheet:
            path = paths[key]
            if rules.field_of(key) is None:
                _check_not_a_slip(rules, key, sheet)
            check_range(rules, key, sheet)
    except BadValue as error:
        # The fault may be in the table's own name.
        error.written_at = path[:1] if error.key == path[0] else path
        raise
    return sheet


def with_notes_apart(rules: Rules, table: Mapping[str, Any]) -> dict[str, Any]:
    """Give a file's values under the names that they are read by."""
    names = names_of_notes(rules, table)
    return {names.get(name, name): value for name, value in table.items()}


def names_of_notes(rules: Rules, table: Mapping[str, Any]) -> dict[str, str]:
    """Find what has the name of a loose value, but not its form, and give each a name that is free."""
    notes = {}
    for name, value in table.items():
        key = rules.keys.get(fold(name), "")
        if _is_loose(rules, key) and not _can_be(rules, key, value):
            notes[name] = f"{_SET_ASIDE}{name}"
            while notes[name] in table:
                notes[name] = f"{_SET_ASIDE}{notes[name]}"
    return notes


def number_set_aside(rules: Rules, name: str, sheet: Mapping[str, Stored]) -> str | None:
    """Find the key of a sheet's own number, where a loose value has taken its name."""
    if not _is_loose(rules, rules.keys.get(fold(name.partition(".")[0]), "")):
        return None
    key = rules.key_for(f"{_SET_ASIDE}{name}", sheet)
    return key if key and type(sheet.get(key)) in (int, float) else None


def _is_loose(rules: Rules, key: str) -> bool:
    return key in rules.fields and rules.fields[key].loose


def _can_be(rules: Rules, key: str, value: Any) -> bool:
    try:
        clean(rules, key, value)
    except BadValue:
        return False
    return True


def _take_value(rules: Rules, sheet: Sheet, path: tuple[str, ...], value: Any) -> str:
    """Put a file's value on the sheet, and give its key there."""
    key = proper_key(rules, path)
    if key in sheet:
        raise BadValue(path[-1], f"{path[-1]} is given twice. Remove one of them.")
    if (field := rules.field_of(key)) is not None:
        if value != "" or not (field.is_number or field.kind == "dice"):
            sheet[key] = clean(rules, key, value)
    elif isinstance(value, bool | str) or (isinstance(value, int | float) and abs(value) <= limits.NUMBER):
        sheet[key] = value
    return key


def leaves(table: Mapping[str, Any]) -> list[tuple[tuple[str, ...], Any]]:
    found: list[tuple[tuple[str, ...], Any]] = []
    for key, value in table.items():
        if isinstance(value, dict):
            found += [((key, inner), leaf) for inner, leaf in value.items()]
        else:
            found.append(((key,), value))
    return found


def proper_key(rules: Rules, path: tuple[str, ...]) -> str:
    """Give the key for a value at `path` in a file, whatever its letter case, and wherever it was put."""
    *table, name = path
    groups = rules.group_spellings
    known = rules.keys.get(fold(name))
    if not table:
        if known is None and fold(name) in groups:
            raise BadValue(name, f"{name} holds several values. Write [{name}] on a line, with one value a line below.")
        return known or name.replace(".", " ")
    if (group := groups.get(fold(table[0]))) is None:
        if fold(table[0]) in rules.keys and not _is_loose(rules, rules.keys[fold(table[0])]):
            raise BadValue(table[0], f"{table[0]} is one value, not a table. Write it as {table[0]} = …")
        if near := [group for group in matches(table[0], groups.values()) if group not in BOOKKEEPING]:
            raise BadValue(table[0], f"[{table[0]}] means nothing to these rules. Did you mean [{near[0]}]?")
        return known if known and not _is_loose(rules, known) else f"{table[0]}.{name}"
    if member := rules.keys.get(fold(group + name)):
        return member
    # A line added at the end of a file falls into its last table, though it was meant for the top.
    may_be_a_member = rules.fields[group].open and _is_loose(rules, known or "")
    if known and "." not in known and group not in BOOKKEEPING and not may_be_a_member:
        return known
    if not rules.fields[group].open:
        raise BadValue(name, f"{name} is not one of the {group}. {hint(name, rules.members(group))}")
    return f"{group}.{name}"


def _check_not_a_slip(rules: Rules, key: str, sheet: Sheet) -> None:
    absent = [name for name, field in rules.fields.items() if name not in sheet and not field.is_group]
    absent = [name for name in absent if not _is_loose(rules, name)]
    if near := [name for name in matches(key, absent) if abs(len(name) - len(key)) < 3]:
        raise BadValue(key, f"{key} means nothing to these rules. Did you mean {near[0]}?")


def clean(rules: Rules, key: str, value: Any) -> Stored:
    """Take a value as a person typed it: "+3" for 3, "sword" for "Sword", one name for a list of one."""
    field, label = rules.field_of(key) or Field(kind="decimal"), rules.label(key)
    if field.is_number:
        if isinstance(value, str) and _NUMBER.fullmatch(typed := re.sub("[−–]", "-", value).replace(" ", "")):
            value = float(typed) if "." in typed else int(typed)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise BadValue(key, f"{label} must be a plain number, such as 7.")
        if not abs(value) <= limits.NUMBER:
            raise BadValue(key, f"{label} must be a number no larger than the limit of {limits.NUMBER:,}.")
        if value != int(value) and field.kind == "number":
            raise BadValue(key, f"{label} must be a whole number.")
        return int(value) if value == int(value) else value
    if field.kind == "dice":
        return _dice(key, label, str(value).strip())
    if field.kind == "flag":
        if (answer := _YES_OR_NO.get(str(value).strip().lower())) is None:
            raise BadValue(key, f"{label} must be true or false.")
        return answer
    if field.kind == "list":
        members = value.split(",") if isinstance(value, str) else value
        if not isinstance(members, list) or not all(isinstance(member, str) for member in members):
            raise BadValue(key, f'{label} must be a list of names, such as ["one", "two"].')
        names = spelt_out(rules, key, [member.strip() for member in members if member.strip()])
        return [_choice(rules, key, field, name) for name in names]
    if isinstance(value, list | dict):
        raise BadValue(key, f"{label} must be one text in quotes.")
    return _choice(rules, key, field, " ".join(str(value).split()))


def _dice(key: str, label: str, typed: str) -> str | int:
    if _NUMBER.fullmatch(typed) and "." not in typed:
        return int(typed)
    if bare_dice(typed) is None:
        raise BadValue(key, f'{label} must be dice, such as "2d6+1", or a whole number.')
    return typed


def _choice(rules: Rules, key: str, field: Field, typed: str) -> str:
    choices = rules.spellings(key)
    if found := choices.get(fold(typed)):
        return found
    # Lists also hold what the rules do not know: a rope, or a condition that the GM keeps in mind.
    if choices and typed and field.kind != "list":
        raise BadValue(key, f"{rules.label(key)} cannot be “{typed}”. {hint(typed, choices.values())}")
    return typed


def value_of(rules: Rules, key: str, sheet: Mapping[str, Stored]) -> Plain:
    """Give a value for use in formulas. One that the sheet lacks is its default, or else empty."""
    value = sheet.get(key)
    if value is None and (field := rules.field_of(key)):
        value = field.default
        if value is None and field.kind in ("text", "list"):
            return "" if field.kind == "text" else []
    if isinstance(value, list):
        # A default may say "Arrow x12", and so may a sheet that was stored before that meant twelve.
        return spelt_out(rules, key, value)
    return exact(value) if isinstance(value, float) else value


def with_lots_spelt_out(rules: Rules, sheet: Mapping[str, Stored]) -> Sheet:
    """Give a sheet as its file would be read. The first release stored "Arrow x12" as one name."""
    return {key: spelt_out(rules, key, value) if isinstance(value, list) else value for key, value in sheet.items()}


def is_required(field: Field) -> bool:
    return field.default is None and not field.optional and field.kind not in ("list", "flag")


def missing(rules: Rules, sheet: Mapping[str, Stored]) -> list[str]:
    """List the keys that the rules expect and the sheet lacks. Nobody has every name of an open table."""
    fields = {key: rules.fields[key.partition(".")[0]] for key in rules.keys.values() if key not in sheet}
    return [
        key for key, field in fields.items() if is_required(field) and not (field.open and isinstance(field.names, str))
    ]


def doubtful_names(rules: Rules, sheet: Mapping[str, Stored]) -> list[str]:
    """Point out what, in a sheet's lists, is nearly an item or a condition, and so has no effect."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    doubts = []
    for key, names in sheet.items():
        if isinstance(names, list):
            doubts += _too_many(rules, key, names)
        known = rules.spellings(key)
        if not known or not isinstance(names, list):
            continue
        folded = list(known)
        for name in dict.fromkeys(names):
            if fold(name) in known:
                continue
            # A shortlist, as the careful comparison is too slow for thousands of items.
            nearest = process.extract(fold(name), folded, scorer=OSA.distance, score_cutoff=3, limit=8)
            near = [known[spelling] for spelling, _, _ in nearest]
            if is_slip(name, near):
                doubts.append(f"“{name}” means nothing to these rules. {hint(name, near)}")
    return doubts


def _too_many(rules: Rules, key: str, names: list[str]) -> list[str]:
    return [
        f"“{name}” counts as one thing, as it is past the limit of {limits.NAMES_IN_LIST:,} in a list."
        for name in dict.fromkeys(spelt_out(rules, key, names))
        if lot_in(rules, key, name).count > 1
    ]


def names_for(rules: Rules, key: str) -> list[str]:
    return list(rules.spellings(key).values())


def bounds(rules: Rules, key: str, sheet: Mapping[str, Stored]) -> tuple[Number | None, Number | None]:
    def bound(written: str | float | None) -> Number | None:
        value = value_of(rules, rules.limit_of(key, written), sheet) if isinstance(written, str) else written
        if isinstance(value, float):
            return exact(value)
        return value if isinstance(value, int | Fraction) else None

    field = rules.field_of(key)
    if not (field and field.is_number):
        return None, None
    size = sheet.get(size_key(key) or "")
    return bound(field.min), size if isinstance(size, int) else bound(field.max)


def check_range(rules: Rules, key: str, sheet: Mapping[str, Stored]) -> None:
    value = sheet.get(key)
    if not isinstance(value, int | float) or fit(rules, key, sheet, exact(value)) == value:
        return
    low, high = bounds(rules, key, sheet)
    if (low, high) != (None, None):
        allowed = [
            f"{word} {spell(limit)}" for word, limit in (("at least", low), ("at most", high)) if limit is not None
        ]
        raise BadValue(key, f"{rules.label(key)} cannot be {value}: it must be {listed(allowed)}.")


def fit(rules: Rules, key: str, sheet: Mapping[str, Stored], value: Number) -> int | float:
    """Bring a number into its field's range, in the form in which it is stored."""
    (low, high), field = bounds(rules, key, sheet), rules.field_of(key)
    value = min(value, limits.NUMBER if high is None else high)
    value = max(value, -limits.NUMBER if low is None else low)
    if value.denominator == 1 or (field and field.kind == "number"):
        return math.trunc(value)
    return round(float(value), 6)
