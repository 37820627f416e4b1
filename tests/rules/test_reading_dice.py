"""Reading a roll several ways, and dice as the value of an argument or on a sheet."""

from fractions import Fraction

import icepool
import pytest

from tests.rules.conftest import assert_verified

POOL = (
    '[actions.try]\narguments.target = {{ is = "character", optional = true }}\n'
    'steps = [{{ let = "pool", be = "{}" }}, {{ let = "total", be = "{}" }}]'
)
BITE = (
    '[sheet]\nbite = { is = "dice", default = "1d4", hidden = true }\n'
    '[actions.maul]\nsteps = [{ let = "total", be = "bite" }]\n'
)


def total(answer):
    assert answer["problems"] == []
    return answer["results"][0]["total"]


@pytest.mark.parametrize(
    ("pool", "reading", "faces", "wanted"),
    [
        ("4d6", "pool.highest * 10 + pool.lowest", [2, 5, 5, 3], 52),
        ("4d6", "pool.matches", [2, 5, 5, 3], 2),
        ("2d6 + d8 + 3", "count(pool.dice >= STR)", [6, 5, 8], 2),
        ("3d6kl2", "pool.highest", [1, 6, 2], 2),
        ("2d6!", "count(pool.dice)", [6, 1, 2], 3),
        ("(d4)d6", "pool.lowest", [1, 5], 5),
        ("(d8, d6)kh1", "pool.lowest", [7, 2], 7),
        ("2d6", "6 in pool.dice", [6, 1], 1),
        ("(0)d6", "pool.highest + count(pool.dice == 1)", [], 0),
    ],
)
def test_readings(house, pool, reading, faces, wanted):
    assert total(house(POOL.format(pool, reading)).post("[roll try]", *faces)) == wanted


def test_odds_of_a_reading_agree_with_icepool(house):
    odds = house(POOL.format("4d6", "pool.matches")).json("odds", "try who=Sigrun")
    assert Fraction(odds["mean"]) == icepool.d6.pool(4).largest_count().mean()


def test_a_long_repeat_is_not_taken_for_an_explosion(house):
    game = house("""[actions.try]
steps = [
  { let = "total", be = 0 },
  { repeat = 50, until = "r == 1", then = [{ let = "r", be = "d2" }, { let = "total", be = "total + r - 1" }] },
]""")
    odds = game.json("odds", "try who=Sigrun")
    assert (odds["method"], odds["max"]) == ("exact", 50)


def test_a_property_called_dice_is_still_a_property(house):
    game = house(
        '[items]\nMace = { dice = 3, highest = 4 }\n[actions.try]\narguments.item = { is = "item" }\n'
        'steps = [{ let = "bag", be = "items" }, { let = "total", be = "item.highest + bag.dice" }]'
    )
    assert total(game.post("[roll try Mace]")) == 7


def test_a_hidden_target_stays_hidden(house):
    game = house(POOL.format("2d20cs>=(target.ac)f1", "pool"))
    answer = game.post("[roll try target=Wolf]", 15, 3)
    assert total(answer) == 1
    assert "2d20 (15, 3) counted against ?" in answer["reply"]
    assert ">=12" not in answer["reply"]


def test_typed_pools(cats):
    assert total(cats.post("[roll 4d10cs>=(STR)]", 6, 5, 10, 1)) == 2
    assert total(cats.post("[roll 4d10cs>=6f1]", 6, 5, 10, 1)) == 1


@pytest.mark.parametrize(
    ("tag", "wanted"),
    [("STR mod=1d4", 19), ("STR mod=-1d4", 13), ("mod=1d4 + 1 stat=STR", 20), ("d20 mod=1d4", 13), ("d20 mod-=d4", 7)],
)
def test_a_bonus_may_be_dice(cats, tag, wanted):
    assert total(cats.post(f"[roll {tag}]", 10, 3)) == wanted


def test_an_arguments_dice_are_thrown_once_and_are_not_the_natural_roll(house):
    game = house(
        '[actions.try]\ntakes = ["mod"]\n'
        'steps = [{ let = "total", be = "mod + d20 + mod", say = "Natural {total.die}, mod {mod}." }]'
    )
    answer = game.post("[roll try mod=1d4]", 3, 20)
    assert total(answer) == 26
    assert "Natural 20, mod 3." in answer["reply"]


@pytest.mark.parametrize(
    "tag", ["STR check=1d6", "d20 check=1d6", "d20 times=1d4", "STR mod=d4+hp", "d20 mod=d4[\\q]", "STR mod=d4/0"]
)
def test_dice_are_refused_where_they_cannot_stand(cats, tag):
    assert "must be a whole number" in cats.post(f"[roll {tag}]")["reply"]


def test_too_many_dice_in_a_tag_are_no_fault_of_the_rules(cats):
    assert "mod= cannot be rolled. That takes more than the limit" in cats.post("[roll STR mod=1000d6]")["reply"]


def test_amend_keeps_the_dice_and_verify_accepts_them(house):
    game = house(BITE + POOL.format("9d20cs>=(target.ac)f1", "pool + pool.highest"))
    first = game.post("[roll STR mod=1d4]")["results"][0]
    amended = game.gm(f"[pbp amend {first['number']} stat=DEX]")["results"][0]
    assert amended["dice"] == first["dice"]
    assert game.post("[roll 30d4cs>=(STR/2)f1][roll try target=Wolf][roll maul][roll d6+bite]")["problems"] == []
    assert_verified(game)


def test_a_sheets_dice(house):
    game = house(BITE + '[actions.grow]\nsteps = [{ set = "bite", to = "\'2d8\'" }]')
    assert total(game.post("[roll maul]", 3)) == 3
    game.post("[roll grow]")
    assert "2d8 (3, 8)" in game.post("[roll bite+1d2]", 3, 8, 1)["reply"]
    assert "must be dice" in game.gm("[pbp set who=Sigrun bite=teeth]")["reply"]
    game.gm("[pbp set who=Wolf bite=1d6+77 secret]")
    assert "77" not in game.gm("[roll maul who=Wolf]", 2)["reply"].split("[/hider]")[0]


@pytest.mark.parametrize("value", [True, False])
def test_a_step_sets_a_flag(house, value):
    game = house(
        f'[sheet]\nrested = {{ is = "flag", default = {str(not value).lower()} }}\n'
        f'[actions.nap]\nsteps = [{{ set = "rested", to = {str(value).lower()} }}]'
    )
    game.post("[roll nap]")
    assert game.sheet("sigrun")["rested"] is value
