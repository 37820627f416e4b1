"""Answers that are each right alone must also be right together, and in any order."""

import random
from contextlib import suppress
from copy import copy

import pytest

from pbp.game import FieldErrors, RuleForms, load_draft
from tests.workshop.bench import Bench, played, refusal, rows

TOTALS = [("6 or less", "failure"), ("7-9", "success", "At a cost"), ("10+", "success")]


@pytest.fixture
def bench():
    bench = Bench().give("Hero", Strength=3, Agility=2).give("Bandit", Strength=2, Agility=1)
    return bench.fill("health", called="HP", full="20")


def with_skill(bench):
    return bench.fill("stats", {"groups.g1.names": "Swords"}).give("Hero", Swords=5).give("Bandit", Swords=4)


def with_mail(bench):
    return bench.fill("items", rows("others", ["c0"], ("Mail", "5"))).give("Hero", items="Mail")


@pytest.mark.parametrize(
    ("answers", "move", "says"),
    [
        ({}, ("Strength dc=15", 2), "takes 10 damage"),
        ({"kind": "under"}, ("Strength", 12), "takes 9 damage"),
        ({"against": "opposed"}, ("Strength Bandit", 2, 15), "takes 12 damage"),
    ],
)
def test_the_roller_is_hurt_by_as_much_as_they_failed_by(bench, answers, move, says):
    assert says in played(bench.roll(effect="backfires", amount="the difference", **answers), move)


@pytest.mark.parametrize(("amount", "dice", "left"), [("the difference", [], 2), ("1d4 - armour", [1], 10)])
def test_harm_to_oneself_never_heals(bench, amount, dice, left):
    with_mail(bench).roll(effect="hurts", amount="1", results=[("-1 or less", "failure", "", f"{amount} to self")])
    moves = ("set who=Hero hp=10",), ("Strength Bandit", 1, *dice), ("set who=Hero conditions+=tired",)
    assert f"{left}/20 HP" in played(bench.fill("conditions", rows("conditions", [], ("tired",))), *moves)


@pytest.mark.parametrize(("harm", "left"), [("1d4 - armour", 10), ("1d4", 9), ("-1d4", 11), ("-(1d6 + 4)", 15)])
def test_a_condition_heals_only_if_its_harm_starts_with_a_minus(bench, harm, left):
    with_mail(bench).fill("conditions", rows("conditions", ["harm"], ("burning", harm)))
    moves = ("set who=Hero hp=10 conditions+=burning",), ('fight who="Bandit, Hero"',), ("pass who=Bandit", 1)
    assert f"{left}/20 HP · burning" in played(bench, *moves)
    assert harm in bench.fields("conditions").values()


def test_the_same_roll_from_their_own_sheet_follows_later_changes(bench):
    bench.roll(against="opposed").roll(dice="2d6")
    assert "15 vs 4" in played(bench, ("Strength Bandit", 6, 6, 1, 1))
    assert "10 vs 8" in played(with_skill(bench), ("Strength Swords Bandit", 1, 1, 1, 1))
    assert "5 vs 4" in played(bench, ("Strength Bandit", 1, 1, 1, 1))
    bench.fill("stats", {"groups.g1.names": ""}).roll(kind="pool", dice="d6", lowest_hit="5")
    assert "3 vs 2" in played(bench, ("Strength Bandit", 6, 6, 6, 6, 6))


@pytest.mark.parametrize(
    ("answers", "move", "says"),
    [
        ({"dice": "d(Agility)", "value": "Strength * 2"}, ("check Bandit", 2, 1), "8 vs 5"),
        ({"value": "stat or skill"}, ("Swords Bandit", 1, 1), "6 vs 5"),
        ({"value": "stat or skill + 10"}, ("Strength Bandit", 1, 1), "14 vs 13"),
        ({"value": "stat or skill", "theirs": "d20 + target's stat or skill"}, ("Swords Bandit", 1, 1), "6 vs 5"),
    ],
)
def test_every_value_of_the_other_side_is_their_own(bench, answers, move, says):
    assert says in played(with_skill(bench).roll(against="opposed", **answers), move)


