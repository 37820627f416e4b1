from pathlib import Path

import pytest
import tomli
from hypothesis import assume, given, settings, strategies as st

from pbp.game import WORKSHOP_STEPS, FieldErrors, RuleForms, TextOnly, Trial, load_draft, shipped_rules, with_example
from pbp.rules.loader import merged_table, with_bases
from tests.workshop.bench import Bench, rows

STARTS = ["", *shipped_rules()]
RESULTS = "rolls.a0.results"


def faults(step, typed, bench=None):
    with pytest.raises(FieldErrors) as refusal:
        (bench or Bench()).fill(step, typed)
    return refusal.value.faults


@pytest.mark.parametrize("start", STARTS)
def test_opening_and_saving_changes_nothing(start):
    bench = Bench(start)
    text = bench.text
    for step in WORKSHOP_STEPS:
        assert bench.fill(step).text == text


@settings(max_examples=60)
@given(st.sampled_from(STARTS), st.sampled_from(["stats", "items", "conditions", "tables", "cast"]), st.data())
def test_a_cell_that_is_changed_and_changed_back_leaves_the_rules_and_their_comments(start, step, data):
    bench = Bench(start)
    before, comments = (
        merged_table(with_bases(bench.file)),
        [line for line in bench.text.split("\n") if line[:1] == "#"],
    )
    numbers = [name for name, text in bench.fields(step).items() if ".cells." in name and text.isdecimal()]
    numbers = [name for name in numbers if not name.endswith((".min", ".default", ".formula"))]
    if numbers:
        name = data.draw(st.sampled_from(numbers))
        old = bench.fields(step)[name]
        assert bench.fill(step, {name: str(int(old) + 1)}).fields(step)[name] == str(int(old) + 1)
        bench.fill(step, {name: old})
    assert merged_table(with_bases(bench.file)) == before
    assert [line for line in bench.text.split("\n") if line[:1] == "#"] == comments


ANSWERS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["add", "under", "pool"]),
        "dice": st.sampled_from(["d6", "d10"]),
        "value": st.sampled_from(["stat", "Strength + 2", "stat + Wits", "stat + another stat", "stat or skill"]),
        "reading": st.sampled_from(["count", "sum", "highest"]),
        "lowest_hit": st.just("4"),
        "again": st.sampled_from(["", "5", "6"]),
        "botch": st.sampled_from(["", "any", "most"]),
        "against": st.sampled_from(["difficulty", "defence", "opposed", "nothing"]),
        "usual": st.sampled_from(["", "3"]),
        "defence": st.just("2 + target's Wits"),
        "best": st.sampled_from(["", "6", "5-6", "4, 6"]),
        "either": st.sampled_from(["", "3"]),
        "worst": st.sampled_from(["", "1"]),
        "effect": st.sampled_from(["", "hurts", "heals", "backfires"]),
        "amount": st.sampled_from(["2", "1d4 + Wits", "weapon's damage", "total", "5-10"]),
        "on_critical": st.sampled_from(["", "double", "twice"]),
        "gives": st.sampled_from(["", "down"]),
        "results": st.sampled_from([(), [("0 or less", "failure"), ("1-2", "success"), ("3+", "critical success")]]),
    }
    | dict.fromkeys(
        ["ones_cancel", "top_counts_twice", "two_tops", "chance_die", "ties_fail", "advantage", "takes_turn"],
        st.sampled_from(["", "yes"]),
    )
)


@given(ANSWERS)
def test_any_answers_make_sound_rules_that_open_in_the_forms_again(answers):
    assume(answers["on_critical"] != "twice" or answers["amount"] not in ("2", "total", "5-10"))
    bench = Bench().fill("health", called="HP").fill("stats", {"groups.g1.names": "Lore"}).roll(**answers)
    assert bench.is_sound()
    assert bench.reply().startswith("#1 Hero"), bench.text
    assert not bench.fields("rolls")["rolls.a0.is_custom"]
    text = bench.text
    assert bench.fill("rolls").text == text


