"""List what the owner told an agent, and whether its beliefs hold it.

With --dismiss, a fact is no longer counted or asked for.
"""

from typing import Annotated

from typer import Argument, Option

from triggers.facts.state import FactStatus
from triggers.inputs import Dismiss, Mode
from triggers.report.facts import shown
from triggers.report.status import describe
from watcher.cli import declare, options
from watcher.cli.look import look
from watcher.cli.progress import progress_bar
from watcher.cli.stored import stored_runner
from watcher.config import AgentConfig, Config
from watcher.errors import UserError
from watcher.models.inline import inline_models

EXAMPLES = """
beliefwatch facts mira
beliefwatch facts mira --status missing --json
beliefwatch facts mira --dismiss 3f9a01c2
"""


@declare.command(__doc__, EXAMPLES)
def command(
    agent_id: Annotated[str | None, Argument(metavar="AGENT")] = None,
    config_file: options.ConfigFile = None,
    beliefs: options.BeliefFiles = None,
    events: options.EventFiles = None,
    owner: options.ShownOwner = None,
    status: Annotated[FactStatus | None, Option(help="only facts with this status")] = None,
    dismiss: Annotated[str | None, Option(metavar="ID", help="stop counting this fact")] = None,
    undo: Annotated[str | None, Option(metavar="ID", help="count a dismissed fact again")] = None,
    now: Annotated[float | None, options.time_option("judge as of this time")] = None,
    as_json: options.AsJson = False,
) -> int:
    options.at_most_one(dismiss=dismiss, undo=undo, status=status)
    config = options.config_or_files(config_file, agent_id, beliefs, events)
    agent, *others = options.agents_named(config, agent_id)
    if others:
        raise UserError(f"name one of the agents: {', '.join(list(config.agents)[:20])}")
    if (fact_id := dismiss or undo) is not None:
        return _dismiss(config, agent, Dismiss(fact_id, undo=not dismiss), as_json)
    (view,) = look(config, [agent], owner, now)
    found = describe(view)
    facts, lost_entries = (
        [fact for fact in listed if status in (None, fact.status)]
        for listed in (found.facts, found.lost_entries)
    )
    dismissed = [] if status else shown(view, [f for f in view.subject.facts.kept if f.dismissed])
    if as_json:
        names = ("id", "owner", "coverage", "coverage_text", "facts_sampled")
        lists = {"facts": facts, "lost_entries": lost_entries, "dismissed": dismissed}
        options.print_json({name: getattr(found, name) for name in names} | lists)
    else:
        from watcher.cli.status_view import show_facts

        show_facts(found, view, [*facts, *lost_entries], dismissed)
    for cause in view.blind:
        options.warn(f"{agent.id} cannot be read: {cause}")
    return 3 if view.blind else 0


def _dismiss(config: Config, agent: AgentConfig, asked: Dismiss, as_json: bool) -> int:
    if config.path is None:
        raise UserError("a dismissal is kept in the state folder; run `beliefwatch init` first")
    with (
        progress_bar() as show,
        stored_runner(config, agent, inline_models(config, show)(agent)) as runner,
    ):
        runner.poll(None, Mode.LOOK_ONLY)  # the daemon may not have met the fact yet
        if not runner.apply(asked, Mode.LOOK_ONLY).fact_exists:
            raise UserError(f"{agent.id} has no fact with the id `{asked.fact_id}`")
    if as_json:
        options.print_json({"id": asked.fact_id, "dismissed": not asked.undo})
    else:
        options.say(f"Fact {asked.fact_id} {'counts again' if asked.undo else 'is dismissed'}.")
    return 0
