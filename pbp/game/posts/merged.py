"""Posts that a forum has made of a member's several in a row, and the requests that come twice in them."""

import re
from bisect import bisect

from pbp.markup.request import signature
from pbp.markup.scanner import Scanner, outer_quotes
from pbp.model import Request

_SEPARATOR = re.compile(r"^\[hr\]\r?$", re.MULTILINE)


def separators_in(text: str) -> list[int]:
    """List where each later part begins. A line within a quote is another post's."""
    lines = [line.start() for line in _SEPARATOR.finditer(text)]
    if not lines:
        return []
    quoted = [range(opener.start(), closer.end()) for opener, closer in outer_quotes(text)]
    return [line for line in lines if not any(line in quote for quote in quoted)]


class Parts:
    """Which of a post's requests were posted together. A request is known by its place in the post."""

    def __init__(self, scanner: Scanner, text: str, requests: list[Request]) -> None:
        self._requests = requests
        self._parts = [0] * len(requests)
        if len(requests) > 1 and (separators := separators_in(text)):
            starts = scanner.starts(text)
            # A stored text is kept when only its spacing changes, and that can end a tag elsewhere.
            if len(starts) == len(requests):
                self._parts = [bisect(separators, start) for start in starts]

    def start_of(self, place: int) -> int:
        """Give the first request of this request's part."""
        return self._parts.index(self._parts[place])

    def repeated_by(self, place: int) -> list[int]:
        """List the requests of the earlier parts that ask for the same."""
        requests = self._requests
        earlier = range(self.start_of(place))
        return [other for other in earlier if signature(requests[other]) == signature(requests[place])]

    def is_later_repeat(self, later: int, place: int) -> bool:
        return self._parts[later] > self._parts[place] and bool(self.repeated_by(later))
