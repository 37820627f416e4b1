"""Each kind of roll that the workshop writes, against odds that icepool works out by itself."""

from collections import Counter
from copy import copy
from fractions import Fraction
from itertools import product

import icepool
import pytest
from icepool import d, d4, d6, d8, d10, d20, d100

from pbp.dice import HandDice
from pbp.game.examples import cast_of
from pbp.game.practice import practice_game
from pbp.rules import built_in
from pbp.rules.orders import Order
from tests.workshop.bench import Bench, rows


@pytest.fixture
def bench():
    return Bench().give("Hero", Strength=3, Agility=2, Wits=45).give("Bandit", Strength=2, Agility=1, Wits=30)


def chances(die):
    return {outcome: die.probability(outcome) for outcome in die.outcomes() if die.quantity(outcome)}


def hits(size, die, lowest):
    return size @ die.map(lambda face: int(face >= lowest))


SIX_TWICE = d6.map({1: 0, 2: 0, 3: 0, 4: 0, 5: 1, 6: 2})
CASES = {
    "a die plus a stat": ({}, "Strength dc=15", d20 + 3, d20 + 3 >= 15),
    "the usual difficulty, and a bonus": ({"dice": "2D6", "usual": "9"}, "Agility mod=-1", 2 @ d6 + 1, 2 @ d6 + 1 >= 9),
    "a tie is not enough": ({"ties_fail": "yes"}, "Strength", d20 + 3, d20 + 3 > 12),
    "a number from 1 to 100": ({"dice": "1-100", "value": "", "usual": "51"}, "check", d100, d100 >= 51),
    "a modifier from a score": ({"value": "(Wits - 10) // 2", "usual": "30"}, "check", d20 + 17, d20 + 17 >= 30),
    "advantage": ({"advantage": "yes"}, "Strength adv", d20.highest(2, 1) + 3, d20.highest(2, 1) + 3 >= 12),
    "a defence": (
        {"against": "defence", "defence": "10 + their Agility"}, "Strength target=Bandit", d20 + 3, d20 + 3 >= 11,
    ),
    "roll under": ({"kind": "under", "dice": "d100"}, "Wits", d100, d100 <= 45),
    "strictly under, with a bonus": (
        {"kind": "under", "dice": "3d6", "value": "stat + 7", "ties_fail": "yes"},
        "Strength mod=2", 3 @ d6, 3 @ d6 < 12,
    ),
    "under, with advantage": (
        {"kind": "under", "advantage": "yes"}, "Strength adv", d20.lowest(2, 1), d20.lowest(2, 1) <= 3,
    ),
    "under, and then avoided": (
        {"kind": "under", "dice": "d10", "against": "opposed"}, "Strength target=Bandit", d10, (d10 <= 3) & (d10 > 2),
    ),
    "opposed": ({"against": "opposed", "ties_fail": "yes"}, "Strength target=Bandit", d20 + 3, d20 + 3 > d20 + 2),
    "opposed, with other dice": (
        {"dice": "2d6", "against": "opposed", "theirs": "d8 + opponent's Agility"},
        "Strength target=Bandit", 2 @ d6 + 3, 2 @ d6 + 3 >= d8 + 1,
    ),
    "a pool": (
        {"kind": "pool", "dice": "d6", "lowest_hit": "5", "value": "stat + Agility", "usual": "2"},
        "Strength", hits(5, d6, 5), hits(5, d6, 5) >= 2,
    ),
    "a pool whose ones cancel": (
        {"kind": "pool", "dice": "d10", "lowest_hit": "6", "ones_cancel": "yes", "usual": "1"},
        "Strength tn=7", 3 @ d10.map(lambda face: (face >= 7) - (face == 1)),
        3 @ d10.map(lambda face: (face >= 7) - (face == 1)) >= 1,
    ),
    "a pool that is added up": (
        {"kind": "pool", "dice": "d6", "reading": "sum", "usual": "10"}, "Strength", 3 @ d6, 3 @ d6 >= 10,
    ),
    "the highest of a pool": (
        {"kind": "pool", "dice": "d6", "reading": "highest", "usual": "4"},
        "Agility", d6.highest(2, 1), d6.highest(2, 1) >= 4,
    ),
    "opposed pools": (
        {"kind": "pool", "dice": "d6", "lowest_hit": "4", "against": "opposed", "ties_fail": "yes"},
        "Strength target=Bandit", hits(3, d6, 4), hits(3, d6, 4) > hits(2, d6, 4),
    ),
    "opposed pools whose top face counts twice": (
        {"kind": "pool", "dice": "d6", "lowest_hit": "5", "against": "opposed", "top_counts_twice": "yes"},
        "Strength target=Bandit", 3 @ SIX_TWICE, (2 @ SIX_TWICE).clip(min_outcome=1) <= 3 @ SIX_TWICE,
    ),
    "a pool of two stats": (
        {"kind": "pool", "dice": "d6", "lowest_hit": "5", "value": "stat + a second stat", "usual": "2"},
        "Strength + Agility", hits(5, d6, 5), hits(5, d6, 5) >= 2,
    ),
    "two stats on each side": (
        {"value": "stat + another stat", "against": "opposed"},
        "Strength Agility target=Bandit", d20 + 5, d20 + 5 >= d20 + 3,
    ),
    "one stat and any other": ({"value": "Strength + the other stat"}, "Agility", d20 + 5, d20 + 5 >= 12),
}  # fmt: skip


