"""The JSON form of a nudge, the same for a webhook, an inbox and the pull route."""

from urllib.parse import urlsplit

from triggers.domain.delivery import Message


def body_of(message: Message) -> dict[str, str]:
    return {
        "id": message.id,
        "agent": message.agent,
        "owner": message.owner,
        "session": message.session,
        "reason": message.reason,
        "role": "user",
        "text": message.text,
    }


def check_url(url: str) -> None:
    """Raises ValueError without repeating the URL, which may hold a token."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("`url` must start with http:// or https://, and name a host and port")