@pytest.mark.parametrize(
    ("answers", "advice"),
    [
        ({"against": "defence", "defence": "10 + Agility"}, "Whose Agility?"),
        ({"against": "opposed", "theirs": "d20 + target's stat + skill"}, "Whose skill?"),
        ({"against": "defence", "defence": "target's Agility + armour"}, "Whose armour?"),
        ({"effect": "hurts", "amount": "1d6+1-2"}, "Is 1-2 a range?"),
        ({"value": "stat or skill", "effect": "hurts", "amount": "1d6 + stat"}, "stat or skill"),
        ({"against": "opposed", "value": "stat or skill", "theirs": "d20 + target's stat"}, "stat or skill"),
        ({"against": "opposed", "value": "stat + weapon's damage"}, "Say what the other side rolls"),
        ({"dice": "d8+d6", "worst": "2"}, "one kind of dice"),
        ({"dice": "d6+d6", "advantage": "yes"}, "only the first"),
        ({"dice": "2d6", "value": "stat + 1d4", "either": "doubles"}, "count towards doubles"),
        ({"dice": "2d6!", "best": "12"}, "never stops at that"),
        ({"kind": "under", "results": [("1-50", "success"), ("51-100", "failure")]}, "failures are below 0"),
        ({"against": "nothing", "worst": "1", "results": [("1-9", "success"), ("10+", "success")]}, "Add such a row"),
        (
            {"effect": "hurts", "amount": "1d6", "on_critical": "twice", "results": [("5+", "success", "", "2d10")]},
            "Double it",
        ),
    ],
)
def test_answers_that_would_give_another_result_than_is_meant_are_asked_about(bench, answers, advice):
    assert advice in refusal(with_mail(with_skill(bench)).roll, **answers)


def test_the_roller_s_own_value_can_be_the_number_to_reach(bench):
    bench.roll(against="defence", defence="20 - my Agility").roll(about="Keep calm.")
    assert "4 vs 18" in played(bench, ("Strength", 1))
    assert bench.fields("rolls")["rolls.a0.defence"] == "20 - my Agility"


def test_a_roll_under_that_reads_the_target_s_stat_gains_no_skills(bench):
    bench.roll(kind="under", against="opposed", theirs="target's stat / 2")
    assert with_skill(bench).fields("rolls")["rolls.a0.value"] == "stat"


@pytest.mark.parametrize(("face", "is_critical"), [(101, True), (100, False)])
def test_a_natural_of_a_range_is_what_the_range_came_to(bench, face, is_critical):
    bench.roll(dice="0-100", best="100").roll(about="Luck.")
    assert ("critical" in played(bench, ("Strength", face))) == is_critical


def test_a_new_roll_in_5e_can_use_level_and_a_description_is_no_formula():
    bench = Bench("5e").fill("rolls", add="attack")
    formulas = bench.table["formulas"]
    bench.roll(f"a{len(bench.table['actions']) - 1}", amount="1d6 + level")
    assert bench.fill("conditions", rows("conditions", ["about"], ("weary", "half"))).table["formulas"] == formulas


def test_a_skill_that_is_only_the_target_s_must_be_named(bench):
    with_skill(bench).roll(value="stat", against="defence", defence="10 + target's skill")
    assert "needs skill=" in bench.reply("Strength target=Bandit")


@pytest.mark.parametrize("words", ["check", "Strength Swords"])
def test_stat_or_skill_is_just_one_of_them(bench, words):
    assert with_skill(bench).roll(value="stat or skill").reply(words) == "Name a stat or a skill, and not both."


def test_a_second_stat_is_another_one(bench):
    bench.roll(value="stat + second stat")
    assert bench.reply("Strength Strength") == "The second stat must be another one."
    assert bench.fields("rolls")["rolls.a0.value"] == "stat + second stat"


@pytest.mark.parametrize(
    ("damage", "dice", "wanted"),
    [
        ("1d6+3", [1, 2], 6),
        ("1d6 + Strength", [1, 2], 6),
        ("5-10", [1, 2], 7),
        ("5", [], 5),
        ("1d4 * 10", [2, 3], 50),
        ("(1d6+3)*2", [1, 2], 12),
        ("1d8 - 1d4 + 1", [5, 2, 5, 2], 7),
        ("2d6cs>=5", [6] * 4, 4),
    ],
)
def test_a_critical_rolls_a_weapon_s_dice_twice_and_counts_its_bonus_once(bench, damage, dice, wanted):
    bench.roll(best="20", effect="hurts", amount="weapon's damage", on_critical="twice")
    bench.fill("items", {"weapons.rows.r0.cells.c0": damage})
    assert f"hits Bandit for {wanted}:" in played(bench, ("Strength Bandit", 20, *dice))


