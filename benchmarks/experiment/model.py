"""An OpenAI-compatible endpoint whose answers are kept on disk.

That makes a run resumable, and lets arms share the turns that come before their first difference.
"""

import hashlib
import json
import os
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import httpx

from benchmarks.experiment import ExperimentError

TEMPERATURE = 0.3
TOKEN_VARIABLE = "EXPERIMENT_API_KEY"
_BUSY = (429, 503)  # over a rate limit, or still loading the model
_PAUSES = (1, 2, 4, 8, 16, 32, 64)

Message = dict[str, str]


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: int  # prompt and completion, as the endpoint counts them


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def keep(path: Path, value: object) -> None:
    """Whole or not at all, however the run is stopped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, suffix=".part", delete=False) as file:
        json.dump(value, file, indent=1)
    os.replace(file.name, path)


class Model:
    def __init__(self, url: str, name: str, folder: Path) -> None:
        self.name = name
        self.stopping = threading.Event()
        self._url = url.rstrip("/") + "/chat/completions"
        self._folder = folder
        token = os.environ.get(TOKEN_VARIABLE)
        self._http = httpx.Client(
            headers={"authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(None, connect=30),  # a slow CPU serves several owners at once
            limits=httpx.Limits(max_keepalive_connections=0),  # llama.cpp drops idle ones early
            trust_env=url.startswith("https:"),  # a local server is not behind the proxy
        )

    def complete(self, messages: Sequence[Message], seed: int, max_tokens: int) -> Completion:
        if self.stopping.is_set():
            raise ExperimentError("stopped")
        request = {
            "model": self.name,
            "messages": list(messages),
            "seed": seed,
            "temperature": TEMPERATURE,
            "max_tokens": max_tokens,
        }
        path = self._folder / f"{digest(request)}.json"
        if not path.exists():
            keep(path, asdict(self._ask(request)))
        return Completion(**json.loads(path.read_bytes()))

    def _post(self, request: dict[str, Any]) -> httpx.Response:
        try:
            return self._http.post(self._url, json=request)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ExperimentError(f"{self._url} gave no answer: {error!r}") from None

    def _ask(self, request: dict[str, Any]) -> Completion:
        response = self._post(request)
        for pause in _PAUSES:
            if response.status_code not in _BUSY or self.stopping.wait(pause):
                break
            response = self._post(request)
        if not response.is_success:
            status = f"HTTP {response.status_code}: {response.text[:300]}"
            raise ExperimentError(f"{self._url} answered {status}")
        try:
            body = response.json()
            text = body["choices"][0]["message"]["content"] or ""
            return Completion(text, int(body["usage"]["total_tokens"]))
        except (ValueError, LookupError, TypeError):
            raise ExperimentError(f"{self._url} sent no chat completion with its usage") from None
