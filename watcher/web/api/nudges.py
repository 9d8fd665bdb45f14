"""Routes that show nudges, send one by hand, and let an agent collect its own."""

import msgspec
from fastapi import APIRouter, HTTPException, Response

from adapters.channels.body import body_of
from triggers.decide import holds
from triggers.decide.nudges import TEXT_CHANGED
from triggers.domain.delivery import Answer, Receipt
from triggers.domain.readings import Hold, HoldCause
from triggers.inputs import Delivered, NudgeNow, Pull
from triggers.report.status import describe_nudge, preview_by_hand
from triggers.settings.policy import Transport
from triggers.state.messages import AnyMessage, Nudge, Previewed
from triggers.state.view import SubjectView
from watcher.daemon.core import Daemon
from watcher.engine.runner import Runner
from watcher.web.api.agents import Count
from watcher.web.body import RawBody, parsed
from watcher.web.common import TheDaemon, TheRunner, as_json

router = APIRouter()

_SKIPPED = (HoldCause.SNOOZED, HoldCause.QUIET_HOURS, HoldCause.COOLDOWN, HoldCause.DAILY_CAP)


class NudgeRequest(msgspec.Struct, forbid_unknown_fields=True):
    owner: str | None = None
    dry_run: bool = False
    previewed: Previewed | None = None


class Preview(msgspec.Struct):
    text: str | None
    previewed: Previewed | None
    owner: str
    can_send: bool  # the agent has a channel
    skips: list[str]  # the holds that a nudge by hand does not wait for


class PullRequest(msgspec.Struct):
    owner: str = ""


@router.get("/nudges")
def list_nudges(daemon: TheDaemon, agent: str | None = None, limit: Count = 10_000) -> Response:
    """The newest nudges, oldest first."""
    nudges = daemon.history.nudges(agent, limit) if (agent or "").isprintable() else []
    return as_json({"nudges": [describe_nudge(nudge) for nudge in nudges]})


@router.get("/nudges/{nudge_id}")
def show_nudge(daemon: TheDaemon, nudge_id: str) -> Response:
    """With its text, the reply, and the entries added and removed."""
    return as_json(describe_nudge(_find(daemon, nudge_id)[0], in_detail=True))


@router.post("/agents/{agent:path}/nudge")
def nudge_by_hand(runner: TheRunner, body: RawBody) -> Response:
    """Sends a nudge now, or with `dry_run` gives its text. 409 if it is held.

    With the dry run's `previewed`, it sends that text, or answers 412 if it has changed.
    """
    asked = parsed(body, NudgeRequest)
    view = runner.view(asked.owner)
    if view is None:
        raise HTTPException(404, "it has not been read yet, or has no such owner")
    if asked.dry_run:
        return as_json(_preview(view))
    result = runner.poll(NudgeNow(asked.previewed, owner=view.subject.owner)).by_hand
    if isinstance(result, Nudge):
        return as_json(describe_nudge(result, in_detail=True), 202)
    why = result.detail if isinstance(result, Hold) else "its beliefs have not been read"
    raise HTTPException(412 if result == TEXT_CHANGED else 409, f"not sent: {why}")


@router.post("/agents/{agent:path}/pull")
def pull(runner: TheRunner, body: RawBody) -> Response:
    """The same nudge is offered until it is acknowledged, or shows in the transcript."""
    _must_pull(runner)
    message = runner.poll(Pull(owner=parsed(body, PullRequest).owner)).message
    return as_json({"nudge": message and body_of(message)}, verbatim=True)


@router.post("/nudges/{nudge_id}/ack")
def acknowledge(daemon: TheDaemon, nudge_id: str) -> Response:
    """Says that a pulled nudge was taken."""
    nudge, runner = _find(daemon, nudge_id)
    _must_pull(runner)
    runner.apply(Delivered(nudge.id, Receipt(Answer.ACCEPTED), owner=nudge.owner))
    return as_json({"id": nudge.id})


def _preview(view: SubjectView) -> Preview:
    skipped = [*holds.on(view, holds.FOLLOW_UP), *holds.on_budget(view, ())]
    text, previewed = preview_by_hand(view)
    return Preview(
        text=text,
        previewed=previewed,
        owner=view.subject.owner,
        can_send=view.policy.route is not None,
        skips=[hold.detail for hold in skipped if hold.cause in _SKIPPED],
    )


def _find(daemon: Daemon, nudge_id: str) -> tuple[AnyMessage, Runner]:
    nudge = daemon.history.nudge(nudge_id) if nudge_id.isalnum() else None
    if nudge and (runner := daemon.fleet.listed(nudge.agent)):
        return nudge, runner
    raise HTTPException(404, "no nudge has this id")


def _must_pull(runner: Runner) -> None:
    if not runner.policy.uses(Transport.PULL):
        raise HTTPException(409, "this agent's channel is not `pull`")
