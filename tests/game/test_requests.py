"""Requests as people type them. Vasquez has +7 to Marksmanship and +6 to Melee Combat, Finesse."""

import html
import shutil

import pytest

from pbp.game import Game
from pbp.game.scaffold import create_game


@pytest.mark.parametrize(
    ("text", "total", "success"),
    [
        ("[ROLL  CHECK = 17   SKILL = marksmanship ]", 20, True),
        ("[roll check: 17, skill: Marksmanship]", 20, True),
        ("[roll DC 17 Marksmanship]", 20, True),
        ("[roll Marksmanship DC17]", 20, True),
        ("[roll Marksmanship vs. DC 17]", 20, True),
        ("[roll skill=Marksmanship vs 17]", 20, True),
        ("[roll check=17 Marksmanship]", 20, True),
        ("[roll check 17 skill=Marksmanship]", 20, True),
        ("[roll Marksmanship check]", 20, None),
        ("[roll for Marksmanship]", 20, None),
        ("[roll Marksmanship +2 vs 17]", 22, True),
        ("[roll skill=Marksmanship –4 check=17]", 16, False),
        ("[roll check=17 skill=Marksmanship mod=−4]", 16, False),
        ("[roll check=17\nskill=Marksmanship]", 20, True),
        ("[roll chek=17 skil=Marksmanship]", 20, True),
        ("[roll check=１７ skill=Marks\u200bmanship]", 20, True),
        ("[roll check=17 skill=marks]", 20, True),
        ("[roll check=17 skill=Marksmanship.]", 20, True),
        ("[roll check=17 skill=‘Melee Combat, Finesse’]", 19, True),
        ("[roll skill=Melee Combat, Finesse check=17]", 19, True),
        ("[roll skill=melee finesse check=17]", 19, True),
        ("[roll Melee Combat, Finesse vs 17]", 19, True),
        ("[roll who=vásquez check=17 skill=[color=red]Marksmanship[/color]]", 20, True),
        ("[roll]check=17 skill=Marksmanship[/roll]", 20, True),
        ("[roll d20+Dex check=20]", 19, False),
        ("[roll check=20 who=Vasquez 1d20 + 7]", 20, True),
        ("[roll who=Vasquez Marksmanship vs 17]", 20, True),
        ('[roll d20 + "Melee Combat, Finesse"]', 18, None),
        ("[roll 1d20+1 # the lock]", 14, None),
        ("[roll d20 + melee combat, finesse]", 18, None),
        ("[roll Marksmanship mod=—2]", 18, None),
        ("[roll 1d20 for=keeping a secret]", 13, None),
    ],
)
def test_whatever_can_mean_one_thing_is_rolled(game, text, total, success):
    answer = game.post(text, 13)
    [result] = answer["results"]
    assert (result["character"], result["total"], result["success"], result["secret"]) == (
        "Vasquez",
        total,
        success,
        False,
    )
    assert answer["problems"] == []


def test_the_reply_says_how_a_slip_was_read_and_who_chose_what(game):
    reply = game.post("[roll check=17 skill=Marskmanship mod=2]", 13)["reply"]
    assert reply.startswith("[hider=#1 Vasquez succeeds: 22 vs 17 (player chose check, mod)]")
    assert "Read “Marskmanship” as Marksmanship." in reply
    assert "Check 17, set by the GM" in game.gm("[roll who=Vasquez check=17 skill=Tactics]", 13)["reply"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[roll check=12 skill=Melee]", "Finesse or Melee Combat, Brute"),
        ("[roll check=12]", "needs skill="),
        ("[roll check=12 skill=]", "no value"),
        ("[roll check=12.5 skill=Tactics]", "whole number"),
        ("[roll check=12 check=9 skill=Tactics]", "twice"),
        ("[roll check=12 skill=Tactics luck=3]", "luck="),
        ("[roll check=12 skill=Medicine]", "has no Medicine"),
        ("[roll 1d20 Tactics]", "cannot be read"),
        ("[roll d20+Luck]", "has no “Luck”"),
        ("[roll]", "called for no roll"),
        ("[roll who=Okoro 1d6]", "not your character"),
        ("[roll who=Nobody 1d6]", "Nobody is called"),
        ("[roll skill=Tactics waive]", "Only the GM"),
        ("[pbp undo 1]", "Only the GM"),
        ("[pbp dance]", "“dance” is none of pbp's words"),
    ],
)
def test_what_is_unclear_is_explained_to_its_player(game, text, said):
    answer = game.post(text)
    assert answer["results"] == []
    assert said in html.unescape(answer["reply"])
    assert "[@Ravenmoor]" in answer["reply"]
    assert game.post(answer["reply"], by="Tallis")["problems"] == []


