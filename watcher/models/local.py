"""The fact model that runs in this process. It loads numpy and the model when first asked."""

import os
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from triggers.facts.model import Match, TurnFacts
from triggers.matching.matcher import Likelihoods
from watcher.errors import ModelError
from watcher.models.model_files import CROSS_ENCODER, EMBEDDER, ModelFiles, Show

if TYPE_CHECKING:
    from watcher.models.classifier import TextClassifier
    from watcher.models.cross_encoder import CrossEncoder


class LocalFactModel:
    def __init__(self, files: ModelFiles, show: Show | None = None, kept: int = 0) -> None:
        self._files, self._show, self._kept = files, show, kept
        self._loading = threading.Lock()

    def find(self, turns: Sequence[str]) -> list[TurnFacts]:
        with self._loading:
            classifier = self._classifier
        from watcher.models.finding import find_facts

        return [find_facts(classifier, turn) for turn in turns]

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
        with self._loading:
            classifier = self._classifier
        from watcher.models.matching import match_all

        return match_all(classifier.embedder, self._compare, statements, texts)

    def _compare(self, statement: str, text: str) -> Likelihoods:
        with self._loading:
            cross_encoder = self._cross_encoder
        return cross_encoder.compare(statement, text)

    @cached_property
    def _folder(self) -> Path:
        return self._files.folder(self._show)

    @cached_property
    def _classifier(self) -> "TextClassifier":
        folder = self._folder / EMBEDDER
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more only spin, on such sizes
        try:
            from watcher.models.classifier import TextClassifier
            from watcher.models.embedder import Embedder

            return TextClassifier(Embedder(folder, self._kept))
        except ImportError as error:
            raise ModelError(f"the model cannot be run here: {error}") from None

    @cached_property
    def _cross_encoder(self) -> "CrossEncoder":
        from watcher.models.cross_encoder import CrossEncoder

        return CrossEncoder(self._folder / CROSS_ENCODER)
