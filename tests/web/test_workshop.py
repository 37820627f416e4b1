"""The workshop by its forms alone. test_workshop_browser.py has what needs a script."""

import pytest

from pbp.game import Game, change_settings, shipped_rules
from pbp.web.pages.workshop import TITLES
from tests.web.visitor import entries

STEPS = [title for step, title in TITLES.items() if step != "finish"]


def begin(serve, start=""):
    return serve().get("/new").press("Write my rules", {"start": start})


def rule_file(game):
    with Game.open(game.folder) as opened:
        return opened.rules.files[0]


def ask(gm, part, typed=None):
    """Send the form as the page's script does, and stay on the page."""
    url, html = gm.url, gm.html
    _, data = gm.filled("Stats", typed)
    answer = gm.ask(f"workshop/{part}", data).text
    gm.url, gm.page = url, type(gm.page)(html)
    return answer


@pytest.mark.parametrize("start", ["", *shipped_rules()])
def test_going_through_every_page_changes_nothing_in_any_shipped_rules(serve, start):
    gm = begin(serve, start)
    text = gm.value("base")
    for title in [*STEPS[1:], STEPS[0]]:
        gm.press(title)
        assert (gm.status, gm.all(".error:not([hidden])"), gm.all("[aria-current=step]")) == (200, [], [title])
    assert gm.value("base") == text
    assert not start or text == shipped_rules()[start].read_text()


def test_a_column_that_a_roll_would_pass_over_stops_no_step_but_keeps_the_rules_out_of_play(serve):
    gm = begin(serve).press("Weapons and items")
    ring = {"others.columns.c0": "Wits", "others.rows.n0.name": "Ring", "others.rows.n0.cells.c0": "1"}
    gm.press("Rolls", ring).press("Stats", {"rolls.a0.value": "Wits"})
    assert gm.all("[aria-current=step]") == ["Stats"]
    gm.press("Use these rules")
    assert "“wits bonus”" in gm.text
    assert not {"The rules are in order.", "Use these rules"}.intersection(gm.all(".message, button"))


def test_a_draft_outlasts_the_page_and_is_gone_once_it_is_a_game(serve, tmp_path):
    gm = begin(serve)
    assert "Grit" in ask(gm, "sample", {"groups.g0.names": "Grit"})
    ask(gm, "odds", {"name": "Tin Stars", "groups.g0.names": "Grit"})
    gm = serve().get("/new")
    gm.get(gm.page.css_first(".own-game a").attributes["href"])
    assert gm.value("groups.g0.names") == "Grit"
    gm.press("Use these rules").press("Make the game", {"gm": "Tallis", "folder": str(tmp_path / "stars")})
    assert gm.all("h1") == ["Tin Stars"]
    assert "Grit" in (tmp_path / "stars/rules.toml").read_text()
    assert not gm.get("/new").all(".own-game a")


def test_a_slip_keeps_all_that_was_typed(serve):
    rows = {"values.rows.n1.name": "Mana", "values.rows.n1.cells.default": "lots"}
    gm = begin(serve).press("Rolls", {"groups.g0.names": "Grit"} | rows)
    assert gm.all(".fault") == ["“lots” must be a whole number."]
    assert (gm.value("groups.g0.names"), gm.value("values.rows.n1.name")) == ("Grit", "Mana")
    assert "stat=Grit" in gm.press("Rolls", {"values.rows.n1.cells.default": "3"}).html


def test_an_older_tab_does_not_undo_a_newer_one(serve):
    gm = begin(serve)
    older = gm.filled("Rolls", {"name": "Older"})
    gm.press("Rolls", {"name": "Newer"})
    assert "changed in another tab" in gm.get(*older).text
    assert gm.value("name") == "Newer"


def test_a_tab_that_only_looks_takes_nothing_from_one_that_types(serve):
    gm = begin(serve)
    address = gm.url
    looking = [gm.get(address).filled(title) for title in ("Conditions", "Tables")]
    gm.get(address)
    typing = gm.filled("Rolls", {"name": "Typed more"})
    page = gm.page
    gm.get(*looking[0])
    gm.page, gm.url = page, address
    ask(gm, "odds", {"name": "Typed"})
    assert gm.get(*looking[1]).all(".error:not([hidden])") == []
    assert gm.get(address).value("name") == "Typed"
    assert gm.get(*typing).all(".error:not([hidden])") == []
    assert gm.get(address).value("name") == "Typed more"


