"""The page of one agent and owner: facts, history, verdict, nudges, ledger and settings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote

from triggers.beliefs.tracking import estimate_tokens
from triggers.clock import local_time
from triggers.decide import holds
from triggers.report.problems import as_problem, problems
from triggers.report.status import describe
from triggers.report.summary import channel_trouble
from triggers.state.view import SubjectView
from watcher.daemon.core import Daemon
from watcher.engine.runner import Runner
from watcher.ledger import entry_histories
from watcher.store import owners
from watcher.store.history import Version
from watcher.web.dashboard import charts, fact_list, settings
from watcher.web.dashboard.rendering import MissingError, Page, paged, whole_number

_NUDGES, _ENTRIES, _OWNERS = 10, 50, 200
_SHOWN_APART = ("lost", "duplicate")


@dataclass
class PageQuery:
    id: str = ""
    owner: str | None = None
    days: str = ""
    q: str = ""  # a search among the facts
    status: str = ""
    nudge: str = ""  # the one to open
    facts: str = ""  # a page number, like the next two
    nudges: str = ""
    entries: str = ""


def build(daemon: Daemon, asked: PageQuery) -> Page:
    agent, days = asked.id, whole_number(asked.days)
    runner, view = _find(daemon, agent, asked.owner)
    history, subject = daemon.history, view.subject
    versions = history.versions(agent, view.beliefs_owner)
    nudges = [nudge for nudge in history.nudges(agent) if nudge.owner == subject.owner]
    fact_rows = fact_list.rows_of(view)
    past = charts.Past(
        history.turns_by_hour(agent, subject.owner),
        versions,
        history.transitions(agent, subject.owner),
        nudges,
        [row for row in fact_rows if row.status != "dismissed" and not row.from_entry],
    )
    entries = entry_histories(history.ledger(agent, view.beliefs_owner))
    entries.sort(key=lambda e: (e.removed is not None, -(e.removed or e.changed or e.first_seen)))
    reasons = subject.verdict.reasons if subject.verdict else ()
    place = next((i for i, nudge in enumerate(reversed(nudges)) if nudge.id == asked.nudge), None)
    nudge_page = asked.nudges if place is None else str(place // _NUDGES + 1)
    kept = {"q": asked.q.strip(), "status": asked.status, "facts": asked.facts, "days": days}
    return Page(
        "agent",
        {
            **_about(runner, view),
            "status": describe(view),
            "reasons": [as_problem(view, reason) for reason in reasons],
            "problems": [each for each in problems(view) if each.kind not in _SHOWN_APART],
            "holds": holds.on_next_nudge(view, reasons) if reasons else [],
            "next_nudge": holds.earliest(view, reasons) if reasons else None,
            "channel_trouble": channel_trouble(view),
            "query": {"id": agent, "owner": subject.owner}
            | {k: v or None for k, v in kept.items()},
            "facts": fact_list.build(view, fact_rows, asked.q, asked.status, asked.facts),
            "fact_rows": {row.id: row for row in fact_rows},
            "nudge_times": {nudge.id: nudge.created_at for nudge in nudges},
            "open_nudge": asked.nudge,
            "owners": owners.worst_first(daemon.database, agent, _OWNERS),
            "owner_counts": owners.count_by_state(daemon.database, [agent])[agent],
            "days": days,
            "timeline": charts.timeline(view, past, days),
            "curves": charts.quality_curves(view),
            "transitions": past.transitions[:-21:-1],
            "nudges": paged(nudges[::-1], nudge_page, _NUDGES),
            "tokens": {n.id: estimate_tokens(n.text) + estimate_tokens(n.reply) for n in nudges},
            "entries": paged(entries, asked.entries, _ENTRIES),
            "has_versions": bool(versions),
            "version_at": partial(_version_at, versions),
            "settings": settings.rows(runner.config),
            # As JSON, because HTML would not hand back every character of an owner's id.
            "target": json.dumps({"api": _api(agent), "owner": subject.owner}),
        },
    )


def build_version(daemon: Daemon, agent: str, owner: str | None, asked: str) -> Page:
    runner, view = _find(daemon, agent, owner)
    versions = daemon.history.versions(agent, view.beliefs_owner)
    wanted = whole_number(asked) if asked or not versions else versions[-1].id
    place = next((i for i, version in enumerate(versions) if version.id == wanted), None)
    if place is None:
        raise MissingError("No such version is kept. It may be older than `retention`.")
    return Page(
        "beliefs",
        {
            **_about(runner, view),
            "version": versions[place],
            "files": daemon.history.files(versions[place]),
            "older": versions[place - 1] if place else None,
            "newer": next(iter(versions[place + 1 :]), None),
            "versions": versions[::-1],
        },
    )


def _find(daemon: Daemon, agent: str, owner: str | None) -> tuple[Runner, SubjectView]:
    runner = daemon.fleet.listed(agent)
    if runner is None:
        raise MissingError("No agent has this id. It may have been removed from the config.")
    view = runner.view(owner)
    if view is None:
        raise MissingError("This agent has not been read yet, or has no such owner.")
    return runner, view


def _about(runner: Runner, view: SubjectView) -> dict[str, object]:
    return {
        "config": runner.config,
        "view": view,
        "here": {"id": runner.id, "owner": view.subject.owner},
        "zone": view.rules.zone,
        "zone_name": view.rules.timezone or local_time(view.now, None).tzname(),
    }


def _version_at(versions: Sequence[Version], at: float) -> Version | None:
    """The one that a change made then brought, or that stood then, unless it is no longer kept."""
    earlier = (version for version in reversed(versions) if version.at <= at)
    return next((version for version in versions if version.at == at), None) or next(earlier, None)


def _api(agent: str) -> str:
    # A browser would resolve an id of dots as a path, unless the slash after it is escaped too.
    return f"api/v1/agents/{quote(agent, safe='')}{'%2F' if agent in ('.', '..') else '/'}"
