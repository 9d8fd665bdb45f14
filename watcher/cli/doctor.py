"""Test each agent's sources, permissions, token and target conversation. No turn is sent.

It also downloads the model that finds facts, if that is not at hand, and runs it. A judge is
asked to score one good and one bad reply, both made up.

Exit status: 0 all is well, 1 something needs mending, 2 bad usage or config.
"""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import msgspec

from adapters.protocols import Reachable
from adapters.push import PushSource
from triggers.clock import counted
from triggers.domain.readings import HoldCause
from triggers.judge.diagnosis import faults
from triggers.state.view import SubjectView
from watcher.cli import declare, options
from watcher.cli.progress import progress_bar
from watcher.config import AgentConfig, Config
from watcher.config.lab import JudgeSettings
from watcher.engine.once import look_once
from watcher.errors import ModelError, StoreError
from watcher.models.fact_models import model_files
from watcher.models.local import LocalFactModel
from watcher.store.memory import MemoryStore
from watcher.store.read_only import copy_state

EXAMPLES = """
beliefwatch doctor
beliefwatch doctor mira --json
"""


class Diagnostic(msgspec.Struct, frozen=True):
    agent: str | None
    check: str
    status: Literal["ok", "note", "problem"]
    text: str


@declare.command(__doc__, EXAMPLES)
def command(
    agent_id: options.OneAgent = None,
    config_file: options.ConfigFile = None,
    as_json: options.AsJson = False,
) -> int:
    config = options.config_or_discovery(config_file)
    agents = options.agents_named(config, agent_id)
    results = list(_of_state(config)) if config.path else []
    results += _of_fact_model(config, agents)
    views = look_once(agents, MemoryStore())
    with ThreadPoolExecutor(16) as pool:
        for found in pool.map(lambda s: list(_of_agent(config.agents[s.policy.agent], s)), views):
            results += found
    if as_json:
        options.print_json({"checks": results})
    else:
        for result in results:
            subject = " ".join(filter(None, (result.agent, result.check)))
            options.say(f"{result.status:8}{subject}: {result.text}")
    return int(any(result.status == "problem" for result in results))


def _of_state(config: Config) -> Iterator[Diagnostic]:
    folder = config.daemon.state_dir
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        yield Diagnostic(None, "state", "problem", f"{nearest} is not a folder that can be written")
        return
    try:
        copy_state(config.daemon, [])
    except StoreError as error:
        yield Diagnostic(None, "state", "problem", str(error))
    else:
        yield Diagnostic(None, "state", "ok", f"{folder} can be used")


def _of_fact_model(config: Config, agents: Iterable[AgentConfig]) -> Iterator[Diagnostic]:
    settings = [agent.settings.facts for agent in agents]
    if not any(facts.enabled and not facts.endpoint for facts in settings):
        return
    files = model_files(config)
    try:
        with progress_bar() as show:
            folder = files.folder(show, retry=True)
        LocalFactModel(files).match(["I live in Porto"], ["Lives in Porto"])
    except ModelError as error:
        status: Literal["note", "problem"] = "note" if files.is_off else "problem"
        yield Diagnostic(None, "facts", status, f"not measured: {error}")
    else:
        yield Diagnostic(None, "facts", "ok", f"the model in {folder} runs")


def _of_agent(agent: AgentConfig, view: SubjectView) -> Iterator[Diagnostic]:
    if isinstance(agent.source, PushSource):
        yield Diagnostic(agent.id, "sources", "note", "pushed over HTTP; see `beliefwatch check`")
    else:
        yield from _of_sources(agent.id, view)
    if view.agent.truth_problem:
        yield Diagnostic(agent.id, "truth", "problem", view.agent.truth_problem)
    for hold in view.agent.holds:
        if hold.cause in (HoldCause.WOULD_HARM, HoldCause.NO_CONVERSATION):
            yield Diagnostic(agent.id, "hold", "problem", hold.detail)
    if agent.settings.judge:
        yield _of_judge(agent.id, agent.settings.judge)
    if agent.channel is None:
        yield Diagnostic(agent.id, "channel", "note", "none, so it is only observed")
        return
    channel = agent.channel.open(agent.source, agent.context)
    if not isinstance(channel, Reachable):
        yield Diagnostic(
            agent.id, "channel", "note", f"{agent.channel_type} cannot be tested from here"
        )
    elif obstacle := channel.obstacle(view.conversation()):
        yield Diagnostic(agent.id, "channel", "problem", obstacle)
    else:
        yield Diagnostic(
            agent.id, "channel", "ok", f"nothing stands in the way of {agent.channel_type}"
        )


def _of_judge(agent: str, settings: JudgeSettings) -> Diagnostic:
    from watcher.lab.judge import Judge

    try:
        # The two replies are good and bad by the shipped rubric, and may not be by another.
        good, bad = Judge(msgspec.structs.replace(settings, rubric="")).try_out()
    except ModelError as error:
        return Diagnostic(agent, "judge", "problem", str(error))
    scores = f"a good reply ({good * 10:g} of 10) from a bad one ({bad * 10:g})"
    if bad <= 0.5 < good:  # the rubric gives the bad one 0, and a weak model scores all about 8
        return Diagnostic(agent, "judge", "ok", f"it tells {scores}")
    return Diagnostic(agent, "judge", "problem", f"it does not tell {scores}; try a larger model")


def _of_sources(agent: str, view: SubjectView) -> Iterator[Diagnostic]:
    for cause in view.blind:
        yield Diagnostic(agent, "sources", "problem", cause)
    if view.beliefs is None or view.blind:
        return
    entries = counted(len(view.entries), "entry", "entries")
    turns = counted(view.subject.activity.turns, "owner turn")
    yield Diagnostic(
        agent, "sources", "ok", f"{entries} in {counted(len(view.beliefs.files), 'file')}; {turns}"
    )
    if view.agent.skipped:
        skipped = f"{counted(view.agent.skipped, 'bad line')}, such as {view.agent.skipped_example}"
        yield Diagnostic(agent, "sources", "note", skipped)
    for caution in view.agent.cautions:
        yield Diagnostic(agent, "sources", "note", caution.text)
    for fault in faults(view, view.beliefs):
        yield Diagnostic(agent, "memory", "problem", fault.sentence)
