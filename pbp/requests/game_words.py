"""The words that a game gives meaning to. Where one of them is also pbp's, it is the game's."""

import re
from functools import cached_property, lru_cache

from pbp.markup.request import DICE
from pbp.names import fold, matches
from pbp.play.roster import Roster
from pbp.requests.binding import LONGEST_NAME, PLAIN_ARGUMENTS, arguments_of
from pbp.rules.rulebook import TABLE_ACTION, Rules
from pbp.rules.schema import Argument

_ARITHMETIC = re.compile(r"[-+(.\d]")
# As in `[roll Agility+Stealth]`.
_PLUS_BETWEEN_NAMES = re.compile(r"(?<=[^\W\d]) ?\+ ?(?=[^\W\d])")
# As in `[roll +Bold]`.
_PLUS_BEFORE_A_NAME = re.compile(r"^\+ ?(?=[^\W\d])")
_LONGEST_CHOICE = 3
_ON_THE = re.compile(r"(?i)^on (?:the )?")
_ROLL_WORD = re.compile(r"(?i) (?:check|test|save|roll)$")
_BONUS_FIRST = re.compile(r"[-+]\d+.*")


def is_formula(words: str) -> bool:
    return bool(DICE.search(words) or _ARITHMETIC.match(words))


def _starts_with_one_of(words: str, names: list[str]) -> bool:
    parts = words.split(" ", LONGEST_NAME)
    starts = {fold(" ".join(parts[:count])) for count in range(1, LONGEST_NAME + 1)}
    return not starts.isdisjoint(map(fold, names))


def keys_of(arguments: dict[str, Argument]) -> set[str]:
    return {fold(word) for name, argument in arguments.items() for word in (name, *argument.also)}


def _arguments(rules: Rules) -> list[tuple[str, Argument]]:
    of_actions = [pair for action in rules.actions.values() for pair in action.arguments.items()]
    return [*PLAIN_ARGUMENTS.items(), *of_actions]


@lru_cache(maxsize=64)
def argument_keys(rules: Rules, *kinds: str) -> frozenset[str]:
    """List the folded keys of all actions' arguments, or of those of some kinds."""
    wanted = [(name, argument) for name, argument in _arguments(rules) if argument.kind in kinds or not kinds]
    return frozenset(fold(word) for name, argument in wanted for word in (name, *argument.also))


@lru_cache(maxsize=256)
def keys_of_action(rules: Rules, action: str) -> frozenset[str]:
    return frozenset(keys_of(arguments_of(rules, action)))