@pytest.mark.parametrize(
    "text",
    [
        "[Roll call at dawn]",
        "[roll credits]",
        "[roll with it]",
        "[Roll over, Beethoven]",
        "[roll end credits]",
        "[Roll on 2027!]",
        "[roll up, roll up",
        "[Roll call]",
        "[roll me]",
    ],
)
@pytest.mark.parametrize("author", ["Ravenmoor", "Tallis", "A Stranger"])
def test_bracketed_prose_is_neither_rolled_nor_scolded(game, text, author):
    answer = game.post(text, by=author)
    assert (answer["results"], answer["reply"]) == ([], "")


def test_words_without_keys_in_an_action(cats):
    assert cats.post("[roll attack Halvar with mace]", 2)["results"][0]["total"] == 8
    assert cats.post("[roll atack halvar]", 2)["results"][0]["total"] == 8
    assert "Halvr" in cats.post("[roll attack Zorg] [roll attack target=Halvr]", 2)["reply"]


def test_a_player_with_two_characters_is_asked_unless_only_one_can_be_meant(game):
    game.edit("okoro", "Kestrel_9", "ravenmoor")
    assert game.post("[roll skill=Medicine]", 5)["results"][0]["character"] == "Okoro"
    assert "Is this for Okoro or Vasquez?" in game.post("[roll skill=Sneaking]")["reply"]


def test_one_members_trouble_does_not_stop_a_group_roll(game):
    answer = game.gm("[roll who=Okoro and Vasquez skill=Tactics]", 5)
    assert [result["character"] for result in answer["results"]] == ["Vasquez"]
    assert len(answer["problems"]) == 1


def test_set_takes_names_with_spaces_and_keeps_values_in_range(new_game):
    clan = new_game("warriors")
    clan.gm("[pbp set who=Snowpaw Knowledge: Herbs+=2 hp-=99 Stealth += 9]")
    sheet = clan.sheet("snowpaw")
    assert (sheet["skills"]["Knowledge: Herbs"], sheet["skills"]["Stealth"], sheet["hp"]) == (5, 10, 0)
    assert "at most 10" in clan.gm("[pbp set who=Snowpaw Agility=11]")["reply"]
    clan.gm("[pbp set who=Snowpaw hp=30 max_hp=30]")
    assert clan.sheet("snowpaw")["hp"] == 30


def test_the_gms_tags_are_forgiving_too(game):
    game.gm("[pbp set who=Vasquez stamina: 5] [pbp call Vasquez Marksmanship vs 17]")
    [result] = game.post("[roll]", 12)["results"]
    assert (result["total"], result["success"]) == (17, True)


def test_status_and_help(game):
    answer = game.post("[pbp status] [pbp help]")
    assert len(answer["results"]) == 2
    assert "Okoro" in answer["reply"]
    assert "[roll skill=…]" in html.unescape(answer["reply"])


def test_a_board_that_owns_roll_gets_examples_in_the_other_tag(game):
    game.edit("game", "[forum]", '[dialect]\ntags = ["pbp"]\n[forum]')
    assert game.post("[roll 1d6]")["results"] == []
    assert "[pbp skill=…]" in html.unescape(game.post("[pbp help]")["reply"])


