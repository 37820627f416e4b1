"""Running pages and actions off the event loop. An action runs once, and always ends in a redirect."""

import asyncio
import hashlib
import logging
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec.structs import replace
from yarl import URL

from pbp import limits
from pbp.errors import PbpError
from pbp.game import FieldErrors
from pbp.web.guard import without_root
from pbp.web.pages import trouble
from pbp.web.screen import Screen
from pbp.web.visit import Action, Feedback, Page, Visit

_BUG = "pbp met a bug of its own. Its window, or screen.log if it has none, has the details for a report."
_STALE = "That page was from before pbp was started, so nothing was done. Check it, and try again."
_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, screen: Screen, browser_key: str) -> None:
        self._browser_key = browser_key
        self._screen = screen
        # Some wait for a forum, so there are more than the processors need.
        self.workers = ThreadPoolExecutor(16)
        self._taken: dict[bytes, asyncio.Future[tuple[URL, Feedback]]] = {}

    def page(self, page: Page) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            visit = await self._sent(request) if request.method == "POST" else self._visit(request, request.query, {})
            if "token" in request.query:
                visit.browser_key = self._browser_key
            visit.said = replace(self._screen.kept(visit["said"], Feedback) or Feedback())
            status, shown = await asyncio.wrap_future(self.workers.submit(_show, page, visit))
            if isinstance(shown, URL):
                return _redirect(shown)
            return web.Response(text=shown, status=status, content_type="text/html")

        return handle

    def action(self, action: Action) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            try:
                visit = await self._sent(request)
            except (web.HTTPRequestEntityTooLarge, ValueError):
                limit = f"{limits.PASTE_BYTES // 10**6} MB"
                return self._tell(
                    URL("/"), Feedback(errors=[f"That form was cut short, or is over {limit}. Send less."])
                )
            if not self._screen.issued(visit["once"]):
                return self._tell(visit.back, Feedback(errors=[_STALE], typed=_typed(visit)))
            # A page's token serves all of its forms, and each choice in them, once.
            mark = await asyncio.wrap_future(self.workers.submit(_fingerprint, visit))
            is_repeat = mark in self._taken
            if not is_repeat:
                self._taken[mark] = asyncio.wrap_future(self.workers.submit(_act, action, visit))
            target, said = await asyncio.shield(self._taken[mark])
            if said.errors and said.typed is not None and _BUG not in said.errors:
                self._taken.pop(mark, None)
            elif is_repeat:
                said = replace(said, notes=[*said.notes, "That was sent twice, and done once."])
            return self._tell(target, said)

        return handle

    async def _sent(self, request: web.Request) -> Visit:
        fields, files = {}, {}
        if request.content_type == "multipart/form-data":
            sent: Iterable[tuple[str, object]] = (await request.post()).items()
        elif request.content_type == "application/json":
            sent = msgspec.json.decode(await request.read(), type=dict[str, str]).items()
        else:
            # aiohttp's own reading stops at 1,000 fields, and a long preview has more.
            sent = await asyncio.wrap_future(self.workers.submit(parse_qsl, await request.text(), True))
        for name, value in sent:
            if isinstance(value, str):
                fields[name] = value.replace("\r\n", "\n")
            elif isinstance(value, web.FileField):
                with value.file as file:
                    files[name] = await asyncio.wrap_future(self.workers.submit(file.read))
        return self._visit(request, fields, files)

    def _visit(self, request: web.Request, fields: Mapping[str, str], files: dict[str, bytes]) -> Visit:
        return Visit(self._screen, without_root(request.rel_url), request.match_info.get("game", ""), fields, files)

    def _tell(self, target: URL, said: Feedback) -> web.Response:
        return _redirect(target if said == Feedback() else target.update_query(said=self._screen.keep(said)))


def refuse_as_stale(visit: Visit) -> URL:
    """The action for any form that comes with the token of an earlier run."""
    raise PbpError(_STALE)


def _redirect(target: URL) -> web.Response:
    return web.Response(status=303, headers={"Location": str(target)})


def _fingerprint(visit: Visit) -> bytes:
    return hashlib.sha256(ascii((visit.here, visit.fields, visit.files)).encode()).digest()


def _show(page: Page, visit: Visit) -> tuple[int, str | URL]:
    with visit.resources:
        try:
            if visit.said.errors_hold and not visit.said.errors_hold():
                visit.said.errors = []
            return 200, page(visit)
        except PbpError as error:
            return 409, trouble.show(visit, error.message)
        except OSError as error:
            return 409, trouble.show(visit, _unusable(error))
        except Exception:
            _log.exception("pbp has a bug, met at %s", visit.here.path)
            return 500, trouble.show(visit, _BUG)


def _act(action: Action, visit: Visit) -> tuple[URL, Feedback]:
    said = visit.said
    with visit.resources:
        try:
            return action(visit), said
        except PbpError as error:
            said.errors.append(error.message)
            said.faults = error.faults if isinstance(error, FieldErrors) else {}
        except OSError as error:
            said.errors.append(_unusable(error))
        except Exception:
            _log.exception("pbp has a bug, met at %s", visit.here.path)
            said.errors.append(_BUG)
    said.typed = _typed(visit)
    return visit.back, said


def _unusable(error: OSError) -> str:
    return f"{error.filename or 'A file'} cannot be used ({error.strerror}). Check its name and permissions."


def _typed(visit: Visit) -> dict[str, str]:
    return {name: text for name, text in visit.fields.items() if name != "password"}
