import json

import pytest
import tomli
from hypothesis import given, strategies as st

from pbp.errors import FileError, PbpError
from pbp.game import (
    FieldErrors,
    Game,
    Post,
    RuleChange,
    change_settings,
    check_house_rules,
    load_rules,
    shipped_rules,
    version_of,
)
from pbp.game.editing import rule_changes
from pbp.game.editing.toml_text import rewritten, rewritten_and_parsed
from tests.game.rule_changing import change_of, do, files


@pytest.fixture
def game(new_game):
    return new_game("d20")


def test_a_stat_is_renamed_on_every_sheet_and_play_goes_on(game):
    do(game, "attack who=Brannoch target=Goblin", [15, 2])
    change = change_of(game, ("STR", "Might"), ('Strength = "Might", ', ""))
    in_saves, lost, *needed = change.review().breakages
    assert (lost.label, lost.characters, list(lost.successors.values())) == ("STR", ["Brannoch", "Goblin"], ["Might"])
    assert [one.label for one in needed] == ["Might"]
    change.save({lost.id: "abilities.Might", in_saves.id: "Might"})
    assert game.sheet("brannoch")["saves"] == ["Might", "CON"]
    assert game.sheet("goblin")["abilities"]["Might"] == -1
    assert game.sheet("goblin")["hp"] == 4
    assert "# An example" in (game.folder / "sheets/goblin.toml").read_text()
    assert do(game, "Might who=Brannoch", [10]).total == 13
    assert "Might" not in shipped_rules()["d20"].read_text()


def test_a_new_value_is_filled_in_and_one_out_of_range_is_mended(game):
    change = change_of(game, ("proficiency = { default = 2 }", "proficiency = { default = 2 }\nluck = { max = 5 }"))
    [needed] = change.review().breakages
    with pytest.raises(FieldErrors) as refusal:
        change.save({needed.id: "9"})
    assert "at most 5" in refusal.value.faults[needed.id]
    change.save({needed.id: "4"})
    assert [game.sheet(name)["luck"] for name in ("brannoch", "goblin")] == [4, 4]

    change = change_of(game, ("luck = { max = 5 }", "luck = { max = 3 }"))
    [unfit] = change.review().breakages
    with pytest.raises(FieldErrors):
        change.save({})
    change.save({unfit.id: "3"})
    assert game.sheet("goblin")["luck"] == 3


def test_an_item_is_renamed_in_what_characters_carry(game):
    change = change_of(game, ("Sword", "Sabre"))
    [unlisted] = change.review().breakages
    change.save({unlisted.id: "Sabre"})
    assert game.sheet("brannoch")["items"] == ["Sabre"]
    assert do(game, "attack who=Brannoch target=Goblin", [15, 2]).heading == "Sabre"


def test_a_renamed_condition_keeps_its_timer_and_earlier_entries_can_still_be_undone(game):
    change_of(game, ("[arguments]", "[conditions.dazed]\nturns = 3\n\n[arguments]")).save({})
    do(game, "attack who=Brannoch target=Goblin", [15, 2])
    do(game, "set who=Goblin conditions+=dazed")
    change = change_of(game, ("dazed", "stunned"), ("Sword", "Sabre"))
    change.save({one.id: next(iter(one.successors)) for one in change.review().breakages})
    assert (game.sheet("goblin")["conditions"], game.sheet("goblin")["turns_left"]) == (["stunned"], {"stunned": 3})
    do(game, "undo 1")
    assert game.sheet("goblin")["hp"] == 9


def test_what_becomes_of_a_lost_value_is_never_guessed(game):
    before = files(game)
    with pytest.raises(FieldErrors):
        change_of(game, ("WIS", "Sense")).save({})
    assert files(game) == before


@pytest.mark.parametrize(
    "broken", [("d20 + DEX", "d20 + Dex2"), ("[items]", "[items"), ("roll + ability", "roll / 0 + ability")]
)
def test_rules_with_a_fault_are_never_put_into_play(game, broken):
    before = files(game)
    change = change_of(game, broken)
    assert change.review().faults
    with pytest.raises(PbpError, match="never put into play"):
        change.save({})
    assert files(game) == before


def test_broken_examples_and_house_rules_are_named_and_taken_out(new_game):
    game = new_game("2d6")
    change_settings(game.folder, {"settings.full_from": 11, "settings.partial_from": 8})
    change = change_of(game, ("full_from", "strong_from"), ("2d6 + stat", "3d6 + stat"))
    review = change.review()
    assert review.house_rules == ["full_from"]
    assert "A miss, a partial success and a full one" in review.examples[0].fault
    change.save({})
    assert do(game, "Sharp who=Juniper", [1, 3, 3]).success is False


