"""The daemon's task of examining facts."""

from collections.abc import Callable

from triggers.domain.settings import MINUTE
from triggers.effects import ExamineFacts
from triggers.inputs import Command, FactsFailed
from watcher.config import Config
from watcher.engine.facts import examine
from watcher.engine.runner import Runner
from watcher.errors import ModelError
from watcher.models.attempts import Spend, Task
from watcher.models.fact_models import drop_caches, fact_model
from watcher.models.order import TURNS_PER_JOB


def examining(config: Callable[[], Config]) -> Task[ExamineFacts]:
    purges: dict[str, int] = {}  # by agent

    def run(runner: Runner, job: ExamineFacts, spend: Spend) -> Command | None:
        view, endpoint = runner.view(job.owner), runner.config.settings.facts.endpoint
        if view and purges.setdefault(runner.id, len(view.agent.purged)) != len(view.agent.purged):
            del purges[runner.id]
            drop_caches()
        model = config().fact_model or fact_model(config(), endpoint, inline=False, spend=spend)
        try:
            return examine(view, model, endpoint is not None, TURNS_PER_JOB) if view else None
        except ModelError as error:
            if view and view.subject.facts.problem != str(error):
                runner.apply(FactsFailed(str(error), owner=job.owner))
            raise

    return Task(
        "facts",
        run,
        failing="Facts of {agent} are not measured for now: {problem}.",
        working="Facts of {agent} are measured again.",
        pause=15 * MINUTE,
        most_waiting=100_000,  # one for each owner, and it holds no text
        is_local=lambda runner: runner.config.settings.facts.endpoint is None,
    )
