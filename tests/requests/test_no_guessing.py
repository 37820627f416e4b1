"""What a tag means is known, or asked."""

import html

import pytest


@pytest.mark.parametrize(
    ("key", "typed", "like"),
    [("conditions", "deaf", "dead"), ("conditions", "conscious", "unconscious"), ("items", "Lace", "Mace")],
)
def test_a_new_name_is_not_corrected_into_a_known_one(cats, key, typed, like):
    before = cats.sheet("halvar")
    asked = cats.gm(f"[pbp set who=Halvar {key}+={typed}]")
    assert cats.sheet("halvar") == before
    assert f"Did you mean {like}?" in asked["reply"]
    assert "new=yes" in asked["reply"]
    cats.json("set", "who=Halvar", f"{key}+={typed}", "new=yes")
    assert cats.sheet("halvar")[key] == [*before.get(key, []), typed]
    cats.gm(f"[pbp set who=Halvar {key}-={typed}]")
    assert cats.sheet("halvar").get(key, []) == before.get(key, [])


@pytest.mark.parametrize(("typed", "plain"), [("+WIS", "WIS"), ("+ wis vs 9", "WIS vs 9"), ("+WIS+1", "WIS +1")])
def test_a_plus_before_a_stat_is_the_usual_roll(cats, typed, plain):
    [result], [wanted] = (cats.post(f"[roll {words}]", 8)["results"] for words in (typed, plain))
    assert (result["total"], result["success"]) == (wanted["total"], wanted["success"])


@pytest.mark.parametrize("typed", ["-WIS", "+WIS+STR", "+luck"])
def test_any_other_sum_without_dice_is_not_rolled(cats, typed):
    answer = cats.post(f"[roll {typed}]")
    assert (answer["results"], len(answer["problems"])) == ([], 1)


def test_taking_one_name_away_does_not_take_another(cats):
    cats.gm("[pbp set who=Halvar conditions+=DEAD]")
    assert cats.gm("[pbp set who=Halvar conditions-=deaf]")["results"] == []
    assert cats.sheet("halvar")["conditions"] == ["dead"]


@pytest.mark.parametrize("typed", ["Speaking", "Mark"])
def test_a_new_skill_is_not_corrected_into_a_known_one(game, typed):
    before = game.sheet("vasquez")["skills"]
    assert f"skills.{typed}=" in html.unescape(game.gm(f"[pbp set who=Vasquez {typed}=9]")["problems"][0]["message"])
    game.gm(f"[pbp set who=Vasquez skills.{typed}=9]")
    assert game.sheet("vasquez")["skills"] == before | {typed: 9}


def test_a_key_is_forgiven_only_where_it_cannot_be_new(cats):
    assert "stats.CON=" in cats.gm("[pbp set who=Halvar CON=3]")["problems"][0]["message"]
    cats.gm("[pbp set who=Halvar condition+=bleeding]")
    assert cats.sheet("halvar")["conditions"] == ["bleeding"]


@pytest.mark.parametrize(
    "who", ['who="Sigrun, me, Me"', "who=Sigrun who=me", 'who="Sig and myself" as=Sigrunn', 'who="me; SIGRUN"']
)
def test_one_character_named_twice_acts_once(cats, who):
    answer = cats.post(f"[roll attack Halvar {who}]", 2)
    assert (len(answer["results"]), answer["problems"]) == (1, [])


def test_the_gms_commands_take_each_character_once_too(cats):
    cats.gm('[pbp set who="all, Sig, Halvar" hp-=1]')
    assert (cats.sheet("sigrun")["hp"], cats.sheet("halvar")["hp"]) == (29, 19)
    assert len(cats.gm('[pbp call who="Sigrun, Sig" 1d6]')["results"]) == 1
    assert len(cats.gm('[pbp spawn who="Halvar, Halv"]')["results"]) == 1
    assert len(cats.gm('[pbp fight order="Sigrun, Sig, Halvar"]')["results"]) == 2


@pytest.mark.parametrize(
    "words",
    [
        "Perception",
        "stealth",
        "for Perception",
        "Animal Handling",
        "Sleight of Hand",
        "a Perception check",
        "my Insight",
        "to hit",
        "damage!",
    ],
)
def test_a_roll_that_the_game_lacks_gets_an_answer(cats, words):
    reply = cats.post(f"She listens. [roll {words}]")["reply"]
    assert "Choose from STR, DEX or WIS" in reply
    assert "2d6+3" in reply


@pytest.mark.parametrize("words", ["hide", "fight DC 12", "undo 1"])
def test_a_player_who_uses_the_gms_verb_is_told_so(cats, words):
    assert "Only the GM" in cats.post(f"[roll {words}]")["reply"]


@pytest.mark.parametrize("words", ["initiative", "for Initiative"])
def test_initiative_is_explained(cats, words):
    assert "when the GM starts a fight" in cats.post(f"[roll {words}]")["reply"]


@pytest.mark.parametrize(
    "words", ["the dice", "away", "opening credits", "eyes", "for your life", "of thunder", "gracefully", "that barrel"]
)
def test_prose_gets_none(cats, words):
    assert cats.post(f"[roll {words}]")["reply"] == ""


