"""Where a scheduler listens."""

import ipaddress
import socket
from typing import NamedTuple
from urllib.parse import urlsplit

from heurika.errors import HeurikaError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8786


class Address(NamedTuple):
    host: str
    port: int
    tls: bool

    @classmethod
    def parse(cls, text: str) -> "Address":
        try:
            parts = urlsplit(text if "://" in text else f"tcp://{text}")
            if parts.scheme in ("tcp", "tls") and parts.hostname:
                return cls(parts.hostname, parts.port or USUAL_PORT, parts.scheme == "tls")
        except ValueError:
            pass
        raise HeurikaError(f"'{text}' is no scheduler's address. Write tcp://HOST:PORT or tls://HOST:PORT.")

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'tls' if self.tls else 'tcp'}://{host}:{self.port}"

    def ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
        try:
            return ipaddress.ip_address(self.host if ":" in self.host else socket.gethostbyname(self.host))
        except (OSError, ValueError):
            raise HeurikaError(f"There is no host '{self.host}'. Check the name, or give its IP.") from None
