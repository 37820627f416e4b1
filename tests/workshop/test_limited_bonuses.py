"""A condition whose bonus is only for some rolls."""

import pytest

from pbp.game import load_draft
from tests.workshop.bench import Bench, played, refusal, rows

ONLY = "conditions.rows.r1.cells.only"
POISON_HERO = ("set who=Hero conditions+=poisoned",)


def with_attack(**answers):
    return Bench().give("Hero", Strength=3).give("Bandit", Strength=2).roll(**answers).fill("rolls", add="attack")


def with_poison(bench, only, bonus="-2"):
    return bench.fill("conditions", rows("conditions", ["only", "bonus"], ("poisoned", only, bonus)))


@pytest.mark.parametrize(
    ("answers", "check", "attack"),
    [
        ({}, ([5], "8 vs 12"), ([5], "6 vs 12")),
        ({"kind": "under"}, ([9], "9 vs 3"), ([9], "9 vs 1")),
        ({"kind": "pool", "dice": "d6", "lowest_hit": "5"}, ([6, 6, 6], "3 vs 12"), ([6], "1 vs 12")),
    ],
)
def test_only_the_roll_that_is_named_gets_it(answers, check, attack):
    bench = with_poison(with_attack(**answers), "attack")
    for tag, (dice, says) in (("check Strength", check), ("attack Strength Bandit", attack)):
        assert says in played(bench, POISON_HERO, (tag, *dice))
    assert bench.is_sound()


def test_it_is_no_penalty_to_the_one_who_is_attacked():
    bench = with_poison(with_attack(against="opposed"), "attack")
    assert "8 vs 12" in played(bench, ("set who=Bandit conditions+=poisoned",), ("attack Strength Bandit", 5, 10))


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("Attacks", "attack"), ("attack rolls", "attack"), ("attack, and checks", "attack, check"), ("All", "")],
)
def test_rolls_are_named_as_a_post_would(typed, kept):
    assert with_poison(with_attack(), typed).fields("conditions")[ONLY] == kept


@pytest.mark.parametrize(
    ("only", "bonus", "advice"), [("Strength", "-2", "No roll is called “Strength”"), ("attack", "", "Give the bonus")]
)
def test_what_would_do_nothing_is_refused(only, bonus, advice):
    assert advice in refusal(with_poison, with_attack(), only, bonus)


def test_it_outlasts_a_new_bonus_a_new_kind_of_roll_and_new_names():
    bench = with_poison(with_attack(), "attack").fill("conditions", {"conditions.rows.r1.cells.bonus": "-1"})
    bench.fill("rolls", {"rolls.a0.name": "attack", "rolls.a1.name": "strike"}).roll("a1", kind="under")
    assert bench.fields("conditions")[ONLY] == "strike"
    assert "9 vs 2" in played(bench, POISON_HERO, ("strike Strength Bandit", 9))
    assert "8 vs 12" in played(bench, POISON_HERO, ("attack Strength", 5))


def test_it_never_spreads_to_all_rolls_when_its_own_is_removed():
    bench = with_poison(with_attack(), "attack").fill("rolls", remove="a1")
    _, [fault] = load_draft(bench.file, {})
    assert (fault.step, fault.entry) == ("conditions", "poisoned")
    assert "6 vs 12" in played(bench.fill("conditions", {ONLY: ""}), POISON_HERO, ("check Strength", 5))
