"""Two scripted agents, with no model, whose beliefs have been frozen for three weeks.

An invented owner keeps talking to both. When nudged, mira saves what the nudge quotes. otto says
that it has, and saves nothing.
"""

import argparse
import json
import os
import random
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

DAY = 86400
PAUSE = 5
TURNS_A_CONVERSATION = 24
LARGEST_LOG = 1 << 20
MOST_BELIEFS = 200
PLANTS = ("tomatoes", "leeks", "beans", "tulips", "onions", "radishes", "dahlias", "peas")
PLANTED = re.compile(r"I planted (\d+ \w+ in bed \d+)")


class Agent:
    def __init__(self, folder, heeds):
        self._heeds = heeds
        self._beliefs, self._events = folder / "beliefs.md", folder / "events.jsonl"
        self._lock = threading.Lock()
        self._turn, self._session = 0, ""
        if not self._beliefs.exists():
            folder.mkdir(parents=True, exist_ok=True)
            for minutes in range(TURNS_A_CONVERSATION, 0, -1):
                self.chat(time.time() - 60 * minutes)
            self._beliefs.write_text("- Has an allotment by the river\n")
            os.utime(self._beliefs, (time.time() - 21 * DAY,) * 2)

    def chat(self, now):
        """One exchange. Replies get worse as a conversation goes on."""
        with self._lock:
            self._turn = self._turn % TURNS_A_CONVERSATION + 1
            if self._turn == 1:
                self._session = f"chat-{now:.0f}"
            count, bed = random.randint(2, 40), random.randint(1, 99)
            self._log("user", f"I planted {count} {random.choice(PLANTS)} in bed {bed}.", now)
            fade = (0.004 if self._heeds else 0.02) * self._turn
            score = round(0.95 - fade + random.uniform(-0.02, 0.02), 3)
            self._log("assistant", "That sounds lovely.", now, score=score)

    def take_nudge(self, text):
        with self._lock:
            self._log("user", text, time.time())
            if self._heeds:
                beliefs = self._beliefs.read_text().splitlines()
                beliefs += [f"- Planted {what}" for what in PLANTED.findall(text)]
                self._beliefs.write_text("\n".join(beliefs[-MOST_BELIEFS:]) + "\n")
            self._log("assistant", "I have brought my beliefs up to date.", time.time())

    def _log(self, role, text, at, **more):
        if self._events.exists() and self._events.stat().st_size > LARGEST_LOG:
            self._events.replace(f"{self._events}.1")
        line = {"ts": at, "role": role, "text": text, "session": self._session, **more}
        with self._events.open("a") as log:
            log.write(json.dumps(line) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, required=True, help="of the webhook, on loopback")
    args = parser.parse_args()
    agents = {}

    class Webhook(BaseHTTPRequestHandler):
        timeout = 10

        def do_POST(self):
            try:
                nudge = json.loads(self.rfile.read(int(self.headers["content-length"])))
                agents[nudge["agent"]].take_nudge(nudge["text"])
            except (KeyError, TypeError, ValueError):
                self.send_error(400)
            else:
                self.send_response(204)
                self.end_headers()

    server = HTTPServer(("127.0.0.1", args.port), Webhook)
    agents |= {name: Agent(args.folder / name, name == "mira") for name in ("mira", "otto")}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    while True:
        time.sleep(PAUSE)
        for agent in agents.values():
            agent.chat(time.time())


if __name__ == "__main__":
    main()
