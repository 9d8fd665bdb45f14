"""Decides whether a conversation's scores have dropped. docs/quality.md explains the levels."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from triggers.domain.settings import DAY
from triggers.instructions.state import LABELS, SCENARIO_PREFIX
from triggers.quality import noise
from triggers.quality.state import (
    Comparison,
    Conversation,
    DayOfComparisons,
    Drop,
    QualityState,
    Series,
    Tally,
)
from triggers.settings.quality import QualityRule

WINDOW = 5  # the turns leading up to each of the two that are compared
FIRST_LEVEL = 0.017  # the false alarms allowed at the late turn
LATER_LEVEL = 0.003  # and over all the turns after it, together
SELDOM_LEVEL = 0.004  # the part of FIRST_LEVEL that goes to an instruction's being seldom kept
DAILY_LEVEL = 0.01  # and in a day, for each of the two tests of a subject with many conversations
MANY = 5  # conversations compared within a day

_SELDOM = 1 / 7  # of the replies; it keeps the false alarms of all turns together bounded
_SCORES_KEPT = 100
_PAIRS_KEPT = 64
_SCENARIOS_KEPT = 32
_DROPS_KEPT = 20
_CURVE_TURNS = 200
_WEIGHT_STEPS = 15
_ROUNDING = 1e-9  # so that exactly 15% is 15%


class Score(NamedTuple):
    scenario: str
    turn: int  # of its conversation
    value: float
    at: float
    session: str
    broken: tuple[int, ...] = ()  # the places of the configured rules that the reply broke


def record(state: QualityState, talk: Conversation, score: Score, rule: QualityRule) -> Drop | None:
    """Files one score, replacing any for the same turn, and returns the drop that it decides."""
    of_instruction = score.scenario.startswith(SCENARIO_PREFIX)
    drop = None
    if talk.before or of_instruction:
        turn = talk.in_context(score.turn)
        if score.scenario not in talk.context and (of_instruction or turn > rule.early_turn):
            _add_series(talk.context, score.scenario).shift = turn - 1
        series = _put(state if of_instruction else None, talk.context, score, turn, rule)
        known = talk.fired and not of_instruction
        known |= any(
            (each.session, each.found.scenario, each.recovered)
            == (score.session, score.scenario, False)
            for each in state.drops
        )
        drop = _decide(state, talk, series, score, rule, known or series.fired)
    if not of_instruction:
        series = _put(state, talk.series, score, score.turn, rule)
        drop = _decide(state, talk, series, score, rule, talk.fired) or drop
    return drop


def start_over(series: Series) -> None:
    """After a recovery, the latest scores set the standard."""
    series.shift = max(series.scores) - WINDOW
    series.scores = {turn: score for turn, score in series.scores.items() if turn > series.shift}
    series.broken = {turn: rules for turn, rules in series.broken.items() if turn > series.shift}
    series.first_look, series.fired = 0, False


def _add_series(by_scenario: dict[str, Series], scenario: str) -> Series:
    if len(by_scenario) >= _SCENARIOS_KEPT:
        del by_scenario[next(iter(by_scenario))]
    return by_scenario.setdefault(scenario, Series())


def _put(
    state: QualityState | None,
    by_scenario: dict[str, Series],
    score: Score,
    turn: int,
    rule: QualityRule,
) -> Series:
    """With `state`, it also goes into the curve."""
    series = by_scenario.get(score.scenario) or _add_series(by_scenario, score.scenario)
    scores = series.scores
    if state and turn <= _CURVE_TURNS:
        if score.scenario not in state.sums and len(state.sums) >= _SCENARIOS_KEPT:
            del state.sums[next(iter(state.sums))]
        totals = state.sums.setdefault(score.scenario, {})
        total, count = totals.get(turn, (0.0, 0))
        replaced = scores.get(turn) if count else None
        totals[turn] = total + score.value - (replaced or 0), count + (replaced is None)
    scores[turn] = score.value
    if score.broken:
        series.broken[turn] = score.broken
    elif series.broken:
        series.broken.pop(turn, None)
    if len(scores) > _SCORES_KEPT:
        early = _window(series.shift + rule.early_turn, rule)
        oldest = min(each for each in scores if each not in early)
        del scores[oldest]
        series.broken.pop(oldest, None)
    return series


def _decide(
    state: QualityState,
    talk: Conversation,
    series: Series,
    score: Score,
    rule: QualityRule,
    fired: bool,
) -> Drop | None:
    scores = series.scores
    newest = max(scores)
    # Scores that began late are first compared once there is room for two windows and a third.
    room = min(rule.late_turn, rule.early_turn + 2 * WINDOW)
    if newest < max(rule.late_turn, series.shift + room):
        return None
    early = [turn for turn in _window(series.shift + rule.early_turn, rule) if turn in scores]
    late = [turn for turn in _window(newest, rule) if turn in scores]
    found = _compare(state, talk, series, score, rule, early, late, fired) if early else None
    if found is None:
        return None
    series.fired, state.drop, state.latest = True, found, found
    key = f"quality_drop:{talk.started:.0f}:{talk.number}"
    if score.scenario.startswith(SCENARIO_PREFIX):
        key += f":{score.scenario}:{newest}"
    else:
        talk.fired = True
    drop = Drop(key, score.at, score.session, found, score.at, dense=len(late) > WINDOW // 2)
    for place in sorted({place for turn in late for place in series.broken.get(turn, ())}):
        before, after = (
            sum(place not in series.broken.get(turn, ()) for turn in part) / len(part)
            for part in (early, late)
        )
        drop.rules += [(place, before, after)] * (after < before)
    state.drops = [*state.drops[1 - _DROPS_KEPT :], drop]
    return drop


def _compare(
    state: QualityState,
    talk: Conversation,
    series: Series,
    score: Score,
    rule: QualityRule,
    early: list[int],
    late: list[int],
    fired: bool,
) -> Comparison | None:
    scores, scenario, at = series.scores, score.scenario, score.at
    before, after = (sum(scores[turn] for turn in part) / len(part) for part in (early, late))
    pooled = None
    if not series.first_look:
        series.first_look = late[-1]
        _tally(state, talk.model, scenario, before, after)
        recent = _add_to_day(state, scenario, at, before, after)
        if len(recent.pairs) >= MANY:
            series.peers = max(recent.daily, MANY)
            pooled, day_fell = _compare_day(recent, scenario, rule)
            rested = recent.fired_at is None or abs(at - recent.fired_at) >= rule.gap
            if day_fell and rested and not fired:
                recent.fired_at = at
                return replace(pooled, at=at)
    large = _ratio(before, after) >= rule.drop - _ROUNDING
    instructions = len(state.instructions.kept) if scenario.startswith(SCENARIO_PREFIX) else 0
    fell = large and (fired or _beyond_noise(series, rule, instructions))
    if series.peers and not fell:
        if pooled:
            _show(state, replace(pooled, at=at), rule)
        return None
    remark = ", which the scores' own noise could explain" if large and not fell else ""
    found = replace(_comparison(before, after, scenario, early, late, len(scores), remark), at=at)
    _show(state, found, rule)
    return found if fell and not fired else None


def _show(state: QualityState, found: Comparison, rule: QualityRule) -> None:
    """Of the scenarios that are being compared, the status shows the worst."""
    old = state.latest
    is_current = old and old.scenario != found.scenario and abs(found.at - old.at) < rule.gap
    if not (old and is_current and old.ratio > found.ratio):
        state.latest = found


def _beyond_noise(series: Series, rule: QualityRule, instructions: int) -> bool:
    """`instructions` are those that share the false alarms, if these scores are of one of them."""
    turns = sorted(series.scores)
    if turns == [rule.early_turn, rule.late_turn] and not instructions:
        return not series.peers
    scores = [series.scores[turn] for turn in turns]
    newest = turns[-1]
    share = DAILY_LEVEL / (FIRST_LEVEL + LATER_LEVEL) / series.peers if series.peers else 1.0
    share /= max(instructions, 1)
    start = series.shift + rule.early_turn
    if instructions:
        # An agent that drops one after a reply or two leaves no baseline. But one that follows an
        # instruction at all keeps it in half of its replies or more.
        later = [series.scores[turn] for turn in turns if turn > start]
        is_seldom = sum(later) <= _SELDOM * len(later)
        if is_seldom and noise.coin_chance(later) <= SELDOM_LEVEL * share:
            return True
        if newest == series.first_look:
            level = (FIRST_LEVEL - SELDOM_LEVEL) * share
            return noise.failures_chance(scores, range(len(scores))) <= level
    if newest == series.first_look:
        # A slide that starts at the early turn uses every score, where two windows use half.
        weights = [
            round(max(0, turn - start) * (_WEIGHT_STEPS / (newest - start))) for turn in turns
        ]
        level = FIRST_LEVEL * share
        pass_fail = set(scores) == {0, max(scores)}
        return noise.trend_chance(scores, weights) <= level and (
            not pass_fail or noise.failures_chance(scores, weights) <= level
        )
    # The fall may have begun anywhere. These levels add up to LATER_LEVEL over endless turns.
    count = len(scores)
    lengths = sorted({min(length, count // 2) for length in (WINDOW, 3 * WINDOW, count)})
    first, age = series.first_look - series.shift, newest - series.shift
    level = LATER_LEVEL * share * first / (age * (age - 1)) / len(lengths)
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
    if label := scenario.startswith(SCENARIO_PREFIX) and LABELS.get(scenario.split(":")[1]):
        summary = (
            f"The instruction {label} was kept in {before:.0%} of the replies at {_turns(early)}, "
            f"and in {after:.0%} at {_turns(late)}{remark}."
        )
    windows = (early[0], early[-1]), (late[0], late[-1])
    return Comparison(before, after, ratio, summary, scenario, late[-1], sample, windows=windows)


def _window(turn: int, rule: QualityRule) -> range:
    return range(turn - min(WINDOW, rule.late_turn - rule.early_turn) + 1, turn + 1)


def _ratio(before: float, after: float) -> float:
    return max((before - after) / before, -1e6) if before else 0.0


def _turns(turns: list[int]) -> str:
    return f"turns {turns[0]}-{turns[-1]}" if len(turns) > 1 else f"turn {turns[0]}"


def _number(score: float) -> str:
    return f"{score:.2f}" if score == 0 or 0.1 <= score < 1e6 else f"{score:.3g}"