def test_a_whole_game_reads_as_a_rule_file_should():
    bench = Bench().fill(
        "stats",
        {"name": "Embers", "groups.g0.names": "Might, Wits", "groups.g0.min": "0", "groups.g0.max": "4"}
        | {"groups.g1.names": "- Sneak (Wits)\n- Climb (might)"}
        | rows("values", ["default", "max"], ("Mana", "5", "5"))
        | rows("formulas", ["formula"], ("Defence", "7 + Wits")),
    )
    bench.roll(dice="2d6", value="stat + skill", usual="8").fill("rolls", add="attack")
    bench.roll("a1", value="Might", against="defence", defence="target's Defence", amount="weapon's damage")
    bench.fill("health", called="Health", full="10", at_zero="fallen", initiative="d6 + Wits")
    bench.fill("conditions", rows("conditions", ["harm", "turns"], ("burning", "1", "2")))
    assert bench.is_sound()
    assert bench.text == (Path(__file__).parent / "embers.toml").read_text()


def test_a_skill_brings_its_stat_and_a_difficulty_can_be_named():
    bench = Bench().fill("stats", {"groups.g1.names": "Stealth (Agility), Lore"}).roll(value="stat + skill")
    bench.fill("rolls", difficulties="Easy: 5, Very hard = 25").give("Hero", Stealth=3, Agility=2)
    assert "Agility 2 + Stealth 3" in bench.reply("Stealth")
    for words, against in (("", 12), ("very hard", 25), ("dc=14", 14)):
        assert f"vs {against}" in bench.reply(f"Stealth {words}")
    assert "needs stat=" in bench.reply("Lore")
    assert bench.fields("rolls")["rolls.a0.usual"] == "12"
    bench.roll(usual="")
    assert ("vs 5" in bench.reply("Stealth easy"), "Hero rolls" in bench.reply("Stealth")) == (True, True)


def test_full_health_can_be_worked_out_from_a_stat_and_changed_back():
    bench = Bench().roll(usual="1", effect="hurts", amount="3")
    before = bench.table
    bench.fill("health", full="10 + Strength x 2")
    assert bench.fields("health")["full"] == "10 + Strength * 2"
    assert "Bandit: HP 11" in bench.reply()
    assert bench.is_sound()
    assert bench.fill("health", full="").table == before


def test_new_skills_join_the_roll_or_stand_in_for_the_stat():
    bench = Bench().fill("stats", {"groups.g1.names": "Lore"}).give("Hero", Lore=3)
    assert "Strength 4 + Lore 3" in bench.reply("Strength Lore")
    bench.roll(value="stat or skill")
    assert ("Lore 3" in bench.reply("Lore"), "Strength 4" in bench.reply("Strength")) == (True, True)


def test_a_failure_can_hurt_the_roller():
    results = [("1-10", "failure", "A slip", "2 damage to yourself"), ("11-19", "success", "", "3")]
    bench = Bench().roll(value="", against="nothing", effect="hurts", results=results)
    assert "Hero gets “A slip”: 9" in bench.reply()
    assert "Hero: HP 20 → 18" in bench.reply()
    assert bench.fields("rolls")["rolls.a0.results.rows.r0.cells.amount"] == "2 to self"
    assert "Hero: HP" not in bench.reply("check target=Bandit mod=5")


def test_a_weapon_s_bonus_is_named_in_the_working():
    bench = Bench().roll(effect="hurts", amount="weapon's damage")
    bench.fill("items", {"weapons.columns.c9": "to hit", "weapons.rows.r0.cells.c9": "1"})
    assert "Strength 4 + Sword 1 = 14" in bench.roll(value="stat + weapon's to hit").reply()


