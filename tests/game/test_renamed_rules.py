"""No new name or default in the rules changes what a sheet, a call or an earlier entry means, unasked."""

import pytest

from pbp.game import FieldErrors
from tests.game.rule_changing import change_of, do, files, rename
from tests.rules.conftest import assert_verified

STR_TO_MIGHT = (("STR", "Might"), ('Strength = "Might", ', ""))
WITH_MANA = (
    ("saves = { is", "Mana = { default = 5 }\nsaves = { is"),
    ("[actions.attack]", "[conditions.dazed]\n[actions.attack]\ncosts = { Mana = 2 }"),
)


@pytest.fixture
def game(new_game):
    return new_game("d20")


def refusal(game, tag):
    game.run("check")
    before = files(game)
    answer = game.gm(f"[pbp {tag}]")
    assert (answer["results"], files(game)) == ([], before)
    return answer["problems"][0]["message"]


def test_a_list_with_no_choices_follows_a_new_name(new_game):
    game = new_game("5e")
    change = change_of(game, (" fire = {}", " flame = {}"), ('"fire"', '"flame"'))
    [unlisted] = [one for one in change.review().breakages if one.key == "immunities"]
    assert (unlisted.member, list(unlisted.successors)) == ("fire", ["flame"])
    change.save({one.id: "flame" for one in change.review().breakages})
    assert game.sheet("hell-hound")["immunities"] == ["flame"]


def test_a_text_follows_a_new_name(new_game):
    game = new_game("dreadnaughts")
    rename(game, ("Marksmanship", "Shooting"))
    assert game.sheet("vasquez")["specialization"]["skill"] == "Shooting"


def test_a_value_that_a_sheet_gives_by_its_label_outlasts_the_label(game):
    change_of(game, ("proficiency = { default", 'proficiency = { label = "Training", default')).save({})
    game.edit("goblin", "hp = 9\nmax", "hp = 9\nTraining = 4\nmax")
    change_of(game, ('"Training"', '"Practice"')).save({})
    assert do(game, "DEX trained who=Goblin", [10]).total == 16


def test_names_that_are_used_anew_move_together(game):
    swap = ("Sword = ", "Sabre = "), ("Dagger = ", "Sword = "), ('["Sword"]', '["Sabre"]'), ('["Dagger"]', '["Sword"]')
    renames = {"Sword": "Sabre", "Dagger": "Sword"}
    found = change_of(game, *swap, renames=renames).review().breakages
    assert [(one.member, one.is_used_anew) for one in found] == [("Sword", True), ("Dagger", False)]
    rename(game, *swap, renames=renames)
    assert [game.sheet(name)["items"] for name in ("brannoch", "goblin")] == [["Sabre"], ["Sword"]]


def test_two_stats_can_change_places(game):
    rename(game, ("Modifiers, not", "Bonuses, not"), renames={"INT": "WIS", "WIS": "INT"})
    assert [game.sheet("brannoch")["abilities"][name] for name in ("INT", "WIS")] == [1, 0]


def test_a_sheet_with_a_fault_is_named_only_if_a_name_is_lost(game):
    game.edit("goblin", "hp = 9\nmax", "hp = 99\nmax")
    assert change_of(game, ("1d12", "2d6")).review().unread == []
    assert change_of(game, ("Greataxe", "Axe")).review().unread == ["sheets/goblin.toml"]


def test_numbers_out_of_range_can_each_go_to_the_nearest_also_under_a_new_name(game):
    do(game, "set who=Brannoch CHA=5")
    do(game, "set who=Goblin CHA=-5")
    limits = ("[sheet.abilities]", "[sheet.abilities]\nmin = -1\nmax = 2"), ("Might = 3", "Might = 2")
    change = change_of(game, *STR_TO_MIGHT, *limits)
    breakages = change.review().breakages
    [charisma] = [one for one in breakages if one.key == "abilities.CHA"]
    assert (charisma.characters, charisma.values) == (["Brannoch", "Goblin"], [5, -5])
    answers = {one.id: next(iter(one.successors)) for one in breakages if one.is_gone}
    with pytest.raises(FieldErrors) as refused:
        change.save(answers)
    assert "nearest" in str(refused.value.faults)
    change.save(answers | {"nearest": "yes"})
    abilities = [game.sheet(name)["abilities"] for name in ("brannoch", "goblin")]
    assert [(one["Might"], one["CHA"]) for one in abilities] == [(2, 2), (-1, -1)]


@pytest.mark.parametrize(("answer", "total"), [("=", 14), ("new", 15)])
def test_a_new_default_is_asked_about_for_those_who_are_left_to_it(game, answer, total):
    do(game, "set who=Brannoch proficiency=4")
    change = change_of(game, ("proficiency = { default = 2 }", "proficiency = { default = 3 }"))
    [usual] = change.review().breakages
    assert (usual.characters, usual.values) == (["Goblin"], [2, 3])
    with pytest.raises(FieldErrors):
        change.save({})
    change.save({usual.id: answer})
    assert do(game, "DEX trained who=Goblin", [10]).total == total


def test_a_call_for_a_renamed_skill_is_named_and_never_rolled_as_0(game):
    change_of(game, ("[sheet.abilities]", "[sheet.abilities]\ndefault = 0")).save({})
    do(game, "call who=Brannoch ability=STR dc=12")
    assert change_of(game, *STR_TO_MIGHT).review().stranded == ["Brannoch: STR"]
    rename(game, *STR_TO_MIGHT)
    answer = game.post("[roll]")
    assert answer["results"] == []
    assert "There is no STR now" in answer["problems"][0]["message"]


