"""Follows one agent's live conversations, and makes a job for the judge of each reply."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from triggers.domain.events import CONTEXT_ENDS, OWNER_TURNS, Event, Kind
from triggers.domain.patterns import Exclusions
from triggers.domain.settings import MINUTE
from triggers.effects import ModelJob
from triggers.text.masking import is_excluded, masked_ends
from watcher.lab.results import Exchange

_SESSIONS = 256
_OPENING, _RECENT = 4, 6  # the turns that the judge is shown: constraints tend to come first


@dataclass(eq=False)
class Talk:
    owner: str
    session: str
    last: float
    count: int = 0
    unseen: int | None = None  # turns before those that were counted here, once that is known
    said: str = ""
    answered: bool = False
    aside: bool = False
    exchanges: dict[int, Exchange] = field(default_factory=dict)


class ScoreReply(ModelJob, frozen=True):
    talk: Talk
    index: int
    at: float
    exchanges: dict[int, Exchange]

    @property
    def turn(self) -> int | None:
        return None if self.talk.unseen is None else self.index + self.talk.unseen

    def numbered(self) -> dict[int, Exchange]:
        return {index + (self.talk.unseen or 0): each for index, each in self.exchanges.items()}


class Replies:
    """In memory only."""

    def __init__(self, gap: float, exclude: Exclusions) -> None:
        self._gap, self._exclude = gap, exclude
        self._talks: dict[tuple[str, str], Talk] = {}  # by owner and session
        self._speakers: dict[str, str] = {}  # by session

    def take(self, events: Sequence[Event], now: float) -> list[ScoreReply]:
        """One job for each turn, with its last reply."""
        jobs = {}
        for event in events:
            if event.at < now - self._gap:  # an old log is not worth today's budget
                continue
            if event.kind in OWNER_TURNS:
                self._speakers[event.session] = event.owner
            key = event.owner or self._speakers.get(event.session, ""), event.session
            talk = self._talks.get(key)
            if event.kind in OWNER_TURNS or (event.kind is Kind.REPLY and event.turn):
                talk = self._next_turn(key, talk, event)
            if talk is None:
                continue
            if event.kind is Kind.REPLY and event.text and not event.failed and not talk.aside:
                if job := self._job(talk, event):
                    jobs[job.key] = job
            elif event.kind in (Kind.NUDGE, Kind.AUTOMATION):
                talk.aside = talk.answered or abs(event.at - talk.last) > MINUTE
            elif event.kind in CONTEXT_ENDS:
                del self._talks[key]
                self._speakers.pop(event.session, None)
        return list(jobs.values())

    def unnumbered(self) -> list[Talk]:
        """The open conversations whose `unseen` the caller should fill in."""
        return [talk for talk in self._talks.values() if talk.unseen is None]

    def _next_turn(self, key: tuple[str, str], talk: Talk | None, event: Event) -> Talk:
        turn = event.turn or (talk.count + 1 if talk else 1)
        if talk is None or abs(event.at - talk.last) >= self._gap or turn < talk.count:
            talk, turn = Talk(*key, event.at), event.turn or 1
        self._talks.pop(key, None)
        self._talks[key] = talk
        if len(self._talks) > _SESSIONS:
            oldest = self._talks.pop(next(iter(self._talks)))
            self._speakers.pop(oldest.session, None)
        if event.kind is not Kind.REPLY:
            talk.said, talk.answered, talk.aside = event.text, False, False
        elif turn != talk.count and (talk.answered or not talk.count):
            talk.said, talk.aside = "", False
        talk.count, talk.last = turn, event.at
        if event.turn:
            talk.unseen = 0
        return talk

    def _job(self, talk: Talk, reply: Event) -> ScoreReply | None:
        talk.answered, talk.last = True, reply.at
        if is_excluded(talk.said, self._exclude) or is_excluded(reply.text, self._exclude):
            return None
        shown = list({**talk.exchanges, talk.count: _shortened(talk.said, reply.text)}.items())
        talk.exchanges = dict(shown[:_OPENING] + shown[_OPENING:][-_RECENT:])
        key = talk, talk.count
        return ScoreReply(talk.owner, key, talk, talk.count, reply.at, talk.exchanges)


def _shortened(said: str, reply: str) -> Exchange:
    return Exchange(*(masked_ends(text) if len(text) > 4000 else text for text in (said, reply)))