def test_damage_can_speak_of_the_two_rolls():
    bench = Bench().roll(against="opposed", effect="hurts", amount="my roll minus the opponent's roll")
    assert bench.fields("rolls")["rolls.a0.amount"] == "total - against"


def test_health_comes_only_once_it_is_named_or_a_roll_needs_it():
    bench = Bench()
    assert "hp" not in bench.fill("health", initiative="d6").text
    assert "Bandit: HP 20 → 17" in bench.roll(usual="1", effect="hurts", amount="3").reply()
    assert (bench.fields("health")["at_zero"], bench.is_sound()) == ("down", True)
    assert Bench().fill("health", full="5").table["sheet"]["hp"] == {"label": "HP", "min": 0, "max": 5, "default": 5}


def test_a_game_with_no_stats_and_no_health():
    bench = Bench().fill("stats", {"groups.g0.names": ""}).fill("health", called="")
    assert bench.is_sound()
    assert "Total: d20" in bench.reply()
    assert set(bench.table) == {"name", "default_action", "actions", "cast"}


def test_names_with_punctuation_can_be_used_in_formulas():
    bench = Bench().fill("stats", {"groups.g0.names": 'Hand-to-Hand, "Knowledge, Lore", Luck (how lucky, you are)'})
    bench.roll(value="Hand-to-Hand", against="defence", defence="10 + target's Knowledge, Lore")
    assert "Hand-to-Hand 4" in bench.reply()
    assert "vs 12" in bench.reply()


@pytest.mark.parametrize(
    ("start", "step", "old", "new"),
    [
        ("d20", "stats", "STR", "Might"),
        ("d20", "items", "Dagger", "Knife"),
        ("four-cities", "items", "Sword", "Sabre"),
        ("d20", "conditions", "down", "fallen"),
        ("dreadnaughts", "stats", "Marksmanship", "Shooting"),
        ("clan-life", "stats", "Agility", "Speed"),
        ("d20", "cast", "Goblin", "Kobold"),
        ("5e", "stats", "Strength", "Might"),
        ("5e", "tables", "slot_for", "slot_of"),
        ("blades", "stats", "Hunt", "Hide and Seek"),
        ("clan-life", "tables", "Vole", "Shrew"),
        ("clan-life", "tables", "prey", "game"),
        ("clan-life", "stats", "die", "bone"),
        ("fate", "conditions", "mild", "slight"),
        ("four-cities", "stats", "city", "home"),
        ("nations", "tables", "Forest", "Woods"),
    ],
)
def test_a_new_name_is_carried_through_formulas_cast_and_examples(start, step, old, new):
    bench = Bench(start)
    typed = {name: new for name, text in bench.fields(step).items() if text == old and name.endswith(".name")}
    typed |= {name: text.replace(old, new) for name, text in bench.fields(step).items() if name.endswith(".names")}
    assert bench.fill(step, typed).is_sound()
    assert new in bench.text
    assert ("Long Sword" in bench.text) == (start == "four-cities")


def test_a_renamed_score_still_adds_its_modifier():
    bench = Bench("5e")
    names = bench.fields("stats")["groups.g3.names"]
    assert "STR 4 + proficiency 3" in bench.fill("stats", {"groups.g3.names": names.replace("Str", "L")}).reply(
        "Athletics"
    )


def test_a_value_is_renamed_without_the_action_of_its_name():
    bench = Bench("percentile").fill("stats", {"values.rows.r0.name": "nerve"})
    assert "nerve" in bench.table["sheet"]
    assert bench.table["actions"].keys() == Bench("percentile").table["actions"].keys()
    assert "loses" in bench.reply("sanity 1/1d6")


def test_a_condition_is_renamed_without_the_word_that_asks_for_advantage():
    bench = Bench().roll(advantage="yes").fill("conditions", rows("conditions", ["bonus"], ("advantage", "2")))
    bench.fill("conditions", {"conditions.rows.r0.name": "inspired"})
    assert "2d20kh1" in bench.reply("Strength advantage")
    assert "2d20kh1" not in bench.reply("Strength inspired")


