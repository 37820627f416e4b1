"""Moving a fight on: ending a turn, starting the next, and passing over those who cannot act."""

from msgspec.structs import replace

from pbp.errors import RequestError, Retold
from pbp.play import effects, holding, running, time
from pbp.play.answers import answer_by_standing_orders, answer_for_the_unable
from pbp.play.initiative import roll_initiative
from pbp.play.origin import Origin
from pbp.play.play import Play
from pbp.play.scene_parts import Fight
from pbp.rules.effects import Begins, Choice, Leaves, SheetChange, Spawns, Tells
from pbp.rules.orders import Order, Result
from pbp.rules.shared import SHARED
from pbp.rules.timers import timers_on

_MOST_IDLE_ROUNDS = 20


def end_turn(play: Play, character: str) -> None:
    for waiting in play.waits.holding_up(character):
        if not waiting.secret:
            chooser = play.roster.name(waiting.choice.chooser)
            play.log.last.entry.account.notes.append(
                f"{chooser} gave no answer, so nothing more comes of {waiting.choice.action}."
            )
    effects.end_turn(play, play.log.last, character)


def move_on(play: Play, origin: Origin) -> None:
    """Go on to the next who can act, starting each turn on the way."""
    if play.waits.choices():
        answer_for_the_unable(play, origin.made_public())
    if (fight := play.scene.fight) is None:
        return
    is_secret = any(event.entry.secret for event in play.log.events if event.entry.origin == origin)
    if is_secret or origin.private:
        origin = origin.made_public()
    groups_passed = 0
    while (fight := play.scene.fight) is not None:
        if _has_one_side_left(play, fight):
            play.scene.set_fight(replace(fight, over=True))
            play.log.last.entry.account.notes.append("The fight is over.")
            close_fight(play, fight, origin)
        elif ending := _with_turn_to_close(play, fight):
            play.scene.set_fight(replace(fight, ended=[*fight.ended, ending]))
            time.arrive(play, "turn_end", [ending], origin)
        elif fresh := [member for member in fight.up if member not in fight.started]:
            play.scene.set_fight(replace(fight, started=fight.started + fresh, since=play.log.last.number))
            for member in fresh:
                _start_turn(play, member, origin, fight.round)
        elif unable := [member for member in fight.up if _loses_turn(play, member, groups_passed)]:
            _pass_over(play, unable[0], fight.round)
        elif fight.up:
            return
        else:
            groups_passed += 1
            _go_to_next_group(play, fight, origin)


def _has_one_side_left(play: Play, fight: Fight) -> bool:
    return sum(any(not play.roster.is_out(member) for member in group) for group in fight.groups) < 2


def is_decided(play: Play, fight: Fight) -> bool:
    """Tell whether all who still stand are on one side. Only the GM knows if that is the end of it."""
    camps = fight.groups
    if not fight.sided:
        # With no sides given, the players are on one, and the GM's characters on the other.
        everyone = [*fight.fighters, *fight.left]
        players = [one for one in everyone if play.roster.player(one)]
        if 0 < len(players) < len(everyone):
            npcs = [one for one in fight.fighters if one not in players]
            camps = [npcs, [one for one in fight.fighters if one in players]]
    return sum(not all(map(play.roster.is_down, camp)) for camp in camps) < 2


def _with_turn_to_close(play: Play, fight: Fight) -> str:
    if "turn_end" not in play.rules.moments_in_use:
        return ""
    return next((one for one in fight.acted if one not in fight.ended and not play.roster.is_out(one)), "")


def _go_to_next_group(play: Play, fight: Fight, origin: Origin) -> None:
    if fight.next_group is not None:
        play.scene.set_fight(replace(fight, at=fight.next_group))
        return
    arrive_for_all(play, "round_end", origin)
    fight = (play.scene.fight or fight).at_next_round()
    if play.rules.header.fight.each_round and play.rules.program.initiative:
        fight = fight.in_order_of(roll_initiative(play, _still_in(play, fight.fighters), origin, kind="effect"))
    play.scene.set_fight(fight)
    arrive_for_all(play, "round_start", origin)


def arrive_for_all(play: Play, moment: str, origin: Origin) -> None:
    time.arrive(play, moment, [SHARED, *_still_in(play, play.scene.fighters)], origin)


def _still_in(play: Play, fighters: list[str]) -> list[str]:
    return [one for one in fighters if not play.roster.is_out(one)]


def close_fight(play: Play, fight: Fight, origin: Origin) -> None:
    npcs = [one for one in fight.all_who_fought if not play.roster.player(one)]
    play.scene.set_last_seen({one: play.roster.name(one) for one in npcs})
    time.arrive(play, "fight_end", [SHARED, *fight.all_who_fought], origin)


