"""The rules workshop: a form for each part of the rules, for a new game or for one in play."""

from typing import Any

from msgspec.structs import replace
from yarl import URL

from pbp import limits
from pbp.errors import PbpError
from pbp.game import (
    LOCKED,
    WORKSHOP_STEPS,
    Draft,
    PracticeFights,
    RuleChange,
    RuleFile,
    RuleForms,
    Rules,
    TextOnly,
    Trial,
    begin_draft,
    check_rules_text,
    discard_draft,
    draft_for,
    faults_in,
    keep_draft,
    load_draft,
    open_draft,
    review_rules,
    rules_path,
    sample_reply,
    sheets_to_try,
    typed_form,
    version_of,
    with_example,
    without_examples,
    write_out,
)
from pbp.web.pages import rule_change
from pbp.web.visit import Visit

TITLES = {
    "stats": "Stats",
    "rolls": "Rolls",
    "health": "Health and turns",
    "items": "Weapons and items",
    "conditions": "Conditions",
    "tables": "Tables",
    "cast": "Sample characters",
    "fights": "Who wins?",
    "text": "As text",
    "finish": "Finish",
}


def begin(visit: Visit) -> URL:
    return URL("/workshop").with_query(draft=begin_draft(visit["start"]).id)


def _draft_of(visit: Visit) -> Draft:
    if visit.key:
        return draft_for(visit.folder, rules_path(visit.folder))
    return open_draft(visit["draft"])


def house_rules(visit: Visit) -> dict[str, Any]:
    return visit.game.settings.settings if visit.key else {}


def _address(visit: Visit, step: str, **query: str) -> URL:
    if visit.key:
        return visit.to("workshop", step=step, **query)
    return URL("/workshop").with_query(draft=visit["draft"], step=step, **query)


def trial_of(visit: Visit) -> Trial:
    return Trial(visit["try.who"], visit["try.action"], visit["try.words"], visit["try.throw"])


def show(visit: Visit) -> str:
    draft = _draft_of(visit)
    step = visit["step"] if visit["step"] in TITLES else "stats"
    typed = visit.said.typed
    if (
        typed
        and typed.get("step") == step
        and draft.may_be_changed_by(typed.get("once", ""), typed.get("revision", ""))
    ):
        text, version = typed.get("base", draft.text), typed.get("version", draft.version)
        draft = replace(draft, text=text, version=version, renames=_renames_in(typed))
    else:
        typed = visit.said.typed = None
        if visit.said.faults:
            # They were in answers that are no longer shown.
            visit.said.faults, visit.said.errors = {}, []
    try:
        values = _questions(visit, draft, step, typed)
    except TextOnly as error:
        visit.said.notes = [*visit.said.notes, error.message]
        step = "text"
        values = _questions(visit, draft, step, None)
    return visit.show(
        f"workshop/{step}",
        draft=draft,
        step=step,
        titles=TITLES,
        locked=LOCKED,
        is_outdated=bool(visit.key) and _is_outdated(visit, draft),
        **tried(visit, draft.file),
        **values,
    )


def _questions(visit: Visit, draft: Draft, step: str, typed: dict[str, str] | None) -> dict[str, Any]:
    if step == "text":
        text = (typed or {}).get("text", draft.text)
        return {"text": text, "editor": text_faults(replace(draft, text=text))}
    if step == "finish":
        return {"review": review_rules(draft.file, house_rules(visit))[1]}
    if step == "fights":
        rules, _ = load_draft(draft.file, house_rules(visit))
        return {"fighters": _fighters(visit, rules), "run": visit["run"], "most_fighters": limits.PRACTICE_FIGHTERS}
    forms = RuleForms(draft.file)
    return {"form": typed_form(step, typed) if typed else forms.form(step), "words": forms.vocabulary()}


def text_faults(draft: Draft) -> dict[str, Any]:
    """Give what the text editor shows of a draft's faults."""
    path = draft.file.path
    return {
        "file": {"kind": "rules", "path": path, "rule_files": []},
        "faults": faults_in(draft.text, path, check_rules_text),
    }


def _is_outdated(visit: Visit, draft: Draft) -> bool:
    path = rules_path(visit.folder)
    return (str(path), version_of(path)) != (draft.path, draft.version)