def test_a_result_that_is_typed_over_changes_no_other_table():
    bench = Bench()
    for name in ("loot", "omens"):
        bench.fill("tables", {"tables.new.name": name} | rows("tables.new.grid", [], ("Nothing",), ("Fog",)))
    tables = bench.fill("tables", {"tables.t0.grid.rows.r0.name": "Gold"}).table["tables"]
    assert [list(table) for table in tables.values()] == [["Gold", "Fog"], ["Nothing", "Fog"]]


def test_rows_can_swap_names():
    bench = Bench("clan-life")
    before = bench.table["tables"]["prey"]
    bench.fill("tables", {"tables.t5.grid.rows.r0.name": "Vole", "tables.t5.grid.rows.r1.name": "Mouse"})
    assert bench.table["tables"]["prey"] == before | {"Vole": before["Mouse"], "Mouse": before["Vole"]}


def test_a_name_that_two_groups_share_is_renamed_in_both():
    bench = Bench("fate").fill("stats", {"groups.g0.names": "bodily, mental"})
    assert (bench.fields("stats")["groups.g1.names"], bench.is_sound()) == ("bodily, mental", True)


def test_a_new_name_takes_no_other_row_s_place():
    bench = Bench().fill("tables", {"tables.new.name": "omens"} | rows("tables.new.grid", [], ("Wits",), ("Luck",)))
    bench.fill("stats", {"groups.g0.names": "Strength, Agility, Luck"})
    assert list(bench.table["tables"]["omens"]) == ["Wits", "Luck"]


def test_a_table_of_a_group_s_members_keeps_the_group_s_name():
    assert "must keep" in faults("tables", {"tables.t0.name": "arts"}, Bench("warriors"))["tables.t0.name"]


def test_one_who_is_unskilled_stays_so_when_a_skill_is_renamed_or_added():
    bench = Bench("wild-die")
    before = bench.table["cast"]["Lookout"]
    bench.fill("stats", {"groups.g0.names": bench.fields("stats")["groups.g0.names"].replace("Fighting", "Brawl")})
    bench.fill("stats", {"groups.g0.names": bench.fields("stats")["groups.g0.names"] + ", Riding"})
    assert bench.table["cast"]["Lookout"] == before


def test_made_up_numbers_follow_their_range_until_one_is_changed():
    bench = Bench().give("Hero", Strength=9).fill("stats", {"groups.g0.max": "10"})
    assert [list(one["stats"].values()) for one in bench.table["cast"].values()] == [[9, 2, 2], [5, 3, 6]]
    assert Bench().fill("stats", {"groups.g0.names": "Agility, Strength, Wits"}).table["cast"] == Bench().table["cast"]


def test_comments_inside_a_list_stay_with_their_members():
    bench = Bench()
    names = '[\n  # Body\n  "Strength",  # muscles\n  "Agility",  # speed\n  "Wits",\n  # More to come\n]'
    bench.text = bench.text.replace('stats = { names = ["Strength", "Agility", "Wits"] }', f"stats.names = {names}")
    bench.text = bench.text.replace('  { outcome = "failure" },', '  # Else\n  { outcome = "failure" },  # tough')
    bench.fill("stats", {"groups.g0.names": "Might, Agility, Wits, Luck"}).roll(dice="2d10")
    assert names.replace("Strength", "Might").replace('"Wits",', '"Wits",\n  "Luck",') in bench.text
    assert '  # Else\n  { outcome = "failure" },  # tough' in bench.text


def test_comments_that_can_no_longer_stand_inside_a_value_stand_above_it():
    bench = Bench()
    bench.text = bench.text.replace('["Strength", ', '["Strength",  # muscles\n')
    assert "\n# muscles\nstats = {" in bench.fill("stats", {"groups.g0.max": "5"}).text


