"""Other rollers' ways to write dice, where they can mean only one thing, put into pbp's."""

import re
from functools import lru_cache

from pbp import limits
from pbp.dice.edges import separate_rolls
from pbp.dice.notation import whole
from pbp.errors import FormulaError

_SELECTOR = r"[hl]\d*|(?:<=|>=|[<>=])-?\d+|\d+"
_VERB = r"min|max|adv|dis|ie|ir|rr|ro|ra|eo|ec|mi|ma|cs|cf|sa|sd|!!?p|!!|!(?!=)|[kpderftbwvs^]|(?=[<>=])"
_STEP = re.compile(rf"(?i)( ?)({_VERB})({_SELECTOR})?")
# The atomic group keeps a long run of letters from being read in countless ways.
_TERM = re.compile(rf"(?i)(?<!\w)((\d*)d ?(?:\d+|%|f))((?>(?: ?(?:{_VERB})(?:{_SELECTOR})?)*))(?![a-z])")
# With a number after them. Dice Maiden's t, ie and ir take that face and all beyond it.
_SAME_AS = {
    "b": "kh",
    "^": "kh",
    "w": "kl",
    "v": "pl",
    "min": "mi",
    "max": "ma",
    "t": "cs>=",
    "ie": "e>=",
    "ir": "rr<=",
}
_SORTING = ("s", "sa", "sd")

_GERMAN_DIE = re.compile(r"(?i)(?<![\w.'])(\d*)w(?=\d)")
_IN_WORDS = re.compile(r"(?i),? (drop|keep) (?:the )?(?:(\d+) )?(lowest|highest|best|worst)(?: (\d+))?\b")
_WITH_EDGE = re.compile(r"(?i) (?:with|at|w/) ?(?=adv|dis)")
_EDGE_IN_BRACKETS = re.compile(r"(?i)(?<=\d) ?\(((?:dis)?adv(?:antage)?|dis)\)$")
_DISADV = re.compile(r"(?i)(?<= )disadv\b")
_PLUS = re.compile(r"(?i)(?<=\d) plus (?=\d)")
_MINUS = re.compile(r"(?i)(?<=\d) minus (?=\d)")
_REPEATED = re.compile(r"(?i) ?(\d+)(?: ?# ?| (?=\d+d[\d%f]))(.+)")
_GROUP_THAT_COUNTS = re.compile(r"\} ?[<>=]")
_DROP_AFTER_GROUP = re.compile(r"(?i)\}d(?=\d)")
_SORTED_GROUP = re.compile(r"(?i)\}s[ad]?\b")
_USUAL_FUDGE = re.compile(r"(?i)(?<=df)\.2(?!\d)")
_PUNCTUATION = str.maketrans("{};", "(),")


@lru_cache(maxsize=1024)
def respelled(text: str) -> str:
    if _GROUP_THAT_COUNTS.search(text):
        raise FormulaError(
            "A comparison after {…} can mean several things. Write 5d10cs>=8 to count dice, "
            "(3d6>=10)+(2d8>=10) to count rolls, or (3d6+2d8)>=10 to test the total."
        )
    text = _SORTED_GROUP.sub("}", _DROP_AFTER_GROUP.sub("}pl", text)).translate(_PUNCTUATION)
    text = _USUAL_FUDGE.sub("", text)
    text = _GERMAN_DIE.sub(r"\1d", text)
    text = _IN_WORDS.sub(_keeping, text)
    text = _WITH_EDGE.sub(" ", _EDGE_IN_BRACKETS.sub(r" \1", text))
    text = _DISADV.sub("dis", text)
    text = _MINUS.sub("-", _PLUS.sub("+", text))
    return _TERM.sub(_term, text)


@lru_cache(maxsize=1024)
def written_out(text: str) -> str:
    """Turn `3#1d20`, or `3 1d20`, into a list of three rolls."""
    rolls = []
    for roll in separate_rolls(text):
        repeated = _REPEATED.fullmatch(roll)
        if repeated is None:
            rolls.append(roll)
            continue
        times = whole(repeated[1])
        if not 1 <= times <= limits.REPEATS or len(rolls) + times > limits.ROLLS_IN_REQUEST:
            raise FormulaError(f"A roll can be repeated from 1 to {limits.REPEATS} times. Use another number.")
        rolls += [f" {repeated[2]}"] * times
    return ",".join(rolls).strip()


def _keeping(words: re.Match[str]) -> str:
    verb = "k" if words[1].lower() == "keep" else "p"
    end = "h" if words[3].lower() in ("highest", "best") else "l"
    return f"{verb}{end}{words[2] or words[4] or 1}"


def _term(term: re.Match[str]) -> str:
    steps = [(space, verb.lower(), selector) for space, verb, selector in _STEP.findall(term[3])]
    verbs = [verb for _, verb, _ in steps]
    if "!p" in verbs or "!!p" in verbs:
        raise FormulaError(f"pbp has no penetrating dice. The nearest is {term[1]}!, which explodes at full worth.")
    if any(verb == "^" and kept.isdigit() and whole(kept) >= whole(term[2] or "1") for _, verb, kept in steps):
        # Nobody keeps all of their dice, so this is a power, which the parser explains.
        return term[0]
    if verbs.count("t") > 1:
        raise FormulaError("pbp counts a die once, so it takes one t. The nearest is like 5d10cs>=7.")
    return term[1] + "".join(_step(*step, verbs) for step in steps)


def _step(space: str, verb: str, selector: str, verbs: list[str]) -> str:
    if verb in _SORTING and not selector:
        return ""
    if verb == "ie" and not selector:
        return "!"
    if verb == "" and selector and "f" in verbs:
        # Only a count has failures.
        return f"cs{selector}"
    if verb == "b" and space:
        raise FormulaError(
            f"b{selector} after a space can mean two things. Write kh{selector} to keep the best dice, "
            f"or cs<={selector} to count botches."
        )
    if selector.isdigit() and verb == "f" and "t" in verbs:
        return f"f<={selector}"
    if selector.isdigit() and verb in _SAME_AS:
        return _SAME_AS[verb] + selector
    return space + verb + selector
