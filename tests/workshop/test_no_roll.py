"""What is done without a roll, such as drinking a potion."""

import pytest
from icepool import d4

from tests.workshop.bench import Bench, played, refusal, rows


@pytest.fixture
def bench():
    bench = Bench().give("Hero", Strength=3).fill("stats", rows("values", ["default"], ("Mana", "1")))
    return bench.fill("conditions", rows("conditions", ["bonus"], ("blessed", "1"))).fill("rolls", add="heal")


def without_a_roll(bench, **answers):
    return bench.roll("a1", kind="none", name="use", **answers)


@pytest.mark.parametrize(
    ("answers", "move", "says"),
    [
        ({"amount": "2d4 + 2"}, ("use Hero", 1, 3), "HP 5 → 11"),
        ({"effect": "hurts", "amount": "1d4 + stat"}, ("use Strength Bandit", 2), "hits Bandit for 5"),
        ({"effect": "backfires", "amount": "2", "gives": "blessed"}, ("use",), "HP 5 → 3, now blessed"),
        ({"effect": "", "gives": "blessed"}, ("use Bandit",), "Bandit: now blessed"),
        ({"effect": "", "costs": "1 Mana"}, ("use",), "Mana 1 → 0"),
    ],
)
def test_it_always_works_and_comes_back_as_it_was_answered(bench, answers, move, says):
    written = without_a_roll(bench, **answers).text
    assert says in played(bench, ("set who=Hero hp=5",), move)
    assert bench.is_sound()
    assert bench.fields("rolls")["rolls.a1.kind"] == "none"
    assert bench.roll("a1").text == written


def test_its_odds_are_those_of_its_amount(bench):
    healing = 2 @ d4 + 2
    wanted = {f"heals Hero for {amount}": healing.probability(amount) for amount in healing.outcomes()}
    assert without_a_roll(bench, amount="2d4 + 2").odds("use Hero").outcomes == wanted


def test_the_answers_about_a_roll_no_longer_count(bench):
    levels = [("1-9", "failure"), ("10+", "success", "", "2")]
    bench.roll("a1", levels, against="nothing", best="20", on_critical="double", advantage="yes")
    assert "Say how much" in refusal(without_a_roll, bench, amount="")
    without_a_roll(bench, dice="no dice", amount="3")
    assert "heals Hero for 3" in played(bench, ("use Hero",))
    assert list(bench.table["actions"]["use"]["arguments"]) == ["target"]
    assert not bench.table.get("tables")


def test_it_can_gain_a_roll(bench):
    without_a_roll(bench, amount="3").roll("a1", kind="add", against="difficulty", usual="10")
    assert "fails: 9 vs 10" in played(bench, ("use Hero", 9))


def test_a_new_attack_starts_from_the_first_that_is_rolled():
    bench = Bench().roll(dice="2d6").fill("rolls", add="test").roll(kind="none").fill("rolls", add="attack")
    assert bench.fields("rolls")["rolls.a2.dice"] == "2d6"


def test_a_shipped_action_that_says_more_than_the_form_is_left_alone():
    fields = Bench("5e").fields("rolls")
    assert "none" not in [answer for name, answer in fields.items() if name.endswith(".kind")]


@pytest.mark.parametrize(("old", "item"), [("Flask", "Healer's kit"), ("Healer's kit", "Potion")])
def test_an_item_is_used_up_also_under_a_new_name(bench, old, item):
    bench.fill("items", rows("others", [], (old,))).give("Hero", items=old)
    assert "whole number" in refusal(without_a_roll, bench, costs=f"0.5 {old}")
    without_a_roll(bench, amount="3", costs=f"1 {old.lower()}").fill("items", {"others.rows.r0.name": item})
    assert bench.fields("rolls")["rolls.a1.costs"] == f"1 {item}"
    assert f"items − {item}" in played(bench, ("use Hero",))
    assert "Not enough" in played(bench, ("use Hero",), ("use Hero",))
