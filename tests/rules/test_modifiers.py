"""Conditions, items and arguments that declare what they modify; levels; conditions that end together."""

import html
from fractions import Fraction

import icepool
import pytest

from tests.playing import run
from tests.rules.conftest import assert_verified

TRY = """
[actions.try]
arguments.target = {{ is = "character", optional = true }}
arguments.adv = {{ is = "flag", modifies = [{{ on = "total", advantage = true }}] }}
steps = [{}]
"""
D20 = '{ let = "total", be = "d20", say = "Natural {total.die}." }'


@pytest.fixture
def holding(house):
    """Make a game in which Sigrun has the conditions a, b and so on, each with one modifier."""

    def make(*modifiers, steps=D20):
        named = dict(zip("abc", modifiers, strict=False))
        conditions = "".join(f"{name}.modifies = [{{ {one} }}]\n" for name, one in named.items())
        game = house(f"[conditions]\n{conditions}{TRY.format(steps)}")
        assert game.gm(f'[pbp set who=Sigrun conditions="{", ".join(named)}"]')["problems"] == []
        return game

    return make


def shown(answer):
    assert answer["problems"] == []
    return html.unescape(answer["reply"])


@pytest.mark.parametrize(
    ("modifiers", "faces", "total"),
    [
        (['add = "1d4"', 'add = "-1d6"'], [10, 3, 5], 8),
        (["times = 0.5", "add = 3"], [10], 6),
        (["times = 0.5", "times = 0.5"], [10], 2),
        (['times = 0.5, kind = "x"', 'times = 0.5, kind = "x"'], [10], 5),
        (['add = 1, kind = "x"', 'add = 2, kind = "x"', 'add = -1, kind = "x"'], [10], 11),
        (['add = "d4", kind = "x"', 'add = 3, kind = "x"'], [10, 2], 13),
        (['add = 5, when = "STR > 6"', 'add = "STR", when = "d2 == 2"'], [2, 10], 16),
        (["advantage = true", "advantage = true"], [4, 15], 15),
        (["advantage = true", "advantage = true", "disadvantage = true"], [4], 4),
    ],
)
def test_modifiers_together(holding, modifiers, faces, total):
    game = holding(*(f'on = "try", {one}' for one in modifiers))
    assert game.post("[roll try]", *faces)["results"][0]["total"] == total
    game.post("[roll try]")
    assert_verified(game)


def test_the_working_names_each_and_the_natural_roll_is_the_kept_die(holding):
    game = holding('on = "try", add = "1d4"', 'on = "total", add = -2', 'on = "try", disadvantage = true')
    reply = shown(game.post("[roll try]", 15, 8, 3))
    assert "2d20kl1 ([s]15[/s], 8) [c] + 1d4 (3) [a] − b 2 = " in reply
    assert "Natural 8." in reply


@pytest.mark.parametrize(
    ("formula", "tag", "faces", "total"),
    [
        ("2d6 + d4", "try", [6, 6, 1, 2, 4], 7),
        ("2d20kh1", "try", [7], 7),
        ("2d20kl1", "try", [7, 3], 3),
        ("roll", "try adv", [7], 7),
        ("d(STR)", "try", [5, 2], 2),
    ],
)
def test_disadvantage_on_other_dice(holding, formula, tag, faces, total):
    game = holding('on = "try", disadvantage = true', steps=f'{{ let = "total", be = "{formula}" }}')
    assert game.post(f"[roll {tag}]", *faces)["results"][0]["total"] == total


def test_a_value_is_modified_once(holding):
    steps = '{ let = "try", be = "d20" }, { let = "total", be = "try" }, { let = "total", be = "total + 1" }'
    assert holding('on = "try", add = 2', steps=steps).post("[roll try]", 10)["results"][0]["total"] == 13


def test_modifiers_against_the_holder_on_a_choice_a_formula_and_initiative(holding):
    game = holding('against = "attack", advantage = true', 'on = ["WIS", "armour_class", "initiative"], add = 50')
    assert game.post("[roll attack who=Halvar target=Sigrun]", 3, 19, by="Kestrel_9")["results"][0]["success"] is False
    assert game.post("[roll WIS]", 1)["results"][0]["total"] > 45
    assert game.post("[roll STR]", 1)["results"][0]["total"] == 7
    assert game.gm('[pbp fight who="Sigrun, Halvar"]', 1, 1)["results"][0]["total"] > 45