@pytest.mark.parametrize(
    ("amount", "wanted"),
    [
        ("5-10 + Strength", 9),
        ("5-10 - target's Agility", 5),
        ("5-10 x 2", 12),
        ("20 - 5-10", 14),
        ("Strength plus 5-10", 9),
        ("5-10*2", 12),
        ("max(5-10, 1)", 6),
        ("Strength x 5–10", 18),
    ],
)
def test_a_range_is_a_range_in_a_sum_too(bench, amount, wanted):
    assert f"for {wanted}:" in played(bench.roll(effect="hurts", amount=amount), ("Strength Bandit", 20, 2))


def test_initiative_can_be_a_range(bench):
    assert bench.fill("health", initiative="1-10").table["fight"]["initiative"] == "1d10"


def test_the_condition_at_zero_is_for_that_alone(bench):
    bench.fill("conditions", rows("conditions", ["bonus"], ("asleep", "-1"))).roll(gives="asleep")
    assert RuleForms(bench.file).vocabulary().conditions == ["asleep"]
    assert "only for those at 0" in refusal(bench.fill, "health", at_zero="Asleep")
    assert "health is 0" in refusal(bench.fill, "conditions", {"conditions.rows.r0.cells.turns": "2"})


def test_health_follows_a_maximum_that_falls(bench):
    assert "12/12 HP" in played(bench.fill("health", full="10 + Strength x 2"), ("set who=Hero Strength=1",))


def test_health_that_is_worked_out_is_filled_in_only_where_there_is_none(bench):
    bench.fill("health", full="10 + Strength").give("Hero", HP=0)
    assert " 0/13 HP" in played(bench, ("set who=Hero Wits=1",))


def test_full_health_can_be_changed_whatever_tells_a_new_sheet(bench):
    bench.text = bench.fill("health", full="10 + Strength").text.replace("hp.value == ''", "not max_hp")
    assert "23/23 HP" in played(bench.fill("health", full="20 + Strength"), ("set who=Hero Wits=1",))


def test_a_season_follows_the_row_that_it_looks_up():
    bench = Bench("clan-life")
    [row] = [field for field, text in bench.fields("tables").items() if text == "leaf-bare" and ".rows." in field]
    bench.fill("tables", {row: "winter"})
    assert "winter" in bench.table["shared"]["season"]["choices"]
    assert bench.is_sound()


def test_a_weapon_in_rules_whose_items_are_all_weapons_is_given_to_nobody():
    bench = Bench("pf2").fill("items", rows("weapons", ["c0"], ("Axe", "1d8")))
    assert bench.table["cast"] == Bench("pf2").table["cast"]


def test_a_column_s_new_title_reaches_the_rolls(bench):
    with_mail(bench).roll(effect="hurts", amount="weapon's damage + armour")
    bench.fill("items", {"others.columns.c0": "Soak value", "weapons.columns.c0": "Base harm"})
    bench.fill("items", {"weapons.columns.c0": "Harm", "weapons.rows.r0.cells.c0": "3-6"})
    assert "for 8:" in played(bench, ("Strength Bandit", 20, 1))


def test_armour_can_be_part_of_a_value_that_is_worked_out(bench):
    with_mail(bench).fill("stats", rows("formulas", ["formula"], ("AC", "10 + armour"))).roll(value="AC")
    assert "16 vs 12" in played(bench, ("check", 1))


def test_a_column_and_a_value_that_a_roll_uses_do_not_share_a_name(bench):
    bench.fill("stats", rows("values", ["default"], ("Armour", "1"))).roll(value="Armour")
    _, [fault] = load_draft(with_mail(bench).file, {})
    assert (fault.step, "“armour bonus”" in fault.text) == ("items", True)
    bench.fill("items", {"others.columns.c0": "armour bonus"}).roll(value="Armour + armour bonus")
    assert "7 vs 12" in played(bench, ("check", 1))


