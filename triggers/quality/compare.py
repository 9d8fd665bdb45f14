"""Decides whether a conversation's scores have dropped. docs/quality.md explains the levels."""

import math

from triggers.domain.reasons import Reason
from triggers.domain.settings import DAY
from triggers.quality import noise
from triggers.quality.state import (
    Comparison,
    Conversation,
    DayOfComparisons,
    QualityState,
    Series,
    Tally,
)
from triggers.settings.quality import QualityRule

WINDOW = 5  # the turns leading up to each of the two that are compared
FIRST_LEVEL = 0.017  # the false alarms allowed at the late turn
LATER_LEVEL = 0.003  # and over all the turns after it, together
DAILY_LEVEL = 0.01  # and in a day, for each of the two tests of a subject with many conversations
MANY = 5  # conversations compared within a day

_SCORES_KEPT = 100
_PAIRS_KEPT = 64
_SCENARIOS_KEPT = 32
_CURVE_TURNS = 200
_WEIGHT_STEPS = 15
_ROUNDING = 1e-9  # so that exactly 15% is 15%


def record(
    state: QualityState,
    conversation: Conversation,
    scenario: str,
    turn: int,
    score: float,
    at: float,
    rule: QualityRule,
) -> Reason | None:
    """Files one score, replacing any for the same turn, and returns the drop that it decides."""
    series = conversation.series.get(scenario)
    if series is None:
        if len(conversation.series) >= _SCENARIOS_KEPT:
            del conversation.series[next(iter(conversation.series))]
        series = conversation.series[scenario] = Series()
    scores = series.scores
    if turn <= _CURVE_TURNS:
        total, count = state.totals.get(turn, (0.0, 0))
        state.totals[turn] = total + score - scores.get(turn, 0.0), count + (turn not in scores)
    scores[turn] = score
    if len(scores) > _SCORES_KEPT:
        early = _window(rule.early_turn, rule)
        del scores[min(each for each in scores if each not in early)]
    if not series.first_look and max(scores) < rule.late_turn:
        return None
    found = _compare(state, conversation, scenario, at, rule)
    if found is None:
        return None
    conversation.fired, state.drop = True, found
    key = f"quality_drop:{conversation.started:.0f}:{conversation.number}"
    return Reason("quality_drop", found.summary, at, key)


def _compare(
    state: QualityState, conversation: Conversation, scenario: str, at: float, rule: QualityRule
) -> Comparison | None:
    series, fired = conversation.series[scenario], conversation.fired
    scores = series.scores
    newest = max(scores)
    early = [turn for turn in _window(rule.early_turn, rule) if turn in scores]
    late = [turn for turn in _window(newest, rule) if turn in scores]
    if not early or newest < rule.late_turn:
        return None
    before, after = (sum(scores[turn] for turn in part) / len(part) for part in (early, late))
    pooled = None
    if not series.first_look:
        series.first_look = newest
        _tally(state, conversation.model, scenario, before, after)
        recent = _add_to_day(state, scenario, at, before, after)
        if len(recent.pairs) >= MANY:
            series.peers = max(recent.daily, MANY)
            pooled, day_fell = _compare_day(recent, scenario, rule)
            rested = recent.fired_at is None or abs(at - recent.fired_at) >= rule.gap
            if day_fell and rested and not fired:
                recent.fired_at = at
                state.latest = pooled
                return pooled
    large = _ratio(before, after) >= rule.drop - _ROUNDING
    fell = large and (fired or _beyond_noise(series, rule))
    if series.peers and not fell:
        state.latest = pooled or state.latest
        return None
    remark = ", which the scores' own noise could explain" if large and not fell else ""
    state.latest = _comparison(before, after, scenario, early, late, len(scores), remark)
    return state.latest if fell and not fired else None


