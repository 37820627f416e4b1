"""Who is speaking: a GM or a player, and whose characters are theirs."""

from msgspec import Struct

from pbp.errors import RequestError
from pbp.play.origin import Origin
from pbp.play.roster import Roster
from pbp.remedies import Remedy
from pbp.rules.orders import Chooser, Posted


class UnprovenAuthor(RequestError):
    @property
    def public(self) -> str:
        """The remedy is the GM's, and means nothing in a thread."""
        return self.message.cause


class Speaker(Struct, frozen=True):
    origin: Origin
    accounts: list[str]
    """Every name that the author's account is known by."""
    is_gm: bool
    post: Posted | None = None

    @property
    def name(self) -> str:
        return self.origin.author

    @property
    def acts_for_anyone(self) -> bool:
        """A paste with no author is in the GM's hands, and says `who=` for each request."""
        return self.is_gm or not self.name

    @property
    def is_surely_gm(self) -> bool:
        """Anyone can type the GM's name into a quote."""
        return self.is_gm and self.origin.source != "unsigned"

    @property
    def chooser(self) -> Chooser:
        if self.is_gm:
            return "gm"
        return "player" if self.name else "paste"

    def characters(self, roster: Roster) -> list[str]:
        characters: list[str] = []
        for account in self.accounts:
            characters += roster.played_by(account)
        return list(dict.fromkeys(characters))

    def must_be_gm(self, to_do: str) -> None:
        if not self.acts_for_anyone:
            raise RequestError(f"Only the GM can {to_do}.")
        if not self.is_surely_gm:
            raise UnprovenAuthor(
                f"Only the GM can {to_do}, and a paste does not prove who wrote it.", remedy=Remedy.CONFIRM_AUTHOR
            )