@pytest.mark.parametrize(
    ("grid", "answers"),
    [
        ("weapons", {"value": "stat + weapon's bonus"}),
        ("weapons", {"kind": "under", "value": "weapon's bonus"}),
        ("others", {"effect": "hurts", "amount": "max(1d6 - target's bonus, 1)"}),
    ],
)
def test_words_in_a_column_that_a_roll_counts_with_are_a_fault_though_nobody_carries_the_item(bench, grid, answers):
    cells = rows(grid, ["c1"], ("Plain", "1"), ("Empty", ""), ("Dice", "1d4"), ("Odd", "95%"))
    bench.fill("items", cells | {f"{grid}.columns.c1": "bonus"}).roll(**answers)
    _, [fault] = load_draft(bench.file, {})
    assert (fault.step, fault.entry, "“95%” is no number" in fault.text) == ("items", "Odd", True)


def test_a_column_that_a_roll_only_compares_may_hold_words(bench):
    bench.fill("items", rows("weapons", ["c0", "c1"], ("Bow", "1d6", "far")) | {"weapons.columns.c1": "reach"})
    bench.roll(value="if(weapon's reach == 'far', Agility, Strength) + count(weapon's reach)")
    assert "13 vs 12" in played(bench, ("check", 10))


def test_a_condition_that_harms_gives_the_rules_health():
    bench = Bench().fill("conditions", rows("conditions", ["harm"], ("poisoned", "2")))
    assert bench.table["conditions"] == {"down": {"out": True}, "poisoned": {"each_turn": [{"take": 2, "from": "hp"}]}}
    assert bench.is_sound()


@pytest.mark.parametrize("typed", ["no", "None", "—"])
def test_a_weapon_may_do_no_damage(bench, typed):
    assert bench.fill("items", rows("weapons", ["c0"], ("Net", typed))).table["items"]["Net"]["damage"] == 0


def test_00_is_100(bench):
    bench.roll(kind="under", dice="d100", best="01-05", worst="96-00")
    assert bench.fields("rolls")["rolls.a0.worst"] == "96-100"


@pytest.mark.parametrize("amount", ["target's pbp macro", "pbp awaits", "max HP / 10"])
def test_no_hint_offers_what_pbp_keeps_for_itself(bench, amount):
    _, [fault] = load_draft(bench.roll(effect="hurts", amount=amount).file, {})
    assert "macros" not in fault.text
    assert "approval" not in fault.text
    assert "pbp_" not in fault.text


def test_an_exploding_die_is_critical_on_its_top_face(bench):
    bench.roll(dice="d6!", best="5-6").roll(about="Aces.")
    assert bench.odds("Strength").outcomes["critical success"] == pytest.approx(2 / 6)


def test_a_critical_that_is_avoided_is_no_fumble(bench):
    bench.roll(kind="under", dice="d100", value="50", against="opposed", either="doubles")
    assert "critical" not in played(bench, ("check Bandit", 11, 3))
    assert "critical" in played(bench, ("check Bandit", 11, 99))


@pytest.mark.parametrize(
    ("value", "best"), [("stat", "stat / 5"), ("stat or skill", "skill / 5"), ("stat + skill", "(stat + skill) / 5")]
)
def test_a_critical_share_of_a_roll_under_counts_its_penalties(bench, value, best):
    with_skill(bench).give("Hero", Strength=50).roll(kind="under", dice="d100", value=value, best=best).roll(
        about="Hm."
    )
    assert bench.odds("Strength mod=-20").outcomes["critical success"] * 100 == 6


def test_whether_a_tie_is_enough_can_be_changed_once_there_are_levels(bench):
    bench.roll(ties_fail="yes", results=[("5+", "success", "Great")])
    assert bench.fields("rolls")["rolls.a0.ties_fail"]
    assert [row.name for row in RuleForms(bench.file).form("rolls").rolls["a0"].results.rows.values()] == ["5+"]
    assert "Failure" in played(bench, ("Strength", 9))
    assert "Success" in played(bench.roll(ties_fail=""), ("Strength", 9))


