"""Finds the agents on this machine, without a config."""

import os
from pathlib import Path
from typing import Any

import msgspec

from adapters.protocols import Discovers, Found, SourceError
from adapters.registry import SOURCES


class Discovered(msgspec.Struct):
    agents: list[tuple[str, Found]] = []  # each with its adapter
    problems: list[str] = []

    def blocks(self) -> list[dict[str, Any]]:
        """As a config would hold them, observed only."""
        return [{"id": found.id, "adapter": name, **found.settings} for name, found in self.agents]


def discover(home: Path) -> Discovered:
    """One runtime's trouble hides no other."""
    discovered = Discovered()
    taken: set[str] = set()
    for name in SOURCES.names():
        try:
            kind: object = SOURCES.load(name)
            agents = kind.discover(home, os.environ) if isinstance(kind, Discovers) else ()
        except (SourceError, OSError, ImportError, AttributeError) as error:
            discovered.problems.append(f"Could not look for {name} agents: {error}")
            continue
        for found in agents:
            agent_id, copies = found.id, 1
            while agent_id in taken:
                copies += 1
                agent_id = f"{found.id}-{copies}"
            taken.add(agent_id)
            discovered.agents.append((name, msgspec.structs.replace(found, id=agent_id)))
    return discovered