def test_a_row_s_comment_goes_to_no_other_row():
    bench = Bench()
    bench.text += "[items]\nAxe = { armour = 1 }  # axe\nClub = { armour = 2 }  # club\nBow = { armour = 3 }  # bow\n"
    typed = {"others.rows.r1.name": "Mace", "others.rows.r1.cells.c0": "5"} | rows("others", ["c0"], ("Sling", "4"))
    for row in ("r0", "r2"):
        typed |= {f"others.rows.{row}.name": "", f"others.rows.{row}.cells.c0": ""}
    assert "[items]\nMace = { armour = 5 }  # club\nSling = { armour = 4 }\n" in bench.fill("items", typed).text


def test_a_word_in_a_sentence_is_not_renamed_with_its_namesake():
    bench = Bench().fill("stats", about="Halves round down. Wits are tested.")
    bench.fill("health", at_zero="fallen").fill("stats", {"groups.g0.names": "Strength, Agility, Nerve"})
    assert bench.table["about"] == "Halves round down. Nerve are tested."


def test_a_file_that_extends_another_gets_only_what_changed():
    bench = Bench("clan-life")
    before = bench.table
    bench.fill("stats", {"groups.g1.max": "12"})
    assert bench.table == before | {"sheet": before["sheet"] | {"skills": {"max": 12}}}
    # It cannot say that there is no limit, so it takes in the other file.
    assert "extends" not in bench.fill("stats", {"groups.g1.max": ""}).table
    assert bench.is_sound()


def test_steps_that_were_written_by_hand_stay_as_they_are():
    bench = Bench()
    bench.text = bench.text.replace('{ outcome = "failure" },', '{ outcome = "failure", say = "Ouch." },  # mine')
    steps = bench.table["actions"]["check"]
    assert bench.fields("rolls")["rolls.a0.is_custom"]
    bench.fill("rolls", add="attack").fill("stats", {"groups.g1.names": "Lore"})
    assert bench.table["actions"]["check"] == steps
    assert "# mine" in bench.text


def test_tables_take_ranges_or_a_bare_list():
    bench = Bench().fill(
        "tables", {"tables.new.name": "loot"} | rows("tables.new.grid", ["c0"], ("1–3", "Yes"), ("4", "7"))
    )
    bench.fill("tables", {"tables.new.name": "weather"} | rows("tables.new.grid", [], ("Rain",), ("Fog",)))
    assert bench.table["tables"] == {
        "loot": {"1–3": "Yes", "4": 7},
        "weather": {"Rain": {"weight": 1}, "Fog": {"weight": 1}},
    }
    assert bench.is_sound()
    assert "d4" in bench.reply("table loot")
    assert list(bench.fill("tables", remove="t0").table["tables"]) == ["weather"]


