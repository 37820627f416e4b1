"""Seeded threads and games to measure with."""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pbp.game import Game, Post
from pbp.game.scaffold import create_game

GM = "Keeper"
_WORDS = "the fog lies on a canal and she waits by its lock while he counts boats under one dark lamp".split()  # noqa: SIM905
_SKILLS = {"Ravenmoor": ["Marksmanship", "Tactics", "Sneaking"], "Kestrel_9": ["Medicine", "Marksmanship", "Sneaking"]}


def prose(chance: random.Random) -> str:
    def sentence() -> str:
        return " ".join(chance.choices(_WORDS, k=chance.randint(6, 18))).capitalize() + "."

    forms = ["{}", "{}", "{}", "{}", '[color=f7941d]"{}"[/color]', "[i]{}[/i]", "[b]{}[/b]\n\n"]
    return " ".join(chance.choice(forms).format(sentence()) for _ in range(chance.randint(4, 24)))


def thread(count: int, *, asking: float = 0.5, seed: int = 0) -> list[Post]:
    """Posts of about 1 kB. So many ask for a roll, and a fifth quote the post before."""
    chance = random.Random(count + seed)
    posts = []
    text = ""
    for number in range(1, count + 1):
        author = chance.choice(list(_SKILLS))
        quote = f"[quote=@Someone]{text[-300:].rpartition('[/')[2][6:]}[/quote]\n" if chance.random() < 0.2 else ""
        text = prose(chance)
        if chance.random() < asking:
            check = f"check={chance.randint(5, 20)} skill={chance.choice(_SKILLS[author])}"
            dice = f"{chance.randint(1, 4)}d{chance.choice([6, 8, 20])}+{chance.randint(1, 9)}"
            text += f' [roll {chance.choice([check, check, dice])} for="try {number}"]'
        posts.append(Post(text=quote + text, author=author, id=str(number), source="forum"))
    return posts


def threads(count: int, rounds: int) -> list[list[Post]]:
    """Give each round a thread of its own, so that no rival gains by remembering a post."""
    return [thread(count, seed=seed) for seed in range(rounds)]


@cache
def game_of(scratch: Path, entries: int, sheets: int) -> Path:
    """Make a game with so many ledger entries and sheets."""
    folder = scratch / f"game-{entries}-{sheets}"
    create_game(folder, "dreadnaughts", gms=[GM]).close()
    example = (folder / "sheets" / "okoro.toml").read_text("utf-8")
    for number in range(sheets - 2):
        sheet = example.replace("Okoro", f"Extra {number}").replace("Kestrel_9", f"Player {number}")
        (folder / "sheets" / f"extra-{number}.toml").write_text(sheet, "utf-8")
    with Game.open(folder) as game:
        for first in range(0, entries, 1000):
            posts = [
                Post(text=f'[roll check=12 skill=Tactics for="try {number}"]', author="Ravenmoor", id=str(number + 1))
                for number in range(first, min(first + 1000, entries))
            ]
            game.resolve(*posts)
        game.status()
    return folder


@contextmanager
def served(game: Path, scratch: Path) -> Iterator[str]:
    """Run a real `pbp serve`, and give its address."""
    server = subprocess.Popen(
        [sys.executable, "-m", "pbp", "serve", game, "--no-browser", "--port", "0"],
        env={"PBP_HOME": tempfile.mkdtemp(dir=scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    try:
        yield server.stdout.readline().strip()
    finally:
        server.terminate()
        server.communicate()