def _beyond_noise(series: Series, rule: QualityRule) -> bool:
    turns = sorted(series.scores)
    if turns == [rule.early_turn, rule.late_turn]:
        return not series.peers
    scores = [series.scores[turn] for turn in turns]
    newest = turns[-1]
    share = DAILY_LEVEL / (FIRST_LEVEL + LATER_LEVEL) / series.peers if series.peers else 1.0
    if newest == series.first_look:
        # A slide that starts at the early turn uses every score, where two windows use half.
        step = _WEIGHT_STEPS / (newest - rule.early_turn)
        weights = [round(max(0, turn - rule.early_turn) * step) for turn in turns]
        level = FIRST_LEVEL * share
        pass_fail = set(scores) == {0, max(scores)}
        return noise.trend_chance(scores, weights) <= level and (
            not pass_fail or noise.failures_chance(scores, weights) <= level
        )
    # The fall may have begun anywhere. These levels add up to LATER_LEVEL over endless turns.
    count = len(scores)
    lengths = sorted({min(length, count // 2) for length in (WINDOW, 3 * WINDOW, count)})
    level = LATER_LEVEL * share * series.first_look / (newest * (newest - 1)) / len(lengths)
    return any(
        noise.trend_chance(scores, [0] * (count - length) + [1] * length) <= level
        and noise.ending_chance(scores, length) <= level
        for length in lengths
    )


def _tally(state: QualityState, model: str, scenario: str, early: float, late: float) -> None:
    tally = next((t for t in state.tallies if (t.model, t.scenario) == (model, scenario)), None)
    if tally is None:
        tally = Tally(model, scenario)
        state.tallies = [*state.tallies[1 - _SCENARIOS_KEPT :], tally]
    tally.count += 1
    tally.early += early
    tally.late += late
    tally.squares += (early - late) ** 2


def _add_to_day(
    state: QualityState, scenario: str, at: float, early: float, late: float
) -> DayOfComparisons:
    recent = state.days.get(scenario)
    if recent is None:
        if len(state.days) >= _SCENARIOS_KEPT:
            del state.days[min(state.days, key=lambda name: state.days[name].at)]
        recent = state.days[scenario] = DayOfComparisons()
    recent.daily = recent.daily * math.exp(-abs(at - recent.at) / DAY) + 1
    recent.at = at
    recent.pairs = [pair for pair in recent.pairs[1 - _PAIRS_KEPT :] if abs(at - pair[0]) < DAY]
    recent.pairs.append((at, early, late))
    return recent


def _compare_day(
    recent: DayOfComparisons, scenario: str, rule: QualityRule
) -> tuple[Comparison, bool]:
    count = len(recent.pairs)
    before = sum(early for _, early, _ in recent.pairs) / count
    after = sum(late for _, _, late in recent.pairs) / count
    large = _ratio(before, after) >= rule.drop - _ROUNDING
    fell = large and (
        noise.mean_chance([early - late for _, early, late in recent.pairs])
        <= DAILY_LEVEL / max(recent.daily, MANY)
    )
    remark = f", over the last {count} conversations"
    if large and not fell:
        remark += ", which the scores' own noise could explain"
    early, late = [rule.early_turn], [rule.late_turn]
    return _comparison(before, after, scenario, early, late, count, remark), fell


def _comparison(
    before: float,
    after: float,
    scenario: str,
    early: list[int],
    late: list[int],
    sample: int,
    remark: str,
) -> Comparison:
    ratio = _ratio(before, after)
    name = f"The score ({' '.join(scenario.split())[:60]})" if scenario else "The score"
    verb = f"fell {ratio:.0%}" if ratio >= 0.005 else "went"
    ends = f"{_number(before)} at {_turns(early)} to {_number(after)} at {_turns(late)}"
    summary = f"{name} {verb} from {ends}{remark}."
    return Comparison(before, after, ratio, summary, scenario, late[-1], sample)


def _window(turn: int, rule: QualityRule) -> range:
    return range(turn - min(WINDOW, rule.late_turn - rule.early_turn) + 1, turn + 1)


def _ratio(before: float, after: float) -> float:
    return max((before - after) / before, -1e6) if before else 0.0


def _turns(turns: list[int]) -> str:
    return f"turns {turns[0]}-{turns[-1]}" if len(turns) > 1 else f"turn {turns[0]}"


def _number(score: float) -> str:
    return f"{score:.2f}" if score == 0 or 0.1 <= score < 1e6 else f"{score:.3g}"