@pytest.mark.parametrize(("answers", "words", "total", "success"), CASES.values(), ids=CASES)
def test_the_odds_of_each_kind_of_roll(bench, answers, words, total, success):
    odds = bench.roll(**answers).odds(words)
    assert odds.method == "exact"
    assert odds.chances == chances(total)
    assert odds.outcomes["success"] == success.probability(True)
    assert not bench.fields("rolls")["rolls.a0.is_custom"]
    assert bench.is_sound()


@pytest.mark.parametrize(
    ("dice", "die"),
    [("6d6 + 1d6", 7 @ d6), ("7d4ro1", 7 @ d(4).reroll([1], depth=1))],
)
def test_rare_throws_of_dice_that_do_not_explode_stay_exact(bench, dice, die):
    odds = bench.roll(dice=dice).odds("Strength")
    assert (odds.method, odds.chances) == ("exact", chances(die + 3))


@pytest.mark.parametrize(
    ("dice", "has_least", "has_most"),
    [
        ("d6!", True, False),
        ("d6! - d6!", False, False),
        ("d20 - d4!", False, True),
        ("min(d6!, 20)", True, True),
        ("8d6!", True, False),
        ("min(d6!, d6!)", True, False),
        ("d6e1", True, False),
        ("d6rr1", True, True),
    ],
)
def test_a_total_that_explodes_has_no_bound_on_that_side(bench, dice, has_least, has_most):
    odds = bench.roll(dice=dice).odds("Strength")
    assert (odds.lowest is not None, odds.highest is not None) == (has_least, has_most)


def test_dice_that_are_thrown_again_on_their_lowest_face_are_followed_too(bench):
    odds = bench.roll(dice="2d6rr1").odds("Strength")
    assert odds.outcomes["success"] == pytest.approx((2 @ d6.reroll([1], depth="inf") >= 9).probability(True), abs=2e-4)


def dazed(bench, who, bonus="-1"):
    bench.fill("conditions", rows("conditions", ["bonus"], ("dazed", bonus)))
    bench.text = bench.text.replace(f"[cast.{who}]\n", f'[cast.{who}]\nconditions = ["dazed"]\n')
    return bench