def test_todays_rules_are_not_used_on_a_sheet_from_before_a_new_name(game):
    do(game, "attack who=Brannoch target=Goblin", [15, 2])
    rename(game, *STR_TO_MIGHT)
    assert "renamed or dropped" in refusal(game, "amend 1 today mod=1")
    assert do(game, "amend 1 mod=1").total == 21


def test_the_entry_of_a_new_name_cannot_be_undone_into_a_sheet_that_cannot_be_read(game):
    do(game, "DEX who=Brannoch", [10])
    rename(game, *STR_TO_MIGHT)
    do(game, "DEX who=Brannoch", [10])
    assert "today's rules do not allow" in refusal(game, "undo 2")


def test_an_undo_never_refunds_to_a_name_that_is_gone(game):
    change_of(game, *WITH_MANA).save({})
    do(game, "attack who=Brannoch target=Goblin", [15, 2])
    rename(game, ("Mana", "Spirit"))
    assert "renamed or dropped" in refusal(game, "undo 1 replay")
    # An amendment that costs the same leaves that value alone.
    assert do(game, "amend 1 mod=1").total == 21
    assert game.sheet("brannoch")["Spirit"] == 3


@pytest.mark.parametrize(("answer", "is_refused"), [("stunned", True), ("=", False)])
def test_a_condition_can_be_undone_while_the_sheet_has_it_by_that_name(game, answer, is_refused):
    change_of(game, *WITH_MANA).save({})
    do(game, "set who=Goblin conditions+=dazed")
    change_of(game, ("dazed", "stunned")).save({"unlisted/conditions/dazed": answer})
    assert bool(game.gm("[pbp undo 1 replay]")["problems"]) == is_refused
    assert game.sheet("goblin").get("conditions", []) == (["stunned"] if is_refused else [])


def test_an_undo_brings_back_no_number_that_is_now_out_of_range(game):
    change_of(game, *WITH_MANA).save({})
    do(game, "set who=Goblin Mana=9")
    do(game, "set who=Goblin Mana=4")
    change_of(game, ("default = 5 }", "default = 5, max = 5 }")).save({})
    assert "today's rules do not allow" in refusal(game, "undo 2")


def test_a_new_default_is_asked_about_under_a_new_name_too(game):
    change_of(game, *WITH_MANA).save({})
    change = change_of(game, ("Mana", "Spirit"), ("default = 5", "default = 1"), renames={"Mana": "Spirit"})
    change.save({"usual/Spirit/": "="})
    assert game.sheet("goblin")["Spirit"] == 5


def test_replaying_a_new_name_does_not_bring_back_what_is_undone(game):
    do(game, "set who=Brannoch items+=Bow")
    rename(game, ("Sword", "Sabre"))
    do(game, "undo 1 replay")
    assert game.sheet("brannoch")["items"] == ["Sabre"]


def test_replaying_the_edit_of_an_unseen_sheet_shows_nothing(game):
    do(game, "set who=Goblin items+=Bow")
    game.edit("goblin", '"Dagger"', '"Greataxe"')
    game.run("check")
    for tag in ("undo 1 replay", "undo 3"):
        assert "Greataxe" not in game.gm(f"[pbp {tag}]")["reply"] + game.run("log").stdout
    assert game.sheet("goblin")["items"] == ["Greataxe", "Bow"]


def test_the_game_s_shared_values_follow_a_new_name(new_game):
    game = new_game("nations")
    do(game, "claim Coast who=Avaria")
    do(game, "call claim Delta who=Borealis")
    rename(game, ("Coast", "Shore"), ("Delta", "Marsh"), renames={"Coast": "Shore"})
    assert "Avaria holds the Shore already" in refusal(game, "claim Shore who=Borealis")
    assert "There is no Delta now" in refusal(game, "who=Borealis")
    assert "changed later" in refusal(game, "undo 1")
    assert game.run("status").stdout.count("add the word replay") == 1
    assert "renamed or dropped" in refusal(game, "undo 1 replay")
    assert_verified(game)


def test_a_mend_of_the_shared_values_is_not_undone_alone_and_can_be_replayed_later(new_game):
    game = new_game("nations")
    do(game, "claim Coast who=Avaria")
    do(game, "claim Delta who=Avaria")
    rename(game, ("Coast", "Shore"))
    change_of(game, ("income = 4", "income = 5")).save({})
    assert "came with a change of the rules" in refusal(game, "undo 3")
    assert "renamed or dropped" in refusal(game, "undo 1 replay")
    assert game.gm("[pbp undo 2 replay]")["problems"] == []


def test_a_nation_that_is_renamed_in_its_file_keeps_its_regions(new_game):
    game = new_game("nations")
    do(game, "claim Coast who=Avaria")
    game.edit("avaria", '"Avaria"', '"Avalon"')
    assert "Avalon holds the Coast already" in game.gm("[pbp claim Coast who=Borealis]")["reply"]


def test_a_replayed_edit_gives_a_condition_no_timer_that_it_lacked(game):
    change_of(game, ("[arguments]", "[conditions.dazed]\nturns = 3\n\n[arguments]")).save({})
    do(game, "set who=Goblin hp=8")
    game.edit("goblin", "hp = 8", 'hp = 7\nconditions = ["dazed"]')
    do(game, "undo 1 replay")
    assert [game.sheet("goblin").get(key) for key in ("hp", "conditions", "turns_left")] == [7, ["dazed"], None]