def test_rows_for_totals_do_not_become_rows_for_margins(bench):
    bench.roll(dice="2d6", against="nothing", results=TOTALS)
    assert "now mean how much" in refusal(bench.roll, against="difficulty")


@pytest.mark.parametrize("results", [(), [("3+", "success", "Great")]])
def test_in_opposed_pools_both_have_a_chance_die_and_no_successes_lose(bench, results):
    bench.roll(kind="pool", dice="d10", lowest_hit="8", against="opposed", chance_die="yes", results=results)
    odds = bench.give("Hero", Strength=0).give("Bandit", Strength=0).odds("Strength target=Bandit")
    assert odds.outcomes["success"] * 10 == 1
    assert "1 vs 1" in played(bench, ("Strength Bandit", 10, 10))


def test_a_condition_takes_dice_from_both_armies_in_nations():
    bench = Bench("nations").fill("conditions", rows("conditions", ["bonus"], ("weary", "-1")))
    assert bench.table["conditions"]["weary"]["modifies"] == [{"on": "dice_pool", "against": "their_pool", "add": -1}]
    assert bench.is_sound()


def test_a_difficulty_of_zero_is_one(bench):
    assert "succeeds" in played(bench.roll(usual=""), ("Strength dc=0", 1))


def test_a_roll_under_gains_skills_in_place_of_the_stat_and_is_never_left_with_nothing(bench):
    assert "1 vs 5" in played(with_skill(bench.roll(kind="under")), ("Swords", 1))
    assert "1 vs 3" in played(bench.fill("stats", {"groups.g1.names": ""}), ("Strength", 1))
    assert bench.fill("stats", {"groups.g0.names": ""}).fields("rolls")["rolls.a0.value"] == "stat"


@pytest.mark.parametrize(("name", "effect"), [("Damage", "hurts"), ("Healing", "heals")])
def test_a_sheet_may_have_its_own_damage_or_healing(bench, name, effect):
    bench.fill("stats", rows("values", ["default"], (name, "4"))).roll(effect=effect, amount=name)
    assert "Bandit for 4" in played(bench, ("Strength Bandit", 20))


def test_a_new_value_is_read_as_dice_in_whatever_order_its_cells_come(bench):
    bench.fill("stats", rows("values", ["default", "is"], ("Sneak", "1d6", "dice")))
    assert bench.table["sheet"]["Sneak"] == {"is": "dice", "default": "1d6"}


def test_a_cost_is_a_value_of_the_sheet_by_the_name_that_the_gm_gave_it(bench):
    bench.fill("health", called="Stamina").fill("stats", rows("formulas", ["formula"], ("Guard", "Wits + 1")))
    assert "Stamina 20 → 19" in played(bench.roll(costs="1 Stamina"), ("Strength", 1))
    assert "a value of the sheet" in refusal(bench.roll, costs="1 Guard")


def test_nobody_resists_healing_and_anyone_can_bless_themselves(bench):
    bench.fill("conditions", rows("conditions", ["bonus"], ("blessed", "1")))
    assert "now blessed" in played(bench.roll(gives="blessed"), ("Strength Hero", 20))
    assert "heals Hero for 2" in played(
        bench.roll(against="opposed").fill("rolls", add="heal"), ("heal Strength Hero", 1, 2)
    )


def test_a_skill_is_renamed_without_a_condition_losing_the_roll_of_its_name(bench):
    bench.fill("stats", {"groups.g1.names": "dodge"}).roll(kind="under").fill("rolls", add="test")
    bench.roll("a1", name="dodge", kind="add", value="Agility", against="difficulty", usual="10")
    bench.fill("conditions", rows("conditions", ["bonus"], ("dazed", "-2"))).fill("stats", {"groups.g1.names": "evade"})
    assert "10 vs 10" in played(bench, ("set who=Hero conditions+=dazed",), ("dodge", 10))


