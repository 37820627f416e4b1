"""The token goes to pbp alone, and the GM's browser stays known."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from pbp.files import user_folder
from pbp.game.library import Library
from pbp.web import app
from pbp.web.polling import Polling
from pbp.web.screen import Screen
from tests.web.conftest import running
from tests.web.visitor import entries, poll


@pytest.fixture
def neighbour():
    """Another web server on this computer, which notes all that it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.heard += f"{self.path}\n{self.headers}"
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<h1>Next door</h1>")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.address = "", f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def run_of(game, after=None):
    """Start pbp, on the port that it had at an earlier address."""
    library = Library()
    library.remember(game.folder)
    return running(Screen(library, Polling()), port=urlsplit(after).port if after else 0)


def test_another_server_on_this_computer_is_sent_nothing(serve, user, game, neighbour):
    gm, page = serve(game), user.page
    user.open(gm)
    user.press("Sheets", "link")
    expect(page.get_by_role("link", name="Vasquez")).to_be_visible()
    with page.expect_navigation():
        page.evaluate("address => { location.href = address }", neighbour.address)
    for path in ("/games/game/sheets", "/gm-/", "/door"):
        page.goto(neighbour.address + path)
    assert "Host:" in neighbour.heard
    assert "Cookie" not in neighbour.heard and gm.root not in neighbour.heard
    assert page.evaluate("document.cookie + localStorage.length") == "0"


def test_a_browser_stays_known_until_its_key_is_deleted(page, game):
    with run_of(game) as first:
        page.goto(first)
    page.context.clear_cookies()
    with run_of(game, after=first) as second:
        page.goto(urljoin(first, "/games/game/history?search=a%20b#main"))
        expect(page.get_by_role("heading", name="History")).to_be_visible()
        assert first != second and page.url.endswith("/games/game/history?search=a%20b#main")
    (user_folder() / "browser-key").unlink()
    with run_of(game, after=first):
        page.reload()
        expect(page.get_by_text("does not know this browser")).to_be_visible()


def test_an_open_inbox_goes_on_after_a_restart(page, game):
    page.clock.install()
    with run_of(game) as first:
        page.goto(first)
    poll(game, "[roll d4]")
    with run_of(game, after=first):
        page.clock.run_for(5000)
        expect(page.locator(".reply summary")).to_contain_text("#1 Vasquez")


def test_an_open_workshop_goes_on_after_a_restart_and_keeps_what_is_typed(page, game):
    with run_of(game) as first:
        page.goto(first)
        page.goto(urljoin(page.url, "games/game/workshop"))
        expect(page.locator("#odds h3")).to_be_visible()
    with run_of(game, after=first):
        page.get_by_label("In one line").fill("Ships at sea")
        expect(page.locator("#odds:not([aria-busy]) h3")).to_be_visible()
        expect(page.locator("#sample > *")).to_have_class("sample")
        page.reload()
        expect(page.get_by_label("In one line")).to_have_value("Ships at sea")


def test_a_form_left_open_over_a_restart_keeps_what_was_typed(page, game):
    with run_of(game) as first:
        page.goto(first)
        page.get_by_role("link", name="Paste", exact=True).click()
        page.get_by_label("The post, or its address").fill("[roll d6]")
    with run_of(game, after=first):
        page.get_by_role("button", name="Find the requests").click()
        expect(page.get_by_text("from before pbp was started")).to_be_visible()
        expect(page.get_by_label("The post, or its address")).to_have_value("[roll d6]")
    assert entries(game) == []


def test_another_site_opens_only_the_pages_meant_for_it_without_asking(serve, page, game, neighbour, monkeypatch):
    monkeypatch.setattr(app, "_OPEN_TO_OTHER_SITES", ("/new",))
    gm = serve(game)
    page.goto(gm.address)
    page.goto(neighbour.address.replace("127.0.0.1", "localhost"))

    def opened(path):
        with page.expect_popup() as popup:
            page.evaluate("address => { open(address) }", urljoin(gm.address, path))
        return popup.value

    window = opened("/new")
    expect(window.get_by_role("link", name="Dreadnaughts")).to_be_visible()
    assert window.evaluate("opener !== null")
    window = opened("/games/game/sheets")
    expect(window.get_by_text("Another site sent you here")).to_be_visible()
    window.get_by_role("button", name="Open pbp").press("Enter")
    expect(window.get_by_role("link", name="Vasquez")).to_be_visible()
