"""Run recorded history through the real pipeline, and list each nudge that would have fired.

It sends nothing and writes nothing. Each nudge is treated as delivered and unheeded.
Exit status: 0 done, 2 bad usage or config, 3 a source could not be read.
"""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from triggers.clock import day
from watcher.cli import declare, options
from watcher.cli.progress import Show, progress_bar
from watcher.config import AgentConfig, Config, load_config
from watcher.errors import StoreError, UserError
from watcher.models.inline import inline_models
from watcher.replay.cached_model import CachedModel
from watcher.replay.recording import Recording, reads_text, record
from watcher.replay.report import ASSUMPTION, AgentReplay, as_json, report
from watcher.replay.simulation import replay
from watcher.replay.tuning import suggest
from watcher.store.read_only import stored_history

EXAMPLES = """
beliefwatch replay
beliefwatch replay mira --since 2026-04-01 --json
beliefwatch replay --config beliefwatch.yaml --compare stricter.yaml
beliefwatch replay mira --suggest
"""


@declare.command(__doc__, EXAMPLES)
def command(
    agent_id: options.OneAgent = None,
    config_file: options.ConfigFile = None,
    compare: Annotated[
        Path | None, Option(metavar="FILE", help="a second config, on the same history")
    ] = None,
    suggesting: Annotated[
        bool, Option("--suggest", help="propose thresholds from the agent's own rhythm")
    ] = False,
    since: Annotated[float | None, options.time_option("list from then on")] = None,
    until: Annotated[float | None, options.time_option("stop then, not now")] = None,
    in_json: options.AsJson = False,
) -> int:
    options.at_most_one(compare=compare, suggest=suggesting)
    configs = [options.config_or_discovery(config_file)]
    if compare:
        configs.append(load_config(compare.expanduser()))
    until = min(time.time(), float("inf") if until is None else until)
    if since is not None and since >= until:
        raise UserError("--since must come before --until, and before now")
    if since is not None and suggesting:
        raise UserError("--suggest reads the whole history, so it takes no --since")
    names = [agent.id for agent in options.agents_named(configs[0], agent_id)]
    if agent_id is None:
        names += [name for name in configs[-1].agents if name not in configs[0].agents]
    sides: list[list[AgentReplay]] = [[] for _ in configs]
    with progress_bar() as show:
        for number, name in enumerate(names, 1):
            label = f"{name} ({number}/{len(names)})" if names[1:] else name
            tell = _labelled(show, label)
            for column, found in _replay(configs, name, since, until, suggesting, tell):
                sides[column].append(found)
    own = config_file or (configs[0].path.name if configs[0].path else "built in")
    _show(sides, str(own), compare, in_json)
    return 3 if any(found.problems for side in sides for found in side) else 0


def _labelled(show: Show, label: str) -> Show:
    return lambda doing, share: show(f"{label}: {doing}", share)


def _replay(
    configs: Sequence[Config],
    name: str,
    since: float | None,
    until: float,
    suggesting: bool,
    tell: Show,
) -> Iterator[tuple[int, AgentReplay]]:
    agents = {i: config.agents[name] for i, config in enumerate(configs) if name in config.agents}
    keep_text = any(reads_text(agent.settings) for agent in agents.values())
    first = min(agents)
    recording = _record(configs[first], agents[first], until, keep_text, tell)
    for column, agent in agents.items():
        model = recording.fact_model = CachedModel(inline_models(configs[column], tell)(agent))
        replayed = replay(agent, recording, until, partial(tell, "replaying"))
        found = report(agent, recording, replayed, since)
        found.notes = [*found.notes, *_on_facts(agent, recording, model.problem)]
        if suggesting:
            trying = partial(tell, "trying thresholds")
            found.suggestion = suggest(agent, recording, replayed, until, trying)
        yield column, found


def _on_facts(agent: AgentConfig, recording: Recording, problem: str) -> Iterator[str]:
    if problem:
        yield f"Facts are not measured: {problem.rstrip('.')}."
    elif agent.settings.facts.enabled and recording.facts_from > 0:
        start = day(recording.facts_from, agent.settings.zone)
        yield f"The log is long, so facts are judged only from {start} on."


def _record(
    config: Config, agent: AgentConfig, until: float, keep_text: bool, tell: Show
) -> Recording:
    def on_events(count: int) -> None:
        tell(f"reading, {count:,} events so far", 0)

    problem = ""
    try:
        if config.path:
            with stored_history(config.daemon) as history:
                return record(agent, history, until, keep_text, on_events)
    except StoreError as error:
        problem = f"{error}; replayed without the daemon's history."
    recording = record(agent, None, until, keep_text, on_events)
    recording.notes += filter(None, [problem])
    return recording


def _show(
    sides: Sequence[Sequence[AgentReplay]], own: str, compare: Path | None, in_json: bool
) -> None:
    if in_json:
        document = {**as_json(sides[0]), "assumption": ASSUMPTION}
        if compare:
            document["compared"] = {"config": str(compare), **as_json(sides[1])}
        options.print_json(document)
        return
    from watcher.cli import replay_view

    if compare:
        replay_view.show_beside([own, str(compare)], sides)
    else:
        replay_view.show(sides[0])
