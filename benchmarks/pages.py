"""The screen's pages, in milliseconds"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import urljoin

from benchmarks.inputs import game_of
from benchmarks.measure import best_of, header, row
from pbp.rules.loader import shipped_rules
from tests.web.visitor import Visitor

_PAGES = ["paste", "sheets", "sheet?who=vasquez", "fight", "roll", "history", "history?search=try", "rules", "forum"]


def run(scratch: Path) -> None:
    games = [game_of(scratch, *size) for size in ((100, 2), (100_000, 2), (100_000, 500))]
    servers = [
        subprocess.Popen(
            [sys.executable, "-m", "pbp", "serve", game, "--no-browser", "--port", "0"],
            env={"PBP_HOME": str(scratch / f"home-{game.name}")},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        for game in games
    ]
    try:
        visitors = [Visitor(server.stdout.readline().strip()) for server in servers]
        header("Page", "100 entries", "100,000 entries", "÷ 100", "100,000 entries, 500 sheets")
        for page in ["", *_PAGES]:
            visits = [
                partial(_visit, visitor, f"/games/{game.name}/{page}" if page else "/")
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
        print()
        _workshop(visitors[0], f"/games/{games[0].name}/")
    finally:
        for server in servers:
            server.terminate()
            server.communicate()


def _workshop(visitor: Visitor, game: str) -> None:
    """Every change is one that has not been seen, so the rules are written, read and compiled anew each time."""
    header("Workshop, starting from", "A plain page (`rules`)", "Sample reply", "÷ plain", "Then its odds")
    for start in ("", *shipped_rules()):
        visitor.get("/new").press("Write my rules", {"start": start})
        _, fields = visitor.filled("Stats")
        preview = urljoin(visitor.url, "workshop/")
        plain_page = urljoin(visitor.url, f".{game}rules")
        limits = count(1000)

        def change(fields: dict[str, str] = fields, preview: str = preview, limits: Iterator[int] = limits) -> None:
            fields["about"] = fields["groups.g0.max"] = fields["groups.g1.max"] = str(next(limits))
            assert visitor.ask(f"{preview}sample", fields).all(".post")

        rivals = partial(_visit, visitor, plain_page), change, partial(visitor.ask, f"{preview}odds", fields)
        plain, reply, odds = (seconds * 1e3 for seconds in best_of(15, *rivals))
        row(start or "scratch", f"{plain:.1f}", f"{reply:.1f}", f"{reply / plain:.1f}", f"{odds:.1f}")


def _visit(visitor: Visitor, path: str) -> None:
    assert visitor.get(path).status == 200, path
