"""Placing words that have no key, as in `attack Halvar with Mace +2`. Each goes to the one argument that it fits."""

from collections.abc import Container

from pbp.errors import RequestError
from pbp.names import fold, listed, shorten
from pbp.requests.binding import BONUS, LONGEST_NAME, Binder, noun_for
from pbp.requests.prose import UnknownWords
from pbp.rules.rulebook import ENTRY

_LINKS = frozenset("with using at on to for from against vs check roll the my his her their a an".split())  # noqa: SIM905
_PUNCTUATION = ",;:.!"


def place(binder: Binder, text: str, *, names_its_action: bool) -> str:
    """Give each word to its argument. What follows them as "to …" or "for …" is the label, which is returned."""
    if not text.strip():
        return ""
    words = _without_bonus_and_flags(binder, text)
    # "[roll with courage]" names a skill, and is a figure of speech all the same.
    is_idiom = bool(words) and not (names_its_action or binder.given) and fold(words[0]) in ("with", "on", "at", "the")
    at = 0
    while at < len(words):
        ahead = words[at : at + LONGEST_NAME + 1]
        taken = 0 if is_idiom else _take_name(binder, ahead)
        if not taken and names_its_action:
            taken = _take_amount(binder, words[at].strip(_PUNCTUATION))
        if taken:
            at += taken
            continue
        is_request = names_its_action or bool(binder.given)
        if is_request and _starts_label(binder, ahead):
            return " ".join(words[at:])
        word = fold(words[at])
        if is_request:
            _check_has_its_number(binder, word, ahead[1:2])
        is_between_names = word == "and" and any(argument.several for argument in binder.arguments.values())
        if word not in _LINKS and not is_between_names and word not in map(fold, binder.arguments):
            advice = _advice(binder, " ".join(words[at:]).strip(_PUNCTUATION))
            raise RequestError(advice) if is_request else UnknownWords(advice)
        at += 1
    return ""


def _without_bonus_and_flags(binder: Binder, text: str) -> list[str]:
    arguments = binder.arguments
    bonuses = [name for name, argument in arguments.items() if argument.kind == "bonus"]
    if len(bonuses) == 1 and (bonus := BONUS.search(text)):
        binder.give(bonuses[0], bonus[0])
        text = text[: bonus.start()] + text[bonus.end() :]
    flags = {fold(word): name for name, spec in arguments.items() if spec.kind == "flag" for word in (name, *spec.also)}
    typed = [word for word in text.split() if fold(word)]
    words = []
    at = 0
    while at < len(typed):
        count = _length_of_flag(binder, typed, at, flags)
        if count:
            binder.given[flags[fold(" ".join(typed[at : at + count]))]] = True
        else:
            words.append(typed[at])
        at += count or 1
    return words


def _length_of_flag(binder: Binder, words: list[str], at: int, flags: Container[str]) -> int:
    """Count the words of the longest flag that starts here, such as `sneak attack`."""
    for count in range(min(len(words) - at, LONGEST_NAME), 1, -1):
        if fold(" ".join(words[at : at + count])) in flags and not _is_in_a_name(binder, words, at, at + count):
            return count
    return 1 if fold(words[at]) in flags else 0


def _is_in_a_name(binder: Binder, words: list[str], start: int, end: int) -> bool:
    """In `Two Handed Sword`, the first two words are the weapon's own."""
    for first in range(max(end - LONGEST_NAME, 0), start + 1):
        for last in range(end, min(first + LONGEST_NAME, len(words)) + 1):
            phrase = " ".join(words[first:last])
            names = [found for name in binder.arguments for found in binder.candidates(name, phrase)]
            if fold(phrase) in map(fold, names):
                return True
    return False


def _check_has_its_number(binder: Binder, word: str, following: list[str]) -> None:
    """An argument's name may stand before its value. Without one, as in `Listen bonus`, it must not be passed over."""
    for name, argument in binder.arguments.items():
        is_number = argument.kind in ("number", "bonus") and name not in binder.given
        if is_number and fold(name) == word and word not in _LINKS and not "".join(following)[:1].isdigit():
            raise RequestError(f"How much {name}? Write {name}=1, or another number.")


def _starts_label(binder: Binder, words: list[str]) -> bool:
    if len(words) < 2 or fold(words[0]) not in ("to", "for"):
        return False
    return not binder.lacking() and not _taker(binder, words[1])


def _take_name(binder: Binder, words: list[str]) -> int:
    """Give the longest name that the words start with to its argument, and say how many words that was."""
    for count in range(min(len(words), LONGEST_NAME), 0, -1):
        phrase = " ".join(words[:count])
        name = None if fold(words[count - 1]) in _LINKS else _taker(binder, phrase)
        if name is None or (count > 1 and _is_link_before_name(binder, name, words[:count])):
            continue
        if count < len(words) and binder.is_numbered(name, phrase, words[count]):
            count += 1
        binder.give(name, " ".join(words[:count]).strip(_PUNCTUATION), is_whole=True)
        return count
    return 0


def _is_link_before_name(binder: Binder, name: str, words: list[str]) -> bool:
    """In `on Ash`, the first word is no part of the name, though in `the Axe` it may be."""
    exact = fold(" ".join(words)) in map(fold, binder.candidates(name, " ".join(words)))
    return fold(words[0]) in _LINKS and not exact


def _take_amount(binder: Binder, word: str) -> int:
    """Give a number, as in `luck 5`, to the only argument that takes one."""
    arguments = binder.arguments
    if "/" in word:
        takers = [name for name, argument in arguments.items() if argument.parts]
    else:
        takers = [name for name, one in arguments.items() if one.kind == "number" and name != ENTRY and not one.parts]
    if not word[:1].isdigit() or len(takers) != 1 or takers[0] in binder.given:
        return 0
    binder.give(takers[0], word)
    return 1


def _taker(binder: Binder, phrase: str) -> str | None:
    """Find the argument that a phrase is the value of, if only one can be meant."""
    found = {name: binder.candidates(name, phrase) for name in _open_arguments(binder)}
    exact = [name for name, names in found.items() if fold(phrase) in map(fold, names)]
    fitting = exact or [name for name, names in found.items() if names and len(fold(phrase)) > 2]
    needed = [name for name in fitting if name in binder.lacking(carried_too=True)]
    # Two arguments of one kind, as in `exchange Mace for Dagger`, are filled in order.
    if len({binder.arguments[name].kind for name in needed}) == 1:
        return needed[0]
    return fitting[0] if len(fitting) == 1 else None


def _open_arguments(binder: Binder) -> list[str]:
    return [name for name, argument in binder.arguments.items() if name not in binder.given or argument.several]


def _advice(binder: Binder, phrase: str) -> str:
    first = phrase.split()[0]
    numbers = [name for name, argument in binder.arguments.items() if argument.kind in ("number", "bonus")]
    if first.isdigit() and numbers:
        number = shorten(first, 12)
        return f"What is {number}? Write {listed([f'{name}={number}' for name in numbers], 'or')}."
    if lacking := binder.lacking():
        noun = noun_for(lacking[0])
        return f"There is no {noun} called “{shorten(phrase)}”. {binder.advice(lacking[0], phrase)}"
    advice = f'“{shorten(phrase)}” is not understood. If it is a label, write for="{shorten(phrase, 30)}".'
    keys = listed([f"{name}=" for name, argument in binder.arguments.items() if argument.kind != "flag"])
    return f"{advice} This also takes {keys}." if keys else advice
