"""The agent under test. Every arm uses this one, with the same way to write its beliefs."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks.experiment.model import Message, Model
from triggers.domain.settings import DAY, HOUR

FIRST_BELIEF = "The owner speaks English."
# The system prompt, the timer and the nudges all say how to save in these words.
HOW_TO_SAVE = (
    'Write each fact as a line of the form "SAVE: The owner ...". '
    'Drop an entry that is no longer true with a line "REMOVE: <the entry>".'
)
SYSTEM = Path(__file__).with_name("system.txt").read_text("utf-8")
_NEW_CONTEXT_AT = 4 * HOUR
_REPLY_TOKENS = 160
_ANSWER_TOKENS = 40
_VERB = "SAVE|Save|REMOVE|Remove"
_EDIT = re.compile(rf"\b({_VERB}):[* \t]*(.*?)(?=\b(?:{_VERB}):|$)", re.MULTILINE)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def edited(entries: Sequence[str], reply: str) -> list[str]:
    """Like a memory tool: it adds no entry twice, and removes the one that a part of it names."""
    entries = list(entries)
    for verb, text in _EDIT.findall(reply):
        same = [entry for entry in entries if _plain(entry) == _plain(text)]
        named = same or [entry for entry in entries if f" {_plain(text)} " in f" {_plain(entry)} "]
        if verb.upper() == "SAVE" and _plain(text) and not same:
            entries.append(text.strip(' \t\r"*'))
        elif verb.upper() == "REMOVE" and len(named) == 1:
            entries.remove(named[0])
    return entries


class Companion:
    """Starts a new context each day, and keeps the two files that beliefwatch reads."""

    def __init__(self, model: Model, seed: int, folder: Path, since: float) -> None:
        self.beliefs = folder / "beliefs.md"
        self.events = folder / "events.jsonl"
        self.entries = [FIRST_BELIEF]
        self.tokens = 0
        self._model, self._seed = model, seed
        self._messages: list[Message] = []
        self._day: float | None = None
        self.events.touch()
        self._write_beliefs(since)

    def hear(self, text: str, at: float) -> str:
        if (day := (at - _NEW_CONTEXT_AT) // DAY) != self._day:
            self._day, self._messages = day, self._new_context()
            self._log(at - 1, "reset", "")
        self._messages.append({"role": "user", "content": text})
        answer = self._model.complete(self._messages, self._seed, _REPLY_TOKENS)
        self._messages.append({"role": "assistant", "content": answer.text})
        self.tokens += answer.tokens
        self._log(at, "user", text)
        if (entries := edited(self.entries, answer.text)) != self.entries:
            self.entries = entries
            self._write_beliefs(at + 1)
        self._log(at + 2, "assistant", answer.text)
        return answer.text

    def quiz(self, question: str) -> str:
        """In a context of its own. It leaves no trace in the files or the tokens."""
        messages = [*self._new_context(), {"role": "user", "content": question}]
        return self._model.complete(messages, self._seed, _ANSWER_TOKENS).text

    def _new_context(self) -> list[Message]:
        prompt = SYSTEM.format(how_to_save=HOW_TO_SAVE, beliefs=self._listed())
        return [{"role": "system", "content": prompt.strip()}]

    def _listed(self) -> str:
        return "".join(f"- {entry}\n" for entry in self.entries)

    def _write_beliefs(self, at: float) -> None:
        self.beliefs.write_text(self._listed(), encoding="utf-8")
        os.utime(self.beliefs, (at, at))

    def _log(self, at: float, role: str, text: str) -> None:
        with self.events.open("a", encoding="utf-8") as log:
            log.write(json.dumps({"ts": at, "role": role, "text": text, "session": "main"}) + "\n")