@pytest.mark.parametrize(
    "case", ["a die plus a stat", "roll under", "a pool", "the highest of a pool", "opposed pools"]
)
@pytest.mark.parametrize("is_condition_first", [True, False])
def test_a_condition_s_penalty_does_what_the_same_penalty_in_the_tag_does(bench, case, is_condition_first):
    answers, words, _, _ = CASES[case]
    wanted = copy(bench).roll(**answers).odds(f"{words} mod=-1")
    bench = dazed(bench, "Hero").roll(**answers) if is_condition_first else dazed(bench.roll(**answers), "Hero")
    assert bench.odds(words) == wanted
    assert "-1" in bench.fields("conditions").values()


@pytest.mark.parametrize(
    ("case", "success"),
    [
        ("opposed", d20 + 3 > d20 + 1),
        ("opposed pools", hits(3, d6, 4) > hits(1, d6, 4)),
        ("under, and then avoided", (d10 <= 3) & (d10 > 1)),
    ],
)
def test_a_condition_hinders_the_other_side_of_an_opposed_roll(bench, case, success):
    answers, words, _, _ = CASES[case]
    odds = dazed(bench, "Bandit").roll(**answers).odds(words)
    assert odds.outcomes["success"] == success.probability(True)


def test_a_condition_counts_once_in_each_of_two_kinds_of_roll(bench):
    dazed(bench, "Hero").roll(kind="under", dice="d10").fill("rolls", add="attack")
    bench.roll("a1", name="damage", kind="add", dice="d1", against="difficulty", usual="1", amount="the roll")
    assert bench.odds("Strength").outcomes["success"] == (d10 <= 2).probability(True)
    assert "hits Bandit for 3" in bench.reply("damage Strength Bandit")


@pytest.mark.parametrize(
    ("start", "who", "words", "bonus", "success"),
    [
        ("percentile", "Ada", "Listen", "-20", d100 <= 20),
        ("percentile", "Ada", "luck", "-20", d100 <= 25),
        ("pool", "Sable", "Agility", "-1", hits(2, d6, 5) >= 1),
        ("blades", "Vesper", "act Prowl", "-1", d6 >= 4),
    ],
)
def test_a_penalty_is_one_in_shipped_rules_that_roll_under_or_roll_pools(start, who, words, bonus, success):
    odds = dazed(Bench(start), who, bonus).odds(words, who)
    assert odds.outcomes["success"] == success.probability(True)


FATE = 4 @ (icepool.d3 - 2)


@pytest.mark.parametrize(
    ("start", "holder", "who", "words", "success"),
    [
        ("5e", "Orc", "Orc", "attack Brannoch", d20 + 5 - 2 >= 19),
        ("5e", "Orc", "Orc", "save STR dc=14", d20 + 3 - 2 >= 14),
        ("5e", "Orc", "Orc", "check STR dc=14", d20 + 3 - 2 >= 14),
        ("5e", "Orc", "Mira", "cast Poison Spray on Orc", d20 + 3 - 2 < 15),
        ("5e", "Mira", "Mira", "cast Poison Spray on Orc", d20 + 3 < 15),
        ("5e", "Goblin", "Orc", "grapple Goblin", d20 + 3 > d20 + 2 - 2),
        ("wild-die", "Lookout", "Lookout", "Notice tn=3", d6 - 2 >= 3),
        ("fate", "Thug", "Nell", "attack Thug with Crafts", FATE + 1 > FATE - 2),
        ("fate", "Nell", "Nell", "attack Thug with Crafts", FATE + 1 - 2 > FATE),
        ("four-cities", "Halvar", "Sigrun", "dodge Halvar", d20 - 1 > d20 + 3 - 2),
        ("four-cities", "Halvar", "Sigrun", "attack Halvar with Mace", d20 + 6 >= 12),
    ],
)
def test_a_penalty_decides_its_holder_s_rolls_and_no_other_number(start, holder, who, words, success):
    odds = dazed(Bench(start), holder, "-2").odds(words, who)
    assert odds.outcomes["success"] == success.probability(True)


