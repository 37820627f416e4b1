"""What a rule file may hold. docs/rules-reference.md explains each key to a GM."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, to_builtins

from pbp import limits
from pbp.rules.import_hints import ImportHints
from pbp.rules.moments import fixed_length, how_to_write, split_length

# A value as sheets and the ledger hold it. A float only carries a short decimal; sums are done on its exact value.
Stored = bool | int | float | str | list[str]
Formula = str | bool | int | float
Whose = Literal["own", "against", "any"]
USUAL_VERDICT = "rolls"


class _Part(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Setting(_Part, frozen=True, kw_only=True):
    value: bool | int | float | str
    choices: list[str] = []
    min: int | float | None = None
    max: int | float | None = None
    about: str = ""
    ruling: str = ""
    """Present where pbp chose the value and the game's author did not."""

    def range_fault(self, name: str) -> str:
        """Loading does not refuse a number outside its range, so that a game is never shut by a new one."""
        if isinstance(self.value, str):
            return ""
        if self.min is not None and self.value < self.min:
            return f"{name} must be at least {self.min}."
        if self.max is not None and self.value > self.max:
            return f"{name} must be at most {self.max}."
        return ""


class Field(_Part, frozen=True, kw_only=True):
    """One value on a sheet or, with `names` or `open`, a group of like values."""

    kind: Literal["number", "decimal", "text", "list", "flag", "dice"] = field(name="is", default="number")
    label: str = ""
    about: str = ""
    min: str | int | float | None = None
    max: str | int | float | None = None
    default: Stored | None = None
    optional: bool = False
    choices: list[str] | str = []
    hidden: bool = False
    private: bool = False
    """Hidden on any sheet, except from its own player in their secret results."""
    quiet: bool = False
    rare: bool = False
    """Most new sheets leave it out, so the screen's form folds it away."""
    names: list[str] | str = []
    open: bool = False
    also: dict[str, str] | list[str] = []
    """Other names: for the value, or in a group, for each member."""
    refills: str = ""
    loose: bool = False
    """Sheets and extending files may be using its name in a way of their own, and then it gives way."""

    @property
    def is_group(self) -> bool:
        return bool(self.names) or self.open

    @property
    def is_number(self) -> bool:
        return self.kind in ("number", "decimal")


class Modifier(_Part, frozen=True, kw_only=True):
    """What a condition, an item or an argument does to a value, with no step that asks for it."""

    on: str | list[str] = []
    against: str | list[str] = []
    of: str | list[str] = []
    when: str = ""
    add: Formula = ""
    times: Annotated[float, Meta(ge=0, le=limits.NUMBER)] = 1
    advantage: bool = False
    disadvantage: bool = False
    kind: str = ""


class Argument(_Part, frozen=True, kw_only=True):
    kind: str = field(name="is", default="number")
    """number, bonus, text, flag, character or item; or the name of a sheet's group, a table or a kind of item."""
    label: str = ""
    """What replies call it, such as "DC"."""
    about: str = ""
    also: list[str] = []
    choices: list[str] = []
    min: int | None = None
    max: int | None = None
    default: Formula | None = None
    optional: bool = False
    carried_in: str = ""
    or_in: str = ""
    """An open group whose names may be given too, though the rules have no such item."""
    may_be_self: bool = False
    several: bool = False
    parts: list[str] = []
    """The other arguments that it gives at once, with / between them."""
    gm_decides: bool = False
    modifies: list[Modifier] = []

    @property
    def required(self) -> bool:
        return not (self.optional or self.parts) and self.kind not in ("flag", "bonus")

    @property
    def is_choice(self) -> bool:
        """It is one of the rules' own names, such as a skill or an item."""
        return bool(self.choices) or self.kind not in ("number", "bonus", "text", "flag", "character")

    @property
    def takes_dice(self) -> bool:
        """Dice could fall outside a range, and a roll cannot be refused once it is made."""
        return self.kind in ("number", "bonus") and self.min is None and self.max is None