def test_a_modifier_of_one_action_is_for_no_other_and_only_for_the_one_who_acts(holding):
    steps = f'{D20}, {{ when = "target", who = "target", then = [{{ let = "total", be = "d20" }}] }}'
    game = holding('on = "total", of = "try", add = 50', steps=steps)
    assert "+ a 50" in shown(game.post("[roll try]", 1))
    assert game.post("[roll STR]", 1)["results"][0]["total"] == 7
    assert "+ a 50" not in shown(game.gm("[roll try who=Halvar target=Sigrun]", 1, 1))


def test_odds_agree_with_icepool_and_amend_keeps_each_die(holding):
    game = holding('on = "try", add = "1d4"')
    expected = icepool.d20.pool(2).highest(1).sum() + icepool.d4
    assert Fraction(game.json("odds", "try adv who=Sigrun")["mean"]) == expected.mean()
    first = game.post("[roll try]")["results"][0]
    kept, _, bonus = game.gm(f"[pbp amend {first['number']} adv]")["results"][0]["dice"]
    assert [kept, bonus] == first["dice"]


@pytest.mark.parametrize("does", ["add = 777", 'add = "1d4 + 777"', "times = 777", "advantage = true"])
def test_a_hidden_item_is_named_to_the_gm_alone(house, does):
    game = house(
        f'[kinds.charm]\nmodifies = [{{ on = "try", {does} }}]\n[items.Helmet]\nkind = "charm"{TRY.format(D20)}'
    )
    reply = shown(game.gm("[roll try who=Wolf]")).partition("[/hider]")[0]
    assert ("Helmet" in reply, "777" in reply) == (False, False)
    assert "Helmet" in game.gm("[roll try who=Wolf secret]")["private"]
    assert_verified(game)
    assert "helmet" not in (game.folder / "record.json").read_text("utf-8").lower().partition("secret")[0]


def test_levels(house):
    game = house('[conditions]\ntired = { levels = 3 }\n[actions.toil]\nsteps = [{ add = 2, to = "tired" }]')
    assert "now tired 2" in shown(game.post("[roll toil]"))
    assert "tired 2 → 3" in shown(game.post("[roll toil]"))
    assert "tired 3" in game.run("status").stdout
    assert "no longer tired" in shown(game.gm("[pbp set who=Sigrun tired-=3]"))
    game.gm("[pbp undo 3]")
    assert game.sheet("sigrun")["pbp_condition_levels"] == {"tired": 3}
    game.gm("[pbp set who=Sigrun conditions-=tired][pbp set who=Sigrun conditions+=tired]")
    assert "tired 1 → 3" in shown(game.post("[roll toil]"))


def test_conditions_end_with_their_givers(house):
    game = house(
        '[conditions]\nfocused = {}\nblessed = { ends_with = "focused" }\n[actions.bless]\ntakes = ["target"]\n'
        'steps = [{ give = "focused" }, { give = "blessed", to = "target" }]'
    )
    game.gm("[roll bless who=Sigrun target=Halvar][roll bless who=Sigrun target=Wolf][roll bless who=Eira target=Wolf]")
    game.gm("[pbp set who=Sigrun conditions-=focused]")
    assert (game.sheet("halvar").get("conditions", []), game.sheet("wolf")["conditions"]) == ([], ["blessed"])
    game.gm("[pbp undo 4]")
    assert game.sheet("halvar")["conditions"] == ["blessed"]


@pytest.mark.parametrize(
    ("modifier", "said"),
    [
        ('on = "atack", add = 1', "Did you mean attack?"),
        ('on = "total", of = "atack", add = 1', "Did you mean attack?"),
        ('on = "ac", add = 1', "Modify a formula"),
        ('on = "attack"', "say what it does"),
        ("add = 1", "say what it modifies"),
        ('on = "attack", add = "lukc"', "nothing is called lukc"),
        ('on = "attack", add = "1 / 0"', "divides by zero"),
        ('on = "attack", plus = 1', "plus means nothing here"),
    ],
)
def test_check_names_a_faulty_modifier(tmp_path, modifier, said):
    (tmp_path / "mine.toml").write_text(f'extends = "d20"\n[conditions.odd]\nmodifies = [{{ {modifier} }}]')
    [fault] = run("check", tmp_path / "mine.toml").stderr.splitlines()
    assert ("line 3" in fault, said in fault) == (True, True), fault


def test_steps_called_modifies_are_still_steps(house):
    game = house(
        '[items.Mace]\nmodifies = [{ add = 1, to = "coins" }]\n'
        '[actions.use]\narguments.item = { is = "item" }\nsteps = [{ do = "item.modifies" }]'
    )
    coins = game.sheet("sigrun")["coins"]
    game.post("[roll use Mace]")
    assert game.sheet("sigrun")["coins"] == coins + 1