def tried(visit: Visit, file: RuleFile) -> dict[str, Any]:
    """Give what the panel beside the form shows."""
    rules, faults = load_draft(file, house_rules(visit))
    trial = trial_of(visit)
    return {"faults": faults, "trial": trial, "sample": sample_reply(rules, trial) if rules else None}


def _fighters(visit: Visit, rules: Rules | None) -> dict[str, Any]:
    return sheets_to_try(rules, visit.folder if visit.key else None) if rules else {}


def typed_file(visit: Visit) -> tuple[RuleFile, dict[str, str]]:
    """Give the rule file as the form that was sent has it, and what that form renames."""
    text = visit.fields.get("text" if visit["step"] == "text" else "base", "")
    file = replace(_draft_of(visit), text=text).file
    return RuleForms(file).written(visit["step"], visit.fields) if visit["step"] in WORKSHOP_STEPS else (file, {})


def typed_draft(visit: Visit) -> Draft:
    file, renames = typed_file(visit)
    opened = replace(_draft_of(visit), version=visit["version"], revision=visit.number("revision"))
    return replace(opened, text=file.text, renames=_renames_in(visit.fields)).renamed(renames)


def _renames_in(fields: dict[str, str]) -> dict[str, str]:
    """Give those from before the page was opened."""
    return {name.removeprefix("renamed."): new for name, new in fields.items() if name.startswith("renamed.")}


def save(visit: Visit) -> URL:
    if visit["go"] == "discard":
        discard_draft(_draft_of(visit).id)
        visit.said.done.append("The changes are discarded.")
        return visit.to("rules") if visit.key else URL("/new")
    draft = typed_draft(visit)
    if visit["go"] == "example":
        draft = replace(draft, text=with_example(draft.file, trial_of(visit)))
        visit.said.done.append("Kept. If a later change to the rules would give another result, you will be told.")
    is_only_looking = visit["go"] in TITLES and draft.text == visit.fields.get("base")
    if not keep_draft(draft, visit["once"], stays_open=False) and not is_only_looking:
        raise PbpError("These rules were changed in another tab, so that was not kept. Here they are as they stand.")
    if visit["go"] == "use":
        return _use(visit, draft)
    if visit["go"] == "fight":
        return _start_fights(visit, draft)
    step = visit["go"] if visit["go"] in TITLES else visit["step"]
    query = {f"try.{name}": text for name, text in visit.starting("try.").items() if text}
    if visit["add"]:
        added = list(RuleForms(draft.file).form("rolls").rolls.values())[-1]
        return _address(visit, step, **{"try.action": added.name}).with_fragment("last")
    return _address(visit, step, **query)


def _use(visit: Visit, draft: Draft) -> URL:
    _, faults = load_draft(draft.file, house_rules(visit))
    if faults:
        return _address(visit, "finish")
    if visit.key:
        change = RuleChange(visit.folder, draft.file.path, draft.text, draft.version, renames=draft.renames)
        return rule_change.propose(visit, change, lambda: discard_draft(draft.id))
    _, review = review_rules(draft.file, {})
    # A GM who has seen the last step knows which examples this takes out.
    if review.faults or not (review.is_clear or visit["step"] == "finish"):
        return _address(visit, "finish")
    path = write_out(replace(draft, text=without_examples(draft.file, review.examples)))
    return URL("/new").with_query(rules=str(path), draft=draft.id)


def _start_fights(visit: Visit, draft: Draft) -> URL:
    rules, _ = load_draft(draft.file, house_rules(visit))
    if rules is None:
        raise PbpError("Mend the rules first.")
    sheets = _fighters(visit, rules)
    sides = []
    for side in "ab":
        counts = {name: min(visit.number(f"{side}.{name}"), limits.PRACTICE_FIGHTERS + 1) for name in sheets}
        sides.append([sheets[name] for name, count in counts.items() for _ in range(count)])
    fights = PracticeFights(rules, sides)
    chosen = {name: text for name, text in visit.fields.items() if name[:2] in ("a.", "b.") and text.strip("0")}
    return _address(visit, "fights", run=visit.screen.keep(fights), **chosen)
