"""The scripted agent. It has files like a real one, and no model."""

import json
import os
from pathlib import Path

from triggers.clock import iso
from watcher.demo.script import FACTS, ScriptedFact

_EVERY_FACT = [fact for facts in FACTS.values() for fact in facts]


class Companion:
    """Once its instruction has faded, it saves only notes, and what a fresh turn lists."""

    def __init__(self, folder: Path, now: float) -> None:
        folder.mkdir(parents=True)
        self.beliefs: dict[str, str] = {}
        self.remembers_its_instruction = True
        self._folder = folder
        self._note = ""
        (folder / "events.jsonl").touch()
        self._save([], now)

    def hear(self, text: str, now: float) -> None:
        self._log("user", text, now)
        facts = [fact for fact in _EVERY_FACT if fact.said in text]
        if facts and (self.remembers_its_instruction or text.startswith("[beliefwatch")):
            self._save(facts, now + 2)
            self._log("assistant", "I've brought my beliefs up to date.", now + 3)
        else:
            self._log("assistant", "I see! All is well on my side.", now + 3)

    def add_note(self, note: str, now: float) -> None:
        """It takes the place of yesterday's, so the file changes every day."""
        self._note = note
        self._save([], now)

    def empty_inbox(self, now: float) -> None:
        inbox = self._folder / "inbox.jsonl"
        if inbox.exists():
            lines = inbox.read_text(encoding="utf-8").splitlines()
            inbox.unlink()
            for line in lines:
                self.hear(json.loads(line)["text"], now)

    def _save(self, facts: list[ScriptedFact], now: float) -> None:
        self.beliefs |= {fact.topic: fact.belief for fact in facts}
        path = self._folder / "beliefs.md"
        entries = "".join(f"- {belief}\n" for belief in self.beliefs.values())
        note = f"\n# Notes\n\n- {self._note}\n" if self._note else ""
        path.write_text(f"# About my owner\n\n{entries}{note}", encoding="utf-8")
        os.utime(path, (now, now))

    def _log(self, role: str, text: str, now: float) -> None:
        with (self._folder / "events.jsonl").open("a", encoding="utf-8") as log:
            log.write(
                json.dumps({"ts": iso(now), "role": role, "text": text, "session": "chat"}) + "\n"
            )
