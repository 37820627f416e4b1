import re

import pytest
from playwright.sync_api import expect

from tests.web.browser_user import BrowserUser
from tests.web.test_browser import copied_reply, press, visit
from tests.web.test_workshop import STEPS, rule_file
from tests.web.visitor import entries


def begin(page, gm, start="scratch"):
    page.goto(gm.address)
    page.get_by_label("starting from").select_option(label=start)
    with page.expect_navigation():
        press(page, "Write my rules")


def go(page, title):
    press(page.get_by_role("navigation", name="Parts of the rules"), title)
    expect(page.locator("[aria-current=step]")).to_have_text(title)
    page.wait_for_load_state()


def paste(page, cell, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    cell.focus()
    page.keyboard.press("Control+V")


def cells(grid):
    return [[cell.input_value() for cell in row.locator("input").all()] for row in grid.locator("tr").all()]


def test_from_nothing_to_a_right_first_reply(serve, page, tmp_path):
    begin(page, serve(vacant=tmp_path))
    sample, odds = page.locator("#sample"), page.locator("#odds")
    page.get_by_label("What the rules are called").fill("Ashfall")
    page.get_by_label("The names of the stats").fill("Attack, Defense")
    expect(sample).to_contain_text("d20 (9) + Attack 4")
    go(page, "Rolls")
    press(page, "+ An attack")
    attack = page.locator("#last")
    attack.get_by_role("textbox", name="Plus").fill("Attack")
    attack.get_by_label("Reach their defence").check()
    attack.get_by_label("The number to reach").fill("10")
    for word in ("target's …", "Defense"):
        press(attack, word)
    expect(attack.get_by_label("The number to reach")).to_have_value("10 + target's Defense")
    attack.get_by_label("Critical success on a natural").fill("20")
    attack.get_by_role("textbox", name="How much").fill("weapon's damage")
    # d20 + 4 against 12.
    expect(odds).to_contain_text("65%success")
    expect(odds).to_contain_text("5% critical success")
    expect(odds.locator(".short")).to_have_count(7)
    go(page, "Health and turns")
    page.get_by_label("Full health is").fill("30")
    go(page, "Weapons and items")
    paste(page, page.get_by_label("Weapon", exact=True).first, "Name\tDamage\r\nClub\t7\r\n")
    expect(sample).to_contain_text("Bandit: HP 30 → 23")
    press(page, "Keep this as an example")
    expect(page.get_by_text("Kept.")).to_be_visible()
    press(page, "Use these rules")
    page.get_by_label("Your name on the forum").fill("Tallis")
    page.get_by_label("Add example characters").check()
    press(page, "Make the game")
    page.get_by_role("link", name="Paste a post").click()
    page.get_by_label("The post, or its address").fill("She swings. [roll attack target=Bandit mod=50 who=Hero]")
    press(page, "Find the requests")
    press(page, "Roll")
    assert re.search(r"Hero hits Bandit for 7: \d+ vs 12.*Bandit: HP 30 → 23", copied_reply(page), re.DOTALL)
    assert "[[examples]]" in (tmp_path / "rules.toml").read_text()


def test_only_the_questions_that_apply_are_asked_and_a_slip_is_marked_as_it_is_typed(serve, page):
    begin(page, serve())
    go(page, "Rolls")
    expect(page.get_by_label("A die succeeds on at least")).to_be_hidden()
    page.get_by_label("A dice pool").check()
    expect(page.locator("#sample")).to_contain_text("4d6cs>=5")
    expect(page.get_by_label("Critical success on a natural")).to_be_hidden()
    page.get_by_label("A die succeeds on at least").fill("9")
    expect(page.get_by_label("A die succeeds on at least")).to_have_attribute("aria-invalid", "true")
    expect(page.locator(".questions .fault")).to_contain_text("from 1 to 6")
    page.get_by_label("Roll under").check()
    expect(page.get_by_label("The roll alone decides")).to_be_checked()
    expect(page.locator(".questions .fault")).to_have_count(0)
    expect(page.locator("#odds")).to_contain_text("4%success")
    first = page.locator("#sample").inner_text()
    press(page, "Roll again")
    expect(page.locator("#sample")).not_to_have_text(first, use_inner_text=True)


def test_a_pool_of_two_stats_with_nine_again_and_botches(serve, page):
    begin(page, serve())
    go(page, "Rolls")
    expect(page.get_by_label("A critical failure is")).to_be_hidden()
    page.get_by_label("A dice pool").check()
    page.get_by_role("textbox", name="Die", exact=True).fill("d10")
    page.get_by_role("textbox", name="How many", exact=True).fill("stat + second stat")
    page.get_by_label("A die succeeds on at least").fill("8")
    page.get_by_label("A die explodes on at least").fill("9")
    page.get_by_label("A critical failure is").select_option(label="No success, and any 1")
    expect(page.locator("#sample")).to_contain_text("Strength 4 + Agility")
    expect(page.locator("#sample")).to_contain_text("d10e>=9cs>=8")
    go(page, "Stats")
    go(page, "Rolls")
    expect(page.get_by_label("A die explodes on at least")).to_have_value("9")
    expect(page.get_by_label("A critical failure is")).to_have_value("any")


def test_a_potion_needs_no_roll_and_is_asked_nothing_about_one(serve, page):
    begin(page, serve())
    go(page, "Rolls")
    page.get_by_label("No roll").check()
    expect(page.get_by_role("group", name="What counts as success?")).to_be_hidden()
    page.get_by_role("radio", name="Healing").check()
    page.get_by_role("textbox", name="How much", exact=True).fill("2d4 + 2")
    expect(page.get_by_label("On a critical")).to_be_hidden()
    expect(page.locator("#sample")).to_contain_text("Healing: 2d4")
    go(page, "Stats")
    go(page, "Rolls")
    expect(page.get_by_label("No roll")).to_be_checked()


@pytest.mark.parametrize("other", ["No roll", "A dice pool"])
def test_a_look_at_another_kind_of_roll_changes_nothing(serve, page, other):
    begin(page, serve())
    go(page, "Rolls")
    page.get_by_role("textbox", name="Dice", exact=True).fill("2d6")
    go(page, "Stats")
    go(page, "Rolls")
    page.get_by_label(other).check()
    page.get_by_label("Dice plus a stat").check()
    expect(page.get_by_role("textbox", name="Dice", exact=True)).to_have_value("2d6")
    expect(page.get_by_label("Reach a difficulty")).to_be_checked()


def test_a_roll_that_does_damage_takes_the_turn_and_a_refusal_far_down_is_brought_into_view(serve, page):
    begin(page, serve())
    go(page, "Rolls")
    with page.expect_navigation():
        press(page, "+ Another roll")
    roll = page.locator("#last")
    roll.get_by_role("radio", name="Damage").check()
    expect(roll.get_by_label("it takes the turn")).to_be_checked()
    roll.get_by_role("radio", name="Nothing more").check()
    expect(roll.get_by_label("it takes the turn")).not_to_be_checked()
    roll.get_by_role("radio", name="Damage").check()
    with page.expect_navigation():
        press(page.get_by_role("navigation", name="Parts of the rules"), "Stats")
    expect(page.locator(".questions .fault", has_text="Say how much")).to_be_in_viewport()


def stop_the_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(60)


def test_the_reply_follows_each_key_with_no_pause(serve, page):
    begin(page, serve())
    go(page, "Rolls")
    stop_the_clock(page)
    page.get_by_role("textbox", name="Plus").fill("stat")
    page.keyboard.type(" + 3")
    expect(page.locator("#sample")).to_contain_text("d20 (9) + Strength 4 + 3")
    page.clock.run_for(1000)
    expect(page.locator("#odds")).to_contain_text("80%success")


def test_a_half_typed_answer_is_marked_only_once_the_typing_stops(serve, page):
    begin(page, serve())
    go(page, "Rolls")
    stop_the_clock(page)
    with page.expect_event("requestfinished", lambda request: request.url.endswith("/sample")):
        page.get_by_role("textbox", name="Plus").fill("stat +")
    expect(page.locator("#sample")).to_contain_text("d20 (9) + Strength 4")
    page.clock.run_for(1000)
    expect(page.get_by_role("textbox", name="Plus")).to_have_attribute("aria-invalid", "true")


def test_a_reply_that_later_keys_overtake_is_shown_and_those_are_asked_about_together(serve, page):
    asked = []
    shown = []

    def type_on(route):
        asked.append(route.request.post_data_json["groups.g0.names"])
        shown.append(page.locator("#sample").inner_text())
        if asked == ["N"]:
            page.keyboard.type("erve")
        route.continue_()

    page.route("**/workshop/sample", type_on)
    begin(page, serve())
    page.get_by_label("The names of the stats").fill("N")
    expect(page.locator("#sample")).to_contain_text("Nerve")
    assert asked == ["N", "Nerve"]
    assert "d20 (9) + N 4" in shown[1]


@pytest.mark.parametrize("part", ["sample", "odds"])
def test_a_question_that_fails_is_asked_again(serve, page, part):
    failed = []

    def fail_once(route):
        if "Nerve" in route.request.post_data and not failed:
            failed.append(route)
            route.abort()
        else:
            route.continue_()

    page.route(f"**/workshop/{part}", fail_once)
    page.clock.install()
    begin(page, serve())
    page.get_by_label("The names of the stats").fill("Nerve")
    expect(page.locator("#offline")).to_be_visible()
    page.clock.run_for(5000)
    expect(page.locator("#sample")).to_contain_text("Nerve")
    expect(page.locator("#odds:not([aria-busy])")).to_contain_text("success")
    expect(page.locator("#offline")).to_be_hidden()


def test_nothing_is_kept_once_the_form_has_been_sent(serve, page):
    asked = []

    def discard_first(route):
        page.get_by_role("button", name="Discard").click()
        route.continue_()

    page.route("**/workshop/sample", discard_first)
    page.on("dialog", lambda dialog: dialog.accept())
    begin(page, serve())
    expect(page.locator("#odds")).to_contain_text("success")
    # The page stays, as it does while its form is on the way.
    page.evaluate("addEventListener('submit', (event) => event.preventDefault())")
    page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
    page.get_by_label("The names of the stats").fill("Nerve")
    expect(page.locator("#sample")).to_contain_text("Nerve")
    assert asked == ["sample"]


def test_a_sample_character_stays_in_the_trial_while_being_renamed(serve, page):
    begin(page, serve())
    go(page, "Sample characters")
    page.get_by_role("combobox", name="Who").select_option("Bandit")
    page.locator("input[value=Bandit]").fill("Big  Bob")
    expect(page.locator("#sample")).to_contain_text("#1 Big Bob")
    page.locator("input[value=Hero]").fill("Heroine")
    expect(page.get_by_role("combobox", name="Who")).to_contain_text("Heroine")
    expect(page.locator("#odds:not([aria-busy])")).to_be_visible()
    expect(page.locator("#sample")).to_contain_text("#1 Big Bob")


@pytest.mark.parametrize(
    ("copied", "wanted"),
    [
        ("Axe\t1d8\nBow\t1d6\n", [["damage"], ["Axe", "1d8"], ["Bow", "1d6"], ["", ""]]),
        (
            'Weapon\tPrice\tDamage\r\n"Maul, ""big""\nand old"\t5\t2d6\r\n',
            [["damage", "price"], ['Maul, "big" and old', "2d6", "5"], ["", "", ""]],
        ),
        ("Name\tATK\nAxe\t4", [["atk"], ["Axe", "4"], ["", ""]]),
    ],
)
def test_a_grid_takes_a_paste_from_a_spreadsheet(serve, page, copied, wanted):
    begin(page, serve())
    go(page, "Weapons and items")
    grid = page.locator("[data-grid=weapons]")
    paste(page, grid.get_by_label("Weapon"), copied)
    expect(grid.locator("tr")).to_have_count(len(wanted))
    go(page, "Stats")
    go(page, "Weapons and items")
    assert cells(grid) == wanted


def test_the_results_of_a_roll_are_pasted_from_a_post(serve, page):
    begin(page, serve())
    go(page, "Rolls")
    page.get_by_label("The roll alone decides").check()
    grid = page.locator("[data-grid$=results]")
    lines = (
        "0 to 2 - Critical Failure - It backfires.\n3 - 9: A miss\n\n10-18 = Just as planned\n19 to 20+ | Crit hit |"
    )
    paste(page, grid.get_by_label("Roll", exact=True), lines)
    expect(page.locator(".questions .fault")).to_contain_text("success or a failure")
    grid.get_by_label("Counts as").nth(2).select_option("success")
    # d20 + 4
    expect(page.locator("#odds")).to_contain_text("75%success")
    expect(page.locator("#odds")).to_contain_text("30% critical success")
    expect(page.locator("#sample")).to_contain_text("Hero gets “Just as planned”: 13")
    expect(grid.get_by_label("The reply adds").first).to_have_value("It backfires.")


def test_what_is_pasted_into_conditions_is_used_or_named(serve, page):
    begin(page, serve())
    go(page, "Conditions")
    grid = page.locator("[data-grid=conditions]")
    paste(page, grid.get_by_label("Condition"), "Poisoned: -2 to rolls\nBlind: cannot see")
    expect(grid.get_by_label("Description").nth(1)).to_have_value("cannot see")
    paste(page, grid.get_by_label("Condition").last, "Stunned\tcannot act\nSlow\thalf speed")
    expect(grid.get_by_label("They").nth(2)).to_have_value("cannot_act")
    expect(grid.get_by_role("alert")).to_contain_text("takes it: “half speed”.")


def test_leaving_asks_first_only_while_something_is_not_kept(serve, page):
    would_ask = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    begin(page, serve())
    page.get_by_label("The names of the stats").fill("Luck, luck")
    expect(page.locator(".questions .fault")).to_contain_text("twice")
    assert page.evaluate(would_ask)
    page.get_by_label("The names of the stats").fill("Luck")
    expect(page.locator("#sample")).to_contain_text("Luck")
    expect(page.locator("#odds:not([aria-busy])")).to_contain_text("success")
    assert not page.evaluate(would_ask)


def test_a_tab_is_told_as_it_types_that_another_has_changed_the_rules(serve, page):
    begin(page, serve())
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_label("What the rules are called").fill("Newer")
    go(other, "Rolls")
    page.get_by_label("What the rules are called").fill("Older")
    expect(page.locator("#odds")).to_contain_text("changed in another tab")
    go(other, "Stats")
    expect(other.get_by_label("What the rules are called")).to_have_value("Newer")


def test_who_wins_shows_its_progress_and_touches_no_ledger(serve, page, new_game):
    game = new_game("d20")
    visit(page, serve(game), "/games/game/rules")
    page.get_by_role("link", name="workshop").click()
    go(page, "Who wins?")
    page.get_by_label("Goblin on the other side").fill("2")
    press(page, "Fight")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text("300 fights", exact=True)).to_be_visible(timeout=120_000)
    expect(page.get_by_role("img", name="How many rounds")).to_be_visible()
    expect(page.get_by_role("meter")).to_have_count(3)
    assert entries(game) == []