class Step(_Part, frozen=True, kw_only=True, omit_defaults=True):
    """A step may do several things. They happen in the order of these fields."""

    when: str = ""
    unless: str = ""
    need: str = ""
    otherwise: str = field(name="else", default="")
    let: str = ""
    be: Formula = ""
    label: str = ""
    set: str = ""
    add: Formula = ""
    take: Formula = ""
    count: Formula = ""
    give: str = ""
    clear: str | list[str] = ""
    to: Formula = ""
    source: str = field(name="from", default="")
    by: Formula = ""
    turns: Formula = ""
    lasts: str = ""
    change: str = ""
    times: Formula = ""
    reroll: str = ""
    only: str = ""
    keep: Literal["", "higher", "lower"] = ""
    shuffle: str = ""
    do: str = ""
    who: str = ""
    given: dict[str, Formula] = field(name="with", default={})
    repeat: Formula = ""
    until: str = ""
    each: str = ""
    among: str = field(name="in", default="")
    then: list["Step"] = []
    degree: str = ""
    outcome: Literal["", "success", "failure"] = ""
    verdict: str = ""
    critical: bool = False
    say: str = ""
    tell: str = ""
    wait_for: str = ""
    answers: list[str] = []
    standing_order: str = ""
    on_answer: list["Step"] = []
    spawn: str = ""
    side: Literal["", "allies", "enemies"] = ""
    begin: str = ""
    leaves: str = ""
    keep_turn: bool = False
    stop: bool = False
    quiet: bool = False

    def __post_init__(self) -> None:
        written = to_builtins(self).keys()
        for key in written:
            if key in _PARTNERS and written.isdisjoint(_PARTNERS[key]):
                raise ValueError(f"{key} goes with {' or '.join(_PARTNERS[key])}, which is missing")
        if self.repeat != "" and self.among:
            raise ValueError("repeat and in are two loops. Put one of them in an inner step")
        if {"count", "spawn"} <= written and not written.isdisjoint(("add", "take")):
            raise ValueError("count could be for spawn or for the list. Make it two steps")
        if self.lasts and not split_length(self.lasts):
            raise ValueError(how_to_write("lasts"))


_PARTNERS = {
    "need": ["else"],
    "else": ["need"],
    "set": ["to"],
    "let": ["be"],
    "be": ["let"],
    "add": ["to"],
    "to": ["set", "add", "give", "change", "tell"],
    "take": ["from"],
    "count": ["add", "take", "spawn"],
    "side": ["spawn"],
    "from": ["take", "clear"],
    "by": ["give", "clear", "change"],
    "change": ["by", "times", "to"],
    "times": ["change"],
    "only": ["reroll"],
    "keep": ["reroll"],
    "on_answer": ["wait_for"],
    "turns": ["give"],
    "lasts": ["give"],
    "who": ["do", "then"],
    "with": ["do"],
    "repeat": ["do", "then"],
    "until": ["repeat"],
    "each": ["in", "repeat"],
    "in": ["each"],
    "wait_for": ["answers"],
    "answers": ["wait_for"],
}


class Action(_Part, frozen=True, kw_only=True):
    steps: list[Step]
    about: str = ""
    also: list[str] = []
    takes: list[str] = []
    arguments: dict[str, Argument] = {}
    heading: str = ""
    does: str = USUAL_VERDICT
    success: str = "succeeds"
    failure: str = "fails"
    takes_turn: bool = False
    gm_only: bool = False
    needs_character: bool = True
    secret: bool = False
    despite: list[str] = []
    creates: str = ""
    """When this is true, `who` names a new character, whose sheet the action makes."""
    costs: dict[str, Formula] = {}
    cooldown: str = ""
    reacts_to: Whose | list[Whose] = []
    of: list[str] = []
    """The actions whose rolls it reacts to. With none, it is all."""
    repeats: bool = False

    def __post_init__(self) -> None:
        if self.cooldown and not fixed_length(self.cooldown):
            raise ValueError(how_to_write("cooldown"))

    def reacts(self, whose: Whose) -> bool:
        return whose == self.reacts_to or (isinstance(self.reacts_to, list) and whose in self.reacts_to)