class GameWords:
    """Each list is made when it is first needed, as most tags need few of them."""

    def __init__(self, rules: Rules, roster: Roster) -> None:
        self._rules = rules
        self._roster = roster
        self._names_holding: dict[str, set[str]] = {}

    @cached_property
    def _choices(self) -> list[str]:
        return [choice for _, argument in _arguments(self._rules) for choice in self._rules.choices(argument)]

    @cached_property
    def _names_in_rules(self) -> set[str]:
        rules = self._rules
        names = [*self._choices, *rules.items, *rules.conditions]
        return {*map(fold, names), *rules.keys, *rules.action_names, *argument_keys(rules, "flag")}

    @cached_property
    def _folded_names(self) -> set[str]:
        rules, roster = self._rules, self._roster
        names = []
        for character in roster.everyone():
            names += roster.known_as(character)
            names += [rules.label(key) for key in roster.values(character) if "." in key]
        return self._names_in_rules.union(map(fold, names))

    def is_part_of_a_name(self, words: list[str], place: int, *, shortest: int = 1) -> bool:
        """Tell whether the word at `place` belongs to something of the game's, as in "Ancient Secrets"."""
        word = fold(words[place])
        if word not in self._names_holding:
            self._names_holding[word] = {name for name in self._folded_names if word in name}
        names = self._names_holding[word]
        if not names:
            return False
        for length in range(shortest, min(LONGEST_NAME, len(words)) + 1):
            for first in range(max(0, place - length + 1), min(place, len(words) - length) + 1):
                if fold(" ".join(words[first : first + length])) in names:
                    return True
        return False

    def is_a_value(self, words: str) -> bool:
        """Tell whether words name something that a sheet may have, with or without a "check" after it."""
        name = fold(_ROLL_WORD.sub("", words))
        return name in self._rules.keys or name in map(fold, self._choices)

    def starts_a_roll(self, word: str) -> bool:
        return fold(word) in self._rules.action_names or (len(word) > 3 and bool(matches(word, self._choices)))

    def has_the_word(self, word: str, character: str) -> bool:
        """Tell whether a word means anything in that character's tags. What others have may be a secret."""
        on_sheet = self._rules.key_for(word, self._roster.values(character))
        return fold(word) in self._names_in_rules or bool(on_sheet or self._table_named(word))

    def may_mean_a_roll(self, words: str, *, in_full: bool) -> bool:
        """Tell whether words start with a table, or with a skill of the rules or of any sheet."""
        if self.starts_with_a_usual_choice(words) or self._table_named(words):
            return True
        keys = {key for character in self._roster.everyone() for key in self._roster.values(character)}
        choices = [choice for argument in self._usual_arguments() for choice in self._rules.choices(argument, keys)]
        if _starts_with_one_of(words, choices):
            return True
        return not in_full and bool(matches(words.partition(" ")[0], choices))

    def starts_with_a_usual_choice(self, words: str) -> bool:
        """Tell whether words start with a skill or the like, which `[roll Hide]` rolls with no action named."""
        choices = [choice for argument in self._usual_arguments() for choice in self._rules.choices(argument)]
        return _starts_with_one_of(words, choices)

    def _usual_arguments(self) -> list[Argument]:
        action = self._rules.actions.get(self._rules.header.default_action)
        return list(action.arguments.values()) if action else []

    def action_named(self, words: str) -> tuple[str, str] | None:
        """Give the action whose very name the words start with, and the words after it."""
        parts = words.split(" ")
        if parts[0].lower() in ("to", "i"):
            del parts[0]
        for count in range(min(3, len(parts)), 0, -1):
            if action := self._rules.action_names.get(fold(" ".join(parts[:count]))):
                return action, " ".join(parts[count:])
        return None

    def action_of(self, words: str) -> tuple[str, str, str]:
        """Tell what words ask for. Gives the action, the plain dice in place of one, and the words that are left."""
        default = self._rules.header.default_action
        if not words:
            return default, "", ""
        if named := self.action_named(words):
            action, words = named
            if action != default or not DICE.search(words):
                return action, "", words
        if words.startswith("+") and not DICE.search(words):
            words = _PLUS_BEFORE_A_NAME.sub("", words)
        unsummed = _PLUS_BETWEEN_NAMES.sub(" ", words)
        if unsummed != words and not DICE.search(words) and self.starts_with_a_usual_choice(unsummed):
            return default, "", unsummed
        if DICE.search(words) or (is_formula(words) and not _BONUS_FIRST.fullmatch(words)):
            return "", self._with_names_quoted(words), ""
        if named := self._action_after_choice(words):
            return named[0], "", named[1]
        if table := self._table_named(words):
            return TABLE_ACTION, "", table
        first, _, rest = words.partition(" ")
        if len(first) > 4:
            slips = [name for name in matches(first, self._rules.actions) if abs(len(name) - len(first)) < 2]
            if len(slips) == 1:
                return slips[0], "", rest
        return default, "", words

    def _action_after_choice(self, words: str) -> tuple[str, str] | None:
        """Find the action in `DEX save DC 14`, whose name follows one of its own choices."""
        parts = words.split(" ")
        for cut in range(1, min(len(parts), _LONGEST_CHOICE + 1)):
            named = self.action_named(" ".join(parts[cut:]))
            if named is None:
                continue
            before = " ".join(parts[:cut])
            arguments = self._rules.actions[named[0]].arguments.values()
            choices = {fold(choice) for argument in arguments for choice in self._rules.choices(argument)}
            aliased = self._rules.label(self._rules.keys.get(fold(before), ""))
            if not choices.isdisjoint([fold(before), fold(aliased)]):
                return named[0], f"{before} {named[1]}".strip()
        return None

    def _table_named(self, words: str) -> str:
        """Give the public table that `[roll prey]` or `[roll on prey]` means, if the words mean nothing else."""
        if TABLE_ACTION not in self._rules.actions or not self._rules.is_built_in(TABLE_ACTION):
            return ""
        typed = fold(_ON_THE.sub("", words))
        tables = self._rules.actions[TABLE_ACTION].arguments["name"].choices
        if self.starts_with_a_usual_choice(words):
            return ""
        return next((table for table in tables if fold(table) == typed), "")

    def _with_names_quoted(self, dice: str) -> str:
        """A comma parts two rolls, unless it is in the name of a value."""
        if "," not in dice:
            return dice
        for name in {label for label in map(self._rules.label, self._rules.keys.values()) if "," in label}:
            pattern = re.escape(name).replace(",\\ ", ", ?")
            dice = re.sub(f'(?i)(?<!"){pattern}', f'"{name}"'.replace("\\", ""), dice)
        return dice