def test_a_game_overrides_a_template_and_a_broken_one_stores_nothing(game):
    (game.folder / "templates").mkdir()
    template = game.folder / "templates" / "result.bbcode.j2"
    template.write_text("[hider={{ title }}]\n{{ result.nothing }}[/hider]")
    broken = game.run("resolve", "-", "--author", "Ravenmoor", paste="[roll 1d6]")
    assert broken.exit_code == 1
    assert "templates/result.bbcode.j2, line 2" in broken.stderr
    template.write_text("[hider={{ title }}][color=red]{{ result.label }}[/color] [roll 1d6][/hider]")
    reply = game.post('[roll 1d6 for="[hr]"]', 4)["reply"]
    assert reply.startswith("[hider=#1 Vasquez rolls 1d6: 4][color=red]&#x5B;hr&#x5D;[/color] &#x5B;roll 1d6][/hider]")
    shutil.rmtree(game.folder / "templates")
    assert game.post("[roll 1d6]", 4)["results"][0]["number"] == 2


def test_a_games_own_list_of_initiative_gets_each_roll_as_a_table(tmp_path):
    with create_game(tmp_path / "game", "5e", gms=["Keeper"]) as made:
        (made.folder / "templates").mkdir()
        text = '{% for roll in rolls %}{{ roll.get("title") }} / {{ roll.result.total }};{% endfor %}'
        (made.folder / "templates" / "initiative.bbcode.j2").write_text(text)
    with Game.open(tmp_path / "game") as game:
        reply = game.command('fight who="Pip, Orc"', dice=[12, 5]).reply
    assert "#1 Pip: 16 / 16;#2 Orc: 6 / 6;" in reply


@pytest.mark.parametrize(
    ("text", "dice", "said"),
    [
        ("[roll to attack Halvar]", [2], "misses Halvar"),
        ("[roll I attack Halvar with my mace]", [2], "misses Halvar"),
        ("[roll Sigrun attack Halvar for the glory of Laguz]", [2], "[i]for the glory of Laguz[/i]"),
        ("[roll strength (DC 12)]", [2], "8 vs 12"),
        ("[roll WIS to read the tracks]", [2], "[i]to read the tracks[/i]"),
        ("[roll 1d20 + 5 to hit]", [2], "[i]to hit[/i]"),
        ("[roll 2D6 fire damage]", [2, 2], "[i]fire damage[/i]"),
        ("[pbp exchange Mace for Dagger]", [], "exchanges Mace for Dagger"),
        ("[roll attack Halvar with her claws]", [], "does not carry Metal Claws"),
        ("[roll attack Halvar and Eira]", [], "“Eira” is not understood"),
        ("[roll attack the wolf]", [], "There is no target called “wolf”. Choose from"),
        ("[roll to dodge]", [], "needs target= as well. Choose from Eira or Halvar."),
        ("[roll STR 12]", [], "Write mod=12 or check=12"),
        ("[roll 4d6 rolled twice]", [], "cannot be read"),
    ],
)
def test_a_tag_that_names_something_gets_a_roll_or_a_question(cats, text, dice, said):
    assert said in cats.post(text, *dice)["reply"]


def test_an_exact_name_beats_a_longer_one_that_it_begins(cats):
    cats.edit("halvar", '"Halvar"', '"Ulf"')
    assert "misses Ulf" in cats.post("[roll attack Ulf]", 2)["reply"]
    assert "finds Eira unhurt" in cats.post("[roll heal me]", 2, by="Old Moss")["reply"]


def test_a_character_named_twice_acts_once(cats):
    assert len(cats.post('[roll attack target=Halvar who="Sigrun, Sig"]', 2)["results"]) == 1


def test_an_idiom_that_names_a_skill_is_prose(new_game):
    assert new_game("warriors").post("Kits, [roll with courage] always")["reply"] == ""