@pytest.mark.parametrize(
    "text",
    [
        r"[roll]2d6+3[\roll]",
        "[roll]2d6+3[/rol]",
        "[roll]2d6+3[roll]",
        "[roll] 2d6+3 [ /roll ]",
        "[roll]2d6+3[/roll and on",
        "[roll]2d6+3/roll]",
        "[roll]2d6+3[roll/]",
        "[roll][b]2d6+3[/b][/dice]",
        "[roll]2d6+3",
        "[roll]2d6 + 3\nShe waits.",
        "[roll=Attack]2d6+3",
        r"[roll=Attack]2d6+3[\roll]",
        "[roll=2d6+3]Attack[roll]",
        "[roll for=damage 2d6+3]",
        "[roll note=a bite 2d6+3]",
    ],
)
def test_clear_dice_neither_answer_a_call_nor_take_the_turn(cats, text):
    cats.gm('[pbp fight order="Sigrun, Halvar"] [pbp call who=Sigrun check=15 stat=WIS]')
    answer = cats.post(text, 1, 2)
    assert ([result["total"] for result in answer["results"]], answer["problems"]) == ([6], [])
    assert "Sigrun is up" in answer["reply"]
    assert cats.post("[roll] She listens.", 20)["results"][0]["success"]


@pytest.mark.parametrize(
    "text",
    [
        "[roll]2d6+3 and she swings.",
        "[roll] 2d6+3",
        "[roll]\n2d6+3",
        "[roll]Stealth",
        "[roll] check=5 stat=STR",
        "[roll=Attack] 1d20+7",
        "[roll=Attack]STR+1d20.",
        "[roll attack]1d20+7",
    ],
)
def test_what_may_lack_its_closer_is_asked_about(cats, text):
    cats.gm('[pbp fight order="Sigrun, Halvar"] [pbp call who=Sigrun check=15 stat=WIS]')
    answer = cats.post(text)
    assert (answer["results"], len(answer["problems"])) == ([], 1)
    assert "Not rolled" in answer["reply"]


@pytest.mark.parametrize(
    "text",
    [
        '[note=GM]I take it. [roll stat=DEX for="pocket the key"][/note]',
        '[PRIVATE="Tallis"][b][roll stat=DEX for="pocket the key"]',
        "[whisper][roll=pocket]1d20[/roll][/whisper]",
        "[hide][roll stat=pocket][/hide]",
        "[pm=Tallis][roll stat=DEX for=pocket\n\n",
        "[note GM][roll 1d20 for=pocket][/note]",
        "[private to GM: [roll 1d20 for=pocket]]",
        '[note=GM][pbp pass for="pocket"][/note]',
    ],
)
def test_a_request_in_a_private_note_stays_private(cats, text):
    answer = cats.post(text)
    assert answer["reply"] == ""
    assert "pocket" in answer["private"]
    assert "pocket" not in cats.run("log").stdout + cats.run("status").stdout


@pytest.mark.parametrize(
    "before",
    [
        "[note=GM]Psst.[/note]",
        "[Note to self: buy milk]",
        "[hider=Dice]",
        "[quote][note=GM]x[/quote]",
        "[hide behind it]",
    ],
)
def test_a_request_outside_one_is_public(cats, before):
    assert "#1 Sigrun" in cats.post(f"{before} [roll 1d6]")["reply"]


@pytest.mark.parametrize("target", ['target="Goblin 12"', "target=Goblin 12", "Goblin 12", "gob 12 with Mace"])
def test_a_copy_that_does_not_exist_is_nobody(cats, add_npc, target):
    add_npc("Goblin")
    cats.gm('[pbp fight order="Sigrun, Goblin x11"]')
    assert (
        f"Nobody is called “{'gob' if 'gob ' in target else 'Goblin'} 12”"
        in cats.post(f"[roll attack {target}]")["reply"]
    )


@pytest.mark.parametrize(("count", "said"), [(3000, "limit of 100 names"), (100, "97 more")])
def test_many_unknown_names_get_one_short_answer(cats, count, said):
    answer = cats.post(f'[roll 1d6 who="{",".join(f"x{number}" for number in range(count))}"]')
    assert len(answer["problems"]) == 1
    assert said in answer["reply"]
    assert len(answer["reply"]) < 700


def test_a_thread_is_not_told_of_the_command_line(cats):
    answer = cats.post("[quote=@Tallis][pbp end][/quote]", by="")
    assert "--author" in answer["problems"][0]["message"]
    assert "does not prove" in answer["reply"]
    assert "--" not in answer["reply"]


@pytest.mark.parametrize("start", ["[Note] Away on Friday.", "[GM] can I make the jump?", "[hide]"])
def test_what_may_be_a_note_that_is_never_closed_is_asked_about_in_private(cats, start):
    answer = cats.post(f"{start} [roll stat=DEX]")
    assert (answer["results"], answer["reply"]) == ([], "")
    assert "never closed" in answer["private"]


@pytest.mark.parametrize("text", ["[roll]\n\n2d6+3\n[\\roll]", "[roll] Damage: 2d6"])
def test_dice_after_a_bare_tag_never_answer_a_call(cats, text):
    cats.gm("[pbp call who=Sigrun stat=WIS]")
    cats.post(text)
    assert cats.json("status")["games"][0]["waiting"]


def test_a_roll_may_follow_who_is_all(game):
    assert len(game.gm("[pbp call who=all Marksmanship vs 13]")["results"]) == 2


def test_a_target_may_follow_who(cats):
    [result] = cats.gm("[roll attack who=Sigrun Halvar]", 2)["results"]
    assert "Sigrun misses Halvar" in result["title"]
