"""One question to an OpenAI-compatible endpoint."""

import re
from collections.abc import Mapping, Sequence
from time import sleep
from urllib.parse import urlsplit

import httpx

from adapters.addresses import origin
from adapters.http import client, retry_after
from watcher.config.lab import ModelEndpoint
from watcher.errors import ModelError

_ROUTE = "/chat/completions"
_WAITS = (1.0, 2.0, 4.0)  # after an HTTP 429 that names none
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


def complete(endpoint: ModelEndpoint, messages: Sequence[Mapping[str, str]]) -> str:
    # No temperature and no token limit: some models refuse a request that sets either.
    body = {"messages": messages, **({"model": endpoint.model} if endpoint.model else {})}
    headers = {"authorization": f"Bearer {endpoint.token}"} if endpoint.token else {}
    base, mark, query = endpoint.url.partition("?")
    base = base.rstrip("/") + ("" if urlsplit(base).path.strip("/") else "/v1")
    url = base.removesuffix(_ROUTE) + _ROUTE + mark + query
    place = origin(url)
    try:
        with client(url, endpoint.timeout, headers) as http:
            response, patience = http.post(url, json=body), float(endpoint.timeout)
            for usual in _WAITS:
                wait = retry_after(response) or usual
                if response.status_code != 429 or (patience := patience - wait) < 0:
                    break
                sleep(wait)
                response = http.post(url, json=body)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise ModelError(f"{place} gave no answer ({type(error).__name__})") from None
    if not response.is_success:
        raise ModelError(f"{place} answered HTTP {response.status_code}")
    try:
        choice = response.json()["choices"][0]
        # The content is null beside a refusal or a tool call, and when reasoning used every token.
        content = choice["message"].get("content") or choice["message"].get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part.get("text") or "" for part in content)
        text = _THINKING.sub("", content).strip()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelError(f"{place} answered with something other than a chat completion") from None
    if not text:
        reason = choice.get("finish_reason")
        raise ModelError(f"{place} answered with no text (finish_reason {reason!r:.40})")
    return text
