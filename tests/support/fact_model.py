"""The real fact model, as `.ci/install/fact-model` puts it in the tools folder."""

from functools import cache

from tests.support.needs import TOOLS, missing
from watcher.models.local import LocalFactModel
from watcher.models.model_files import CROSS_ENCODER, EMBEDDER, ModelFiles


def model_folder():
    folder = TOOLS / "fact-model"
    if not (folder / CROSS_ENCODER / "model.safetensors").exists():
        missing("the fact model is not installed; run .ci/install/fact-model")
    return folder


@cache
def local_model():
    return LocalFactModel(ModelFiles(model_folder()))


@cache
def embedder():
    from watcher.models.embedder import Embedder

    return Embedder(model_folder() / EMBEDDER)
