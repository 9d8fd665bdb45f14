"""Has the judge score one live reply."""

import msgspec

from triggers.domain.events import Event, Kind
from triggers.domain.settings import MINUTE
from triggers.inputs import Scored
from triggers.judge.quality import JUDGE
from triggers.text.masking import quotable
from watcher.engine.runner import Runner
from watcher.lab.judge import PASS, Judge
from watcher.lab.records import Records
from watcher.lab.replies import ScoreReply
from watcher.models.attempts import Spend, Task

_BELIEFS_SHOWN = 400


def scoring_task(records: Records) -> Task[ScoreReply]:
    return Task(
        "judge",
        lambda runner, job, spend: _score(records, runner, job, spend),
        failing="Replies of {agent} go unscored: {problem}.",
        working="The judge scores replies of {agent} again.",
        pause=5 * MINUTE,
        failures_to_pause=3,
        retries=False,
    )


def _score(records: Records, runner: Runner, job: ScoreReply, spend: Spend) -> Scored | None:
    settings, view = runner.config.settings, runner.view(job.owner)
    if settings.judge is None:
        return None
    entries = view.entries[:_BELIEFS_SHOWN] if view else ()
    beliefs = [text for e in entries if (text := quotable(e.text, settings.nudge.excluded, 600))]
    constraints = [f"Constraint: {text}" for text in settings.constraints]
    scored = Judge(settings.judge, spend).score([*constraints, *beliefs], job.numbered())
    has_cause = scored.attribution.by and scored.score < PASS
    if has_cause:
        cause = msgspec.structs.replace(scored.attribution, quote="")
        records.causes.put((job.at, cause), runner.clock(), runner.id, job.owner)
    score = Event(
        job.at,
        Kind.SCORE,
        session=job.talk.session,
        owner=job.owner,
        turn=job.turn,
        scenario=JUDGE,
        score=scored.score,
    )
    return Scored(score, scored.attribution.cause.value if has_cause else "", owner=job.owner)
