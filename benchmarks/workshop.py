"""The workshop's sample reply, in milliseconds"""

import shutil
import sys
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from urllib.parse import urljoin

from playwright.sync_api import Page, sync_playwright

from benchmarks.inputs import game_of, served
from benchmarks.measure import best_of, header, row
from benchmarks.pages import visit
from pbp.rules.loader import shipped_rules
from tests.web.visitor import Visitor

_TYPED = "ofthenorth"
_MILLISECONDS_A_KEY = 150
# Where to type on each step. Most hold a name, as renaming takes the most work.
_FIELDS = {
    "stats": "[name$='.names']:not(:empty)",
    "rolls": "[name^='rolls.'][name$='.name']",
    "health": "[name=called]",
    "items": "[name='weapons.rows.r1.name']",
    "conditions": "[name='conditions.rows.r1.name']",
    "tables": "[name='tables.t0.name']",
    "cast": "[name='cast.rows.r0.name']",
    "text": "[name=text]",
}
_LOADED = "performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd"
# A key waits until a reply is laid out that was asked for after it. The rule file's first line is a comment.
_WATCH = """field => {
  const place = field.name === "text" ? field.value.indexOf("\\n") : field.value.length;
  field.focus();
  field.setSelectionRange(place, place);
  const keys = [];
  window.waits = [];
  field.addEventListener("keydown", (event) => keys.push(event.timeStamp));
  let answered = 0;
  const send = fetch;
  window.fetch = async (address, options) => {
    const typed = keys.length;
    const response = await send(address, options);
    if (address.endsWith("sample")) answered = typed;
    return response;
  };
  const panel = document.getElementById("sample");
  new MutationObserver(() => {
    panel.getBoundingClientRect();
    waits.push(...keys.slice(waits.length, answered).map((typedAt) => performance.now() - typedAt));
  }).observe(panel, { childList: true });
}"""


def run(scratch: Path) -> None:
    chromium = shutil.which("chromium") or sys.exit("This part needs chromium on PATH.")
    game = game_of(scratch, 100, 2)
    with served(game, scratch) as address, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        tab.goto(address)
        visitor = Visitor(address)
        plain_page = urljoin(address, f"{visitor.root}/games/{game.name}/rules")
        header(
            *("Starting from", "A plain page", "Sample reply", "÷ plain", "Then its odds"),
            *("In a browser: a plain page", "A key's usual wait", "Its longest"),
        )
        for start in ("", *shipped_rules()):
            visitor.get("/new").press("Write my rules", {"start": start})
            loads, waits = _in_a_browser(tab, visitor.url, plain_page)
            visitor.get("/new").press("Write my rules", {"start": start})
            plain, reply, odds = _server_alone(visitor, plain_page)
            row(
                start or "scratch",
                *(f"{figure:.1f}" for figure in (plain, reply, reply / plain, odds)),
                *(f"{figure:.0f}" for figure in (median(loads), median(waits), max(waits))),
            )


def _in_a_browser(tab: Page, draft: str, plain_page: str) -> tuple[list[float], list[float]]:
    """Give each load of the plain page, and each key's wait for its reply."""
    loads, waits = [], []
    for step, selector in _FIELDS.items():
        tab.goto(plain_page)
        loads.append(tab.evaluate(_LOADED))
        tab.goto(f"{draft}&step={step}", wait_until="networkidle")
        field = tab.locator(f"{selector}:visible:not([readonly])").first
        if field.count():
            field.evaluate(_WATCH)
            tab.keyboard.type(_TYPED, delay=_MILLISECONDS_A_KEY)
            tab.locator("#odds:not([aria-busy])").wait_for(state="attached")
            assert tab.locator("#sample .post").count(), (tab.url, tab.inner_text("#sample"))
            assert tab.evaluate("waits.length") == len(_TYPED)
            waits += tab.evaluate("waits")
    return loads, waits


def _server_alone(visitor: Visitor, plain_page: str) -> list[float]:
    """Every change is one that has not been seen, so the rules are written, read and compiled anew each time."""
    _, fields = visitor.filled("Stats")
    sample, odds = (urljoin(visitor.url, f"workshop/{part}") for part in ("sample", "odds"))
    limits = count(1000)

    def change() -> None:
        fields["about"] = fields["groups.g0.max"] = fields["groups.g1.max"] = str(next(limits))
        assert visitor.ask(sample, fields).all(".post")

    rivals = partial(visit, visitor, plain_page), change, partial(visitor.ask, odds, fields)
    return [seconds * 1e3 for seconds in best_of(15, *rivals)]
