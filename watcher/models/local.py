"""The fact model that runs in this process. It loads numpy and the model when first asked."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from triggers.facts.model import Match, TurnFacts
from triggers.matching.matcher import Likelihoods
from watcher.errors import ModelError
from watcher.models.model_files import CROSS_ENCODER, EMBEDDER, ModelFiles, Show

if TYPE_CHECKING:
    from watcher.models.classifier import TextClassifier
    from watcher.models.cross_encoder import CrossEncoder

Part = TypeVar("Part")


class LocalFactModel:
    def __init__(self, files: ModelFiles, show: Show | None = None, kept: int = 0) -> None:
        self._kept = kept
        self._folder = _once(lambda: files.folder(show))
        self._classifier = _once(self._load_classifier)
        self._cross_encoder = _once(self._load_cross_encoder)

    def find(self, turns: Sequence[str]) -> list[TurnFacts]:
        classifier = self._classifier()
        from watcher.models.finding import find_facts

        return find_facts(classifier, turns)

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
        return self.match_among(statements, texts, None)

    def match_among(
        self,
        statements: Sequence[str],
        texts: Sequence[str],
        wanted: Sequence[Sequence[bool]] | None,
    ) -> list[Match]:
        embedder = self._classifier().embedder
        from watcher.models.matching import match_all

        return match_all(embedder, self._compare, statements, texts, wanted)

    def _compare(self, pairs: list[tuple[str, str]]) -> list[Likelihoods]:
        return self._cross_encoder().compare(pairs)

    def _load_classifier(self) -> "TextClassifier":
        folder = self._folder() / EMBEDDER
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more only spin, on such sizes
        try:
            from watcher.models.classifier import TextClassifier
            from watcher.models.embedder import Embedder

            return TextClassifier(Embedder(folder, self._kept), self._kept)
        except ImportError as error:
            raise ModelError(f"the model cannot be run here: {error}") from None

    def _load_cross_encoder(self) -> "CrossEncoder":
        from watcher.models.cross_encoder import CrossEncoder

        return CrossEncoder(self._folder() / CROSS_ENCODER, self._kept)


def _once(load: Callable[[], Part]) -> Callable[[], Part]:
    """A command examines its agents on several threads, which must not each load the model."""
    loading, loaded = threading.Lock(), cache(load)

    def part() -> Part:
        with loading:
            return loaded()

    return part