@pytest.mark.parametrize(
    ("step", "typed", "field", "says"),
    [
        ("stats", {"groups.g0.names": "Luck, luck"}, "groups.g0.names", "twice"),
        ("stats", {"groups.g1.names": "Wits"}, "groups.g1.names", "Something else is called Wits"),
        ("stats", {"groups.g0.min": "5", "groups.g0.max": "1"}, "groups.g0.max", "below the lowest"),
        ("stats", rows("values", ["default"], ("Mana", "lots")), "values.rows.n0.cells.default", "whole number"),
        ("stats", rows("values", ["default"], ("", "3")), "values.rows.n0.name", "a name"),
        ("rolls", {"rolls.a0.dice": "20"}, "rolls.a0.dice", "such as d20"),
        ("rolls", {"rolls.a0.value": "stat +"}, "rolls.a0.value", "stops short"),
        ("rolls", {"rolls.a0.best": "21"}, "rolls.a0.best", "cannot show"),
        ("rolls", {"rolls.a0.name": "undo"}, "rolls.a0.name", "pbp's own"),
        ("rolls", {"rolls.a0.kind": "pool", "rolls.a0.dice": "3d6"}, "rolls.a0.dice", "one die"),
        (
            "rolls",
            {"rolls.a0.against": "nothing"} | rows(RESULTS, ["counts"], ("1-5", "failure"), ("7+", "success")),
            f"{RESULTS}.rows.n1.name", "No row covers 6",
        ),
        ("rolls", rows(RESULTS, ["counts"], ("1 or 6", "failure")), f"{RESULTS}.rows.n0.name", "a row each"),
        (
            "rolls", {"rolls.a0.ties_fail": "yes"} | rows(RESULTS, ["counts"], ("0-4", "success")),
            f"{RESULTS}.rows.n0.name", "0 is a tie",
        ),
        ("rolls", {"rolls.a0.best": "15-20", "rolls.a0.worst": "1, 16"}, "rolls.a0.worst", "either way"),
        ("rolls", {"rolls.a0.either": "doubles"}, "rolls.a0.either", "d20 cannot show"),
        ("rolls", {"rolls.a0.best": "a good roll"}, "rolls.a0.best", "Write numbers"),
        *(
            (
                "rolls", {"rolls.a0.effect": "hurts", "rolls.a0.amount": amount, "rolls.a0.on_critical": "twice"},
                "rolls.a0.on_critical", "must add up dice",
            )
            for amount in ("the difference", "max(1d6 + stat, 1)")
        ),
        ("health", {"full": "-2"}, "full", "1 or more"),
    ],
)  # fmt: skip
def test_what_cannot_be_used_is_named_at_its_field(step, typed, field, says):
    assert says in faults(step, typed)[field]


@pytest.mark.parametrize("name", ["Will-Power", "Hide and Seek", "Strength/Agility"])
def test_a_new_name_is_not_read_as_a_sum(name):
    bench = Bench().roll(value="Wits", against="defence", defence="10 + target's Wits")
    before = bench.odds("check target=Bandit")
    bench.fill("stats", {"groups.g0.names": f"Strength, Agility, {name}"})
    assert bench.odds("check target=Bandit") == before
    assert bench.odds("check target=Bandit").outcomes


def test_sample_characters_can_swap_names():
    bench = Bench()
    before = bench.table["cast"]
    bench.fill("cast", {"cast.rows.r0.name": "Bandit", "cast.rows.r1.name": "Hero"})
    assert bench.table["cast"] == {"Bandit": before["Hero"], "Hero": before["Bandit"]}


@pytest.mark.parametrize("again", ["1", "7", "yes"])
def test_a_pool_explodes_on_a_face_of_its_die_that_lets_it_stop(again):
    typed = {"kind": "pool", "dice": "d6", "lowest_hit": "5", "again": again}
    found = faults("rolls", {f"rolls.a0.{name}": answer for name, answer in typed.items()})
    assert found == {"rolls.a0.again": "Give the lowest face that explodes, from 2 to 6."}


def test_stat_plus_stat_is_asked_about():
    assert "stat + second stat" in faults("rolls", {"rolls.a0.value": "Stat + stat"})["rolls.a0.value"]


def test_naturals_may_be_below_zero():
    bench = Bench().roll(dice="4dF", worst="−4 to −3", either="-2, 2")
    fields = bench.fields("rolls")
    assert (fields["rolls.a0.worst"], fields["rolls.a0.either"]) == ("-4 to -3", "-2, 2")


def test_a_fault_is_put_in_the_workshop_s_terms():
    _, [fault] = load_draft(Bench().roll(value="Agilty").file, {})
    assert (fault.step, fault.entry, fault.text) == (
        "rolls",
        "check",
        "nothing is called Agilty. Did you mean Agility?",
    )


@pytest.mark.parametrize(
    "text",
    ["[items", 'name = "x"\nsheet = 3', 'name = "x"\n[actions.a]\nsteps = 1', 'name = "x"\n[arguments.a]\nalso = 1'],
)
def test_a_broken_file_is_left_to_the_text(text):
    bench = Bench()
    bench.text = text
    with pytest.raises(TextOnly):
        RuleForms(bench.file)


