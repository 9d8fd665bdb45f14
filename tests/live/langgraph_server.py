"""The real `langgraph dev` in a scratch folder, and the calls that an application makes to it."""

import json
import os
import shutil
from pathlib import Path

import httpx

from tests.support import needs
from tests.support.processes import Process, free_port


class LangGraph(Process):
    def __init__(self, folder, model):
        program = needs.program("langgraph", tool="langgraph")
        shutil.copy(Path(__file__).with_name("langgraph_graph.py"), folder / "agent.py")
        project = {"dependencies": ["."], "graphs": {"agent": "./agent.py:graph"}}
        (folder / "langgraph.json").write_text(json.dumps(project))
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=120)
        env = {
            "HOME": str(folder),
            "PATH": os.environ["PATH"],
            "MODEL_URL": model.url,
            "LANGGRAPH_CLI_NO_ANALYTICS": "1",
            "LANGGRAPH_NO_VERSION_CHECK": "true",
            "LANGSMITH_TRACING": "false",
        }
        options = ["--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", port]
        super().__init__([program, "dev", *options], folder / "langgraph.log", env, folder)
        self.wait_until_serving(f"{self.url}/ok", 120)

    def get(self, path):
        return self.http.get(path).raise_for_status().json()

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def new_thread(self, user):
        return self.post("/threads", metadata={"user_id": user})["thread_id"]

    def run(self, thread, wait=True, **body):
        """As applications do, it names the user in each run's config."""
        user = self.get(f"/threads/{thread}")["metadata"]["user_id"]
        path = f"/threads/{thread}/runs" + ("/wait" if wait else "")
        return self.post(
            path, assistant_id="agent", config={"configurable": {"user_id": user}}, **body
        )

    def say(self, thread, *texts, wait=True):
        messages = [{"role": "user", "content": text} for text in texts]
        return self.run(thread, wait, input={"messages": messages})

    def remember(self, user, key, fact):
        item = {"namespace": ["memories", user], "key": key, "value": {"fact": fact}}
        self.http.put("/store/items", json=item).raise_for_status()

    def facts(self, user):
        items = self.post("/store/items/search", namespace_prefix=["memories", user])["items"]
        return {item["key"]: item["value"]["fact"] for item in items}

    def messages(self, thread):
        return self.get(f"/threads/{thread}/state")["values"]["messages"]

    def status(self, thread):
        return self.get(f"/threads/{thread}")["status"]
