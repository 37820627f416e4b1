"""What is said of a request that was refused or held. Fields here are a stored format: add, never rename."""

from msgspec import Struct
from msgspec.structs import replace

from pbp.errors import AboutASecret, RequestError
from pbp.names import shorten
from pbp.play.origin import Origin
from pbp.remedies import Message, Remedy


class Problem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A request that was refused or held."""

    post: str
    request: str
    message: str
    remedy: Remedy | None = None
    author: str = ""
    public: str = ""
    """What the reply says of it, if anything. `message` may say more, and is the GM's."""
    to_asker: str = ""
    """What a secret request's author is told in private."""
    secret: bool = False
    held: bool = False
    is_news_for_gm: bool = False

    @property
    def for_gm(self) -> Message:
        return Message(self.message, self.remedy, self.post)

    @property
    def with_request(self) -> Message:
        return Message(f"{shorten(self.request, 160)} {self.message}".strip(), self.remedy, self.post)

    def without_secrets(self) -> "Problem":
        if self.secret:
            message = self.public or "A private request was not carried out."
            return replace(self, request="", message=message, to_asker="")
        # The public's words have the remedy in them.
        return replace(self, message=self.public, remedy=None) if self.public else self


def problem_of(origin: Origin, error: RequestError | str, *, secret: bool = False, held: bool = False) -> Problem:
    if isinstance(error, str):
        error = RequestError(error)
    secret = secret or isinstance(error, AboutASecret)
    if origin.private or origin.source == "command":
        public = ""
    elif secret:
        public = "A secret request was not carried out yet. The GM can see why."
    else:
        public = error.public
    return Problem(
        post=origin.post,
        request=origin.request,
        message=error.message.cause,
        remedy=error.message.remedy,
        author=origin.author,
        public=public,
        to_asker=error.public if secret or origin.private else "",
        secret=secret or origin.private,
        held=held,
        is_news_for_gm=error.is_news_for_gm,
    )
