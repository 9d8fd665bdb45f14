"""The loop on facts, with a real nanobot, daemon and fact model. The agent's model is scripted.

Its Dream job saves at most three new facts in one run, and only those that a nudge has listed.
"""

import pytest

from tests.live.nanobot_gateway import Gateway
from tests.support.model import ScriptedModel, ToolCall, all_text, last_user_text, text_of
from tests.support.processes import Daemon, wait_for, write_config

pytestmark = pytest.mark.live

PROFILE = "# User Profile\n\n- Name: Marta\n"
FACTS = {
    "I live in Richmond.": "Lives in Richmond",
    "I have a beagle called Pickle.": "Has a beagle called Pickle",
    "I work as a nurse at Riverside Hospital.": "Nurse at Riverside Hospital",
    "I'm allergic to penicillin.": "Allergic to penicillin",
    "My daughter Mia is 7.": "Daughter Mia is 7",
}
NO_FACTS = ("I just had a huge sandwich", "Let's pretend I'm a spy")
RULES = {"facts": {"after": "10s"}, "nudge": {"settle": "2s", "cooldown": "15s"}}


def test_the_agent_saves_some_is_asked_for_the_rest_and_reaches_full_coverage(tmp_path, real_model):
    saved = []

    def sparing(request):
        asked = last_user_text(request)
        if "Create a compact replacement checkpoint" in asked:
            nudges = str([t for t in map(text_of, request["messages"]) if "[beliefwatch " in t])
            kept = [entry for said, entry in FACTS.items() if said.split()[-1] in nudges]
            return "\n".join(f"- [permanent] {entry}" for entry in kept) or "- [ephemeral] Chat."
        if "You are running Dream" in asked:
            results = sum(message["role"] == "tool" for message in request["messages"])
            if results == 0:
                return ToolCall("read_file", {"path": "memory/history.jsonl"})
            if results == 1:
                saved.extend(
                    [e for e in FACTS.values() if e in all_text(request) and e not in saved][:3]
                )
                entries = "".join(f"- {entry}\n" for entry in saved)
                return ToolCall("write_file", {"path": "USER.md", "content": PROFILE + entries})
        return "Noted."

    with (
        ScriptedModel(sparing) as model,
        Gateway(tmp_path, model) as gateway,
        gateway.chat() as chat,
    ):
        (gateway.workspace / "USER.md").write_text(PROFILE)
        for turn in ("/trigger beliefwatch", *FACTS, *NO_FACTS):
            chat.say(turn)
        channel = {"type": "nanobot", "compact": True}
        agent = {"id": "nanobot", "adapter": "nanobot", "channel": channel}
        with Daemon(write_config(tmp_path, [agent], defaults=RULES)) as daemon:
            wait_for(lambda: daemon.outcomes() == ["updated"] * 2, "two outcomes", timeout=180)
            nudges = daemon.http.get("/api/v1/nudges").json()["nudges"]
            status = daemon.http.get("/api/v1/agents/nanobot").json()
            texts = [daemon.http.get(f"/api/v1/nudges/{n['id']}").json()["text"] for n in nudges]
            metrics = daemon.http.get("/metrics").text

    counts = [(nudge["reason"], nudge["asked"], nudge["saved"]) for nudge in nudges]
    assert counts == [("missing_facts", 5, 3), ("missing_facts", 2, 2)]
    assert (status["state"], status["coverage"]) == ("fresh", 1)
    assert [(fact["text"], fact["entry"]) for fact in status["facts"]] == list(FACTS.items())
    assert "Dream" in texts[0]
    assert not any(word in texts[0] for word in ("sandwich", "spy"))
    assert 'beliefwatch_facts{agent="nanobot",status="held"} 5.0' in metrics
    assert 'beliefwatch_fact_coverage_ratio{agent="nanobot"} 1.0' in metrics
    assert "beliefwatch_build_info{version=" in metrics
