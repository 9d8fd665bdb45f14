"""Where a server of ours listens."""

import ipaddress
from typing import Self


class Address(str):
    """host:port, or a port alone for loopback."""

    __slots__ = ()

    @classmethod
    def parse(cls, value: object) -> Self:
        host, _, port = str(value).strip().rpartition(":")
        if not port.isdecimal() or not 0 < int(port) < 65536 or "/" in host:
            raise ValueError(f"{value!r} is not an address; write it like 127.0.0.1:9787")
        return cls(f"{host or '127.0.0.1'}:{port}")

    @property
    def host(self) -> str:
        return self.rpartition(":")[0].strip("[]")

    @property
    def port(self) -> int:
        return int(self.rpartition(":")[2])

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)

    @property
    def url(self) -> str:
        """How a program on this machine reaches it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