def test_a_slip_keeps_what_was_typed_after_some_of_it_was_stored(serve):
    gm = begin(serve)
    ask(gm, "odds", {"name": "First"})
    gm.press("Rolls", {"name": "Second", "groups.g0.max": "lots"})
    assert (gm.value("name"), gm.value("groups.g0.max")) == ("Second", "lots")
    assert gm.press("Rolls", {"groups.g0.max": "9"}).press("Stats").value("name") == "Second"


def test_a_tab_from_before_a_discard_does_not_undo_what_was_typed_after_it(serve, new_game):
    gm = serve(new_game("2d6")).get("/games/game/workshop").press("Rolls", {"name": "Old"})
    older = gm.press("Stats").filled("Rolls", {"about": "More"})
    gm.press("Discard").get("workshop").press("Rolls", {"name": "New"})
    assert "changed in another tab" in gm.get(*older).text
    assert gm.value("name") == "New"


def test_a_mended_slip_is_not_marked_after_a_reload(serve):
    gm = begin(serve).press("Rolls", {"groups.g0.max": "lots"})
    ask(gm, "odds", {"groups.g0.max": "9"})
    assert (gm.get(gm.url).value("groups.g0.max"), gm.all(".fault, .error:not([hidden])")) == ("9", [])


def test_rules_with_a_fault_cannot_become_a_game(serve):
    gm = begin(serve).press("Rolls").press("Use these rules", {"rolls.a0.value": "Agilty"})
    assert "Check: nothing is called Agilty. Did you mean Agility?" in gm.text
    assert "Use these rules" not in gm.all("button")
    assert gm.press("Go to “Rolls”").value("rolls.a0.value") == "Agilty"


def test_broken_text_is_kept_and_its_line_is_named(serve):
    gm = begin(serve).press("As text").press("Stats", {"text": 'name = "x"\nhealth = hp\n'})
    assert (gm.all("[aria-current=step]"), gm.all("#faults button")) == (["As text"], ["Line 2"])


def test_users_names_stay_text(serve):
    gm = begin(serve).press("Sample characters", {"name": "<i>x</i>", "groups.g0.names": "<b>Grit"})
    gm.press("Who wins?", {"cast.rows.r0.name": "<script>"})
    assert not gm.page.css("main i, main td b, main script:not([src])")


def test_a_change_in_mid_game_asks_about_the_sheets_and_touches_no_ledger_before(serve, new_game):
    game = new_game("d20")
    gm = serve(game).get("/games/game/workshop")
    names = {"groups.g0.names": "STR, Speed, CON, INT, WIS, CHA"}
    assert "Brannoch" in ask(gm, "sample", names)
    gm.press("Save the rules", names)
    assert "The rules no longer have DEX" in gm.all("h2")
    assert (entries(game), rule_file(game).path.name) == ([], "d20.toml")
    assert gm.press("Save the rules and the sheets").all(".fault") == ["Choose what becomes of it."]
    gm.press("Save the rules and the sheets", {"mend.lost/abilities.DEX/": "abilities.Speed"})
    assert 'initiative = "d20 + Speed"' in rule_file(game).text
    assert gm.get("sheet?who=goblin").value("value.abilities.Speed") == "2"
    assert "Speed" in gm.get("workshop").value("groups.g0.names")


def test_a_name_that_is_used_anew_on_a_later_visit_is_asked_about(serve, new_game):
    game = new_game("d20")
    gm = serve(game).get("/games/game/workshop?step=items")
    gm.press("Stats", {"weapons.rows.r2.name": "Blade"}).press("Weapons and items")
    ask(gm, "odds", {"weapons.rows.r2.name": "Sabre"})
    gm.get(gm.url).press("Save the rules", {"weapons.rows.n1.name": "Sword", "weapons.rows.n1.cells.c0": "1d6"})
    assert "Sword in items has a new name, and something else has its old one" in gm.all("h2")
    gm.press("Save the rules and the sheets", {"mend.unlisted/items/Sword": "Sabre"})
    assert game.sheet("brannoch")["items"] == ["Sabre"]


