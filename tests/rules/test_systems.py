"""What the worked examples of pf2, percentile, fate and wild-die cannot show: corrections, odds and the record."""

from fractions import Fraction
from itertools import product

import icepool
import pytest

from tests.rules.conftest import assert_verified


def chance(game, request):
    return Fraction(game.json("odds", request)["outcomes"].get("success", 0))


def share(cases):
    cases = list(cases)
    return Fraction(sum(cases), len(cases))


def result(answer):
    assert answer["problems"] == []
    return answer["results"][0]


@pytest.fixture
def pf2(new_game):
    return new_game("pf2")


@pytest.fixture
def percentile(new_game):
    return new_game("percentile")


@pytest.fixture
def fate(new_game):
    return new_game("fate")


@pytest.fixture
def wild_die(new_game):
    return new_game("wild-die")


@pytest.mark.parametrize(("dc", "faces"), [(5, 19), (-2, 20), (15, 13), (27, 1), (36, 1), (37, 0)])
def test_pf2_odds_count_what_a_natural_20_or_1_changes(pf2, dc, faces):
    assert chance(pf2, f"Athletics dc={dc} who=Brenna") == Fraction(faces, 20)


def test_pf2_odds_follow_the_multiple_attack_penalty_and_fear(pf2):
    pf2.gm('[pbp fight order="Brenna, Bandit"]')
    strike = "strike target=Bandit who=Brenna"
    assert chance(pf2, strike) == Fraction(14, 20)  # +9 against AC 16
    pf2.post("[roll strike Bandit]", 2)
    assert chance(pf2, strike) == Fraction(9, 20)
    pf2.post("[roll demoralize Bandit]", 19)
    assert chance(pf2, strike) == Fraction(11, 20)


def test_pf2_an_amended_hit_becomes_critical_with_the_same_damage_die(pf2):
    pf2.post("[roll strike Bandit]", 15, 4)
    assert pf2.sheet("bandit")["hp"] == 32
    amended = result(pf2.gm("[pbp amend 1 mod=2]"))
    assert (amended["dice"], amended["critical"]) == ([15, 4], True)
    assert pf2.sheet("bandit")["hp"] == 24


def test_pf2_undo_gives_back_the_action_and_its_penalty(pf2):
    pf2.gm('[pbp fight order="Brenna, Bandit"]')
    pf2.post("[roll strike Bandit]", 2)
    second = result(pf2.post("[roll strike Bandit]", 15, 4))
    pf2.gm(f"[pbp undo {second['number']}]")
    assert (pf2.sheet("brenna")["actions"], pf2.sheet("bandit")["hp"]) == (2, 40)
    assert result(pf2.post("[roll strike Bandit]", 2))["total"] == 6


def test_pf2_a_penalty_and_a_shield_end_with_the_fight(pf2):
    pf2.gm('[pbp fight order="Brenna, Bandit"]')
    pf2.post("[roll raise a shield] [roll strike Bandit]", 2)
    assert pf2.sheet("brenna")["conditions"] == ["shielded"]
    pf2.gm("[pbp end]")
    assert pf2.sheet("brenna").get("conditions", []) == []
    assert result(pf2.post("[roll strike Bandit]", 2))["total"] == 11


def test_pf2_fear_lowers_initiative_once(pf2):
    pf2.post("[roll demoralize Bandit]", 19)
    assert "Perception 5 − frightened 2 = [b]13[/b]" in pf2.gm("[pbp fight Brenna, Bandit]", 10, 10)["reply"]


def test_pf2_verifies(pf2):
    pf2.gm('[pbp fight order="Brenna, Osric, Bandit"]')
    result(pf2.post("[roll demoralize Bandit] [roll raise shield] [roll strike Bandit]"))
    result(pf2.post("[roll hero point entry=6]"))
    result(pf2.post("[roll act cost=2]", by="Kestrel_9"))
    assert_verified(pf2)


