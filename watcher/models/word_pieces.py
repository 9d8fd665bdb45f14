"""Splits lower-case text into the word pieces of a SentencePiece unigram vocabulary.

The `tokenizers` library gives the same pieces, but takes 130 MiB for this vocabulary, and this 2.
"""

import unicodedata
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np

START, SEPARATOR, _UNKNOWN = 1, 2, 3
_UNKNOWN_SCORE = -30.0  # below that of any piece
_LONGEST_PIECE, _LONGEST_WORD = 32, 64
_CACHED = 2048


class _Vocabulary(msgspec.Struct):
    vocab: list[msgspec.Raw]


class _File(msgspec.Struct):
    model: _Vocabulary


class WordPieces:
    def __init__(self, path: Path) -> None:
        listed = msgspec.json.decode(path.read_bytes(), type=_File).model.vocab
        pieces = map(msgspec.json.Decoder(tuple[str, float]).decode, listed)
        table = np.fromiter(
            (
                (_hash(piece), number, score)
                for number, (piece, score) in enumerate(pieces)
                if score
            ),
            [("hash", np.int64), ("number", np.int32), ("score", np.float32)],
        )
        self._table = table[np.argsort(table["hash"])]
        self._hashes = self._table["hash"].copy()
        self._of_word = lru_cache(_CACHED)(self._likeliest)

    def numbers(self, text: str) -> list[int]:
        spoken = unicodedata.normalize("NFKC", text).lower().replace("’", "'").split()
        return [number for word in spoken for number in self._of_word(f"▁{word[:_LONGEST_WORD]}")]

    def _likeliest(self, word: str) -> tuple[int, ...]:
        """The Viterbi algorithm."""
        ends = range(1, len(word) + 1)
        spans = [(start, end) for end in ends for start in range(max(0, end - _LONGEST_PIECE), end)]
        hashes = [_hash(word[start:end]) for start, end in spans]
        rows = self._table.take(self._hashes.searchsorted(hashes), mode="clip").tolist()
        best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
        for (start, end), wanted, (found, number, score) in zip(spans, hashes, rows, strict=True):
            if found == wanted or end - start == 1:
                total = best[start][0] + (score if found == wanted else _UNKNOWN_SCORE)
                if end not in best or total > best[end][0]:
                    best[end] = total, (*best[start][1], number if found == wanted else _UNKNOWN)
        return best[len(word)][1]


def _hash(piece: str) -> int:
    """As strings, "on" and the one character with the same two bytes have the same hash."""
    return hash(piece.encode(errors="replace"))
