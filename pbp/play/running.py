"""Running an order: giving it its dice, making an entry of it, and applying its effects."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from pbp.dice import RandomDice
from pbp.errors import AboutASecret, RequestError
from pbp.play import reach
from pbp.play.effects import apply_effects
from pbp.play.entries import Entry, Event, Kind, Sealed
from pbp.play.origin import Origin
from pbp.play.play import Play
from pbp.play.standing_orders import with_standing_orders
from pbp.rules import built_in
from pbp.rules.engine import Run, Unmet
from pbp.rules.moments import comes_by_itself
from pbp.rules.orders import GMS_VERBS, Order, Performed, Posted, Result
from pbp.rules.rulebook import STANDING_ORDERS


def start(
    play: Play,
    order: Order,
    origin: Origin,
    *,
    in_fight: bool | None = None,
    ahead: int = 0,
    dice_of: Event | None = None,
) -> "Started":
    """Prepare an order, with the dice that are its due, or with the `dice_of` an entry that has been taken back.

    `ahead` counts those started with new dice that will be recorded first.
    """
    earlier = _take_earlier(play, order)
    player = ""
    if earlier and earlier.sealed.order:
        # The occasion is part of each die's role, and may hold a name that has changed since.
        order = replace(order, occasion=earlier.sealed.order.occasion)
    if earlier and order.secret:
        # A player's secret stays theirs to read, though it is the GM who has it done again.
        first = play.thrower.versions(earlier)[-1]
        order = replace(order, sees_hidden=first.reader_is_gm)
        player = first.player
    entry = Entry(number=0, time=int(play.clock()), kind="action", account=Result(), origin=origin, secret=order.secret)
    order = _placed_in_time(play, order, earlier.sealed.order if earlier else None)
    if in_fight is None:
        in_fight = any(map(play.scenes.is_fighting, (order.actor, *order.among)))
    dice_of = dice_of or earlier
    if dice_of and dice_of.entry.seed:
        dice = partial(play.thrower.same_dice, entry, dice_of.entry.seed, dice_of)
    else:
        dice = partial(play.thrower.new_dice, entry, play.log, ahead)
    cast = play.roster
    if _may_show_private(play, order):
        cast = cast.seen_by(player if earlier else origin.author)

    def prepare(order: Order) -> Run:
        run = built_in.start(play.rules, cast, order, dice(), in_fight=in_fight)
        if play.rules.header.decks:
            run.names.dealer.mixer = (earlier and earlier.sealed.mixer) or play.thrower.mixer(entry)
        return run

    if STANDING_ORDERS in play.rules.fields and order.action in play.rules.actions and not order.resumed:
        order = with_standing_orders(play, order, partial(_rehearse, play, prepare))
    run = prepare(order)
    return Started(play, run, entry, Sealed(position=0, character=order.actor, in_fight=in_fight, player=player))


def _take_earlier(play: Play, order: Order) -> Event | None:
    """Take out of the entries being done again the one that this order stands for."""
    for event in play.redoing:
        if _same_part(event.sealed.order, order):
            play.redoing.remove(event)
            return event
    return None


def _placed_in_time(play: Play, order: Order, earlier: Order | None) -> Order:
    """Give it the time and the round, if the rules read them. What is done again keeps those that it had."""
    sets_hours = bool(order.edits) and play.rules.goes_by_the_clock(str(order.given.get("unit")))
    if order.post is None and (play.rules.reads_post or sets_hours):
        order = replace(order, post=(earlier and earlier.post) or Posted(time=play.minute))
    if play.rules.reads_round:
        order = replace(order, round=earlier.round if earlier else play.scene.round)
    return order


def _rehearse(play: Play, prepare: Callable[[Order], Run], order: Order) -> Performed:
    with play.thrower.rehearsing():
        return prepare(order).perform()


def _may_show_private(play: Play, order: Order) -> bool:
    """Only a secret action's result goes to a player alone."""
    return (
        order.secret and bool(order.action or order.verb) and any(field.private for field in play.rules.fields.values())
    )