def _loses_turn(play: Play, character: str, groups_passed: int) -> bool:
    if play.roster.is_out(character):
        return True
    if play.roster.can_act(character) or not _may_go_round(play, groups_passed):
        return False
    return not _is_asked_first(play, character)


def _is_asked_first(play: Play, character: str) -> bool:
    """What a condition asked as the turn started must be answered before that turn is lost."""
    asked = [waiting.choice.action for waiting in play.waits.holding_up(character) if not waiting.holds_turn]
    return not play.rules.conditions.keys().isdisjoint(asked)


def _may_go_round(play: Play, groups_passed: int) -> bool:
    """Past one round, the turn moves on only if that will bring it to someone who can act."""
    fight = play.scene.fight
    rounds = groups_passed // len(fight.groups) if fight else 0
    return rounds == 0 or (rounds < _MOST_IDLE_ROUNDS and any(_will_recover(play, one) for one in play.scene.fighters))


def _will_recover(play: Play, character: str) -> bool:
    timed = {
        timer.name for timer in timers_on(play.rules, play.roster.values(character)) if timer.unit in ("turn", "round")
    }
    lasting = [play.rules.conditions.get(name) for name in play.roster.conditions(character) if name not in timed]
    return not (play.roster.is_out(character) or any(condition and condition.cannot_act for condition in lasting))


def pass_over_unable(play: Play, origin: Origin) -> None:
    """A correction, or something outside the scene, may have felled whoever is up, or the last of a side."""
    fight = play.scene.fight
    if fight is None or not any(map(play.roster.can_act, fight.fighters)):
        return
    suspects = fight.fighters if _has_one_side_left(play, fight) else fight.up
    if unable := [one for one in suspects if not play.roster.can_act(one) and not _is_asked_first(play, one)]:
        play.note("turn", Result(verdict="cannot act now"), origin, about=unable[0])
        move_on(play, origin)


def end_if_spent(play: Play, characters: list[str], origin: Origin, *, have_acted: bool = False) -> None:
    """End the turns that were kept open for more which will not come: an answer, or an action that was refused.

    A turn is over once nothing holds it up and it is spent. Where turns have a budget, the rules say when that is.
    Elsewhere it is spent by one action.
    """
    turn_ends = play.rules.program.turn_ends
    for character in filter(play.scene.is_up, characters):
        is_spent = running.start(play, Order(actor=character), origin).run.test(turn_ends) if turn_ends else have_acted
        if is_spent:
            origin = origin.made_public()
            play.note("turn", Result(verdict="has nothing left for this turn"), origin, about=character)
            end_turn(play, character)
            move_on(play, origin)


def _pass_over(play: Play, character: str, in_round: int) -> None:
    play.log.last.sealed.turns_lost |= {character: in_round}
    if not play.roster.is_out(character):
        play.log.last.entry.account.notes.append(f"{play.roster.name(character)} cannot act, and loses the turn.")
    if plan := play.waits.plan(character):
        holding.drop(play, character, plan, "they cannot act")
    end_turn(play, character)


def _start_turn(play: Play, character: str, origin: Origin, in_round: int) -> None:
    if play.roster.is_out(character) or character not in play.scene.fighters:
        return
    try:
        # A sheet may have come with no hit points and none of the conditions that go with that.
        settled = running.start(play, Order(actor=character), origin).run.perform()
        effects.add_effects(play, play.log.last, settled)
        time.arrive(play, "turn_start", [character], origin)
        held = play.roster.conditions(character)
        for name, condition in play.rules.conditions.items():
            still_applies = name in held and name in play.roster.conditions(character)
            if condition.each_turn and still_applies and character in play.scene.fighters:
                _run_condition(play, character, name, origin, in_round)
    except RequestError as error:
        name = play.roster.name(character)
        message = Retold(f"What was due at the start of {name}'s turn is left for the GM to apply.", error)
        play.log.complain(origin.unasked(), message)


def _run_condition(play: Play, character: str, name: str, origin: Origin, in_round: int) -> None:
    secret = play.roster.is_hidden(character, "conditions")
    order = Order(
        effect=name, actor=character, secret=secret, sees_hidden=secret, occasion=f"{name} in round {in_round}"
    )
    started = running.start(play, order, origin)
    performed = started.run.perform()
    if performed.account.lines or any(
        isinstance(effect, SheetChange | Choice | Leaves | Begins | Spawns | Tells) for effect in performed.effects
    ):
        first = len(play.log.events)
        started.record(performed)
        answer_by_standing_orders(play, performed.choices, origin)
        time.follow_up(play, first, origin)
