"""The host and port on which a server listens."""

from typing import Self

from adapters.addresses import is_loopback, local_url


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
        return local_url(self.host, self.port)
