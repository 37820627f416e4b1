"""Running what the rules define: an action, or a condition at the start of its holder's turn."""

from collections import Counter

from msgspec.structs import replace

from pbp.dice import Rolled
from pbp.dice.rolled import Fact, Literal
from pbp.errors import RequestError
from pbp.names import fold
from pbp.rules.arguments import fill_arguments
from pbp.rules.costs import pay_for
from pbp.rules.effects import KeepsTurn
from pbp.rules.engine import Run, Unmet
from pbp.rules.keeping import kept_values, looked_back_at
from pbp.rules.narrative import Remark, sentence, worded
from pbp.rules.orders import OUTCOMES, Performed, Reaction, dice_by_role
from pbp.rules.program import Script
from pbp.rules.schema import USUAL_VERDICT
from pbp.rules.variables import Variable, Variables


class _ScriptRun(Run):
    def _has_new_dice(self) -> bool:
        """Those that the roll had before its latest reaction are on the record already."""
        known = Counter(self.order.reactions[-1].thrown if self.order.reactions else {})
        return bool(dice_by_role(self.names.throws) - known)

    def _play(self, script: Script, usual_heading: str) -> Performed:
        self.usual_verdicts = script.verdicts
        try:
            self.run_to_end(script.steps)
        except Unmet as unmet:
            if not self._has_new_dice():
                raise
            self.narrative.heading = (sentence(usual_heading),)
            return self.call_off(unmet)
        heading = self.fill(script.heading)
        self.narrative.heading = heading if worded(heading, for_gm=True) else (sentence(usual_heading),)
        if not self.verdict.written:
            self.verdict = script.verdicts[self.narrative.success]
        if self.verdict.written == USUAL_VERDICT and not self.names.dice_thrown:
            self.narrative.verdict = (f"uses {usual_heading}",)
        return self.finish()

    def _gone(self) -> RequestError:
        return RequestError(f"The rules no longer have {self.order.effect or self.order.action}.")


class ConditionRun(_ScriptRun):
    def perform(self) -> Performed:
        name = self.order.effect
        if name not in self.rules.conditions:
            raise self._gone()
        return self._play(self.rules.program.conditions[name], f"{name}, at the start of the turn")


class ActionRun(_ScriptRun):
    def perform(self) -> Performed:
        order = self.order
        if order.action not in self.rules.actions:
            raise self._gone()
        script = self.rules.program.actions[order.action]
        self.names.action = order.action
        self.subjects.update([fold(order.action), fold(f"{order.action}.total")])
        if order.new_name:
            self.sheets.write(order.actor, "name", order.new_name)
        else:
            self.keep_true(order.actor)
            self.check_able(self.rules.actions[order.action].despite)
        fill_arguments(self)
        if script.creates and not order.new_name and self.test(script.creates):
            name = self.sheets.name(order.actor)
            raise RequestError(f"{name} has a sheet already, and this makes a new one. Give a new name with who=.")
        pay_for(self, order.action)
        for place, reaction in enumerate(order.reactions):
            self._let_react(reaction, order.reactions[:place])
        if order.reactions and not self.rules.is_value("reactions"):
            self.names.variables.let("reactions", _listing(order.reactions))
        return self._play(script, order.action.replace("-", " "))

    def _let_react(self, reaction: Reaction, earlier: list[Reaction]) -> None:
        """A reaction's steps run first, with names of their own. What they do to the roll waits in `revisions`."""
        order = reaction.order
        if order.action not in self.rules.actions:
            raise RequestError(f"That roll was made under earlier rules, which have no {order.action}.")
        names = self._names_for(reaction, earlier)
        own = self.order, self.subjects, self.aimed_at
        self.names.post = order.post or self.order.post
        self.order = replace(order, sees_hidden=self.order.sees_hidden, occasion=self.order.occasion)
        self.subjects, self.aimed_at = set(), []
        try:
            with self.names.as_another(order.actor, names, order.action), self.share_of(order.actor):
                self.check_able(self.rules.actions[order.action].despite)
                fill_arguments(self)
                pay_for(self, order.action)
                self._announce(reaction)
                self.run_to_end(self.rules.program.actions[order.action].steps)
        finally:
            self.order, self.subjects, self.aimed_at = own
            self.names.post = self.order.post

    def _announce(self, reaction: Reaction) -> None:
        order = reaction.order
        does = self.rules.program.actions[order.action].verdicts[None]
        words = (f"uses {order.action.replace('-', ' ')}",) if does.written == USUAL_VERDICT else self.fill(does)
        how = ", by standing order" if reaction.is_standing else ""
        self.narrative.items.append(Remark((f"{self.sheets.name(order.actor)} ", *words, f"{how}.")))

    def _names_for(self, reaction: Reaction, earlier: list[Reaction]) -> Variables:
        seen: dict[str, Rolled] = {
            "actor": Literal(self.names.who(self.order.actor)),
            "action": Literal(self.order.action),
            "total": Fact(reaction.total, label="earlier total"),
            "against": Fact(reaction.against, label="earlier against"),
            "outcome": Literal(OUTCOMES[reaction.success]),
            "critical": Fact(reaction.critical, label="earlier critical"),
        }
        variables = self.names.first_variables()
        variables.let("earlier", looked_back_at(self, reaction.named, self.order.action, self.order.actor, seen))
        for name, rolled in seen.items():
            variables.let(f"earlier_{name}", Variable(rolled))
        if not self.rules.is_value("reactions"):
            variables.let("reactions", _listing(earlier))
        return variables

    def finish(self) -> Performed:
        turn_ends = self.rules.program.turn_ends
        # An answer is no part of its giver's turn, so their budget says nothing of the turn that it ends.
        is_in_turn = self.in_fight and self.order.action not in self.rules.answers
        if turn_ends and is_in_turn and (self.order.goes_on or not self.test(turn_ends)):
            self.effects.append(KeepsTurn())
        if self.revisions:
            unused = self.revisions[0]
            if len(set(self.aimed_at)) > 1:
                raise RequestError(f"That roll has several targets, and {unused.reaction} names none of them.")
            raise RequestError(f"That roll has no {unused.name} for {unused.reaction} to change.")
        performed = super().finish()
        if self.rules.looks_back:
            performed.named = kept_values(self)
        return performed

    def creates(self) -> bool:
        fill_arguments(self)
        creates = self.rules.program.actions[self.order.action].creates
        return creates is not None and self.test(creates)


def _listing(reactions: list[Reaction]) -> Variable:
    return Variable(Literal([reaction.order.action for reaction in reactions]))
