"""Follows conversations turn by turn, and gives each score its conversation and turn."""

from collections.abc import Iterable
from copy import deepcopy

from triggers.domain.events import Event, Kind
from triggers.domain.patterns import Exclusions
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.instructions import checks, intake
from triggers.instructions.state import Instruction, Rule
from triggers.quality import recovery
from triggers.quality.compare import WINDOW, Score, record
from triggers.quality.state import Conversation, Drop, QualityState
from triggers.settings.quality import QualityRule

_REPLIES_KEPT = 64  # how many turns late a score may be, if it names no turn
_TIDY_EVERY = 128  # conversations
_FEW = 4  # so many conversations are kept however old, since their contexts may go on
_ROOMY = 256  # past this many conversations, an hour of silence ends one
_MOST = 2048
_LARGEST_SCORE = 1e100  # sums of squares stay finite
_LAST_TURN = 10**9


def take_scores(
    state: QualityState, events: Iterable[Event], rule: QualityRule, exclude: Exclusions = ()
) -> list[Drop]:
    """Folds one subject's new events into `state`, and returns the drops that newly fired.

    Only the events' own times count, so that every way of batching them agrees.
    """
    drops: list[Drop] = []
    # This loop sees every event of a catch-up, so the common cases make no call of ours.
    find, gap, rules = state.conversations.get, float(rule.gap), rule.rules
    follows, instructions = rule.instructions, state.instructions
    owner, observation, reply = Kind.OWNER, Kind.OBSERVATION, Kind.REPLY
    for event in events:
        kind, at = event.kind, event.at
        talk = find(event.session)
        if kind is owner or kind is observation:
            if talk is None or talk.ended or not -gap < at - talk.last < gap:
                talk = _begin(state, event, gap)
            if event.turn is None:
                talk.turn += 1
            else:
                talk = _go_to_turn(state, talk, event, event.turn, gap)
            talk.last = at
            talk.answered = talk.aside = False
            if rules:
                talk.tools, talk.tools_seen = (), 0
            if follows and kind is owner:
                talk.excused = intake.take_turn(instructions, event, exclude)
        elif kind is reply:
            if event.turn is not None:
                talk = _go_to_turn(state, talk, event, event.turn, gap)
            elif talk is None:
                continue
            turn = 0 if talk.aside else talk.turn
            if not talk.replies or talk.replies[-1][1] != turn:
                talk.replies.append((at, turn))
                del talk.replies[:-_REPLIES_KEPT]
            if not turn:
                continue
            talk.last = at
            talk.answered = True
            talk.model = event.model
            if (rules or (follows and instructions.kept)) and event.text and not event.failed:
                drops += _score_reply(state, talk, event, rule)
        else:
            drops += _take_other(state, talk, event, rule)
            continue
        if event.score is not None:
            drops += _file(state, talk, _score(event, talk.turn, event.score), rule)
    return drops


def _score_reply(
    state: QualityState, talk: Conversation, reply: Event, rule: QualityRule
) -> list[Drop]:
    scores, text = [], checks.prose(reply.text) if rule.instructions else ""
    for instruction in state.instructions.kept if text else ():
        if instruction.slot not in talk.excused and reply.at >= instruction.since:
            kept = checks.keeps(instruction, text)
            if kept is not None or _always_used_the_name(talk, instruction):
                scores.append(_score(reply, talk.turn, bool(kept), instruction.scenario))
    if rules := rule.rules:
        broken = tuple(
            n for n, each in enumerate(rules) if not each.kept_by(reply.text, talk.tools)
        )
        talk.tools_seen = len(talk.tools)
        share, scenario = (len(rules) - len(broken)) / len(rules), f"{reply.scenario} rules"
        scores.append(_score(reply, talk.turn, share, scenario.lstrip())._replace(broken=broken))
    return [drop for score in scores for drop in _file(state, talk, score, rule)]


def _always_used_the_name(talk: Conversation, instruction: Instruction) -> bool:
    """A reply need not address the owner, unless that is how the agent began to keep "call me"."""
    series = talk.context.get(instruction.scenario) if instruction.rule is Rule.CALL_ME else None
    first = range(series.shift + 1, series.shift + 1 + WINDOW) if series else ()
    return series is not None and all(series.scores.get(turn) for turn in first)


def _score(event: Event, turn: int, value: float, scenario: str = "") -> Score:
    return Score(scenario or event.scenario, turn, float(value), event.at, event.session)


