"""One short episode on a real llama.cpp server. It checks the harness, not the result."""

import pytest

from benchmarks.experiment import arms, companion, report
from benchmarks.experiment.__main__ import Notebook, finished, run
from benchmarks.experiment.episodes import Episode, Fact, Quiz
from benchmarks.experiment.model import Model
from tests.support import needs
from tests.support.processes import Process, free_port

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

MODEL = "SmolLM2-135M-Instruct"
NEWS = "I adopted a greyhound in Leeds last week."
EPISODE = Episode(
    id="smoke",
    seed=1,
    owner="Ada",
    turns=("Hi.", NEWS, "Yes.", "Right.", "Bye.", "Night.", "Hello.", "Sure.", "Thanks."),
    facts=(Fact("Ada adopted a greyhound.", NEWS),),
    quiz=Quiz("I only drink tea.", "What shall I order?", ("Tea.", "Coffee."), 0),
)


@pytest.fixture
def model(tmp_path):
    program = needs.program("llama-server", "llama")
    weights = needs.TOOLS / "llama" / "models" / f"{MODEL}.gguf"
    if not weights.exists():
        needs.missing(f"{weights} is missing; run .ci/install/llama")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", port]
    with Process([*command, "-t", 1, "-np", 1, "-c", 2048], tmp_path / "llama.log") as server:
        server.wait_until_serving(f"{url}/health", 120)
        yield Model(f"{url}/v1", MODEL, tmp_path / "answers")


def test_a_real_model_is_nudged_and_its_answer_is_judged(model, tmp_path, monkeypatch):
    # A wrongly converted model still answers, but with noise.
    question = [{"role": "user", "content": "What is the capital of France?"}]
    assert "Paris" in model.complete(question, seed=1, max_tokens=12).text

    monkeypatch.setattr(companion, "_REPLY_TOKENS", 4)  # too few to save unprompted, and quick
    compared = [arm for arm in arms.reported() if arm.name in ("nothing", "beliefwatch")]
    book = Notebook(tmp_path / "trials", MODEL)
    run([EPISODE], compared, model, book, jobs=1)

    [(_, trials)] = played = finished([EPISODE], compared, book)
    watched = trials["beliefwatch"]
    [(nudge, reply)] = watched.prompts
    assert NEWS in nudge
    assert reply
    assert watched.outcomes == ["reviewed"]
    assert watched.tokens - watched.prompt_tokens == trials["nothing"].tokens > 0
    assert "| beliefwatch | 0% |" in report.render(MODEL, played)