@pytest.mark.parametrize(("start", "cat"), [("warriors", "Snowpaw"), ("clan-life", "Sedgefur")])
def test_a_penalty_reaches_a_cat_who_defends(start, cat):
    lines = dazed(Bench(start), cat, "-2").reply(f"attack {cat}").splitlines()
    [working] = [line for line in lines if "− dazed 2" in line]
    assert working.startswith(f"{cat}: ")


@pytest.mark.parametrize(("typed", "again"), [("10", 10), ("9-Again", 9), ("8+", 8)])
def test_a_pool_that_explodes(bench, typed, again):
    odds = bench.roll(kind="pool", dice="d10", lowest_hit="8", again=typed, usual="2").odds("Agility")
    one = d10.map(lambda face: 1 + icepool.Again if face >= again else int(face >= 8), again_depth=8)
    assert float(odds.outcomes["success"]) == pytest.approx(float((2 @ one >= 2).probability(True)), abs=0.005)
    assert bench.fields("rolls")["rolls.a0.again"] == str(again)


@pytest.mark.parametrize(
    ("botch", "is_botch"),
    [("any", lambda faces: 1 in faces), ("most", lambda faces: faces.count(1) > 2)],
)
def test_the_criticals_of_a_pool(bench, botch, is_botch):
    bench.roll(kind="pool", dice="d6", lowest_hit="5", ones_cancel="yes", usual="2", two_tops="yes", botch=botch)

    def ending(*faces):
        successes = sum(face >= 5 for face in faces)
        if successes - faces.count(1) >= 2:
            return "critical success" if faces.count(6) >= 2 else "success"
        return "critical failure" if successes == 0 and is_botch(faces) else "failure"

    wanted = chances(icepool.map(ending, d6, d6, d6, d6))
    for plain in ("success", "failure"):
        wanted[plain] += wanted[f"critical {plain}"]
    assert bench.odds("Strength mod=1").outcomes == wanted
    assert bench.odds("Strength mod=-4").outcomes == {"failure": 1}
    assert bench.fields("rolls")["rolls.a0.botch"] == botch


@pytest.mark.parametrize(
    ("answers", "words", "die", "best", "worst", "passes"),
    [
        ({"best": "19-20", "worst": "nat 1"}, "Strength dc=25", d20, (19, 20), (1,), lambda face: False),
        ({"dice": "2d6", "best": "12", "worst": "2"}, "Strength dc=4", 2 @ d6, (12,), (2,), lambda face: True),
        ({"best": "7 or 20", "worst": "1, 13"}, "Strength dc=4", d20, (7, 20), (1, 13), lambda face: True),
        (
            {"kind": "under", "dice": "d100", "best": "1/5 of your stat", "worst": "99 or more"},
            "Wits", d100, range(1, 10), (99, 100), lambda face: face <= 45,
        ),
        (
            {"kind": "under", "dice": "d100", "best": "1-5", "worst": "96-100"},
            "Wits", d100, range(1, 6), range(96, 101), lambda face: face <= 45,
        ),
    ],
)  # fmt: skip
def test_criticals_overrule_the_total(bench, answers, words, die, best, worst, passes):
    outcomes = bench.roll(**answers).odds(words).outcomes
    success = die.map(lambda face: face in best or (passes(face) and face not in worst))
    assert outcomes["success"] == success.probability(True)
    assert outcomes["critical success"] == sum(map(die.probability, best))
    assert outcomes["critical failure"] == sum(map(die.probability, worst))


def test_doubles_on_a_d100_are_critical_either_way(bench):
    bench.roll(kind="under", dice="d100", ties_fail="yes", either="Doubles, 1 and 100")
    outcomes = bench.odds("Wits").outcomes
    critical = d100.map(lambda face: face % 11 == 0 or face in (1, 100))
    assert outcomes["success"] == (d100 < 45).probability(True)
    assert outcomes["critical success"] == sum(map(d100.probability, (1, 11, 22, 33, 44)))
    assert outcomes["critical success"] + outcomes["critical failure"] == critical.probability(True)
    assert bench.fields("rolls")["rolls.a0.either"] == "doubles, 1, 100"