def test_the_review_shows_each_value_that_no_longer_fits_and_a_new_usual_one(serve, new_game):
    game = new_game("d20")
    gm = serve(game).get("/games/game/workshop")
    gm.press("Save the rules", {"groups.g0.min": "0", "values.rows.r1.cells.default": "3"})
    assert "This holds up Brannoch (-1), Goblin (-1)." in gm.text
    assert "The usual value of proficiency goes from 2 to 3" in gm.all("h2")
    gm.press("Save the rules and the sheets", {"mend.nearest": "yes", "mend.usual/proficiency/": "="})
    assert (game.sheet("goblin")["abilities"]["CHA"], game.sheet("goblin")["proficiency"]) == (0, 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them_are_changed_in_their_own_way(serve, new_game, encoding):
    game = new_game("2d6")
    path, sheet = game.folder / "mine.toml", game.folder / "sheets/juniper.toml"
    path.write_text(f"# Café\n{shipped_rules()['2d6'].read_text().rstrip()}", encoding, newline="\r\n")
    sheet.write_text(f"# Café\n{sheet.read_text()}", encoding, newline="\r\n")
    change_settings(game.folder, {"rules": "mine.toml"})
    before = [file.read_bytes().decode(encoding) for file in (path, sheet)]
    gm = (
        serve(game).get("/games/game/workshop").press("Save the rules", {"groups.g0.names": "Bold, Swift, Sharp, Warm"})
    )
    gm.press("Save the rules and the sheets", {"mend.lost/stats.Quick/": "stats.Swift"})
    for file, text in zip((path, sheet), before, strict=True):
        lines = file.read_bytes().decode(encoding).rstrip().split("\r\n")
        wanted = text.replace("Quick", "Swift").rstrip().split("\r\n")
        assert [line for line in lines if not line.startswith("# pbp: entry")] == wanted


def test_the_text_editor_asks_about_the_sheets_too_and_going_back_keeps_the_text(serve, new_game):
    game = new_game("d20")
    gm = serve(game).get("/games/game/file?part=rules")
    gm.press("Save", {"text": gm.value("text").replace("Dagger", "Knife")})
    assert gm.all("h2") == ["The rules no longer have Dagger in items"]
    assert "Knife" in gm.get(gm.page.css_first(".buttons a").attributes["href"]).value("text")
    gm.press("Save").press("Save the rules and the sheets", {"mend.unlisted/items/Dagger": "Knife"})
    assert "Knife" in (game.folder / "sheets/goblin.toml").read_text()


def test_a_page_that_was_open_does_not_undo_what_was_saved_meanwhile(serve, new_game):
    game = new_game("2d6")
    gm = serve(game).get("/games/game/workshop")
    older = gm.filled("Save the rules", {"name": "Older"})
    gm.get("file?part=rules").press("Save", {"text": gm.value("text").replace('"2d6"', '"Saved"')})
    assert "changed while you edited" in gm.get(*older).text
    assert 'name = "Saved"' in rule_file(game).text


def test_a_draft_does_not_undo_what_was_saved_meanwhile(serve, new_game):
    game = new_game("2d6")
    gm = serve(game).get("/games/game/workshop").press("Rolls", {"name": "Draft"})
    gm.get("file?part=rules").press("Save", {"text": gm.value("text").replace('"2d6"', '"Saved"')})
    assert "have changed since you began" in gm.get("workshop").text
    assert "changed while you edited" in gm.press("Save the rules").text
    assert gm.press("Discard").get("workshop").value("name") == "Saved"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_looking_leaves_no_draft_to_hide_a_later_edit(serve, new_game, line_end):
    game = new_game("2d6")
    path, text = game.folder / "mine.toml", shipped_rules()["2d6"].read_text()
    path.write_text(text, newline=line_end)
    change_settings(game.folder, {"rules": "mine.toml"})
    gm = serve(game).get("/games/game/workshop").press("Rolls")
    path.write_text(text.replace('"2d6"', '"Edited"', 1), newline=line_end)
    assert gm.get("/games/game/workshop").value("name") == "Edited"
