"""The screen's pages, in milliseconds"""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.inputs import game_of, served
from benchmarks.measure import best_of, header, row
from tests.web.visitor import Visitor

_PAGES = ["paste", "sheets", "sheet?who=vasquez", "fight", "roll", "history", "history?search=try", "rules", "forum"]


def run(scratch: Path) -> None:
    games = [game_of(scratch, *size) for size in ((100, 2), (100_000, 2), (100_000, 500))]
    with ExitStack() as stack:
        visitors = [Visitor(stack.enter_context(served(game, scratch))) for game in games]
        header("Page", "100 entries", "100,000 entries", "÷ 100", "100,000 entries, 500 sheets")
        for page in ["", *_PAGES]:
            visits = [
                partial(visit, visitor, f"/games/{game.name}/{page}" if page else "/")
                for visitor, game in zip(visitors, games, strict=True)
            ]
            small, large, crowded = (seconds * 1e3 for seconds in best_of(15, *visits))
            row(
                f"`{page}`" if page else "inbox",
                f"{small:.1f}",
                f"{large:.1f}",
                f"{large / small:.1f}",
                f"{crowded:.1f}",
            )


def visit(visitor: Visitor, path: str) -> None:
    assert visitor.get(path).status == 200, path