@pytest.mark.parametrize("start", STARTS)
def test_the_sample_of_any_rules_can_be_kept_as_an_example(start):
    bench = Bench(start)
    before = bench.table
    bench.text = with_example(bench.file, Trial())
    *earlier, kept = tomli.loads(bench.text)["examples"]
    assert earlier == before.get("examples", [])
    assert kept["name"] in bench.reply()


def test_a_kept_example_notices_a_later_change():
    bench = Bench().roll(usual="1", effect="hurts", amount="3")
    bench.text = with_example(bench.file, Trial())
    assert bench.table["examples"][0]["play"][0]["after"] == {"Bandit": {"hp": 17}}
    with pytest.raises(AssertionError, match="hp is 16, not 17"):
        bench.roll(amount="4").is_sound()


def test_changing_a_groups_range_makes_up_nothing_for_those_who_go_by_its_usual_value():
    bench = Bench("5e")
    cast = tomli.loads(bench.text)["cast"]
    bench.fill("stats", {"groups.g1.max": "9"})
    changed = tomli.loads(bench.text)
    assert changed["sheet"]["max_slots"]["max"] == 9
    assert changed["cast"] == cast


@pytest.mark.parametrize(
    "tag", ["[roll Fighting who=Lookout]", 'who="lookout" Fighting', "Fighting, who=Lookout, tn=3"]
)
def test_the_sample_is_for_whoever_its_tag_names(tag):
    reply = Bench("wild-die").reply(tag)
    assert reply.startswith("#1 Lookout")
    assert "Jo" not in reply


def test_braces_in_a_result_are_named_as_the_cause():
    bench = Bench().fill("tables", {"tables.new.name": "sky"} | rows("tables.new.grid", ["c0"], ("1-2", "Sun {nice}")))
    _, [fault] = load_draft(bench.file, {})
    assert fault.text.endswith("If “Sun {nice}” is only text, take off its braces.")
    assert "pbp_" not in fault.text


def test_an_argument_called_to_is_not_used_as_a_noun():
    assert "There is no choice called “Zweihander”" in Bench("four-cities").reply("exchange Sword to=Zweihander")


def test_a_label_names_nobody():
    assert Bench().reply('check Wits for="see who=Bandit is"').startswith("#1 Hero")


@pytest.mark.parametrize("name", ["character", "bonus", "mod", "difficulty", "weapon", "Wits"])
def test_a_table_is_renamed_without_its_namesake(name):
    bench = Bench().roll(effect="hurts", amount="weapon's damage")
    bench.fill("tables", {"tables.new.name": name} | rows("tables.new.grid", ["c0"], ("1-6", "Rain")))
    before = bench.table
    assert bench.fill("tables", {"tables.t0.name": "sky"}).table == before | {"tables": {"sky": {"1-6": "Rain"}}}


def test_a_sample_character_s_new_name_changes_no_table():
    bench = Bench().fill("tables", {"tables.new.name": "foes"} | rows("tables.new.grid", [], ("Bandit",), ("Wolf",)))
    bench.fill("tables", {"tables.new.name": "road"} | rows("tables.new.grid", ["c0"], ("1-6", "Bandit")))
    before = bench.table["tables"]
    assert bench.fill("cast", {"cast.rows.r1.name": "Vera"}).table["tables"] == before


@pytest.mark.parametrize("names", ["Agility, Wits", "Luck, Strength, Agility, Wits", "Wits, Strength, Agility"])
def test_made_up_numbers_follow_their_range_after_the_stats_have_changed(names):
    bench = Bench().fill("stats", {"groups.g0.names": names}).fill("stats", {"groups.g0.max": "100"})
    assert min(bench.table["cast"]["Hero"]["stats"].values()) >= 30
