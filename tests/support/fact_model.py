"""The real embedding model, as `.ci/install/fact-model` puts it in the tools folder."""

from functools import cache

from tests.support.needs import TOOLS, missing


def model_folder():
    folder = TOOLS / "fact-model"
    if not (folder / "onnx/model_quantized.onnx").exists():
        missing("the embedding model is not installed; run .ci/install/fact-model")
    return folder


@cache
def embedder():
    from watcher.models.embedder import Embedder

    return Embedder(model_folder())
