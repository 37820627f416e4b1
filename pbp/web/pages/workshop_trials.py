"""The parts of the workshop's page that follow what is typed: the sample reply, its odds, and the practice fights."""

from pbp.errors import PbpError
from pbp.game import MOST_ROUNDS, FieldErrors, PracticeFights, keep_draft, load_draft, sample_odds
from pbp.web.pages.workshop import TITLES, house_rules, text_faults, trial_of, tried, typed_draft, typed_file
from pbp.web.visit import Visit

_SECONDS_BETWEEN_REPORTS = 0.3


def show(visit: Visit) -> str:
    parts = {"odds": _odds, "fights": _fights, "faults": _faults}
    return parts.get(visit.here.name, _sample)(visit)


def _sample(visit: Visit) -> str:
    try:
        file, _ = typed_file(visit)
    except FieldErrors as error:
        return visit.show("workshop/unfinished", fields=error.faults)
    return visit.show("workshop/sample", titles=TITLES, step=visit["step"], **tried(visit, file))


def _odds(visit: Visit) -> str:
    """Odds may take a second, so they come after the reply. What has been typed is kept then too."""
    draft = typed_draft(visit)
    if not keep_draft(draft, visit["once"], stays_open=True):
        return visit.show("workshop/outdated")
    rules, _ = load_draft(draft.file, house_rules(visit))
    return visit.show("workshop/odds", odds=sample_odds(rules, trial_of(visit)) if rules else None)


def _faults(visit: Visit) -> str:
    return visit.show("file_faults", **text_faults(typed_draft(visit)))


def _fights(visit: Visit) -> str:
    fights = visit.screen.kept(visit["run"], PracticeFights)
    if fights is None:
        return visit.show("workshop/no_fights", reason="Those fights are no longer held. Press “Fight” again.")
    try:
        fights.play_for(_SECONDS_BETWEEN_REPORTS)
    except PbpError as error:
        return visit.show("workshop/no_fights", reason=error.message)
    return visit.show(
        "workshop/tally" if fights.played else "workshop/rehearsal", fights=fights, most_rounds=MOST_ROUNDS
    )
