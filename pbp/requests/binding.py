"""Giving an action's arguments the values that were typed. What can mean only one thing is taken; the rest is asked."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pbp import limits
from pbp.dice.parser import bare_dice
from pbp.errors import RequestError
from pbp.model import Option
from pbp.names import fold, hint, listed, matches, means_no, shorten
from pbp.requests.actors import EVERYONE, SELF, Actors, split_names
from pbp.rules.orders import COMPANIES, Given
from pbp.rules.rulebook import Rules
from pbp.rules.schema import Argument
from pbp.rules.shared import SHARED

PLAIN_ARGUMENTS = {
    "check": Argument(optional=True, gm_decides=True, also=["dc", "vs", "against", "tn", "difficulty"]),
    "mod": Argument(kind="bonus", gm_decides=True),
    "times": Argument(optional=True, min=1, max=limits.REPEATS),
}
BONUS = re.compile(r"(?<!\d)([-+]) ?(\d{1,15})(?![^\s,;])")
LONGEST_NAME = 6
"""In words."""
_WHOLE = re.compile(r"([-+]?) ?(\d{1,15})(?![^\s,;])[\s,;]*(.*)")
_DICE = re.compile(r"((?:[-+] ?)?[-+*\w!<>=%]+(?: [-+] ?[dD]?\d[-+*\w!<>=%]*)*)(?![^\s,;])[\s,;]*(.*)")
_PREPOSITIONS = ("to", "from", "with", "on", "in", "into", "at", "by", "of")
_COPY_NUMBER = re.compile(r"#?\d+[,;:.!]?")


def arguments_of(rules: Rules, action: str) -> dict[str, Argument]:
    """With no action, they are those of plain dice."""
    return rules.actions[action].arguments if action in rules.actions else PLAIN_ARGUMENTS


def noun_for(argument: str) -> str:
    """Say what an argument is, where its own name would not do in a sentence."""
    return "choice" if argument in _PREPOSITIONS else argument


def one_of(typed: str, names: Iterable[str], what: str, readings: list[str]) -> str:
    names = list(names)
    found = matches(typed, names)
    if not found:
        raise RequestError(f"There is no {what} called “{shorten(typed)}”. {hint(typed, names)}")
    if len(found) > 1:
        raise RequestError(f"Which {what} is “{shorten(typed)}”: {listed(found[:12], 'or')}?")
    if fold(found[0]) != fold(typed):
        readings.append(f"Read “{typed}” as {found[0]}.")
    return found[0]


def whole_number(name: str, typed: str, most: int) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) < 12 and 1 <= int(typed) <= most):
        raise RequestError(f"{name} must be a whole number from 1 to the limit of {most:,}, not “{shorten(typed)}”.")
    return int(typed)


def _argument(arguments: Mapping[str, Argument], key: str) -> str:
    if key in arguments:
        return key
    names = {word: name for name, argument in arguments.items() for word in (name, *argument.also)}
    found = {names[word] for word in matches(key, names)}
    if len(found) != 1:
        known = listed([f"{name}=" for name in dict.fromkeys([*arguments, "who", "for"])])
        raise RequestError(f"“{shorten(key)}=” means nothing here. This takes {known}.")
    return found.pop()


def _number(name: str, argument: Argument, typed: str) -> tuple[int, str]:
    """Give the number that a value starts with, and any words after it."""
    if match := _WHOLE.fullmatch(typed):
        value = int(match[1] + match[2])
        is_too_low = argument.min is not None and value < argument.min
        is_too_high = argument.max is not None and value > argument.max
        if not (is_too_low or is_too_high):
            return value, match[3]
    raise RequestError(f"{name} must be a whole number{_range_of(argument)}, not “{shorten(typed)}”.")


def _amount(name: str, argument: Argument, typed: str, *, may_be_dice: bool) -> tuple[int | str, str]:
    """Give the number or the dice that a value starts with, and any words after it."""
    match = _DICE.fullmatch(typed)
    # `1/1d6` is more likely two amounts than a division.
    if may_be_dice and match and not re.match(r"\d+/", match[1]) and bare_dice(match[1]):
        return match[1].replace(" ", "").removeprefix("+"), match[2]
    return _number(name, argument, typed)


def _takes_dice(arguments: Mapping[str, Argument], name: str) -> bool:
    """Plain dice have only a bonus to add them to."""
    return name == "mod" if arguments is PLAIN_ARGUMENTS else arguments[name].takes_dice


def _range_of(argument: Argument) -> str:
    if argument.min is not None and argument.max is not None:
        return f" from {argument.min} to {argument.max}"
    if argument.min is not None:
        return f", at least {argument.min}"
    return "" if argument.max is None else f", at most {argument.max}"


def _check_how_many(name: str, members: list[str], allowed: int | None) -> None:
    most = min(allowed or limits.NAMES_IN_REQUEST, limits.NAMES_IN_REQUEST)
    if len(members) > most:
        raise RequestError(f"{name} can be {most} at most, and this names {len(members)}.")


def bind_plain(options: Sequence[Option]) -> Given:
    """Understand the options of plain dice where there is no game."""
    given: Given = {}
    for option in options:
        name = _argument(PLAIN_ARGUMENTS, option.key)
        typed = option.operator[:-1] + option.value
        given[name], rest = _amount(name, PLAIN_ARGUMENTS[name], typed, may_be_dice=_takes_dice(PLAIN_ARGUMENTS, name))
        if rest:
            raise RequestError(f"“{shorten(rest)}” is not understood. Put the dice first, and {name}= after them.")
    return given


class Binder:
    """Fills one action's arguments for one character."""

    def __init__(self, actors: Actors, action: str, actor: str) -> None:
        self._rules = actors.play.rules
        self._roster = actors.play.roster
        self._names = actors.names
        self._actor = actor
        self._sheet = self._roster.sheet(actor) if actor else {}
        values = self._roster.values(SHARED)
        if values:
            shared = {key: values[key] for key in actors.play.scenes.shared_keys(actors.play.scene)}
            # A player can name only those of the game's trackers and the like that are in sight.
            in_sight = {key: value for key, value in shared.items() if not self._roster.is_hidden(SHARED, key)}
            self._sheet = {**(shared if actors.speaker.is_gm else in_sight), **self._sheet}
        self.arguments = arguments_of(self._rules, action)
        self.given: Given = {}
        self.readings: list[str] = []

    def take(self, option: Option) -> str:
        """Take an option, and hand back any words that ran on after its value."""
        name = _argument(self.arguments, option.key)
        if option.operator != "=" and self.arguments[name].kind != "bonus":
            raise RequestError(f"Write {name}={shorten(option.value)}, without the {option.operator[0]}.")
        return self.give(name, option.operator[:-1] + option.value, is_whole=option.quoted)

    def lacking(self, *, carried_too: bool = False) -> list[str]:
        """List the arguments that must still be given."""
        return [
            name
            for name, spec in self.arguments.items()
            if spec.required
            and spec.default is None
            and name not in self.given
            and (carried_too or not spec.carried_in)
        ]

    def give(self, name: str, typed: str, *, is_whole: bool = False) -> str:
        """Take an argument's value, and hand back any words after it. With `is_whole`, all of it is one name."""
        argument = self.arguments[name]
        rest = ""
        value: bool | int | str | list[str]
        if argument.parts:
            return self._give_parts(name, typed)
        if argument.several and argument.kind not in ("character", "flag", "bonus") and typed:
            return self._give_list(name, typed, is_whole=is_whole)
        if argument.kind in ("number", "bonus"):
            value, rest = _amount(name, argument, typed, may_be_dice=_takes_dice(self.arguments, name))
        elif argument.kind == "flag":
            value = not means_no(typed)
        elif not typed:
            raise RequestError(f"{name}= has no value. Add one, or leave it out.")
        elif argument.several and argument.kind == "character":
            return self._give_several(name, typed, is_whole=is_whole)
        elif argument.kind == "text" and not argument.choices:
            value = typed
        else:
            if not is_whole:
                typed, rest = self._split_name(name, typed)
            value = self._choice(name, typed)
        if self.given.setdefault(name, value) != value:
            raise RequestError(f"{name} is given twice, with different values. Keep one.")
        return rest

    def _give_parts(self, name: str, typed: str) -> str:
        parts = self.arguments[name].parts
        pieces = [piece.strip() for piece in typed.split("/")]
        if len(pieces) != len(parts):
            raise RequestError(f"Write {name}={'/'.join(parts)}, not “{shorten(typed)}”.")
        return " ".join(self.give(part, piece) for part, piece in zip(parts, pieces, strict=True)).strip()

    def _give_list(self, name: str, typed: str, *, is_whole: bool) -> str:
        """Take several names or numbers. The same one may come twice, as two of an ingredient do."""
        argument = self.arguments[name]
        parts = [part.strip() for part in typed.split(",") if part.strip()] or [typed]
        rest = ""
        if argument.kind == "number":
            parts = [str(_number(name, argument, word)[0]) for part in parts for word in part.split()]
        elif argument.is_choice:
            if not is_whole:
                parts[-1], rest = self._split_name(name, parts[-1])
            parts = [self._choice(name, part) for part in parts]
        so_far = self.given.get(name)
        members = [*(so_far if isinstance(so_far, list) else ()), *parts]
        # A number's own `max` is how large it may be.
        _check_how_many(name, members, None if argument.kind == "number" else argument.max)
        self.given[name] = members
        return rest

    def _give_several(self, name: str, typed: str, *, is_whole: bool) -> str:
        """More may be added later, as in `fireball Orc and Imp`."""
        *parts, last = split_names(typed) if not self._names.is_name(typed, met=True) else [typed]
        last, rest = (last, "") if is_whole else self._split_name(name, last)
        so_far = self.given.get(name)
        named = [one for part in (*parts, last) for one in self._characters(name, part)]
        characters = list(dict.fromkeys([*(so_far if isinstance(so_far, list) else ()), *named]))
        _check_how_many(name, characters, self.arguments[name].max)
        self.given[name] = characters
        return rest

    def _characters(self, name: str, typed: str) -> list[str]:
        word = self._company_word(name, typed)
        if not word:
            return [self._choice(name, typed)]
        found = self._roster.company(self._actor, word)
        if not self.arguments[name].may_be_self:
            found = [one for one in found if one != self._actor]
        elif word == "allies":
            found = [self._actor, *found]
        if not found:
            raise RequestError(f"“{typed}” is nobody just now. Give names.")
        return found

    def _company_word(self, name: str, typed: str) -> str:
        word = "everyone" if fold(typed) in EVERYONE else fold(typed)
        is_company = self.arguments[name].several and word in COMPANIES and not self._names.is_name(typed, met=True)
        return word if is_company else ""

    def _split_name(self, name: str, typed: str) -> tuple[str, str]:
        """Part a value from words that ran on after it, as in `skill=Stealth +2`."""
        words = typed.replace("+", " +").split()
        if len(words) < 2 or self.candidates(name, typed):
            return typed, ""
        for count in range(min(len(words) - 1, LONGEST_NAME), 0, -1):
            first = " ".join(words[:count])
            found = self.candidates(name, first)
            if found and self.is_numbered(name, first, words[count]):
                return " ".join(words[: count + 1]), " ".join(words[count + 1 :])
            rest = " ".join(words[count:])
            if fold(first) in map(fold, found) or (found and BONUS.match(rest)):
                return first, rest
        return typed, ""

    def is_numbered(self, name: str, typed: str, next_word: str) -> bool:
        """Tell whether a number is the end of an NPC's name. "Goblin 12" is not some other goblin, and a 12."""
        if self.arguments[name].kind != "character" or not _COPY_NUMBER.fullmatch(next_word) or typed[-1].isdigit():
            return False
        return any(not self._roster.player(character) for character in self._names.find(typed, met=True))

    def _choice(self, name: str, typed: str) -> str:
        argument = self.arguments[name]
        if argument.kind == "character":
            return self._actor if self._means_self(typed) else self._names.one(typed, self.readings, met=True)
        if member := self._alias(argument, typed):
            return member
        choices = self._rules.choices(argument, self._sheet)
        if typed in choices:
            return typed
        # Of several that fit, only those that the character has can be meant.
        own = self._own(argument, choices)
        fitting = matches(typed, choices)
        meant = [choice for choice in fitting if choice in own]
        if len(meant) == 1:
            return one_of(typed, meant, noun_for(name), self.readings)
        if meant or not fitting:
            choices = self._to_offer(argument, choices)
        return one_of(typed, choices, noun_for(name), self.readings)

    def _means_self(self, typed: str) -> bool:
        return bool(self._actor) and fold(typed) in SELF

    def _alias(self, argument: Argument, typed: str) -> str | None:
        group, _, member = self._rules.keys.get(fold(argument.kind + typed), "").partition(".")
        return member if group == argument.kind and member in (argument.choices or [member]) else None

    def _own(self, argument: Argument, choices: list[str]) -> list[str]:
        carried = self._sheet.get(argument.carried_in)
        held = carried if isinstance(carried, list) else ()
        return [choice for choice in choices if choice in held or f"{argument.kind}.{choice}" in self._sheet]

    def _to_offer(self, argument: Argument, choices: list[str]) -> list[str]:
        """A question is public, so it does not tell what an NPC has."""
        if self._roster.is_hidden(self._actor, argument.carried_in or argument.kind):
            return choices
        return self._own(argument, choices) or choices

    def candidates(self, name: str, typed: str) -> list[str]:
        """List the names that `typed` can mean for an argument."""
        argument = self.arguments[name]
        if argument.kind != "character":
            choices = self._rules.choices(argument, self._sheet)
            return [typed] if self._alias(argument, typed) else matches(typed, choices)
        if self._means_self(typed) or self._company_word(name, typed):
            return [typed]
        return [self._roster.name(character) for character in self._names.find(typed, met=True)]

    def advice(self, name: str, typed: str) -> str:
        argument = self.arguments[name]
        choices = self._roster.names() if argument.kind == "character" else self._rules.choices(argument, self._sheet)
        return hint(typed, self._to_offer(argument, choices))