@pytest.mark.parametrize(
    ("value", "best", "highest"),
    [
        ("stat - 10", "(stat - 10) / 5", 12),
        ("stat+10", "(stat + 10) / 5", 16),
        ("stat * 2", "(stat*2) / 10", 13),
        ("stat + Agility", "(stat+Agility)/4", 18),
        ("stat + Agility", "(Agility + stat) / 4", 18),
    ],
)
def test_a_share_of_a_sum_to_roll_under_counts_bonuses_on_every_visit(bench, value, best, highest):
    bench.give("Hero", Strength=60).roll(kind="under", dice="d100", value=value, best=best)
    bench.roll(about="Luck.").roll(about="More luck.")
    assert "critical" in played(bench, ("Strength mod=10", highest))
    assert "critical" not in played(bench, ("Strength mod=10", highest + 1))


@pytest.mark.parametrize(
    ("dice", "answers", "criticals"),
    [
        ("0-99", {"kind": "under", "either": "doubles"}, list(range(0, 100, 11))),
        ("0-99", {"kind": "under", "best": "stat / 5", "worst": "98+"}, [*range(11), 98, 99]),
        ("0-100", {"best": "100", "worst": "0"}, [0, 100]),
        ("0-99", {"worst": "00"}, [0]),
        ("5-10", {"best": "10"}, [10]),
    ],
)
def test_a_range_and_its_criticals_come_back_as_they_were_typed(bench, dice, answers, criticals):
    bench.give("Hero", Strength=50).roll(dice=dice, **answers)
    fields = bench.roll(about="Luck.").fields("rolls")
    assert fields["rolls.a0.dice"] == dice
    assert fields["rolls.a0.best"] == answers.get("best", "")
    low, high = map(int, dice.split("-"))
    near = {one + step for one in criticals for step in (-1, 0, 1) if low <= one + step <= high}
    assert [one for one in sorted(near) if "critical" in played(bench, ("Strength", one - low + 1))] == criticals


def test_a_critical_rolls_again_a_column_that_gains_its_dice_later(bench):
    bench.roll(best="20", effect="hurts", amount="weapon's damage + weapon's fire", on_critical="twice")
    bench.fill("items", {"weapons.columns.c1": "Fire", "weapons.rows.r0.cells.c1": "1d4"})
    assert "for 4:" in played(bench, ("Strength Bandit", 20, 1, 1, 1, 1))


@pytest.mark.parametrize(
    "answers",
    [
        {"value": "stat or skill", "effect": "hurts", "amount": "1", "results": [("5+", "success", "", "10 + stat")]},
        {"kind": "under", "value": "stat or skill + 10", "best": "skill / 5"},
    ],
)
def test_a_level_or_a_critical_must_also_take_either_a_stat_or_a_skill(bench, answers):
    assert "stat or skill" in refusal(with_skill(bench).roll, **answers)


def test_a_column_is_not_passed_over_behind_a_value_that_is_worked_out(bench):
    values = rows("values", ["is", "default"], ("Armour", "", "1"))
    bench.fill("stats", values | rows("formulas", ["formula"], ("Defence", "10 + Armour")))
    bench.roll(against="defence", defence="target's Defence").fill("items", rows("others", ["c0"], ("Mail", "5")))
    _, [fault] = load_draft(bench.file, {})
    assert "armour bonus" in fault.text


@pytest.mark.parametrize(
    ("armour", "dice", "damage"), [("1-4", [3], 7), ("2—5 + 1", [3], 5), ("none", [], 10), ("-", [], 10)]
)
@pytest.mark.parametrize("is_item_first", [True, False])
def test_a_cell_in_words_is_an_amount_once_a_roll_reads_it(bench, armour, dice, damage, is_item_first):
    changes = [
        lambda: bench.fill("items", rows("others", ["c0"], ("Mail", armour))),
        lambda: bench.roll(effect="hurts", amount="10 - target's armour"),
    ]
    for change in changes if is_item_first else reversed(changes):
        change()
    assert f"for {damage}:" in played(bench.give("Bandit", items="Mail"), ("Strength Bandit", 19, *dice))


def test_a_range_that_no_roll_reads_stays_as_it_was_typed(bench):
    bench.fill("items", {"others.columns.c1": "Reach"} | rows("others", ["c0", "c1"], ("Pike", "1", "2-3")))
    assert bench.roll(effect="hurts", amount="10 - target's armour").table["items"]["Pike"]["reach"] == "2-3"


