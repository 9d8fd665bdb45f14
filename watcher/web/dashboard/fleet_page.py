"""The page that lists all agents, worst first. It decodes only summaries, to stay quick."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from triggers.clock import counted, span
from triggers.domain.readings import HoldCause
from triggers.domain.settings import MINUTE
from triggers.facts.state import NOT_HELD
from triggers.state.summary import State, Summary
from watcher.daemon.core import Daemon
from watcher.daemon.last_drill import last_drill
from watcher.prose import fluent
from watcher.store import owners
from watcher.web.dashboard.rendering import Page, paged, share

_ROWS, _OWNERS_NAMED = 50, 5


class Row(NamedTuple):
    """The words of an agent's row, which are also what a search looks at."""

    id: str
    adapter: str
    owner: str
    owners: str
    state: str
    coverage: str
    facts: str
    last_change: str
    turns: str
    reasons: str
    nudge: str
    nudged: str
    alarms: list[str]


def build(daemon: Daemon, search: str, state: str, sort: str, page: str) -> Page:
    summaries, config = daemon.fleet.summaries(), daemon.config
    states = [each.value for each in reversed(State)]
    state = state if state in states else ""
    found = _search(daemon, summaries, search) if search else {agent: [] for agent in summaries}
    counts = Counter(summaries[agent].state.value for agent in found)
    listed = [agent for agent in found if state in ("", summaries[agent].state)]
    listed.sort(key=lambda agent: _order(summaries[agent], by_coverage=sort == "coverage"))
    shown = paged(listed, page, _ROWS)
    return Page(
        "fleet",
        {
            "rows": shown._replace(items=_rows(daemon, summaries, shown.items)),
            "found_owners": found,
            "agents": config.agents,
            "counts": {name: counts[name] for name in states},
            "unread": len(config.agents) - len(summaries),
            "search": search,
            "state": state,
            "sort": "coverage" if sort == "coverage" else None,
            "summaries": summaries,
            "drill": last_drill(daemon),
            "drills_late_after": 3 * config.daemon.meta.drill_pause(config.daemon.interval)
            + MINUTE,
        },
    )


def _order(summary: Summary, by_coverage: bool) -> tuple[float, ...]:
    """Those that need someone come first, unless only the coverage is asked about."""
    needs_someone = summary.state in (State.STALE, State.BLIND)
    return (
        0 if by_coverage else -summary.state.severity * needs_someone,
        by_coverage or not summary.alarms,
        2 if summary.coverage is None else summary.coverage,
        -summary.state.severity,
        -summary.turns_since_change,
        summary.changed_at or 0,
    )


def _rows(daemon: Daemon, summaries: dict[str, Summary], agents: Collection[str]) -> list[Row]:
    counts = owners.count_by_state(daemon.database, agents if len(agents) <= _ROWS else None)
    configs = daemon.config.agents
    return [
        _row(agent, config.adapter, bool(config.channel), summaries[agent], counts[agent])
        for agent in agents
        if (config := configs.get(agent))
    ]


def _row(agent: str, adapter: str, has_channel: bool, its: Summary, counts: Counter[State]) -> Row:
    def ago(at: float) -> str:
        return f"{span(time.time() - at)} ago"

    by_state = ", ".join(f"{count:,} {state}" for state, count in counts.items())
    unread = its.state is State.BLIND and its.last_event_at is None
    held = f"held: {_words(its.hold)}" if its.hold else ""
    if its.hold == HoldCause.OPEN_NUDGE:
        held = "under way"
    unheld = [f"{count:,} {name}" for name, count in its.facts.items() if name in NOT_HELD]
    return Row(
        id=agent,
        adapter=adapter,
        owner=its.owner,
        owners=f"{counted(counts.total(), 'owner')}: {by_state}" if counts.total() > 1 else "",
        state=its.state,
        coverage="not measured" if its.coverage is None else share(its.coverage),
        facts=""
        if its.coverage is None
        else ", ".join([f"{its.facts.get('held', 0):,} held", *unheld]),
        last_change="unknown" if its.changed_at is None else ago(its.changed_at),
        turns="not read" if unread else f"{its.turns_since_change:,}",
        reasons=_words(", ".join(its.reasons)),
        nudge=its.channel_trouble or held if has_channel else "no channel",
        nudged="" if its.nudged_at is None else f"last {ago(its.nudged_at)}",
        alarms=[fluent(text) for text in its.alarms.values()],
    )


def _search(
    daemon: Daemon, summaries: dict[str, Summary], search: str
) -> dict[str, list[owners.Owner]]:
    """The agents that match, each with those of its other owners whom the search names.

    Where some have the words side by side, only those match.
    """
    wanted = _searchable(search).split()
    named: dict[str, list[owners.Owner]] = defaultdict(list)
    for owner in owners.worst_first(daemon.database):
        if any(word in _searchable(owner.name) for word in wanted):
            named[owner.agent].append(owner)
    found, as_a_phrase = {}, set()
    for row in _rows(daemon, summaries, summaries):
        its = summaries[row.id]
        text = _searchable(" ".join((*row[:-1], *row.alarms, its.hold, *its.alarms)))
        rest = [word for word in wanted if word not in text]
        others = [
            owner
            for owner in named[row.id]
            if owner.name != row.owner and all(word in _searchable(owner.name) for word in rest)
        ]
        if others or not rest:
            found[row.id] = others[:_OWNERS_NAMED]
        if others or " ".join(wanted) in text:
            as_a_phrase.add(row.id)
    return {agent: found[agent] for agent in found if agent in as_a_phrase} or found


def _words(name: str) -> str:
    return name.replace("_", " ")


def _searchable(text: str) -> str:
    return _words(text.casefold()).replace("`", "")
