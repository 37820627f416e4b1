"""The sheets as one action sees and changes them. Nothing reaches the game unless the action finishes."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from pbp.dice.values import Plain, Value, exact, names_in, number, spell
from pbp.errors import RequestError, SetupError
from pbp.names import fold, hint, shorten
from pbp.rules import quantities, sheets
from pbp.rules.effects import SheetChange
from pbp.rules.moments import MINUTES_IN, fixed_length
from pbp.rules.orders import Cast
from pbp.rules.rulebook import COUNTED_IN, LASTS_UNTIL, LEVELS, Rules
from pbp.rules.schema import Stored
from pbp.rules.shared import SHARED, SHARED_NAME
from pbp.rules.sheets import Sheet

_LEVEL_KEY = f"{LEVELS}."


class _Originals(dict[str, Mapping[str, Stored]]):
    """The sheets as the action found them. The cast is asked for each only once."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast

    def __missing__(self, character: str) -> Mapping[str, Stored]:
        self[character] = self._cast.sheet(character)
        return self[character]


class Workspace:
    def __init__(self, rules: Rules, cast: Cast, now: int = 0) -> None:
        """`now` is in minutes, for lengths that go by the clock."""
        self._now = now
        self.rules = rules
        self.cast = cast
        self._originals = _Originals(cast)
        self.changed: dict[str, Sheet] = {}
        self.used: dict[str, dict[str, Stored | None]] = {}

    def sheet(self, character: str) -> Mapping[str, Stored]:
        return self.changed[character] if character in self.changed else self._originals[character]

    def check_exists(self, character: str) -> None:
        """A correction may name someone who came into the game after its entry."""
        if not self.sheet(character):
            raise RequestError(f"{self.cast.name(character)} has no sheet at that point of the game.")

    def follow(self, earlier: "Workspace") -> None:
        """Begin with the sheets as another run leaves them, though it is not recorded yet."""
        self._originals.update(earlier.as_left())

    def as_left(self) -> dict[str, Sheet]:
        """Copy each sheet that the run has looked at, with its changes so far."""
        return {character: dict(self.sheet(character)) for character in self._originals}

    def name(self, character: str) -> str:
        return SHARED_NAME if character == SHARED else str(self.sheet(character).get("name", ""))

    def read(self, character: str, key: str, *, original: bool = False) -> Plain:
        # A declared key is neither a count within a list nor a condition's level.
        if key in self.rules.declared_keys and character != SHARED:
            return self._read(character, key, original=original)
        if stock := self._stock(character, key):
            list_key, name = stock
            return quantities.how_many(names_in(self._read(character, list_key, original=original)), name)
        value = self._read(character, key, original=original)
        if (condition := condition_of_level(key)) is None:
            return value
        held = names_in(self._read(character, "conditions", original=original))
        return max(number(value), 1) if condition in held else 0

    def _read(self, character: str, key: str, *, original: bool) -> Plain:
        stored = self._originals[character]
        self.used.setdefault(character, {})[key] = stored.get(key)
        if character == SHARED:
            return sheets.value_of(self.rules.shared, key, stored if original else self.sheet(character))
        value = sheets.value_of(self.rules, key, stored if original else self.changed.get(character, stored))
        if value is None and stored and (field := self.rules.field_of(key)) and sheets.is_required(field):
            self._check_member(character, key)
            label = self.rules.label(key)
            raise SetupError(f"{self.name(character)}'s sheet has no {label}. The GM can add it.")
        return value

    def names(self, character: str, key: str) -> list[str]:
        value = self.read(character, key)
        return list(value) if isinstance(value, list) else []

    def write(self, character: str, key: str, value: Plain) -> None:
        if condition := condition_of_level(key):
            self._set_level(character, condition, int(number(value)))
        elif stock := self._stock(character, key):
            self._set_stock(character, *stock, int(number(value)))
        else:
            self._write(character, key, value)

    def _stock(self, character: str, key: str) -> tuple[str, str] | None:
        """A key such as "items.Arrow" stands for how many of a name a list holds. Give the list and the name."""
        held, dot, name = key.partition(".")
        # The first release may have stored a note under such a key, from a table called [items].
        if not dot or key in self.sheet(character):
            return None
        field = self.rules.of(character).field_of(key)
        return (held, name) if field and field.kind == "list" and not field.is_group else None

    def _set_stock(self, character: str, key: str, name: str, wanted: int) -> None:
        more = wanted - quantities.how_many(self.names(character, key), name)
        self.adjust_several(character, key, [name], abs(more), 1 if more > 0 else -1)

    def adjust_several(self, character: str, key: str, names: list[str], count: int, sign: int) -> None:
        """Put so many of each name into a list, or take them out of it for as long as there are any."""
        held = len(self.names(character, key))
        if sign > 0:
            quantities.check_room(self.rules.of(character).label(key), held + count * len(names))
        else:
            count = min(count, held)
        self.adjust(character, key, [name for name in names for _ in range(count)], sign)

    def _set_level(self, character: str, condition: str, level: int) -> None:
        """A condition begins when its level rises from 0, and ends when it falls to 0."""
        if level < 1:
            self.clear(character, condition)
            return
        if condition not in self.names(character, "conditions"):
            self.give(character, condition)
        self._write(character, f"{LEVELS}.{condition}", min(level, self.rules.conditions[condition].levels))

    def _write(self, character: str, key: str, value: Plain) -> None:
        if value is not None:
            self._check_member(character, key)
        original = self._originals[character]
        rules = self.rules.of(character)
        field = rules.field_of(key)
        sheet = self.changed.setdefault(character, dict(original))
        self.used.setdefault(character, {}).update({used: original.get(used) for used in rules.tied_to(key)})
        # An empty list is written only where the GM had one.
        is_nothing = value is None or (value == [] and (key not in original or rules.is_bookkeeping(key)))
        stored = None if is_nothing else _as_stored(rules, key, sheet, value)
        if key == "name" and "name" in sheet and stored != sheet["name"]:
            self._rename(character, str(stored or ""))
        if key in sheet or not field or stored != field.default:
            sheets.put(sheet, key, stored)

    def _check_member(self, character: str, key: str) -> None:
        """A sheet with a name that its group does not allow could never be read again."""
        rules = self.rules.of(character)
        group, dot, member = key.partition(".")
        if not dot or not rules.is_group(group) or key in self.sheet(character):
            return
        is_allowed = fold(member) if rules.fields[group].open else fold(key) in rules.keys
        if not is_allowed:
            advice = hint(member, rules.members(group))
            raise sheets.BadValue(key, f"“{shorten(member)}” is not one of the {rules.label(group)}. {advice}")

    def adjust(self, character: str, key: str, amount: Value, sign: int) -> None:
        """Add to or take from a number, move a text along its choices, or put names into or take them out of a list."""
        current = self.read(character, key)
        if isinstance(current, str) and (rungs := sheets.names_for(self.rules.of(character), key)):
            self.write(character, key, _along(rungs, current, sign * int(number(amount))))
        elif not isinstance(current, list):
            field = self.rules.of(character).field_of(key)
            # The amount loses its fraction, so that taking and adding it come out even.
            by = number(amount) if field is None or field.kind == "decimal" else int(number(amount))
            self.write(character, key, number(current) + sign * by)
        elif sign > 0:
            self.write(character, key, quantities.with_more(current, self._spelt_out(character, key, amount)))
        else:
            self.write(character, key, without(current, self._spelt_out(character, key, amount)))

    def _spelt_out(self, character: str, key: str, amount: Value) -> list[str]:
        return quantities.spelt_out(self.rules.of(character), key, names_in(amount))

    def _rename(self, character: str, name: str) -> None:
        others = [other for other in self.cast.named(name) if other != character]
        if not fold(name) or any(fold(name) in self._all_names(other) for other in others):
            raise sheets.BadValue("name", f"The name “{name}” is empty or taken. Choose another.")
        old = [*self.names(character, "aliases"), self.name(character)]
        self.write(character, "aliases", [alias for alias in old if fold(alias) != fold(name)])

    def _all_names(self, character: str) -> list[str]:
        return [fold(name) for name in (self.name(character), *self.names(character, "aliases"))]

    def give(self, character: str, condition: str, *, by: str = "", length: int = 0, unit: str = "") -> None:
        """With no length, it lasts as long as the rules say. With no unit, the length is in turns."""
        held = self.names(character, "conditions")
        spec = self.rules.conditions.get(condition)
        if condition not in held:
            self.write(character, "conditions", [*held, condition])
            if spec and spec.levels:
                self._write(character, f"{LEVELS}.{condition}", 1)
        if spec and not length:
            length, unit = fixed_length(spec.lasts) or (spec.turns, "")
        if length:
            self._set_timer(character, condition, length, unit)
        if by and spec and (spec.remembers or spec.ends_with):
            causes = self.names(character, f"caused_by.{condition}")
            if by not in causes:
                self.write(character, f"caused_by.{condition}", [*causes, by])

    def clear(self, character: str, condition: str, *, by: str = "") -> None:
        """End a condition or, with `by`, one character's part in it."""
        held = self.names(character, "conditions")
        if condition not in held:
            return
        causes = self.names(character, f"caused_by.{condition}") if by else []
        left = [name for name in causes if fold(name) not in self._all_names(by)]
        self.write(character, f"caused_by.{condition}", left)
        if not left:
            self.write(character, "conditions", [name for name in held if name != condition])
            self._set_timer(character, condition, None, "")
            if f"{LEVELS}.{condition}" in self.sheet(character):
                self._write(character, f"{LEVELS}.{condition}", None)
            for dependent, spec in self.rules.conditions.items():
                if spec.ends_with == condition:
                    self._withdraw(character, dependent)

    def _set_timer(self, character: str, condition: str, length: int | None, unit: str) -> None:
        until = None
        if length and self.rules.goes_by_the_clock(unit):
            until = self._now + length * MINUTES_IN[unit]
            length, unit = None, ""
        self.write(character, f"turns_left.{condition}", length)
        self._write_if_new(character, f"{COUNTED_IN}.{condition}", None if unit in ("", "turn") else unit)
        self._write_if_new(character, f"{LASTS_UNTIL}.{condition}", until)

    def _write_if_new(self, character: str, key: str, value: str | int | None) -> None:
        if self.sheet(character).get(key) != value:
            self.write(character, key, value)

    def _withdraw(self, giver: str, condition: str) -> None:
        """End a character's part in a condition, on everyone to whom they gave it."""
        givers_names = set(self._all_names(giver))
        key = f"caused_by.{condition}"
        for holder in self.cast.everyone():
            # A sheet that cannot be read holds up nobody else.
            with suppress(SetupError):
                if key in self.sheet(holder) and not givers_names.isdisjoint(map(fold, self.names(holder, key))):
                    self.clear(holder, condition, by=giver)

    def refit(self) -> None:
        """Bring back into range any value whose limit has moved, as hit points when their maximum falls."""
        for character, sheet in self.changed.items():
            rules = self.rules.of(character)
            for key, value in sheet.items():
                is_limited = key.partition(".")[0] in rules.limited_by_others or character == SHARED
                if is_limited and isinstance(value, int | float) and not isinstance(value, bool):
                    sheet[key] = sheets.fit(rules, key, sheet, exact(value))

    def changes(self) -> list[SheetChange]:
        return [
            change
            for character, sheet in self.changed.items()
            for change in sheets.differences(character, self._originals[character], sheet)
        ]


def _as_stored(rules: Rules, key: str, sheet: Sheet, value: Plain) -> Stored:
    field = rules.field_of(key)
    if field is None and isinstance(value, str | list | bool):
        return value
    if field is None or (field.is_number and not isinstance(value, str | list)):
        return sheets.fit(rules, key, sheet, number(value))
    return sheets.clean(rules, key, value if isinstance(value, list) else spell(value))


def _along(rungs: list[str], current: str, steps: int) -> str:
    """Go up or down a ladder, and stop at its ends. An empty value is just below it."""
    place = next((place for place, rung in enumerate(rungs) if fold(rung) == fold(current)), -1)
    return rungs[min(max(place + steps, 0), len(rungs) - 1)] if place >= 0 or steps > 0 else current


def condition_of_level(key: str) -> str | None:
    """Give the condition whose level a key is."""
    return key.partition(".")[2] if key.startswith(_LEVEL_KEY) else None


def without(names: list[str], taken: list[str]) -> list[str]:
    """Take each name out of a list once."""
    wanted = Counter(map(fold, taken))
    left = []
    for name in names:
        if wanted[fold(name)]:
            wanted[fold(name)] -= 1
        else:
            left.append(name)
    return left
