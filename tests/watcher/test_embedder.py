import numpy as np

from tests.support.fact_model import embedder, model_folder
from watcher.models.embedder import Embedder
from watcher.models.model_files import EMBEDDER
from watcher.models.stored_rows import WIDTH


def test_vectors_have_length_one_and_follow_meaning():
    tea, drinker, car = embedder().embed(["Drinks tea", "Is a tea drinker", "Drives a van"])
    assert np.allclose(np.linalg.norm([tea, drinker, car], axis=1), 1)
    assert tea @ drinker > 0.7 > 0.3 > tea @ car


def test_a_vector_does_not_depend_on_the_other_texts():
    together = embedder().embed(["Quarterly revenue fell " * 20, "I keep bees"])
    assert np.array_equal(
        together[1], Embedder(model_folder() / EMBEDDER).embed(["I keep bees"])[0]
    )


def test_any_text_has_a_vector():
    vectors = embedder().embed(["", "\x00", "half an emoji \ud83d", "word " * 1_000_000])
    assert np.isfinite(vectors).all()
    assert vectors.shape == (4, WIDTH)
    assert embedder().embed([]).shape == (0, WIDTH)