class Condition(_Part, frozen=True, kw_only=True):
    about: str = ""
    cannot_act: bool = False
    out: bool = False
    """Out of the fight for good."""
    turns: int = 0
    remembers: bool = False
    levels: int = 0
    ends_with: str = ""
    """A condition of whoever gave it."""
    counts_as: list[str] = []
    modifies: list[Modifier] = []
    each_turn: list[Step] = []
    does: str = ""
    lasts: str = ""
    at: dict[str, list[Step]] = {}

    def __post_init__(self) -> None:
        if self.lasts and not fixed_length(self.lasts):
            raise ValueError(how_to_write("lasts"))

    @property
    def stops_acting(self) -> bool:
        return self.cannot_act or self.out


class FightRules(_Part, frozen=True, kw_only=True):
    steps: list[Step] = []
    """They run for each fighter, just before their initiative."""
    initiative: str = ""
    ties: list[str] = []
    each_round: bool = False
    turn_ends: str = ""


class Trade(_Part, frozen=True, kw_only=True):
    money: str = ""
    goods: list[str] = []
    into: str = ""
    """The list for all that is received. Without one, a thing goes into the list that it came from."""
    sells_for: Formula = ""
    prices: dict[str, Annotated[float, Meta(ge=0, le=limits.NUMBER)]] = {}
    """Besides those that items have as their `price`."""
    after: list[Step] = []
    """They run for each character whose money or goods a deal has changed."""


class Harm(_Part, frozen=True, kw_only=True):
    """What the GM's tags do with their `amount`. With no steps, it is taken from the health, or added to it."""

    types: list[str] | str = []
    """What the `type` of a hurt may be."""
    hurt: list[Step] = []
    heal: list[Step] = []


class Players(_Part, frozen=True, kw_only=True):
    """What players may change on their own sheets."""

    may_set: list[str] = []
    may_spend: list[str] = []
    may_rest: list[Literal["rest", "short_rest", "long_rest"]] = []


class Creation(_Part, frozen=True, kw_only=True):
    limits: list[Step] = []


class Move(_Part, frozen=True, kw_only=True):
    """One tag of a worked example, and what must come of it."""

    tag: str = ""
    who: str = ""
    text: str = ""
    """The rest of the post."""
    words: Annotated[int, Meta(ge=0, le=50_000)] = 0
    """So many more words of it."""
    hours_later: Annotated[float, Meta(ge=0, le=1_000_000)] = 0
    dice: list[int] = []
    total: int | None = None
    outcome: Literal["", "success", "failure"] = ""
    critical: bool | None = None
    says: str = ""
    tells: str = ""
    """What a private reply holds."""
    refused: str = ""
    after: dict[str, dict[str, Stored | dict[str, Stored]]] = {}


class Example(_Part, frozen=True, kw_only=True):
    name: str
    play: list[Move]
    given: dict[str, dict[str, Stored | dict[str, Stored]]] = {}
    settings: dict[str, bool | int | float | str] = {}


class Header(_Part, frozen=True, kw_only=True):
    """A rule file's top level. The loader reads each named part by itself, so that it can say which is at fault."""

    name: str
    extends: str = ""
    about: str = ""
    default_action: str = ""
    health: str = ""
    status: list[str] = []
    always: list[Step] = []
    at: dict[str, list[Step]] = {}
    moments: list[str] = []
    once_at: dict[str, list[Step]] = {}
    fight: FightRules = FightRules()
    trade: Trade = Trade()
    harm: Harm = Harm()
    players: Players = Players()
    creation: Creation = Creation()
    formulas: dict[str, Formula] = {}
    modifiers: dict[str, Modifier] = {}
    rulings: dict[str, str] = {}
    settings: dict[str, Any] = {}
    sheet: dict[str, Any] = {}
    shared: dict[str, Any] = {}
    tables: dict[str, dict[str, Any]] = {}
    decks: dict[str, dict[str, Any]] = {}
    kinds: dict[str, dict[str, Any]] = {}
    items: dict[str, dict[str, Any]] = {}
    conditions: dict[str, Any] = {}
    arguments: dict[str, Any] = {}
    sequences: dict[str, Any] = {}
    actions: dict[str, Any] = {}
    importing: ImportHints = field(name="import", default=ImportHints())
    cast: dict[str, dict[str, Any]] = {}
    examples: list[Any] = []