def test_a_double_is_not_any_roll_of_its_sum(bench):
    outcomes = bench.roll(dice="2d6", best="double 3s", either="doubles", usual="11").odds("Strength").outcomes
    best = icepool.map(lambda one, other: one == other and (one == 3 or one + other + 3 >= 11), d6, d6)
    assert outcomes["critical success"] == best.probability(True)
    assert bench.fields("rolls")["rolls.a0.best"] == "double 3"


def test_an_empty_pool_has_a_chance_die(bench):
    bench.roll(kind="pool", dice="d10", lowest_hit="8", chance_die="yes", usual="1")
    tenth = d10.probability(1)
    assert bench.odds("Strength mod=-4").outcomes == {"success": tenth, "failure": 1 - tenth, "critical failure": tenth}
    hit = (d10 >= 8).probability(True)
    assert bench.odds("Strength mod=-2").outcomes == {"success": hit, "failure": 1 - hit}
    assert bench.fields("rolls")["rolls.a0.chance_die"]


@pytest.mark.parametrize(("ties_fail", "least"), [("", 50), ("yes", 51)])
def test_against_a_number_what_has_no_level_is_a_plain_success_or_failure(bench, ties_fail, least):
    results = [("-10 to -1", "failure", "Near miss"), ("20-29", "success", "Handsome")]
    outcomes = bench.roll(dice="d100", usual="50", ties_fail=ties_fail, results=results).odds("Strength").outcomes
    total = d100 + 3
    assert outcomes["success"] == (total >= least).probability(True)
    assert outcomes["failure: Near miss"] == sum(map(total.probability, range(40, 50)))
    assert outcomes["success: Handsome"] == sum(map(total.probability, range(70, 80)))


def test_a_table_of_results_takes_what_is_past_its_ends(bench):
    results = [("10-12", "critical success"), ("2 to 6", "failure"), ("7–9", "success")]
    outcomes = bench.roll(dice="2d6", against="nothing", results=results).odds("Strength").outcomes
    total = 2 @ d6 + 3
    assert outcomes["failure"] == (total <= 6).probability(True)
    assert outcomes["critical success"] == (total >= 10).probability(True)


def test_results_by_the_difference(bench):
    results = [("-1 or less", "failure"), ("0-4", "success"), ("5+", "critical success")]
    outcomes = bench.roll(against="opposed", dice="d8", results=results).odds("Strength target=Bandit").outcomes
    assert outcomes["critical success"] == ((d8 + 3) - (d8 + 2) >= 5).probability(True)


def harm(bench, sizes, **given):
    """Give the chance of each loss of health, by playing every way that dice of these sizes can fall."""
    rules = bench.rules
    core = practice_game(rules, cast_of(rules))
    losses = Counter()
    with core.reading() as session:
        for faces in product(*(range(1, size + 1) for size in sizes)):
            order = Order(action="check", actor="hero", given={"target": "bandit", **given})
            changes = built_in.start(rules, session.roster, order, HandDice(faces)).perform().changes
            losses[sum(change.before - change.after for change in changes if change.key == "hp")] += 1
    core.ledger.close()
    return {loss: Fraction(count, losses.total()) for loss, count in losses.items()}


def test_damage_from_a_weapon_less_armour_and_doubled_on_a_critical(bench):
    bench.roll(best="20", effect="hurts", amount="weapon damage + stat minus target’s armour", on_critical="double")
    bench.fill("items", rows("others", ["c0"], ("Mail", "5")) | {"weapons.rows.r0.cells.c0": "1D4"})
    bench.give("Bandit", items="Mail")
    damage = (d4 + 3 - 5).clip(min_outcome=0)
    expected = d20.map(lambda face: damage * 2 if face == 20 else damage if face + 3 >= 12 else 0)
    assert harm(bench, (20, 4), stat="Strength", weapon="Sword") == chances(expected)