def try_out(play: Play, order: Order) -> Performed:
    """Run an order with dice that mean nothing, to learn whether it can be done."""
    reach.check_reach(play, order)
    in_fight = play.scenes.is_fighting(order.actor)
    order = replace(order, round=play.scenes.of(order.actor).round)
    return built_in.start(play.rules, play.roster, order, RandomDice(), in_fight=in_fight).perform()


def _same_part(earlier: Order | None, order: Order) -> bool:
    """An amended action may have any actor and arguments. An effect is the same one on the same character."""
    if earlier is None or earlier.effect != order.effect or earlier.moment != order.moment:
        return False
    if earlier.resumed or order.resumed:
        return bool(earlier.resumed and order.resumed and earlier.resumed.asked == order.resumed.asked)
    if order.moment:
        # A moment may take several entries, and each keeps the dice of those whom it was for.
        is_for_the_same = not order.among or not set(earlier.among).isdisjoint(order.among)
        return is_for_the_same and (earlier.actor, earlier.secret) == (order.actor, order.secret)
    if order.effect:
        return earlier.actor == order.actor
    # One request may set off the same answer from several characters, and each keeps their own dice.
    return earlier.action == order.action and (not order.occasion or earlier.actor == order.actor)


class Started:
    """An order that has its dice, and is not yet an entry."""

    def __init__(self, play: Play, run: Run, entry: Entry, sealed: Sealed) -> None:
        self._play = play
        self._entry = entry
        self._sealed = sealed
        self._hand_used = play.thrower.used_by_hand
        self.run = run

    def perform(self, *, turn_of: str = "", replaying: Event | None = None) -> tuple[Event, Performed]:
        """Run the order and record it. `apply_effects` explains the arguments."""
        try:
            performed = self.run.perform()
        except RequestError as error:
            # The answer to a secret call may be an open tag, whose refusal would be posted.
            if type(error) in (RequestError, Unmet) and _may_show_private(self._play, self.run.order):
                raise AboutASecret(str(error)) from error
            raise
        return self.record(performed, turn_of=turn_of, replaying=replaying), performed

    def record(
        self, performed: Performed, kind: Kind | None = None, *, turn_of: str = "", replaying: Event | None = None
    ) -> Event:
        play = self._play
        entry = self._entry
        order = self.run.order
        throws = performed.account.throws
        entry.account = performed.account
        entry.kind = kind or _kind_of(order, performed.account)
        if not order.moment:
            entry.account.character = entry.account.character or entry.origin.author
        used_hand = play.thrower.used_by_hand > self._hand_used
        entry.by_hand = bool(throws) and (entry.by_hand or used_hand)
        # An action may be amended into one that throws, and each fighter's initiative has had its number.
        if throws or order.action or entry.kind == "fight":
            entry.rules = self.run.rules.version
        else:
            entry.seed = None
            entry.key = ""
        sealed = replace(self._sealed, used=performed.used, account=performed.gm_account, named=performed.named)
        if performed.effects:
            sealed = replace(sealed, begins=performed.begins, spawns=performed.spawns, tells=performed.tells)
        if self.run.names.dealer.has_mixed:
            sealed.mixer = self.run.names.dealer.mixer
        if entry.kind != "fight":
            sealed.order = order
            sealed.wrote = performed.wrote
            sealed.aimed_at = performed.aimed_at
        event = play.add(entry, sealed)
        apply_effects(play, event, performed, turn_of=turn_of, replaying=replaying)
        return event


def _kind_of(order: Order, account: Result) -> Kind:
    has_news = bool(account.lines or account.changes) or account.success is not None
    if (order.resumed or comes_by_itself(order.moment)) and not has_news:
        return "upkeep"
    if order.effect or order.moment or order.resumed:
        return "effect"
    is_the_gms = order.verb in GMS_VERBS if order.verb else bool(order.edits)
    return "set" if is_the_gms else "action"