def test_a_change_in_mid_game_by_keyboard_alone(serve, page, new_game):
    game = new_game("d20")
    user = BrowserUser(page, by_keyboard=True)
    user.open(serve(game), "/games/game/workshop?step=items")
    user.use(page.locator("[value=Dagger]").first, "Delete")
    page.keyboard.type("Knife")
    for _ in range(4):
        page.keyboard.press("Enter")
    page.keyboard.type("Whip")
    page.keyboard.press("Tab")
    page.keyboard.type("1d4")
    user.press("Save the rules")
    user.choose("What becomes of Dagger", "Knife")
    user.press("Save the rules and the sheets")
    expect(page.get_by_text("rules.toml is saved.")).to_be_visible()
    assert 'Whip = { kind = "weapon", damage = "1d4" }' in rule_file(game).text
    assert '["Knife"]' in (game.folder / "sheets/goblin.toml").read_text()


@pytest.mark.parametrize("start", ["scratch", "Four Cities"])
def test_every_step_fits_a_phone_and_a_browser_changes_nothing(serve, page, start):
    page.set_viewport_size({"width": 360, "height": 700})
    begin(page, serve(), start)
    text = page.locator("[name=base]").input_value()
    expect(page.locator("#glance")).to_be_in_viewport()
    expect(page.locator("#glance")).to_contain_text("#1")
    for title in [*STEPS[1:], STEPS[0]]:
        go(page, title)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, title
    assert page.locator("[name=base]").input_value() == text


