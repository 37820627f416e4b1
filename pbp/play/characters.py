"""Changing values outside the rules' actions: by set, by pbp's own verbs, or as a macro.

An entry about an NPC who has not appeared is secret, as the name may be a surprise in itself.
"""

from msgspec.structs import replace

from pbp.dice import parse
from pbp.dice.values import names_in
from pbp.errors import RequestError
from pbp.names import hint, listed, shorten
from pbp.play import approval, holding, rounds, running, turns
from pbp.play.answers import answer_by_standing_orders
from pbp.play.commands import SetMacro, SetValues, SheetEdits, UseVerb
from pbp.play.entries import Event
from pbp.play.origin import Origin
from pbp.play.play import Play
from pbp.play.scene import is_tracker
from pbp.play.scene_parts import Early
from pbp.rules.built_in import has_dice
from pbp.rules.edits import holds_a_number
from pbp.rules.orders import GMS_VERBS, Line, Order
from pbp.rules.rulebook import MACROS
from pbp.rules.shared import SHARED, size_key


def set_values(play: Play, command: SetValues, origin: Origin) -> None:
    unchanged = []
    for sheet in command.sheets:
        play.roster.check_present(sheet.character)
        _check_edits(play, sheet)
        order = Order(
            edits=sheet.edits,
            actor=sheet.character,
            given=command.length,
            label=command.label,
            secret=command.secret,
            by_player=command.by_player,
            readings=sheet.readings,
        )
        if command.by_player and holding.has_plan_from(play, sheet.character, origin):
            holding.hold(play, sheet.character, Early(order, origin))
            continue
        if sheet.character == SHARED and not (command.secret or origin.private):
            _lift_old_veils(play, sheet)
        is_hidden = any(play.roster.is_hidden(sheet.character, key) for key, _, _ in sheet.edits)
        # The dice are on the record, where they would tell what a hidden value has become.
        event = _perform(play, order, origin, tells_of_hidden=is_hidden and _has_dice(play, sheet))
        if not (event.sealed.changes or event.entry.secret or event.entry.account.throws or is_hidden):
            unchanged.append(event)
        approval.release_if_mended(play, sheet.character, origin.made_public())
    if unchanged:
        _tell_in_one_line(unchanged)
    rounds.move_on(play, origin)


def _lift_old_veils(play: Play, sheet: SheetEdits) -> None:
    """A tracker that is made in the open is no secret, though one of its name may have been."""
    held = play.roster.values(SHARED)
    for key, operator, _ in sheet.edits:
        if is_tracker(key) and operator == "=" and key not in held:
            parts = filter(None, [key, size_key(key)])
            play.veils.lift(SHARED, [part for part in parts if part not in held])


def set_as_planned(play: Play, order: Order, origin: Origin) -> None:
    """Make a player's change that has waited for its place in their plan."""
    _perform(play, order, origin)
    rounds.move_on(play, origin)


def as_secret_as_needed(play: Play, order: Order, origin: Origin, *, tells_of_hidden: bool = False) -> Order:
    about = [order.actor] if order.actor else names_in(order.given.get("to", []))
    is_asked_for = order.secret or origin.private
    is_needed = tells_of_hidden or not all(one == SHARED or play.roster.is_in_view(one) for one in about)
    secret = is_asked_for or is_needed
    return replace(
        order, secret=secret, sees_hidden=secret and not order.by_player, hides_no_more=is_needed and not is_asked_for
    )


def _perform(play: Play, order: Order, origin: Origin, *, tells_of_hidden: bool = False) -> Event:
    order = as_secret_as_needed(play, order, origin, tells_of_hidden=tells_of_hidden)
    event, performed = running.start(play, order, origin).perform()
    account = event.entry.account
    if not (account.lines or account.changes):
        # The title says all, so there is nothing to fold away.
        account.heading = ""
    if order.secret and order.by_player:
        event.sealed.player = origin.author
    answer_by_standing_orders(play, performed.choices, origin)
    return event


def _has_dice(play: Play, sheet: SheetEdits) -> bool:
    rules, values = play.rules.of(sheet.character), play.roster.values(sheet.character)
    formulas = [value for key, _, value in sheet.edits if isinstance(value, str) and holds_a_number(rules, key, values)]
    return any(has_dice(parse(formula)) for formula in formulas)


def _tell_in_one_line(unchanged: list[Event]) -> None:
    """Each stays on the record, as it may come to something if an earlier entry is corrected."""
    first, *others = unchanged
    account = first.entry.account
    account.heading = ""
    account.lines = []
    if others:
        account.verdict = f"No change for {listed([event.entry.account.character for event in unchanged])}"
        account.character = ""
    for event in others:
        event.entry.kind = "upkeep"


def use_verb(play: Play, command: UseVerb, origin: Origin) -> None:
    for order in command.orders:
        if order.actor:
            play.roster.check_present(order.actor)
        if order.verb in GMS_VERBS:
            _perform(play, order, origin)
        else:
            turns.act(play, order, origin)
    rounds.move_on(play, origin)


def set_macro(play: Play, command: SetMacro, origin: Origin) -> None:
    character, name = command.character, command.name
    key = play.rules.member_key(MACROS, name, play.roster.values(character))
    order = Order(edits=[(key, "=", command.words or None)], actor=character, secret=command.secret)
    # A player reads their own secret macro, so its entry holds nothing else.
    order = replace(as_secret_as_needed(play, order, origin), sees_hidden=False)
    event = set_and_say(play, order, f"saves the macro {name}" if command.words else f"drops the macro {name}", origin)
    if command.words and (order.secret or not play.roster.is_hidden(character, key)):
        event.entry.account.lines = [Line(command.words, f"[roll {name}]")]


def _check_edits(play: Play, sheet: SheetEdits) -> None:
    """A program may make this command without any tag, whose reading would have seen to this."""
    rules = play.rules.of(sheet.character)
    values = play.roster.values(sheet.character)
    for key, operator, _ in sheet.edits:
        if operator not in ("=", "+=", "-="):
            raise RequestError(f"A value is changed with =, += or -=, not “{shorten(operator)}”.")
        proper = rules.key_for(key, values)
        if proper != key and (proper or not rules.field_of(key)):
            raise RequestError(f"No value has the key “{shorten(key)}”. {hint(key, filter(None, [proper]))}".strip())


def set_and_say(play: Play, order: Order, verdict: str, origin: Origin) -> Event:
    """Make an entry that says what its edit means, in place of what it changed."""
    play.roster.check_present(order.actor)
    event, _ = running.start(play, order, origin).perform()
    account = event.entry.account
    account.verdict = verdict
    account.heading = ""
    account.changes = []
    event.sealed.account = None
    return event
