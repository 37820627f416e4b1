"""The GM's screen."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from pbp.cli.common import folders_argument, game_option, stop_signal, tell
from pbp.errors import PbpError

if TYPE_CHECKING:
    from collections.abc import Callable

    from pbp.game import Library


@click.command()
@folders_argument
@click.option("--port", type=click.IntRange(0, 65535), help="The port to listen on. By default 8720, or the next.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--allow-host", "hosts", multiple=True, metavar="NAME", help="Also answer to this name, for use from a phone."
)
@click.option("--background", is_flag=True, help="Open no browser, and write any error to screen.log.")
@click.option("--home", metavar="DIR", help="Keep the list of games, and any passwords, in this folder.")
@game_option
def serve(
    folders: tuple[Path, ...],
    port: int | None,
    no_browser: bool,
    hosts: tuple[str, ...],
    background: bool,
    home: str | None,
    folder: Path,
) -> None:
    """Open the GM's screen in the browser, and read your threads meanwhile.

    It remembers your games. With none, it starts by making one. If the screen is running already, that one opens.

    Example: pbp serve my-game
    """
    from pbp.game import Library, holds_game
    from pbp.web.instance import Instance

    if home:
        os.environ["PBP_HOME"] = home
    with Instance() as instance:
        running = instance.find_running()
        if background and running:
            return
        if background:
            _log_to_file()
        library, vacant = Library(), None
        for each in folders or [folder]:
            if holds_game(each):
                library.remember(each)
            elif folders or each != Path():
                vacant = each.resolve()
                tell(f"There is no game in {each} yet. “New game” on the screen can make one there.")

        def show(address: str) -> None:
            if not background:
                click.echo(address)
                if not no_browser:
                    _open_browser(address, wait=running is not None)

        def started(address: str) -> None:
            instance.announce(address)
            show(address)
            if not background:
                tell("That is the GM's screen. Keep its address to yourself, and this window open. Ctrl+C stops it.")

        if running and port in (None, urlsplit(running).port):
            if hosts:
                raise PbpError("pbp is running already. Stop it on its screen, and start it again with --allow-host.")
            tell("pbp is running already, at this address.")
            show(running)
        else:
            _run(library, vacant, port, hosts, started)
            tell("Stopped.")


def _run(
    library: "Library", vacant: Path | None, port: int | None, hosts: tuple[str, ...], started: "Callable[[str], None]"
) -> None:
    import asyncio

    from pbp.web.app import serving
    from pbp.web.autostart import autostart_with
    from pbp.web.guard import Guard
    from pbp.web.polling import Polling
    from pbp.web.screen import Screen

    options = [f"--allow-host={host}" for host in hosts] + ([f"--port={port}"] if port else [])

    async def until_stopped() -> None:
        loop, stopping = asyncio.get_running_loop(), stop_signal()
        screen = Screen(
            library, Polling(), vacant, autostart_with(options), lambda: loop.call_soon_threadsafe(stopping.set)
        )
        async with serving(screen, Guard(hosts), port) as address:
            started(address)
            await stopping.wait()

    # While odds or fights are worked out, a page waits this long for its turn after each query. The default is 5 ms.
    sys.setswitchinterval(0.0002)
    asyncio.run(until_stopped())


def _log_to_file() -> None:
    import sys

    from pbp.files import user_folder

    sys.stderr = (user_folder() / "screen.log").open("w", encoding="utf-8", buffering=1)


def _open_browser(address: str, *, wait: bool) -> None:
    import threading
    import webbrowser

    # Some browsers return only when they are closed.
    threading.Thread(target=webbrowser.open, args=[address], daemon=not wait).start()


COMMANDS = [serve]
