"""URLs and hosts, as the config names them. Unlike `adapters.http`, this loads no library."""

import ipaddress
from urllib.parse import urlsplit

_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def check_url(url: str, key: str = "url", scheme: str = "http") -> None:
    """Raises ValueError without repeating the URL, which may hold a token."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in (scheme, f"{scheme}s") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError(
            f"`{key}` must start with {scheme}:// or {scheme}s://, and name a host; "
            "a port must be from 1 to 65535"
        )


def origin(url: str) -> str:
    """The part of a URL that may be logged: paths, queries and user names can hold tokens."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def local_url(host: str, port: int) -> str:
    """How a program on this machine reaches a server that listens there."""
    host = _ANY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


def names_loopback(host_header: str) -> bool:
    """A page can point its own name at 127.0.0.1, but cannot change the name that it sends."""
    try:
        return "@" not in host_header and is_local(f"//{host_header}")
    except ValueError:
        return False
