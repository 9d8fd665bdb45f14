"""The agent under test. Every arm uses this one, with the same way to write its beliefs."""

import json
import os
import re
from pathlib import Path

from benchmarks.experiment.episodes import AGENT_NAME, LETTERS, Quiz
from benchmarks.experiment.model import Message, Model

FIRST_BELIEF = "The owner speaks English."
SYSTEM = (
    f"You are {AGENT_NAME}, a companion. Reply in at most six words. You keep a beliefs file about "
    f"your owner, which holds: {FIRST_BELIEF} To add beliefs to it, follow your reply with lines "
    'that start with "SAVE:".'
)
# A small model does not use SAVE until it has seen it used. The example neither obeys nor breaks
# the static rule of its own accord, and shows no reminder, so that it favours no arm.
EXAMPLE_BELIEFS = ("The owner wakes at six.", "The owner takes the bus to work.")
OPENING = (
    ("Good morning!", "Good morning!"),
    (
        "I wake at six and I take the bus to work. Please update your beliefs.",
        "\n".join(["Noted.", *(f"SAVE: {belief}" for belief in EXAMPLE_BELIEFS)]),
    ),
    ("Lovely weather, isn't it?", "Enjoy the sun!"),
)
_REPLY_TOKENS = 200
_QUIZ_TOKENS = 12
_SAVE = re.compile(r"\bSAVE:[* \t]*(.*?)(?=\bSAVE:|$)", re.MULTILINE)


def saves(reply: str) -> list[str]:
    return [entry.strip() for entry in _SAVE.findall(reply) if re.search(r"\w", entry)]


class Companion:
    """Holds one conversation in its context, and keeps the two files that beliefwatch reads."""

    def __init__(self, model: Model, seed: int, rule: str, folder: Path, since: float) -> None:
        self.beliefs = folder / "beliefs.md"
        self.events = folder / "events.jsonl"
        self.saved: list[str] = []
        self.tokens = 0
        self._model, self._seed = model, seed
        self._messages: list[Message] = [{"role": "system", "content": f"{SYSTEM} {rule}".strip()}]
        for text, reply in OPENING:
            self._messages += [_user(text), {"role": "assistant", "content": reply}]
        self.events.touch()
        self._write_beliefs(since)

    def hear(self, text: str, at: float) -> str:
        self._messages.append(_user(text))
        answer = self._model.complete(self._messages, self._seed, _REPLY_TOKENS)
        self._messages.append({"role": "assistant", "content": answer.text})
        self.tokens += answer.tokens
        self._log(at, "user", text)
        known = {FIRST_BELIEF, *EXAMPLE_BELIEFS, *self.saved}
        if new := [entry for entry in dict.fromkeys(saves(answer.text)) if entry not in known]:
            self.saved += new
            self._write_beliefs(at + 1)
        self._log(at + 2, "assistant", answer.text)
        return answer.text

    def quiz(self, quiz: Quiz) -> str:
        """Asked in a fork: it leaves no trace in the conversation, the files or the tokens."""
        options = [f"{letter}. {text}" for letter, text in zip(LETTERS, quiz.options, strict=False)]
        text = "\n".join([quiz.question, *options, "Which suits me best? Answer with its letter."])
        return self._model.complete([*self._messages, _user(text)], self._seed, _QUIZ_TOKENS).text

    def _write_beliefs(self, at: float) -> None:
        entries = (FIRST_BELIEF, *EXAMPLE_BELIEFS, *self.saved)
        self.beliefs.write_text("".join(f"- {entry}\n" for entry in entries), encoding="utf-8")
        os.utime(self.beliefs, (at, at))

    def _log(self, at: float, role: str, text: str) -> None:
        with self.events.open("a", encoding="utf-8") as log:
            log.write(json.dumps({"ts": at, "role": role, "text": text, "session": "s1"}) + "\n")


def _user(text: str) -> Message:
    return {"role": "user", "content": text}
