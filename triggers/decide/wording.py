"""What a nudge says. It quotes only this owner's turns and entries, and the user's config."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib import resources
from typing import TYPE_CHECKING, Any

import msgspec

from triggers import audit, evidence
from triggers.beliefs.tracking import BeliefState
from triggers.clock import counted, day, span
from triggers.decide.requests import facts_to_ask
from triggers.domain.beliefs import Entry
from triggers.domain.events import Quote, marker
from triggers.domain.reasons import Reason
from triggers.facts.state import Fact, FactStatus
from triggers.judge.diagnosis import Cause, diagnose
from triggers.quality.state import AGAIN
from triggers.state.messages import CONSTRAINTS, IDLE, MANUAL, MISSING_FACTS, QUALITY_DROP
from triggers.state.view import SubjectView
from triggers.text.masking import mask, quotable

if TYPE_CHECKING:
    import jinja2

ANCHORING = frozenset({CONSTRAINTS, QUALITY_DROP})  # a nudge for these restates the goal

_FINDINGS_SHOWN = 5
_ENTRIES_SHOWN = 8
_FILES_NAMED = 4
_QUOTE = {"date": "2026-04-07", "text": "I moved to Lisbon.", "status": "", "entry": ""}
_PLAIN = (IDLE, MISSING_FACTS, MANUAL, CONSTRAINTS)  # the other reasons are shown as findings
_EXAMPLE = {
    **dict.fromkeys(("id", "agent", "owner", "reason", "files", "age", "last_change"), "text"),
    **dict.fromkeys(("turns", "cause", "diagnosis", "goal", "why", "how_to_save"), "text"),
    **{name: ["text"] for name in ("reasons", "unloaded", "constraints", "beliefs", "actions")},
    "days": 21,
    "lists_facts": True,
    "quotes": [_QUOTE],
    "findings": [
        {"kind": "", "summary": "", "quotes": [_QUOTE]}
        | {name: [""] for name in ("entries", "facts", "rules")}
    ],
    "asks_for_edits": True,
}


class Wording(msgspec.Struct, frozen=True):
    text: str
    own_words: str
    quotes: tuple[Quote, ...]
    reasons: tuple[Reason, ...]  # those that there was room for
    consolidate: bool
    facts: tuple[str, ...]  # the ids of those that it lists


def word(
    view: SubjectView, beliefs: BeliefState, nudge_id: str, reasons: Sequence[Reason]
) -> Wording:
    rules, activity = view.rules, view.subject.activity
    kinds = list(dict.fromkeys(reason.kind for reason in reasons))
    anchoring = not ANCHORING.isdisjoint(kinds)
    findings = [r for r in reasons if r.kind not in _PLAIN][:_FINDINGS_SHOWN]
    entries_too = view.may_quote_entries(kinds)
    shown = {quote.at for finding in findings for quote in finding.quotes}
    asks_for_edits = not ANCHORING.issuperset(kinds)
    quotable_turns = evidence_for(view, kinds) if asks_for_edits else []
    quotes = [quote for quote in quotable_turns if quote.at not in shown]
    facts = facts_to_ask(view, kinds)
    listed = [_listed(view, fact, entries_too) for fact in facts]
    diagnosis = diagnose(view, beliefs) if IDLE in kinds or MISSING_FACTS in kinds else None
    cause = diagnosis.kind if diagnosis else ""
    cut = beliefs.cut() if cause == Cause.TRUNCATED else None
    values: dict[str, Any] = {
        "id": nudge_id,
        "agent": view.policy.agent,
        "owner": view.subject.owner,
        "reason": kinds[0],
        "reasons": kinds,
        "files": _file_names(beliefs),
        "age": span(view.now - beliefs.changed_at),
        "days": int((view.now - beliefs.changed_at) // 86400),
        "last_change": day(beliefs.changed_at, rules.zone),
        "turns": counted(activity.turns_since_change, "turn"),
        "quotes": [*listed, *_dated(view, quotes)][: rules.nudge.events],
        "lists_facts": bool(facts),
        "asks_for_edits": asks_for_edits or bool(facts),
        "findings": [_finding(view, finding, kinds) for finding in _unrepeated(view, findings)],
        "cause": str(cause),
        "diagnosis": diagnosis.text if diagnosis else "",
        "unloaded": _quoted_entries(view, cut.first) if cut and entries_too else [],
        "constraints": [mask(text) for text in rules.constraints] if anchoring else [],
        "goal": mask(rules.anchor.goal) if anchoring else "",
        "why": mask(rules.anchor.why) if anchoring else "",
        "beliefs": _quoted_entries(view, _relevant(view)) if anchoring and entries_too else [],
        "how_to_save": mask(rules.nudge.how_to_save or view.policy.how_to_save),
        "actions": activity.actions if anchoring else [],
    }
    text = _render(rules.nudge.template, values).removeprefix(marker(nudge_id)).lstrip()
    quoted = [*(quote.text for quote in quotes), *values["beliefs"], *values["constraints"]]
    quoted += [part for each in listed for part in (each["text"], each["entry"]) if part]
    for finding in findings:
        quoted += [*finding.entries, *finding.facts, *(quote.text for quote in finding.quotes)]
    own_words = text
    for part in quoted:
        own_words = own_words.replace(part, " ")
    return Wording(
        f"{marker(nudge_id)} {text}",
        own_words,
        tuple(quotes),
        tuple(r for r in reasons if r in findings or r.kind in _PLAIN),
        cause in (Cause.MEMORY_FULL, Cause.TRUNCATED),
        tuple(fact.id for fact in facts if fact.text in text),
    )


def evidence_for(view: SubjectView, kinds: Sequence[str] | None = None) -> list[Quote]:
    """The turns since the last change that are most worth remembering, and not yet quoted.

    With `kinds`, only those that a nudge for these reasons may repeat. Where facts are measured,
    they take the place of all that the owner said, and only logged observations are left.
    """
    subject, rule = view.subject, view.rules.nudge
    quoted = set(subject.backoff.quoted)
    kept = subject.evidence
    if subject.facts.is_measured:
        kept = evidence.Candidates([each for each in kept.candidates if each.logged])
    return evidence.choose(
        kept,
        rule.events,
        view.entries,
        quoted,
        rule.excluded,
        lambda session: kinds is None or view.may_repeat(session, kinds),
    )


def default_template() -> str:
    return resources.files("triggers.decide").joinpath("templates/nudge.txt").read_text("utf-8")


def check_template(source: str) -> None:
    """Raises ValueError for a template that could not word a nudge."""
    import jinja2

    try:
        _compile(source).render(_EXAMPLE)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"line {error.lineno} of the template: {error.message}") from None
    except Exception as error:  # a template is a program, and can fail as one
        names = ", ".join(sorted(_EXAMPLE))
        raise ValueError(f"the template fails: {error}. It may use: {names}") from None


def _render(source: str | None, values: dict[str, Any]) -> str:
    if source:
        try:
            return _compile(source).render(values).strip()
        except Exception:  # such as quotes[0] with no quote: better our wording than no nudge
            pass
    return _compile(None).render(values).strip()


@lru_cache(maxsize=32)
def _compile(source: str | None) -> "jinja2.Template":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    if source is None:
        source = default_template()
    environment = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(source)


def _file_names(beliefs: BeliefState) -> str:
    names = [file.label or name for name, file in beliefs.files.items()]
    more = f" and {len(names) - _FILES_NAMED} more" if len(names) > _FILES_NAMED else ""
    return ", ".join(names[:_FILES_NAMED]) + more or "none saved yet"


def _dated(view: SubjectView, quotes: Iterable[Quote]) -> list[dict[str, str]]:
    zone = view.rules.zone
    return [{"date": day(q.at, zone), "text": q.text, "status": "", "entry": ""} for q in quotes]


def _listed(view: SubjectView, fact: Fact, entries_too: bool) -> dict[str, str]:
    """An entry is quoted where it is to be replaced, or is all that is known of a lost fact."""
    replaces = fact.status is FactStatus.OUTDATED and entries_too
    entry = quotable(fact.entry, view.rules.nudge.excluded) if replaces else None
    status = "removed" if fact.from_entry else fact.status.value
    return _dated(view, [fact.quote])[0] | {"status": status, "entry": entry or ""}


def _unrepeated(view: SubjectView, findings: Sequence[Reason]) -> list[Reason]:
    """Of the drops in one scenario, the newest speaks for all. It comes first."""
    scenarios = {drop.key: drop.found.scenario for drop in view.subject.quality.drops}
    told: dict[str | int, Reason] = {}
    for place, finding in enumerate(findings):
        told.setdefault(scenarios.get(finding.key.removesuffix(AGAIN), place), finding)
    return list(told.values())


def _finding(view: SubjectView, reason: Reason, kinds: Sequence[str]) -> dict[str, Any]:
    when = day(reason.at, view.rules.zone)
    is_past = reason.kind == QUALITY_DROP and when != day(view.now, view.rules.zone)
    return {
        "kind": reason.kind,
        "summary": reason.summary + (f" That was on {when}." if is_past else ""),
        "entries": reason.entries if view.may_quote_entries(kinds) else (),
        "quotes": _dated(view, (q for q in reason.quotes if view.may_repeat(q.session, kinds))),
        "facts": reason.facts,
        "rules": reason.rules,
    }


def _quoted_entries(view: SubjectView, entries: Iterable[Entry]) -> list[str]:
    untrusted, quoted = audit.untrusted_keys(view.subject.audit), []
    for entry in entries:
        if entry.key not in untrusted and (text := quotable(entry.text, view.rules.nudge.excluded)):
            quoted.append(text)
        if len(quoted) == _ENTRIES_SHOWN:
            break
    return quoted


def _relevant(view: SubjectView) -> list[Entry]:
    """Entries by how much they share with the goal, the constraints and the recent talk."""
    rules = view.rules
    talk = (quote.text for quote in evidence.choose(view.subject.evidence, 8, (), (), ()))
    topic = _long_words(" ".join((rules.anchor.goal, *rules.constraints, *talk)))
    return sorted(view.entries, key=lambda entry: -len(topic & _long_words(entry.text)))


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))