def readings(tens_dice):
    """Every way that one units die and several tens dice can be read, as at a table."""
    for units, *tens in product(range(10), repeat=1 + tens_dice):
        yield [10 * ten + units or 100 for ten in tens]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", Fraction(60, 100)),
        ("hard", Fraction(30, 100)),
        ("extreme", Fraction(12, 100)),
        ("extreme bonus=1", share(min(read) <= 12 for read in readings(2))),
        ("penalty=1", share(max(read) <= 60 for read in readings(2))),
    ],
)
def test_percentile_odds(percentile, words, expected):
    assert chance(percentile, f"Spot Hidden {words} who=Ada") == expected


def test_percentile_a_bonus_die_given_afterwards_keeps_the_roll(percentile):
    percentile.post("[roll Listen]", 73)
    amended = result(percentile.gm("[pbp amend 1 bonus=1]", 2))
    assert (amended["dice"], amended["total"], amended["success"]) == ([73, 2], 23, True)


def test_percentile_a_bonus_with_no_number_is_asked_about(percentile):
    answer = percentile.post("[roll Listen bonus]")
    assert (len(answer["results"]), len(answer["problems"])) == (0, 1)


def test_percentile_a_dodge_does_not_wait_for_a_turn(percentile):
    percentile.path("ghoul").write_text('name = "Ghoul"\n', "utf-8")
    percentile.gm('[pbp fight order="Ghoul, Ada"]')
    assert result(percentile.post("[roll Dodge]", 20))["success"]


def test_percentile_the_gms_call_decides_the_loss(percentile):
    percentile.gm("[pbp call sanity loss=1d3/1d4+1 who=Ada]")
    percentile.post("[roll sanity 0/1]", 80, 3)
    assert percentile.sheet("ada")["sanity"] == 56


def test_percentile_undo_gives_back_luck_and_sanity(percentile):
    percentile.post("[roll Listen]", 45)
    percentile.post("[roll spend luck points=5]")
    percentile.post("[roll sanity 1/1d6]", 90, 6)
    ada = percentile.sheet("ada")
    assert (ada["luck"], ada["sanity"]) == (40, 54)
    percentile.gm("[pbp undo 3]")
    percentile.gm("[pbp undo 2]")
    ada = percentile.sheet("ada")
    assert (ada["luck"], ada["sanity"]) == (45, 60)


def test_percentile_verifies(percentile):
    percentile.post("[roll Listen]", 73)
    result(percentile.post("[roll push]"))
    result(percentile.post("[roll Spot Hidden bonus=2] [roll sanity 1/1d6]"))
    assert_verified(percentile)


@pytest.mark.parametrize(("rung", "needed"), [("Average", 1), ("Good", 3), ("Epic", 7)])
def test_fate_odds(fate, rung, needed):
    expected = share(sum(dice) + 3 >= needed for dice in product([-1, 0, 1], repeat=4))
    assert chance(fate, f"Athletics vs {rung} who=Nell") == expected


def test_fate_undoing_an_invoke_gives_back_the_free_one_and_the_stress(fate):
    fate.post('[roll create Crafts aspect="On Fire"]', 1, 0, 0, 0)
    fate.post("[roll attack Baron with Fight]", -1, 0, 0, 0, 0, 0, 0, 0)
    invoked = result(fate.post("[roll invoke On Fire]"))
    assert fate.sheet("baron")["stress"]["physical"] == 3
    undone = fate.gm(f"[pbp undo {invoked['number']}]")
    assert "On Fire 1" in undone["reply"].splitlines()
    assert fate.sheet("baron")["stress"]["physical"] == 1
    assert fate.sheet("nell")["fate_points"] == 3


def test_fate_an_amended_defence_keeps_the_dice_and_the_invoke(fate):
    fate.post("[roll attack Baron with Fight]", -1, 0, 0, 0, 0, 0, 0, 0)
    fate.post("[roll invoke Disgraced Duellist]")
    assert "hits Baron for 2: 5 vs 3" in fate.gm("[pbp amend 2 defence=Fight]")["reply"]
    assert (fate.sheet("baron")["stress"]["physical"], fate.sheet("nell")["fate_points"]) == (2, 2)


def test_fate_an_invoke_that_makes_a_hit_bearable_ends_the_wait(fate):
    assert "must answer" in fate.gm("[roll attack Nell with Fight who=Baron]", 1, 1, 1, 1, 0, 0, 0, 0)["reply"]
    assert "must answer" not in fate.post("[roll invoke Never Backs Down]")["reply"]
    assert fate.sheet("nell")["stress"]["physical"] == 2
    assert "nothing like that is waiting" in fate.post("[roll absorb mild]")["reply"]