def test_a_critical_rolls_the_dice_twice_and_adds_the_stat_once(bench):
    bench.roll(dice="d6", usual="6", best="6", effect="hurts", amount="1d4+stat", on_critical="twice")
    expected = d6.map(lambda face: 2 @ d4 + 3 if face == 6 else d4 + 3 if face >= 3 else 0)
    assert harm(bench, (6, 4, 4), stat="Strength") == chances(expected)


@pytest.mark.parametrize(
    ("amount", "sizes", "critical"),
    [
        ("(stat - 1)d2", (2, 2, 2, 2), 4 @ d(2)),
        ("d(stat) + 1", (3, 3), 2 @ d(3) + 1),
        ("1d4 * 10", (4, 4), (2 @ d4) * 10),
        ("max(1d2, 1d2)", (2, 2, 2, 2), 2 @ d(2).highest(2, 1)),
        ("1d4cs>=3 + 1", (4, 4), hits(2, d4, 3) + 1),
        ("1d4 + 9 - (1d2 + 1)", (4, 2, 4), 2 @ d4 + 8 - d(2)),
    ],
)
def test_a_critical_rolls_each_added_term_again_as_it_is_written(bench, amount, sizes, critical):
    bench.roll(dice="d1", usual="1", best="1", effect="hurts", amount=amount, on_critical="twice")
    bench.give("Bandit", HP=100, max_HP=100)
    assert harm(bench, (1, *sizes), stat="Strength") == chances(critical)
    assert bench.fields("rolls")["rolls.a0.on_critical"] == "twice"


def test_a_critical_rolls_a_sheet_s_dice_twice_too(bench):
    bench.fill("stats", rows("values", ["is", "default"], ("Sneak", "dice", "1d3")))
    bench.roll(dice="d1", usual="1", best="1", effect="hurts", amount="1d2 + Sneak + stat", on_critical="twice")
    assert harm(bench, (1, 2, 3, 2, 3), stat="Strength") == chances(2 @ d(2) + 2 @ d(3) + 3)
    assert bench.fill("rolls", add="attack").fields("rolls")["rolls.a1.on_critical"] == "twice"


@pytest.mark.parametrize("value", ["Agility or Strength or 1", "2 * (Wits > 40)", "Wits > 40 and Agility"])
def test_what_is_added_to_the_dice_is_one_term(bench, value):
    assert bench.roll(value=value).odds("check mod=1").chances == chances(d20 + 3)


def test_damage_is_the_difference_of_an_opposed_roll(bench):
    bench.roll(dice="d12", against="opposed", effect="hurts", amount="the difference")
    assert harm(bench, (12, 12), stat="Strength") == chances(((d(12) + 3) - (d(12) + 2)).clip(min_outcome=0))


def test_each_result_has_its_own_damage(bench):
    results = [("1-3", "failure"), ("4-7", "success", "", "half"), ("8-10", "success"), ("11", "success", "", "150%")]
    results.append(("12", "critical success", "", "17"))
    bench.roll(dice="d12", value="", against="nothing", effect="hurts", amount="5-10", results=results)
    damage = d6 + 4
    by_face = {
        **dict.fromkeys((4, 5, 6, 7), damage // 2),
        **dict.fromkeys((8, 9, 10), damage),
        11: damage * 3 // 2,
        12: 17,
    }
    assert harm(bench, (12, 6)) == chances(d(12).map(lambda face: by_face.get(face, 0)))


def test_a_critical_may_be_a_total_below_zero(bench):
    outcomes = bench.roll(dice="4dF", either="4, -4").odds("Strength").outcomes
    assert outcomes.get("critical success", 0) + outcomes["critical failure"] == Fraction(2, 81)
