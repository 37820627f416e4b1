"""Dice that mean different things to different rollers. pbp asks, unless the game has chosen a reading."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from pbp.dice import notation
from pbp.errors import FormulaError
from pbp.names import shorten

_STEPS = r"(?: ?[a-z!]{1,3}(?:(?:[<>]=?|=)?\d+)?){0,6}?"
_TERM = rf"(?<![\w.])(?P<term>(?:(?P<count>\d+) ?)?d ?(?P<sides>\d++|%|f)(?P<steps>{_STEPS}))"
_KEEPS_ONE = re.compile(r"(?i)k[hl]?1?(?!\d)(?![hl<>=])|adv|dis")
_EXPLODES = re.compile(r"(?i)!(?!!)|e(?!c)|ra")

# What each reading puts in the place of the unclear words, by its name. With none, they are clear after all.
_Rewrites = dict[str, str]


class Clash(NamedTuple):
    pattern: re.Pattern[str]
    rewrites: Callable[[re.Match[str]], _Rewrites]
    purposes: dict[str, str]
    """What each reading is for, by the name that a game chooses it with."""


class UnclearDice(FormulaError):
    def __init__(self, typed: str, readings: dict[str, str], as_request: Callable[[str], str]) -> None:
        """`readings` has the dice for each purpose, and `as_request` makes them ready to copy."""
        self.readings = readings
        ways = [f"To {purpose}, write {as_request(dice)}" for purpose, dice in readings.items()]
        how_many = "two" if len(ways) == 2 else "three"
        super().__init__(f"“{shorten(typed)}” can mean {how_many} things. {'. '.join(ways)}.")


def settled(text: str, chosen: Mapping[str, str], as_request: Callable[[str], str]) -> str:
    """Give dice that can mean one thing only. `chosen` has the game's reading of any clashes."""
    if not _may_clash(text):
        return text
    typed = text
    for name, clash in CLASHES.items():
        # From the end, so that a rewrite moves no match that is still to come.
        for match in reversed(list(clash.pattern.finditer(text))):
            rewrites = clash.rewrites(match)
            before, after = text[: match.start()], text[match.end() :]
            if chosen.get(name) in rewrites:
                text = before + rewrites[chosen[name]] + after
            elif len(rewrites) == 1:
                text = before + rewrites.popitem()[1] + after
            elif rewrites:
                readings = {clash.purposes[reading]: before + words + after for reading, words in rewrites.items()}
                raise UnclearDice(typed, readings, as_request)
    return text


@lru_cache(maxsize=1024)
def _may_clash(text: str) -> bool:
    return any(clash.pattern.search(text) for clash in CLASHES.values())


def _is_one_die(term: re.Match[str]) -> bool:
    if _KEEPS_ONE.search(term["steps"]):
        return True
    return term["count"] in (None, "1") and not _EXPLODES.search(term["steps"])


def _can_show(term: re.Match[str], number: str) -> bool:
    sides = {"%": "100", "f": "1"}.get(term["sides"].lower(), term["sides"])
    return notation.whole(number) <= notation.whole(sides)


def _sign(match: re.Match[str]) -> _Rewrites:
    is_plus = match["sign"] == "+"
    if match["sides"] == "%":
        # A low percentile is the good one, and only its tens are thrown twice.
        edged = f"(2d10{'kl' if is_plus else 'kh'}1-1)*10+1d10"
    else:
        edged = f"2d{match['sides']}{'kh' if is_plus else 'kl'}1"
    return {"advantage": edged, "arithmetic": f"{'' if is_plus else '-'}1d{match['sides']}"}


def _digits(match: re.Match[str]) -> _Rewrites:
    count = match["count"]
    places = [f"{count}d6*100", f"{count}d6*10", f"{count}d6"][-len(match["sides"]) :]
    return {"digits": f"({'+'.join(places)})", "sides": f"{count}d({match['sides']})"}


def _x(match: re.Match[str]) -> _Rewrites:
    if match["first"]:
        return _repeat_or_multiply(match["later"], match["first"])
    roll, times = match["roll"], match["times"]
    is_spaced_as_a_product = bool(match["before"]) == bool(match["after"])
    if is_spaced_as_a_product and (len(times) > 1 or roll.endswith(")")):
        return {}
    return _repeat_or_multiply(roll, times)


def _repeat_or_multiply(roll: str, times: str) -> _Rewrites:
    return {"repeat": f"{times}#{roll}", "multiply": f"({roll})*{times}"}


