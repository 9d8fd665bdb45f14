"""A Letta Code backend's folder."""

import json
import os
import subprocess

from adapters.letta import LettaSource
from adapters.protocols import Context
from triggers.domain.delivery import Message

T0 = 1_775_000_000
AGENT = "agent-local-1"
NUDGE = "[beliefwatch n-1] Your memory last changed 21 days ago."
MESSAGE = Message("n-1", "mira", "", "c1", "idle", NUDGE)
CALL = {"type": "toolCall", "id": "t1", "name": "Bash", "arguments": {"command": "ls"}}


class Root:
    """A local backend's folder, laid out as Letta Code 0.34 writes it."""

    def __init__(self, home):
        self.root = home / ".letta" / "lc-local-backend"
        self.source = LettaSource(home=self.root)
        self.memory = self.source.backend().memory(AGENT)
        self.clock, self.cursor = T0, None
        for folder in (self.memory, self.root / "agents", self.root / "conversations"):
            folder.mkdir(parents=True)
        self.agent(AGENT, "Mira")
        self.git("init", "-q")
        self.commit({"MEMORY.md": "# Memory\n", "human.md": "- Lives in Porto.\n"})

    def agent(self, agent_id, name, **fields):
        record = {"id": agent_id, "name": name, **fields}
        (self.root / "agents" / f"{agent_id}.json").write_text(json.dumps(record))
        self.source.backend().memory(agent_id).mkdir(parents=True, exist_ok=True)

    def git(self, *arguments):
        env = {"PATH": os.environ["PATH"]}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_{key}": "a" for key in ("NAME", "EMAIL")}
            env[f"GIT_{role}_DATE"] = f"{self.clock} +0000"
        subprocess.run(["git", *arguments], cwd=self.memory, env=env, check=True)

    def commit(self, files):
        for name, text in files.items():
            (self.memory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.memory / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "-qm", "memory")
        self.clock += 100

    def message(self, role, content, **fields):
        self.clock += 1
        message = {"id": f"m{self.clock}", "role": role, "content": content, **fields}
        return {"type": "message", "timestamp": self.clock, "message": message}

    def add(self, *records, conversation="c1", began=T0, version=3, schema=2, **facts):
        path = self.source.backend().transcript(AGENT, conversation)
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            record = {"id": conversation, "agent_id": AGENT, **facts}
            manifest = {"schema_version": schema, "message_format": "pi-session-entry-jsonl"}
            path.with_name("conversation.json").write_text(json.dumps(record))
            path.with_name("manifest.json").write_text(json.dumps(manifest))
            records = [{"type": "session", "version": version, "timestamp": began}, *records]
        with path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        for written in (path.parent, *path.parent.iterdir()):
            os.utime(written, (self.clock, self.clock))

    def reader(self):
        return self.source.open(Context("mira"))

    def read(self):
        reading = self.reader().read(self.cursor)
        self.cursor = reading.cursor
        return reading

    def files(self):
        return {file.name: file for file in self.read().beliefs[""]}