def test_the_odds_of_an_attack_mark_its_misses(serve, user, new_game):
    user.open(serve(new_game("d20")), "/games/game/roll")
    user.choose("Does what", "attack")
    expect(user.page.locator(".chart .short")).to_have_count(7)
    expect(user.page.locator("#odds")).to_contain_text("the roll's average total")


def test_a_roll_under_game_is_written_tried_and_made_with_mouse_or_keyboard(serve, user, tmp_path):
    page = user.page
    user.open(serve(vacant=tmp_path), "/new")
    user.press("Write my rules")
    user.type("The names of the stats", "Nerve")
    user.press("Rolls")
    user.tick("Roll under")
    user.tick("A tie is not enough")
    user.type("Must be under", "stat + 41")
    user.type("Critical either way on a natural", "doubles")
    # Under 45 on a d100.
    expect(page.locator("#odds")).to_contain_text("44%success")
    expect(page.locator("#odds")).to_contain_text("4% critical success")
    user.press("Keep this as an example")
    user.press("Health and turns")
    user.type("Full health is", "10")
    user.press("Who wins?")
    user.press("Fight")
    expect(page.get_by_role("alert")).to_contain_text("Add an attack")
    user.press("Use these rules")
    user.type("Your name on the forum", "Tallis")
    user.tick("Add example characters")
    user.press("Make the game")
    user.press("Paste a post", "link")
    user.type("The post, or its address", "[roll Nerve who=Hero]")
    user.press("Find the requests")
    user.press("Roll")
    expect(page.locator(".reply")).to_contain_text(re.compile(r"#1 Hero (succeeds|fails): \d+ vs 45"))