def test_fate_a_rest_clears_stress(fate):
    fate.gm("[roll attack Nell with Fight who=Baron]", 1, 1, 0, 0, 0, 0, 0, 0)
    assert fate.sheet("nell")["stress"]["physical"] == 2
    fate.gm("[pbp rest]")
    assert fate.sheet("nell")["stress"]["physical"] == 0


def test_fate_a_rest_sweeps_the_scenes_aspects_away(fate):
    fate.post('[roll create Crafts aspect="On Fire"]', 1, 0, 0, 0)
    assert "On Fire" in fate.gm("[pbp status]")["reply"]
    fate.gm("[pbp rest]")
    assert "On Fire" not in fate.gm("[pbp status]")["reply"]


def test_fate_verifies(fate):
    result(fate.post("[roll attack Baron with Fight]"))
    result(fate.post("[roll invoke Disgraced Duellist reroll]"))
    assert_verified(fate)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Notice vs 8 who=Lookout", 1 / 6 * 5 / 6),  # an ace, and then 2 or more
        ("Notice who=Jo", 1 - 3 / 8 * 3 / 6),  # all but both dice under 4
        ("Stealth who=Jo", 1 - (1 - 1 / 4 * 3 / 4) * 5 / 6),  # unskilled, so either die must make 6
    ],
)
def test_wild_die_odds_follow_aces(wild_die, words, expected):
    assert chance(wild_die, words) == pytest.approx(expected, abs=1e-9)


def test_wild_die_odds_estimate_only_the_rarest_aces(wild_die):
    best = icepool.highest(icepool.d8.explode(depth=12), icepool.d6.explode(depth=12))
    odds = wild_die.json("odds", "Notice vs 30 who=Jo")
    assert (odds["method"], odds["min"], odds["max"]) == ("simulated", 1, None)
    assert Fraction(odds["outcomes"]["success"]) == pytest.approx(best.probability(">=", 30), abs=0.0005)
    assert Fraction(odds["mean"]) == pytest.approx(best.mean(), abs=0.005)
    assert "mean of 6.5\nThese dice can be thrown again and again" in wild_die.run("odds", "Notice who=Jo").stdout


def test_wild_die_an_amended_raise_throws_only_its_own_die(wild_die):
    wild_die.post("[roll attack Outlaw]", 6, 2, 3, 3)
    amended = result(wild_die.gm("[pbp amend 1 mod=2]", 4))
    assert amended["dice"] == [6, 2, 3, 3, 4]
    assert sorted(wild_die.sheet("outlaw")["conditions"]) == ["shaken", "wounded"]


def test_wild_die_a_sheet_without_strength_hits_with_a_d4(wild_die):
    wild_die.path("mook").write_text('name = "Mook"\nextra = true\ntraits = { Fighting = 6 }\n', "utf-8")
    hit = result(wild_die.gm("[roll attack Jo weapon=Fists who=Mook]", 5, 4, 1))
    assert hit["dice"] == [5, 4, 1]
    assert wild_die.sheet("jo")["conditions"] == ["shaken"]


def test_wild_die_undo_gives_back_the_token(wild_die):
    wild_die.post("[roll attack Outlaw]", 1, 2)
    wild_die.post("[roll reroll]", 5, 2, 3, 3)
    assert (wild_die.sheet("jo")["tokens"], wild_die.sheet("outlaw")["conditions"]) == (2, ["shaken"])
    wild_die.gm("[pbp undo 2]")
    assert (wild_die.sheet("jo")["tokens"], wild_die.sheet("outlaw").get("conditions", [])) == (3, [])


def test_wild_die_verifies_with_cards_dealt_for_two_rounds(wild_die):
    wild_die.gm("[pbp fight Jo, Outlaw]")
    wild_die.gm("[pbp next]")
    assert "Round 2" in wild_die.gm("[pbp next]")["reply"]
    wild_die.post("[roll Notice]", 2, 3)
    result(wild_die.post("[roll reroll]"))
    assert_verified(wild_die)
