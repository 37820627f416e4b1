"""Several of a kind in a list, through real commands."""

import pytest

from pbp.game import Game
from pbp.play.sheet_merge import merged_list
from tests.playing import Playing, run
from tests.rules.conftest import assert_verified

RULES = """
name = "Camp"
status = ["items"]

[sheet]
items = { is = "list", choices = "item", hidden = true }

[shared]
pile = { is = "list" }

[items]
Bow = {}
Arrow = {}
Knife = {}
"Potion (2)" = {}
Potion = {}

[actions.shoot]
arguments.shots = { default = 1 }
costs = { "items('Arrow')" = "shots" }
steps = [{ let = "total", be = "d4 + count(items, 'Arrow')" }]

[actions.fish]
arguments.mod = { is = "bonus" }
steps = [{ add = "'fish'", to = "pile", count = "1d4 + mod" }]

[actions.eat]
steps = [{ take = "'fish'", from = "pile", count = 3 }]

[cast]
Robin = { player = "Ravenmoor", items = ["Arrow x12", "Bow"] }
Orc = { items = ["Arrow x7"] }
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "camp.toml").write_text(RULES)
    return Playing(tmp_path / "game", tmp_path / "camp.toml")


def status(game):
    return game.post("[pbp status]")["reply"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        *((typed, "Knife ×3") for typed in ("Knife x3", "knife × 3", "3 Knives", "Knife (3)", "3x knife", "Knives X3")),
        ("Rope x3", "Rope ×3"),
        *((typed, typed) for typed in ("10 foot pole", "Wand (7)", "Potion (2)", "Plank 2 x 4", "Model X3")),
    ],
)
def test_a_file_and_a_tag_read_a_count_only_where_it_is_one(game, typed, said):
    game.edit("robin", '"Bow"', f'"Bow", "{typed}"')
    assert f"Arrow ×12, Bow and {said}" in status(game)
    game.post("[pbp shoot]")
    assert game.sheet("robin")["items"] == ["Arrow x11", "Bow", typed]
    assert f"items − {said}" in game.gm(f"[pbp set who=Robin items-={typed}]")["reply"]
    assert f"items + {said}" in game.gm(f"[pbp set who=Robin items+={typed}]")["reply"]


def test_a_cost_takes_several_or_refuses(game):
    assert "items − Arrow ×10" in game.post("[pbp shoot shots=10]")["reply"]
    assert "Not enough items (Arrow): this takes 3, and Robin has 2." in game.post("[pbp shoot shots=3]")["reply"]
    assert "Robin has Arrow ×2, so 5 cannot" in game.gm("[pbp set who=Robin items-=5 Arrows]")["reply"]
    game.gm("[pbp fight Robin, Orc]")
    assert "Orc cannot do that." in game.gm("[pbp shoot who=Orc shots=8]")["reply"]


def test_amend_undo_odds_and_verify(game):
    [shot] = game.post("[pbp shoot]")["results"]
    [amended] = game.gm(f"[pbp amend {shot['number']} shots=4]")["results"]
    assert amended["total"] == shot["total"] - 3
    assert game.sheet("robin")["items"] == ["Arrow x8", "Bow"]
    game.gm(f"[pbp undo {amended['number']}]")
    assert game.sheet("robin")["items"] == ["Arrow x11", "Bow"]
    assert game.json("odds", "shoot who=Robin")["mean"] == "25/2"
    assert_verified(game)


def test_a_shared_pile_is_counted(game):
    assert "Pile fish ×4" in game.post("[pbp fish]", 4)["reply"]
    assert "Pile fish ×7" in game.gm("[pbp set pile+=3 fish]")["reply"]
    assert "write “voles x2”" in game.gm("[pbp set pile+=2 voles]")["reply"]
    assert "pile − fish\n" in game.post("[pbp eat] [pbp eat] [pbp eat]")["reply"].replace("[", "\n")


def test_a_stale_editor_adds_to_what_play_left(game):
    opened = game.path("robin").read_text()
    game.post("[pbp shoot shots=3]")
    game.path("robin").write_text(opened.replace("Arrow x12", "Arrow x20"))
    assert "Arrow ×17" in status(game)


def test_a_list_over_several_lines_keeps_its_comments(game):
    game.edit("robin", '["Arrow x12", "Bow"]', '[\n  "12 Arrows", # grey\n  "Bow", # yew\n]')
    game.post("[pbp shoot]")
    assert '  "Arrow x11", # grey\n  "Bow", # yew\n]' in game.path("robin").read_text()


def test_the_form_shows_a_count_and_merges_it(game):
    with Game.open(game.folder) as opened_game:
        opened = opened_game.sheets.values("robin")
        assert opened["items"] == "Arrow x12\nBow"
        game.post("[pbp shoot]")
        opened_game.sheets.save("robin", opened, {"items": "15 Arrows\nBow"})
    assert game.sheet("robin")["items"] == ["Arrow x14", "Bow"]


def test_what_was_stored_as_one_name_is_no_edit_when_it_is_read_as_several():
    stored, read = ["12 Arrows", "Bow"], ["Arrow"] * 12 + ["Bow"]
    assert merged_list("items", stored, read, stored) == stored
    assert merged_list("items", stored, [*read, "Rope"], ["Bow"]) == ["Bow", "Rope"]


def test_past_the_limit_a_file_loses_nothing_and_a_tag_is_refused(game):
    game.edit("robin", '"Bow"', '"Gold x50000"')
    game.post("[pbp shoot]")
    assert game.sheet("robin")["items"] == ["Arrow x11", "Gold x50000"]
    assert "counts as one thing" in game.run("check").output
    assert "limit of 2,000" in game.gm("[pbp set who=Robin items+=Arrow x999999]")["reply"]
    assert "limit of 2,000" in game.post("[pbp fish mod=999999999]")["reply"]


def test_check_names_a_misspelt_name_in_a_count(tmp_path):
    (tmp_path / "camp.toml").write_text(RULES.replace("items('Arrow')", "items('Arow')"))
    assert "Did you mean Arrow?" in run("check", tmp_path / "camp.toml").output


def test_check_refuses_dice_in_always_and_the_game_plays_on(tmp_path):
    always = 'always = [{ do = "fret" }]\nsequences.fret = [{ when = "luck > 6", say = "Hm." }]\nformulas.luck = "d6"'
    (tmp_path / "camp.toml").write_text(always + RULES)
    checked = run("check", tmp_path / "camp.toml")
    assert checked.exit_code
    assert "line 3" in checked.output
    assert "nobody would see" in checked.output
    assert Playing(tmp_path / "game", tmp_path / "camp.toml").post("[pbp shoot]")["results"]