def _take_other(
    state: QualityState, talk: Conversation | None, event: Event, rule: QualityRule
) -> list[Drop]:
    kind = event.kind
    if kind == "score":
        return _take_late_score(state, talk, event, rule)
    if talk is None:
        return []
    if kind == "tool_call":
        if rule.rules and any(each.tool == event.tool for each in rule.rules):
            seen, new = talk.tools[: talk.tools_seen], talk.tools[talk.tools_seen :]
            talk.tools = (*sorted(set(seen)), *sorted({*new, event.tool}))
            talk.tools_seen = len(set(seen))
    elif kind in ("nudge", "automation"):
        # Context that a runtime slips in between a turn and its reply does not take the reply.
        talk.aside = talk.answered or abs(event.at - talk.last) > MINUTE
    elif kind in ("reset", "compaction"):
        talk.ended = True
    return []


def _take_late_score(
    state: QualityState, talk: Conversation | None, event: Event, rule: QualityRule
) -> list[Drop]:
    at, turn = event.at, event.turn
    if event.score is None:
        return []
    if talk and talk.earlier and talk.earlier.started <= at < talk.started:
        talk = talk.earlier
    if turn is None:
        replies = reversed(talk.replies) if talk else ()
        turn = next((turn for replied, turn in replies if replied <= at), 0)
    elif talk is None or (
        # An evaluator may score a conversation long after it ended, but only once.
        (talk.ended or abs(at - talk.last) >= rule.gap)
        and (not talk.replies or _scored(talk, event.scenario, turn))
    ):
        talk = _begin(state, event, rule.gap)
        _number(talk, turn)
    elif not talk.replies:
        talk.last = at  # a log of nothing but scores
    return _file(state, talk, _score(event, turn, event.score), rule) if talk else []


def _go_to_turn(
    state: QualityState, talk: Conversation | None, event: Event, turn: int, gap: float
) -> Conversation:
    """For an event that gives its own turn. A count that starts again is a new conversation."""
    turn = turn if 0 < turn <= _LAST_TURN else 0
    if (
        talk is None
        or (talk.ended and turn != talk.turn)
        or abs(event.at - talk.last) >= gap
        or (turn < talk.turn and _scored(talk, event.scenario, turn))
    ):
        talk = _begin(state, event, gap)
    if not talk.numbered:
        _number(talk, turn)
    if turn != talk.turn:
        talk.turn, talk.aside = turn, False
        talk.tools, talk.tools_seen = talk.tools[talk.tools_seen :], 0
    return talk


def _number(talk: Conversation, turn: int) -> None:
    """The log's own count says whether the context went on across the pause."""
    talk.numbered = True
    if talk.before and turn <= talk.before:
        talk.before, talk.context = 0, {}


def _scored(talk: Conversation, scenario: str, turn: int) -> bool:
    return scenario in talk.series and turn in talk.series[scenario].scores


def _file(state: QualityState, talk: Conversation, score: Score, rule: QualityRule) -> list[Drop]:
    if not (0 < score.turn <= _LAST_TURN and 0 <= score.value <= _LARGEST_SCORE):
        return []
    drop = record(state, talk, score, rule)
    if state.drops:
        recovery.follow(state, talk, score, rule)
    return [drop] if drop else []


def _begin(state: QualityState, event: Event, gap: float) -> Conversation:
    conversations = state.conversations
    earlier = conversations.get(event.session)
    if earlier:
        earlier.earlier = None
    state.opened += 1
    if state.opened % (_TIDY_EVERY if len(conversations) > _TIDY_EVERY else 16) == 0:
        for session, talk in sorted(conversations.items(), key=lambda item: item[1].last)[:-_FEW]:
            # An ended conversation is kept for a day, for an evaluator that runs nightly.
            patience = HOUR if len(conversations) > _ROOMY else gap + DAY
            if len(conversations) <= _MOST and event.at - talk.last <= patience:
                break
            del conversations[session]
    talk = Conversation(state.opened, event.at, event.at, earlier=earlier)
    if earlier and not earlier.ended and abs(event.at - earlier.last) >= gap:
        talk.before = earlier.in_context(earlier.turn)
        talk.context = earlier.context | ({} if earlier.before else deepcopy(earlier.series))
        earlier.before, earlier.context = 0, {}
    conversations[event.session] = talk
    return talk