def test_a_cell_in_words_is_an_amount_for_a_condition_and_under_a_new_title(bench):
    bench.fill("items", rows("others", ["c0"], ("Mail", "1-4")))
    bench.fill("conditions", rows("conditions", ["harm"], ("burning", "10 - armour")))
    bench.roll(effect="hurts", amount="weapon's damage + weapon's fire")
    bench.fill("items", {"weapons.columns.c1": "Flame", "weapons.rows.r0.cells.c1": "1-6"})
    items = bench.fill("items", {"weapons.columns.c1": "Fire"}).table["items"]
    assert (items["Mail"]["armour"], items["Sword"]["fire"]) == ("1d4", "1d6")


def test_a_critical_rolls_again_the_dice_of_what_is_carried(bench):
    bench.fill("items", {"others.columns.c0": "Fire"} | rows("others", ["c0"], ("Ring", "1d4+1")))
    bench.roll(best="20", effect="hurts", amount="1d6 + fire", on_critical="twice").give("Hero", items="Ring")
    assert "for 13:" in played(bench, ("Strength Bandit", 20, 3, 3, 3, 3))


def test_rolling_the_dice_of_a_range_twice_could_mean_two_things(bench):
    assert "1d6 + 4" in refusal(bench.roll, effect="hurts", amount="5-10", on_critical="twice")


def test_no_value_takes_the_name_of_a_roll_that_conditions_change():
    typed = rows("formulas", ["formula"], ("Attack", "STR + proficiency"))
    assert "another name" in refusal(Bench("5e").fill, "stats", typed)


def test_a_penalty_leaves_a_defence_that_is_no_longer_rolled(bench):
    bench.fill("stats", rows("formulas", ["formula"], ("Dodge", "d20 + Agility")))
    bench.roll(against="defence", defence="target's Dodge")
    bench.fill("conditions", rows("conditions", ["bonus"], ("dazed", "-2")))
    daze = ("set who=Bandit conditions+=dazed",)
    assert "13 vs 4" in played(bench, daze, ("Strength Bandit", 10, 5))
    bench.fill("stats", {"formulas.rows.r0.cells.formula": "10 + Agility"})
    assert "13 vs 11" in played(bench, daze, ("Strength Bandit", 10))


def test_a_bonus_can_still_be_changed_after_initiative_is():
    bench = Bench("5e").fill("conditions", rows("conditions", ["bonus"], ("dazed", "-7")))
    assert "-7" in bench.fill("health", initiative="DEX").fields("conditions").values()
    assert "initiative" not in bench.table["conditions"]["dazed"]["modifies"][0]["on"]


ANSWERS = {
    "kind": ["add", "under", "under", "pool", "none"],
    "dice": ["d100", "d10", "2d6", "0-99", "5-10", "d20 + 1", "d6!", "3d6kh2"],
    "value": ["stat", "stat - 10", "stat+skill", "stat * 5", "stat or skill + 10", "stat - target's Agility", "50"],
    "against": ["difficulty", "defence", "opposed", "nothing"],
    "defence": ["10 + target's Agility", "my Wits+1-6"],
    "theirs": ["", "", "0-99 + target's Wits", "target's Agility or target's Wits"],
    "lowest_hit": ["5"],
    "best": ["", "", "6", "5-6", "stat / 5", "(stat - 10) / 5", "(stat*5)/2", "(stat or skill + 10) / 5", "1, Wits"],
    "worst": ["", "", "10", "9+", "double 1"],
    "either": ["", "", "doubles"],
    "ties_fail": ["", "yes"],
    "effect": ["", "hurts", "heals", "backfires"],
    "amount": ["5-10", "2-5 + Strength", "weapon's damage - 1", "the roll"],
    "on_critical": ["", "double", "twice"],
}


def test_a_second_visit_to_the_rolls_changes_nothing(bench):
    chance = random.Random(1)
    with_skill(bench)
    written = []
    while len(written) < 60:
        with suppress(FieldErrors):
            written.append(copy(bench).roll(**{name: chance.choice(some) for name, some in ANSWERS.items()}))
    for one in written:
        assert not one.fields("rolls")["rolls.a0.is_custom"], one.text
        assert copy(one).roll().text == one.text
