"""Putting a character's saved roll in the place of its name."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from pbp.markup.request import Split
from pbp.names import fold
from pbp.requests.actors import Actors
from pbp.requests.flags import is_secret_word
from pbp.requests.verbs import WHO_KEYS
from pbp.rules.rulebook import MACROS


class Expansion(Struct, frozen=True):
    split: Split
    holders: list[str]
    """Those who may be meant, and have a macro of that name. It is the first one's."""
    reading: str


def expand(actors: Actors, split: Split, split_words: Callable[[str], Split]) -> Expansion | None:
    """What the tag gives besides the macro's name is added to the macro, and wins over it."""
    who, split = _with_name_parted(actors, split)
    if not split.words:
        return None
    words = split.words.split()
    name = next((word for word in words if not is_secret_word(word)), "")
    if not name or fold(name) in actors.play.rules.action_names:
        return None
    roster = actors.play.roster
    meant = actors.names.find(who, met=actors.speaker.acts_for_anyone) if who else actors.own()
    keys = {one: actors.play.rules.member_key(MACROS, name, roster.values(one)) for one in meant}
    holders = [one for one, key in keys.items() if key in roster.values(one) and actors.may_play(one)]
    if not holders:
        return None
    key = keys[holders[0]]
    text = str(roster.values(holders[0])[key])
    saved = split_words(text)
    words.remove(name)
    overruled = {fold(option.key) for option in split.options}
    options = [option for option in saved.options if fold(option.key) not in overruled]
    expanded = Split(
        " ".join([saved.words, *words]).strip(), (*options, *split.options), split.comment or saved.comment
    )
    reading = "" if roster.is_hidden(holders[0], key) else f"{name} is the macro for “{text}”."
    return Expansion(expanded, holders, reading)


def _with_name_parted(actors: Actors, split: Split) -> tuple[str, Split]:
    """In `who=Ash bonk`, the macro's name has run into the character's."""
    option = next((option for option in split.options if fold(option.key) in WHO_KEYS), None)
    if option is None:
        return "", split
    if split.words or option.quoted:
        return option.value, split
    who, rest = actors.names_and_rest(option.value)
    options = tuple(replace(one, value=who) if one is option else one for one in split.options)
    return who, replace(split, words=rest, options=options)
