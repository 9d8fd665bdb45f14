"""One question to an OpenAI-compatible endpoint."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

import httpx

from adapters.addresses import origin
from adapters.http import client
from watcher.config.lab import ModelEndpoint

_ROUTE = "/chat/completions"
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class ModelError(Exception):
    """No usable answer. The text may be logged: it holds no token and no conversation."""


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
            response = http.post(url, json=body)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise ModelError(f"{place} gave no answer ({type(error).__name__})") from None
    if not response.is_success:
        raise ModelError(f"{place} answered HTTP {response.status_code}")
    try:
        content = response.json()["choices"][0]["message"]["content"]
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        text = _THINKING.sub("", content).strip()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelError(f"{place} answered with something other than a chat completion") from None
    if not text:
        raise ModelError(f"{place} answered with no text")
    return text
