"""The page that lists all agents, worst first. It reads only summaries, to stay quick."""

from collections import Counter

from triggers.domain.settings import MINUTE
from triggers.report.summary import Summary
from triggers.state.subject import State
from watcher.daemon.core import Daemon
from watcher.daemon.last_drill import last_drill
from watcher.web.dashboard.rendering import Page, paged

_ROWS = 50


def build(daemon: Daemon, search: str, state: str, page: str) -> Page:
    summaries, config = daemon.fleet.summaries(), daemon.config
    states = [each.value for each in reversed(State)]
    state = state if state in states else ""
    words = search.casefold().split()
    found = [
        (agent, summary)
        for agent, summary in summaries.items()
        if state in ("", summary.state) and (not words or _matches(words, agent, summary))
    ]
    rank = {name: place for place, name in enumerate(states)}
    found.sort(
        key=lambda row: (
            rank[row[1].state],
            not row[1].alarms,
            -row[1].turns_since_change,
            row[1].changed_at or 0,
        )
    )
    counts = Counter(summary.state.value for summary in summaries.values())
    return Page(
        "fleet",
        {
            "rows": paged(found, page, _ROWS),
            "agents": config.agents,
            "counts": {name: counts[name] for name in states},
            "unread": len(config.agents) - len(summaries),
            "search": search,
            "state": state,
            "drill": last_drill(daemon),
            "drills_late_after": 3 * config.daemon.meta.drill_pause(config.daemon.interval)
            + MINUTE,
            "health": daemon.health,
            "sweeping": daemon.health.is_healthy(config.daemon.interval),
            "config_problem": daemon.config_problem,
        },
    )


def _matches(words: list[str], agent: str, summary: Summary) -> bool:
    parts = (agent, summary.owner, summary.hold, *summary.reasons, *summary.alarms)
    text = " ".join(parts).casefold().replace("_", " ")
    return all(word.replace("_", " ") in text for word in words)
