"""Trying rules as they are written: a sample reply, its odds, and keeping it as a worked example."""

import re
from collections.abc import Collection
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from pbp.dice.odds import Odds
from pbp.errors import PbpError
from pbp.game.core import Core
from pbp.game.editing.toml_text import Table
from pbp.game.examples import cast_of, run_examples
from pbp.game.forms import Forms
from pbp.game.posts.batch import resolve_posts
from pbp.game.posts.outcome import Directions
from pbp.game.practice import practice_game, practice_post
from pbp.game.replies.composing import blocks_of
from pbp.game.views.blanks import FormBlank, blanks_for
from pbp.game.workshop.forms import RuleForms
from pbp.markup.tags import words_of
from pbp.names import fold, matches
from pbp.play.entries import title
from pbp.rules.loader import rules_from, with_bases
from pbp.rules.rulebook import Rules
from pbp.rules.schema import Move
from pbp.rules.source import RuleFile
from pbp.store.records import Report

_ONE_TAG = re.compile(r"\[\s*(?:roll|pbp)\b([^\]]*)\]?|(.*)", re.IGNORECASE | re.DOTALL)
_QUOTED_OR_WHO = re.compile(r'"[^"]*"|\bwho\s*=\s*(?:"([^"]*)"|([^\s,]+)),?', re.IGNORECASE)


class Trial(Struct, frozen=True):
    """What the GM wants to see. Whatever is left out, or no longer there, is chosen for them."""

    who: str = ""
    action: str = ""
    words: str = ""
    """The inside of a tag."""
    throw: str = ""
    """The same one gives the same dice, so that only the change to the rules shows."""


class Sample(Struct, frozen=True):
    trial: Trial
    characters: list[str]
    actions: list[str]
    reply: str
    """In neutral markup."""
    title: str
    problem: str


def sample_reply(rules: Rules, trial: Trial) -> Sample:
    core = practice_game(rules, cast_of(rules))
    with closing(core.ledger):
        trial = _completed(core, trial)
        report = _resolved(core, trial)
        replies = [reply for reply in core.outbox.by_id(report.outbox) if reply.has_results]
        return Sample(
            trial=trial,
            characters=list(rules.header.cast),
            actions=_actions(rules),
            reply="\n".join(blocks_of(core, replies)),
            title=title(report.results[0][0]) if report.results else "",
            problem=" ".join(problem.message for problem in report.problems),
        )


def sample_odds(rules: Rules, trial: Trial) -> Odds | None:
    """Give None where the request has none, as when it is refused or throws no dice."""
    core = practice_game(rules, cast_of(rules))
    with closing(core.ledger):
        trial = _completed(core, trial)
        try:
            odds = Forms(core).odds_of_words(practice_post(core, Move(tag=trial.words, who=trial.who)).text)
        except PbpError:
            return None
    return odds if odds.chances or odds.outcomes else None


def with_example(file: RuleFile, trial: Trial) -> str:
    """Give a rule file's text with the sample as one more worked example."""
    rules = rules_from(with_bases(file), {})
    core = practice_game(rules, cast_of(rules))
    with closing(core.ledger):
        trial = _completed(core, trial)
        report = _resolved(core, trial)
        if report.problems or not report.results:
            raise PbpError("Only a request that works can be kept. Mend it first.")
        move = _move(core, trial, report)
    name = title(report.results[0][0]).partition(" ")[2]
    if {"name": name, "play": [move]} in rules.header.examples:
        raise PbpError("That example is kept already. Roll again for another.")
    kept = RuleForms(file).with_example({"name": name, "play": [move]})
    count, faults = run_examples(with_bases(kept))
    if count - 1 in faults:
        raise PbpError(f"That cannot be kept as an example: {faults[count - 1].fault}")
    return kept.text


def _move(core: Core, trial: Trial, report: Report) -> Table:
    account = report.results[0][0].account
    move = {
        "who": trial.who,
        "tag": trial.words,
        "dice": [face for entry, _ in report.results for face in entry.account.dice],
        "total": account.total,
        "outcome": {True: "success", False: "failure", None: None}[account.success],
        "critical": account.critical or None,
    }
    after: dict[str, Table] = {}
    with core.reading() as session:
        for before in cast_of(core.rules):
            for key, value in session.roster.values(fold(str(before["name"]))).items():
                if value != before.get(key) and not core.rules.is_bookkeeping(key):
                    after.setdefault(str(before["name"]), {})[key] = value
    return {key: value for key, value in (move | {"after": after}).items() if value not in (None, "", [], {})}


def _actions(rules: Rules) -> list[str]:
    actions = [name for name, action in rules.actions.items() if not (action.reacts_to or action.gm_only)]
    return [name for name in actions if name not in rules.answers]


def _completed(core: Core, trial: Trial) -> Trial:
    rules = core.rules
    actions = _actions(rules)
    who = trial.who if trial.who in rules.header.cast else next(iter(rules.header.cast), "")
    action = trial.action if trial.action in actions else rules.header.default_action or next(iter(actions), "")
    typed = _ONE_TAG.match(trial.words.strip())
    words = (typed[1] or typed[2] or "").strip() if typed else ""
    for found in _QUOTED_OR_WHO.finditer(words):
        if (name := found[1] or found[2]) and len(meant := matches(name, rules.header.cast)) == 1:
            who, words = meant[0], (words[: found.start()] + words[found.end() :]).strip(" ,")
            break
    if words or not action:
        return replace(trial, who=who, action=action, words=words or "d20")
    with core.reading() as session:
        others = sorted(session.roster.everyone(), key=lambda one: (one == fold(who), bool(session.roster.player(one))))
        blanks = blanks_for(session, fold(who), action, others)
    shown = [blank for blank in blanks if blank.needed or blank.argument.kind == "skills"]
    if not shown:
        shown = [blank for blank in blanks if blank.choices][:1]
    options: dict[str, str] = {}
    for blank in shown:
        options[blank.name] = _some_value(blank, options.values())
    return replace(trial, who=who, action=action, words=words_of(action, options))


def _some_value(blank: FormBlank, taken: Collection[str]) -> str:
    if blank.argument.kind in ("number", "bonus"):
        return str(min(max(10, blank.argument.min or 0), blank.argument.max or 10**6))
    if not blank.choices:
        return "something"
    if blank.name == "name":
        return blank.choices[-1]
    return next((choice for choice in blank.choices if choice not in taken), blank.choices[0])


def _resolved(core: Core, trial: Trial) -> Report:
    with core.writing() as session:
        session.thrower.keys = dict.fromkeys(("public", "secret"), f"practice {trial.throw}".encode())
    return resolve_posts(core, [(practice_post(core, Move(tag=trial.words, who=trial.who)), Directions())])
