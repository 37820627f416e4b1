"""Plain dice and odds, which need no game."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pbp.cli.common import FREE_WORDS, as_tag_words, dice_option, game_option, json_option, open_game, print_json

if TYPE_CHECKING:
    from pbp.game import Odds

_RARE_TOTALS = "Rare totals may be missing."
_BAR_WIDTH = 40


@click.command(context_settings=FREE_WORDS)
@click.argument("words", nargs=-1, required=True, metavar="EXPR")
@dice_option
@game_option
@json_option
def roll(words: tuple[str, ...], dice: list[int] | None, folder: Path, as_json: bool) -> None:
    """Roll plain dice. Nothing goes into a game's history.

    Example: pbp roll 4d6kh3 times=6
    """
    from pbp.game import roll_loose

    account = roll_loose(as_tag_words(words), dice, lambda: open_game(folder))
    lines = [
        " ".join(filter(None, (f"{line.text} = {line.value}", line.after))).replace("~~", "~") for line in account.lines
    ]
    if as_json:
        print_json(
            {
                "dice": account.dice,
                "total": account.total,
                "totals": account.totals,
                "success": account.success,
                "working": lines,
            }
        )
    else:
        click.echo("\n".join(lines) + {True: ": success", False: ": failure", None: ""}[account.success])


@click.command(context_settings=FREE_WORDS)
@click.argument("words", nargs=-1, required=True, metavar="EXPR")
@game_option
@json_option
def odds(words: tuple[str, ...], folder: Path, as_json: bool) -> None:
    """Show the odds of dice, or of any request against the real sheets.

    Example: pbp odds "check=17 skill=Marksmanship who=Vasquez"
    """
    from pbp.game import odds_for

    found = odds_for(as_tag_words(words), lambda: open_game(folder))
    if as_json:
        print_json(found.to_json())
    else:
        click.echo(_chart(found))


def _chart(found: "Odds") -> str:
    def exactly(fraction: object) -> str:
        is_worth_showing = found.method == "exact" and "/" in str(fraction) and len(str(fraction)) < 60
        return f" ({fraction})" if is_worth_showing else ""

    lines = [
        f"{name[:1].upper()}{name[1:]}: {float(chance):.2%}{exactly(chance)}" for name, chance in found.outcomes.items()
    ]
    if (mean := found.mean) is not None:
        low, high = ("no limit" if bound is None else bound for bound in (found.lowest, found.highest))
        digits = ".1f" if found.method == "simulated" else ".7g"
        lines.append(f"From {low} to {high}, with a mean of {float(mean):{digits}}{exactly(mean)}")
    if found.trials:
        lines.append(f"Simulated with {found.trials:,} rolls, as the exact odds would take too long. {_RARE_TOTALS}")
    elif found.method == "simulated":
        lines.append(f"These dice can be thrown again and again, so the rarest ways are estimated. {_RARE_TOTALS}")
    elif found.method == "cut off":
        lines.append("The longest explosions are left out. The figures are right to six digits.")
    bars = [(str(start) if start == end else f"{start} to {end}", chance) for start, end, chance in found.bars()]
    tallest = max((chance for _, chance in bars), default=1)
    width = max((len(label) for label, _ in bars), default=0)
    lines += [f"{label:>{width}} {chance:7.2%} {'█' * round(_BAR_WIDTH * chance / tallest)}" for label, chance in bars]
    return "\n".join(lines) or "This has no total and no outcome to give the odds of."


COMMANDS = [roll, odds]
