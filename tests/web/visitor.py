"""Using the screen as a browser without scripts would: by its own links and forms."""

import json
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from selectolax.lexbor import LexborHTMLParser

from pbp.game import Game, Post
from pbp.play.entries import title


class Visitor:
    def __init__(self, address):
        self.address = address
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.url = address
        self.root = ""
        if home := self.get(address).page.css_first("a.brand"):
            self.root = home.attributes["href"].removesuffix("/")

    def get(self, path, data=None, headers=None):
        return self._send(path, None if data is None else urlencode(data), headers or {})

    def ask(self, path, fields):
        """Send a form as the workshop's script does."""
        return self._send(path, json.dumps(fields), {"Content-Type": "application/json"})

    def _send(self, path, body, headers):
        """A path may be given without the root that the screen's pages stand under."""
        url = urlsplit(urljoin(self.url, path))
        if not url.path.startswith(self.root):
            url = url._replace(path=self.root + url.path)
        request = Request(url.geturl(), None if body is None else body.encode(), headers)
        try:
            response = self._opener.open(request)
        except HTTPError as error:
            response = error
        with response:
            self.url, self.status, self.headers = response.url, response.status, response.headers
            self.html = response.read().decode()
        self.page = LexborHTMLParser(self.html)
        return self

    @property
    def text(self):
        return " ".join(self.page.body.text().split())

    def all(self, selector):
        return [" ".join(node.text().split()) for node in self.page.css(selector)]

    def value(self, name):
        return _value(self.page.css_first(f'[name="{name}"]'))

    def copies(self, within=".reply.public"):
        return [node.text() for node in self.page.css(f"{within} .copy textarea")]

    def filled(self, label, typed=None, within="main"):
        """Give the address and the data that pressing a button would send. None unticks a box."""
        buttons = [node for node in self.page.css(f"{within} button") if node.text().strip() == label]
        assert buttons, f"no button “{label}” in: {self.text}"
        form = button = buttons[0]
        while form.tag != "form":
            form = form.parent
        fields = form.css("input[name]:not([type=checkbox], [type=radio]), input[checked], select, textarea[name]")
        data = {node.attributes["name"]: _value(node) for node in [*fields, button] if "name" in node.attributes}
        data = {name: value for name, value in (data | (typed or {})).items() if value is not None}
        return urljoin(self.url, button.attributes.get("formaction") or form.attributes["action"]), data

    def press(self, label, typed=None, within="main"):
        return self.get(*self.filled(label, typed, within))

    def paste(self, text, author="", game="game", **more):
        return self.get(f"/games/{game}/paste").press("Find the requests", {"text": text, "author": author, **more})


def _value(node):
    if node.tag == "select":
        node = node.css_first("option[selected]") or node.css_first("option")
    return node.text() if node.tag == "textarea" else node.attributes.get("value") or ""


def entries(game):
    """List the titles in a game's ledger."""
    with Game.open(game.folder) as opened:
        return [title(logged.entry) for logged in opened.view(gm=True).history()]


def poll(game, text, author="Ravenmoor", id="7"):
    """Resolve a post as the bot does, and give the report."""
    with Game.open(game.folder) as opened:
        return opened.resolve(Post(text=text, author=author, id=id, source="forum"), polled=True)
