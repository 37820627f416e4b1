"""Filling in the workshop's forms, as a page would send them."""

import html
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
import tomli

from pbp.files import shipped
from pbp.game import FieldErrors, RuleForms, Trial, load_draft, review_rules, sample_odds, sample_reply, shipped_rules
from pbp.game.examples import cast_of
from pbp.game.posts.batch import resolve_posts
from pbp.game.posts.outcome import Directions
from pbp.game.practice import practice_game, practice_post
from pbp.markup.neutral import TAG, restore
from pbp.rules.schema import Move
from pbp.rules.source import RuleFile


def fields_of(form, prefix=""):
    fields = {}
    for name, value in msgspec.to_builtins(form).items():
        fields |= fields_of(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return fields


def rows(grid, columns, *lines):
    """Give the fields of new rows, each a name and then its cells."""
    fields = {}
    for number, (name, *cells) in enumerate(lines):
        fields[f"{grid}.rows.n{number}.name"] = name
        fields |= {f"{grid}.rows.n{number}.cells.{column}": cell for column, cell in zip(columns, cells, strict=False)}
    return fields


class Bench:
    def __init__(self, start=""):
        self.text = (shipped_rules()[start] if start else shipped("config") / "my-own-game.toml").read_text()

    @property
    def file(self):
        return RuleFile(Path("rules.toml"), self.text)

    @property
    def table(self):
        return tomli.loads(self.text)

    @property
    def rules(self):
        rules, faults = load_draft(self.file, {})
        assert not faults, (faults, self.text)
        return rules

    def fields(self, step):
        return fields_of(RuleForms(self.file).form(step))

    def fill(self, step, typed=None, **more):
        file, _ = RuleForms(self.file).written(step, self.fields(step) | (typed or {}) | more)
        self.text = file.text
        return self

    def roll(self, which="a0", results=(), **answers):
        typed = {f"rolls.{which}.{name}": answer for name, answer in answers.items()}
        return self.fill("rolls", typed | rows(f"rolls.{which}.results", ("counts", "called", "amount"), *results))

    def give(self, who, **values):
        """Put values on a sample character's sheet."""
        form = RuleForms(self.file).form("cast").cast
        row = next(row for row, one in form.rows.items() if one.name == who)
        columns = {title.replace(" ", "_"): column for column, title in form.columns.items()}
        return self.fill(
            "cast", {f"cast.rows.{row}.cells.{columns[name]}": str(value) for name, value in values.items()}
        )

    def odds(self, words, who="Hero"):
        return sample_odds(self.rules, Trial(who=who, words=words))

    def reply(self, words="", throw=""):
        sample = sample_reply(self.rules, Trial(words=words, throw=throw))
        return sample.problem or restore(TAG.sub(lambda tag: f"{tag[1]}\n" if tag[1] else "", sample.reply))

    def is_sound(self):
        _, review = review_rules(self.file, {})
        assert review.is_clear, (review, self.text)
        return True


def played(bench, *moves):
    """Give the reply to the last move. Each is a tag and its dice, and one with `who=` is the GM's."""
    core = practice_game(bench.rules, cast_of(bench.rules))
    with closing(core.ledger):
        for number, (tag, *dice) in enumerate(moves, 1):
            post = practice_post(core, Move(tag=tag, who="" if "who=" in tag else "Hero"), number)
            report = resolve_posts(core, [(post, Directions())], dice)
    return html.unescape(report.reply)


def refusal(change, *arguments, **answers):
    with pytest.raises(FieldErrors) as refused:
        change(*arguments, **answers)
    [message] = refused.value.faults.values()
    return message