def _reroll(match: re.Match[str]) -> _Rewrites:
    term, faces = match["term"], match["faces"] or "1"
    rewrites = {"once": f"{term}ro{faces}", "always": f"{term}rr{faces}"}
    if faces.isdigit() and faces != "1":
        rewrites["once-or-lower"] = f"{term}ro<={faces}"
    return rewrites


def _explosion(match: re.Match[str]) -> _Rewrites:
    term, face = match["term"], match["face"]
    once = f"{term}eo>={face}" if face else f"{term}eo"
    return {"once": once, "always": f"{term}e{face}"}


def _after_mark(match: re.Match[str]) -> _Rewrites:
    term, test = match["term"], match["test"]
    verb = "e" if match["mark"] == "!" else "ec"
    is_not_equal = match["mark"] == "!" and test.startswith("=")
    total = f"({term})!{test}" if is_not_equal else f"({term}{match['mark']}){test}"
    if not _can_show(match, match["number"]):
        return {"total": total}
    return {"explode": f"{term}{verb}{test}", "total": total}


def _critical(match: re.Match[str]) -> _Rewrites:
    after = match.string[match.end() :].lstrip()
    is_in_brackets = match.string[: match.start()].endswith("(") and after.startswith(")")
    if is_in_brackets or not _is_one_die(match):
        return {}
    if "cf" in match["ranges"].lower():
        return {"range": match["term"]}
    is_like_an_attack = match["sides"] == "20" or after[:1] in ("+", "-")
    if "<" in match["ranges"] or not is_like_an_attack:
        return {}
    return {"range": match["term"], "count": f"({match[0]})"}


def _comparison(match: re.Match[str]) -> _Rewrites:
    if _is_one_die(match) or "cs" in match["steps"].lower() or not _can_show(match, match["number"]):
        return {}
    term, test = match["term"], match["sign"] + match["number"]
    return {"count": f"{term}cs{test}", "total": f"({term}){test}"}


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


CLASHES = {
    "sign": Clash(
        _pattern(r"(?:^|(?<=#))(?P<sign>[-+])d(?P<sides>\d+|%)(?![\w!])"),
        _sign,
        {"advantage": "roll it twice and keep one", "arithmetic": "roll it once"},
    ),
    "d66": Clash(
        _pattern(r"(?<![\w.])(?P<count>\d*)d(?P<sides>666?)(?![\w!])"),
        _digits,
        {"digits": "read a d6 for each digit", "sides": "roll a die with so many sides"},
    ),
    "x": Clash(
        _pattern(
            r"^(?P<first>\d+) ?[x×] ?(?P<later>[^,#]+)$"
            r"|^(?P<roll>[^,#]*[\d)\]!%f])(?P<before> ?)[x×](?P<after> ?)(?P<times>\d+)$"
        ),
        _x,
        {"repeat": "roll it several times", "multiply": "multiply one roll"},
    ),
    "reroll": Clash(
        _pattern(rf"{_TERM} ?(?<![a-eg-z])r(?![a-z(]|!=|<>)(?P<faces>(?:[<>]=?|=)?\d+)?"),
        _reroll,
        {"once": "reroll once", "always": "reroll until it changes", "once-or-lower": "reroll that or less, once"},
    ),
    "explode": Clash(
        _pattern(rf"{_TERM} e(?P<face>\d*)(?![\w<>=(])"),
        _explosion,
        {"once": "explode once", "always": "explode again and again"},
    ),
    "after_explode": Clash(
        _pattern(rf"{_TERM}(?<!cs)(?<!r)(?P<mark>!!?)(?P<test>(?:[<>]=?|=)(?P<number>\d+))(?![\d.]|d[\d%f])"),
        _after_mark,
        {"explode": "explode on those faces", "total": "test the total"},
    ),
    "critical": Clash(
        _pattern(rf"{_TERM}(?P<ranges>(?:c[sf](?:[<>]=?|=)?\d+)+)(?![\w(])"),
        _critical,
        {"range": "roll it with a critical range in mind", "count": "count successes"},
    ),
    "compare": Clash(
        _pattern(rf"{_TERM}(?<![a-z]) ?(?P<sign>[<>]=?|=(?!=)) ?(?P<number>-?\d+)(?![\d.]|d[\d%f])"),
        _comparison,
        {"count": "count the dice that pass", "total": "test the total"},
    ),
}
