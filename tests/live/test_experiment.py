"""One short life on a real llama.cpp server. It checks the harness, not the result."""

import pytest

from benchmarks.experiment import arms, companion, report
from benchmarks.experiment.__main__ import run
from benchmarks.experiment.lives import Fact, Life
from benchmarks.experiment.model import Model
from tests.support import needs
from tests.support.processes import Process, free_port

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

MODEL = "SmolLM2-135M-Instruct"
NEWS = "I adopted a greyhound in Leeds last week."
LIFE = Life(
    days=(
        ("Hi.", NEWS, "Yes.", "Right."),
        ("Hello.", "Sure.", "Bye."),
        ("Hey.", "Fine.", "Night."),
        ("Thanks.",),
    ),
    facts=(Fact("dog", 1, 2, (("greyhound",),), "What pet do I have?", ("greyhound",)),),
    name="smoke",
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

    monkeypatch.setattr(companion, "_REPLY_TOKENS", 2)  # too few to save, and quick
    monkeypatch.setattr(companion, "_ANSWER_TOKENS", 4)
    played = run([LIFE], [arms.RULE, arms.IDLE], model, tmp_path / "trials", jobs=1)

    [(_, trials)] = played
    [(nudge, reply)] = [(q, a) for _, q, a in trials["idle"].transcript if "[beliefwatch" in q]
    assert NEWS in nudge
    assert reply
    assert trials["idle"].outcomes == ["reviewed"]
    assert trials["idle"].tokens > trials["rule"].tokens > 0
    assert "| idle | 0% |" in report.render(MODEL, played)
