"""Finds the lasting facts in a turn, and the words that state each of them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from triggers.facts.model import TurnFacts
from triggers.text.speech import split_pasted
from triggers.text.words import sentences
from watcher.models.classifier import Reading, TextClassifier

Span = tuple[int, int]

_THRESHOLD = 0.55  # chosen on the development owners
_BESIDE_A_FACT = 0.68  # a less sure sentence of the same turn is mostly the request
_SHORT = 140  # characters; a turn up to this length, with one fact, is its own statement
_PASSAGE = 400  # with the turn's opening and ending, about the 128 tokens that the model reads
_CONTEXT = 80
_LEAST_SHARE = 0.3  # of a passage in its score; the rest is that of its best sentence
_MAX_PASSAGES = 6
_MAX_TURN = 20_000
_PIECE = re.compile(rf"\S.{{0,{_PASSAGE - 1}}}(?=\s|$)|\S{{{_PASSAGE}}}")  # of dictated text
# Such a sentence is not understood without the one before it.
_REFERS_BACK = re.compile(
    r"(?:it|its|that|this|those|both|same|every time|always\W*$|ever\W*$)\b"
    r"|(?:(?!my\b|our\b)\S+ ){0,3}?(?:he|she|they|him|her|them|his|their)\b"
    r"|(?!\W*(?:my|our|i|we)\b.*\b(?:and|but|so)\b).*\b(?:it|that|there)\W*$",
    re.I,
)


def find_facts(classifier: TextClassifier, turns: Sequence[str]) -> list[TurnFacts]:
    """All passages are read first, and then the sentences of those that may state a fact."""
    split = [_Turn(turn) for turn in turns]
    texts = [text for turn in split for text, _ in turn.passages]
    read = dict(zip(texts, classifier.read(texts), strict=True))
    texts = [text for turn in split for text in turn.likely_sentences(read)]
    read.update(zip(texts, classifier.read(texts), strict=True))
    return [turn.facts(read) for turn in split]


class _Turn:
    def __init__(self, text: str) -> None:
        if len(text) > _MAX_TURN:
            half = _MAX_TURN // 2
            text = f"{text[:half]}\n{text[-half:]}"
        self._text = text.strip()
        self._spans = list(_own_sentences(self._text))
        self.passages = list(_passages(self._text, self._spans)) if self._spans else []
        # A sentence alone has lost its "let's pretend", but among many a fact is overlooked.
        self._share = max(2 / max(len(self._spans), 2), _LEAST_SHARE)

    def likely_sentences(self, read: Mapping[str, Reading]) -> list[str]:
        groups = (group for score, group in self._english(read) if score >= _THRESHOLD)
        return [self._sentence(number) for group in groups for number in group]

    def facts(self, read: Mapping[str, Reading]) -> TurnFacts:
        english, turn = self._english(read), self._text
        if not english:
            return TurnFacts(understood=not self.passages)
        confidence = 0.0
        scores: dict[int, float] = {}
        for score, group in english:
            if score >= _THRESHOLD:
                own = {n: read[self._sentence(n)].fact_probability for n in group}
                score *= max(own.values()) ** (1 - self._share)
                scores |= own if score >= _THRESHOLD else {}
            confidence = max(confidence, score)
        if not scores:
            return TurnFacts(understood=True, confidence=1 - confidence)
        least = min(_BESIDE_A_FACT, max(scores.values()))
        stated = _joined(turn, self._spans, [n for n, score in scores.items() if score >= least])
        if len(stated) == 1 and len(turn) <= _SHORT:
            return TurnFacts(True, (turn,), confidence)
        return TurnFacts(
            True, tuple(dict.fromkeys(turn[start:end] for start, end in stated)), confidence
        )

    def _english(self, read: Mapping[str, Reading]) -> list[tuple[float, list[int]]]:
        """The score and the sentences of each such passage. None, if most are not English."""
        english = [
            (read[text].fact_probability ** self._share, group)
            for text, group in self.passages
            if read[text].is_english
        ]
        return english if 2 * len(english) >= len(self.passages) else []

    def _sentence(self, number: int) -> str:
        return self._text[slice(*self._spans[number])]


def _own_sentences(turn: str) -> Iterator[Span]:
    """Where the sentences are that the owner did not paste."""
    at = 0
    for sentence in sentences(split_pasted(turn)[0]):
        for piece in _PIECE.findall(sentence):
            if (start := turn.find(piece, at)) >= 0:
                at = start + len(piece)
                yield start, at


def _passages(turn: str, spans: list[Span]) -> Iterator[tuple[str, list[int]]]:
    """Texts that the model can read whole, each with the sentences that it is read for."""
    if len(turn) <= _PASSAGE + _CONTEXT:
        yield turn, list(range(len(spans)))
        return
    groups: list[list[int]] = []
    for index, (_, end) in enumerate(spans):
        if not groups or end - spans[groups[-1][0]][0] > _PASSAGE:
            groups.append([])
        groups[-1].append(index)
    del groups[_MAX_PASSAGES - 2 : -2]
    # People say what a long text is in their first or their last words.
    opening, ending = turn[slice(*spans[0])][:_CONTEXT], turn[slice(*spans[-1])][-_CONTEXT:]
    for group in groups:
        parts = [
            opening if group[0] else "",
            turn[spans[group[0]][0] : spans[group[-1]][1]],
            ending if group[-1] < len(spans) - 1 else "",
        ]
        yield " ".join(parts).strip(), group


def _joined(turn: str, spans: list[Span], chosen: list[int]) -> list[Span]:
    """The chosen sentences, each with the one before it where it needs that."""
    stated: list[Span] = []
    for index in chosen:
        start, end = spans[index]
        if index and _REFERS_BACK.match(turn[start:end]):
            before = spans[index - 1][0]
            continues = bool(stated) and stated[-1][1] > before
            if end - (earliest := stated[-1][0] if continues else before) <= _PASSAGE:
                start = earliest
                del stated[len(stated) - continues :]
        stated.append((start, end))
    return stated
