"""Decides from the scores that follow a drop whether it is over, and whether a nudge ended it."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

from triggers.domain.settings import DAY
from triggers.instructions.state import SCENARIO_PREFIX
from triggers.quality.compare import Score, start_over
from triggers.quality.state import Conversation, Drop, QualityState
from triggers.settings.quality import QualityRule

FEWEST, MOST = 5, 10  # scores that decide
TRIES = 2  # nudges about one drop
_OUT_OF_DATE = 30 * DAY
_PLAINLY = 2.5  # standard errors


def follow(state: QualityState, talk: Conversation, score: Score, rule: QualityRule) -> None:
    for drop in [*state.drops]:
        if drop.recovered or drop.found.scenario != score.scenario:
            continue
        if score.at - drop.scored_at > _OUT_OF_DATE:
            state.drops.remove(drop)
        elif score.at > (drop.nudged_at or drop.at) and _counts(state, drop, talk, score, rule):
            later = drop.later | {f"{talk.number}:{score.turn}": score.value}
            drop.later = dict(list(later.items())[-MOST:])
            drop.scored_at = max(drop.scored_at, score.at)
            _decide(drop, rule)
            series = talk.context.get(score.scenario) or talk.series.get(score.scenario)
            if drop.recovered and series and series.fired:
                start_over(series)


def _counts(
    state: QualityState, drop: Drop, talk: Conversation, score: Score, rule: QualityRule
) -> bool:
    """Another conversation's early turns say nothing of this one, for as long as it goes on."""
    if not drop.dense:
        return talk.started <= drop.at and score.session == drop.session
    own = state.conversations.get(drop.session)
    return score.session == drop.session or not own or own.ended or score.at - own.last >= rule.gap


def _decide(drop: Drop, rule: QualityRule) -> None:
    scores, early = list(drop.later.values()), drop.found.early
    if len(scores) < FEWEST:
        return
    bar = max(early * (1 - rule.drop), (early + drop.found.late) / 2)
    if drop.found.scenario.startswith(SCENARIO_PREFIX):
        bar = max(bar, 0.5)  # the early share is low where it was dropped within the early turns
    if drop.nudged_at is None:
        drop.recovered = fmean(scores[-FEWEST:]) > bar
        return
    is_last = len(scores) == MOST
    drop.recovered = fmean(scores) + is_last * _error(scores) > bar
    if drop.recovered or is_last or fmean(scores) + _PLAINLY * _error(scores) <= bar:
        drop.nudged_at = None
        drop.failures += not drop.recovered


def _error(scores: Sequence[float]) -> float:
    return stdev(scores) / math.sqrt(len(scores))
