"""The fact model that runs in this process. It loads numpy and the model when first asked."""

import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from triggers.facts.model import Match, TurnFacts
from watcher.errors import ModelError
from watcher.models.model_files import ModelFiles, Show

if TYPE_CHECKING:
    from watcher.models.classifier import TextClassifier


class LocalFactModel:
    def __init__(self, files: ModelFiles, show: Show | None = None, kept: int = 0) -> None:
        self._files, self._show, self._kept = files, show, kept
        self._loading = threading.Lock()
        self._classifier: TextClassifier | None = None

    def find(self, turns: Sequence[str]) -> list[TurnFacts]:
        classifier = self._loaded()
        from watcher.models.finding import find_facts

        return [find_facts(classifier, turn) for turn in turns]

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
        classifier = self._loaded()
        from watcher.models.matching import match_all

        return match_all(classifier.embedder, statements, texts)

    def _loaded(self) -> "TextClassifier":
        with self._loading:
            if self._classifier is None:
                folder = self._files.folder(self._show)
                os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more only spin, on such sizes
                try:
                    from watcher.models.classifier import TextClassifier
                    from watcher.models.embedder import Embedder

                    self._classifier = TextClassifier(Embedder(folder, self._kept))
                except ImportError as error:
                    raise ModelError(f"the model cannot be run here: {error}") from None
            return self._classifier