def test_a_held_roll_whose_action_is_gone_is_named_and_holds_nothing_up(game):
    do(game, 'fight who="Goblin, Brannoch"', [20, 1])
    with Game.open(game.folder) as opened:
        opened.resolve(Post(text="[roll attack target=Goblin]", author="Ravenmoor", id="1"))
    change = change_of(game, ("actions.attack", "actions.strike"), ('"attack target', '"strike target'))
    assert change.review().stranded == ["Brannoch: attack"]
    change.save({})
    with Game.open(game.folder) as opened:
        assert len(opened.forms.fighters()) == 2
        assert "The rules no longer have attack" in opened.command("next").reply


def test_settings_under_which_no_roll_works_are_refused(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text(shipped_rules()["2d6"].read_text().replace("2d6 + stat", "2d6 / partial_from + stat"))
    check_house_rules(load_rules(path), {"settings.partial_from": 2})
    with pytest.raises(PbpError, match="have a fault"):
        check_house_rules(load_rules(path), {"settings.partial_from": 0})


def test_game_toml_that_names_other_rules_is_reviewed_too(game):
    path = game.folder / "game.toml"
    change = RuleChange(game.folder, path, path.read_text().replace('"d20"', '"2d6"'), version_of(path))
    assert "HP" in [one.label for one in change.review().breakages]


def test_an_older_copy_does_not_undo_a_newer_one(game):
    older = change_of(game, ("1d12", "2d6"))
    change_of(game, ("1d12", "3d4")).save({})
    with pytest.raises(PbpError, match="changed while you edited"):
        older.save({})


def test_a_file_that_cannot_be_written_leaves_all_as_it_was(game, monkeypatch):
    change = change_of(game, ("Sword", "Sabre"))
    [unlisted] = change.review().breakages
    before, write_text = files(game), rule_changes.write_text

    def fail_last(path, text):
        if path.name == "game.toml":
            raise FileError(path, "cannot be written")
        write_text(path, text)

    monkeypatch.setattr(rule_changes, "write_text", fail_last)
    with pytest.raises(FileError):
        change.save({unlisted.id: "Sabre"})
    assert files(game) == before


def test_comments_outlast_what_stood_below_them():
    text = "# stamp\nold = 1\n[items]\n# Blades\nAxe = 1  # heavy\n[actions.hit]\n# Why\nsteps = []"
    after = {"items": {"War axe": 2}, "actions": {"strike": {"steps": []}}}
    wanted = '# stamp\n[items]\n# Blades\n"War axe" = 2  # heavy\n[actions.strike]\n# Why\nsteps = []\n'
    assert rewritten(text, tomli.loads(text), after) == wanted


KEYS = st.sampled_from(["new", "two words", "7", "2-5", 'qu"ote', "é", "a.b"])
VALUES = st.recursive(
    st.integers(-5, 5) | st.text(max_size=5) | st.lists(st.text(max_size=3), max_size=2),
    lambda inner: (
        st.dictionaries(KEYS, inner, max_size=3) | st.lists(st.dictionaries(KEYS, inner, max_size=2), max_size=2)
    ),
    max_leaves=6,
)


@given(st.sampled_from(sorted(shipped_rules())), st.data())
def test_a_rewritten_text_says_just_what_was_asked(name, data):
    text = shipped_rules()[name].read_text()
    after = tomli.loads(text)
    for _ in range(data.draw(st.integers(1, 4))):
        table = after
        while (inner := [one for one in table.values() if isinstance(one, dict)]) and data.draw(st.integers(0, 3)):
            table = data.draw(st.sampled_from(inner))
        key = data.draw(st.sampled_from(sorted(table)) | KEYS if table else KEYS)
        if data.draw(st.booleans()):
            table.pop(key, None)
        else:
            table[key] = data.draw(VALUES)
    new_text, table = rewritten_and_parsed(text, tomli.loads(text), after, {})
    assert tomli.loads(new_text) == after
    # The order of the keys goes into the rules' version.
    assert repr(table) == repr(tomli.loads(new_text))


MEMBERS = st.text(alphabet="a#,]\"'\n ", max_size=4) | st.lists(st.integers(0, 2), max_size=2)


@given(st.lists(MEMBERS, min_size=1, max_size=4), st.lists(MEMBERS, max_size=4), st.sampled_from(["", ","]))
def test_a_list_with_comments_in_it_says_just_what_was_asked(before, after, last_comma):
    members = ",  # beside, ]\n# above\n".join(map(json.dumps, before))
    text = f'list = [  # first "\n{members}{last_comma}  # beside\n# last\n]\n'
    new_text = rewritten(text, {"list": before}, {"list": after})
    assert tomli.loads(new_text) == {"list": after}
    assert ("# first" in new_text, new_text.count("# above"), "# last" in new_text) == (True, len(before) - 1, True)
