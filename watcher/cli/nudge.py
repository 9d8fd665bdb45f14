"""Send a nudge now, and look for it in the transcript: a test of the whole way there.

It skips the cooldown, the snooze and quiet hours, but not a hold that prevents harm.
Exit status: 0 handed over, 1 held or refused, 2 bad usage or config.
"""

import time
from typing import Annotated

from typer import Option

from triggers.domain.delivery import Answer
from triggers.domain.readings import Hold
from triggers.effects import Send
from triggers.inputs import Mode, NudgeNow
from triggers.report.status import describe_nudge, preview_by_hand
from triggers.state.messages import Delivery, Nudge
from watcher.cli import declare, options
from watcher.cli.look import look
from watcher.cli.progress import progress_bar
from watcher.cli.stored import stored_runner
from watcher.config import AgentConfig, Config
from watcher.engine.runner import Runner
from watcher.errors import UserError
from watcher.models.inline import inline_models

EXAMPLES = """
beliefwatch nudge mira --dry-run
beliefwatch nudge mira --wait 60
"""


@declare.command(__doc__, EXAMPLES)
def command(
    agent_id: options.AgentName,
    owner: Annotated[
        str | None, Option(metavar="NAME", help="whose conversation (default: the worst off)")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="print it, and send nothing")] = False,
    wait: Annotated[float, Option(metavar="SECONDS", help="for the transcript")] = 5,
    config_file: options.ConfigFile = None,
    as_json: options.AsJson = False,
) -> int:
    config = options.config_or_discovery(config_file)
    agent = options.agent_named(config, agent_id)
    if dry_run:
        return _preview(config, agent, owner, as_json)
    if agent.channel is None:
        raise UserError(
            f"{agent.id} has no `channel`, so it is only observed; see `beliefwatch init`"
        )
    with (
        progress_bar() as show,
        stored_runner(config, agent, inline_models(config, show)(agent)) as runner,
    ):
        runner.poll(None, Mode.LOOK_ONLY)  # so that the nudge lists the facts as they now stand
        nudge = runner.poll(NudgeNow(owner=owner), Mode.LOOK_ONLY).by_hand
        if nudge is None:
            raise UserError(f"{agent.id} has no owner named `{owner}`")
        described: dict[str, object]
        if isinstance(nudge, Hold):
            sent, story, described = False, f"Not sent: {nudge.detail}.", {"held": nudge.cause}
        else:
            nudge, sent, story = _send(runner, nudge, wait)
            described = describe_nudge(nudge, in_detail=True)
    if as_json:
        options.print_json({**described, "sent": sent, "summary": story})
    else:
        options.say(story)
    return 0 if sent else 1


def _preview(config: Config, agent: AgentConfig, owner: str | None, as_json: bool) -> int:
    views = look(config, [agent], owner)
    text, _ = preview_by_hand(views[0])
    if text is None or views[0].blind:
        options.warn(f"{agent.id} cannot be read: {'; '.join(views[0].blind)}")
        return 1
    if as_json:
        options.print_json({"agent": agent.id, "text": text, "sent": False})
    else:
        options.say(text)
    return 0


def _send(runner: Runner, nudge: Nudge, wait: float) -> tuple[Nudge, bool, str]:
    if runner.channel is None:
        return nudge, True, f"Nudge {nudge.id} waits for the agent to collect it."
    receipt = runner.deliver(Send(nudge.owner, nudge.id))
    nudge, deadline = _latest(runner, nudge), time.monotonic() + wait
    if receipt and receipt.answer in (Answer.REFUSED, Answer.UNSURE):
        return nudge, False, f"Nudge {nudge.id} did not get through: {receipt.detail}."
    if nudge.stage is Delivery.QUEUED:
        why = nudge.held.detail if nudge.held else "the agent cannot take a turn now"
        return nudge, False, f"Nudge {nudge.id} is held ({why}); the daemon will send it."
    if nudge.stage is Delivery.LEFT:
        return nudge, True, f"Nudge {nudge.id} is in the inbox, for the agent to collect."
    confirms = runner.policy.route is not None and runner.policy.route.confirm
    while confirms and nudge.seen_at is None and time.monotonic() < deadline:
        time.sleep(0.25)
        runner.poll(mode=Mode.LOOK_ONLY)
        nudge = _latest(runner, nudge)
    found = "is in the transcript" if nudge.seen_at else "is not in the transcript yet"
    return nudge, True, f"Nudge {nudge.id} was accepted, and {found}."


def _latest(runner: Runner, nudge: Nudge) -> Nudge:
    view = runner.view(nudge.owner)
    latest = view.subject.nudge if view else None
    return latest if latest and latest.id == nudge.id else nudge
