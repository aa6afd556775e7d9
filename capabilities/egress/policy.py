"""Which names may be resolved, and which addresses dialled. Pure: nothing here touches the network."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Literal, Self

from capabilities.errors import Problem

Address = IPv4Address | IPv6Address
AddressCategory = Literal["public", "loopback", "link-local", "private", "reserved"]
_NAME = re.compile(r"(?!\d+(\.\d+)*$)[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):(\d{1,5})")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_IPV6 = ip_network("2000::/3")
# Python's own tables of these differ from one release to the next.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20")))


def unwrap(address: Address) -> Address:
    """The IPv4 address inside an IPv4-mapped IPv6 one."""
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped
    return address


def classify(address: Address) -> AddressCategory:
    address = unwrap(address)
    if isinstance(address, IPv6Address) and (address in _NAT64 or address.sixtofour):
        return classify(address.sixtofour or IPv4Address(int(address) & 0xFFFFFFFF))
    if address.is_loopback:
        return "loopback"
    if address.is_link_local:
        return "link-local"
    if address.is_unspecified or address.is_multicast or address.is_reserved or any(address in n for n in _SPECIAL):
        return "reserved"
    return "public" if address.is_global and (address.version == 4 or address in _GLOBAL_IPV6) else "private"


def normal_host(host: str) -> str:
    return host.lower().strip("[]").removesuffix(".")


def as_address(host: str) -> Address | None:
    try:
        return unwrap(ip_address(host))
    except ValueError:
        return None


def show(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class HostRule:
    """A name, an address or a network, on one port or on all."""

    target: str | IPv4Network | IPv6Network
    port: int | None = None

    @classmethod
    def parse(cls, entry: str) -> Self:
        text = entry.strip()
        if "://" in text:
            text = text.partition("://")[2].partition("/")[0]
        with_port = _WITH_PORT.fullmatch(text)
        host, port = (with_port[1], int(with_port[2])) if with_port else (text, None)
        host = normal_host(host)
        try:
            if port is not None and not 0 < port < 1 << 16:
                raise ValueError
            name = host.encode("idna").decode()
            return cls(name if _NAME.fullmatch(name) else ip_network(host, strict=False), port)
        except ValueError:
            forms = "wiki.internal, wiki.internal:8080, 10.0.0.5 or 10.0.0.0/24"
            raise Problem("invalid_request", f"{entry[:100]!r} is not a host. Write it as {forms}.") from None

    def __str__(self) -> str:
        target = self.target
        host = str(target if isinstance(target, str) or target.num_addresses > 1 else target.network_address)
        return show(host, self.port) if self.port else host

    def covers(self, host: str | Address, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if isinstance(host, str) or isinstance(self.target, str):
            return host == self.target
        return unwrap(host) in self.target


def parse_rules(entries: str) -> frozenset[HostRule]:
    return frozenset(HostRule.parse(entry) for entry in entries.split(",") if entry.strip())


@dataclass(frozen=True)
class EgressPolicy:
    allowed: frozenset[HostRule] = frozenset()
    allow_public: bool = True

    def lists(self, host: str | Address, port: int) -> bool:
        return any(rule.covers(host, port) for rule in self.allowed)

    def check_name(self, name: str, port: int) -> None:
        """Refuse a name that may not be resolved. Even a look-up tells the outside world something."""
        if not (self.allow_public or self.lists(name, port)):
            raise _refusal(name, port, "is not on the allow list, and UNBROWSE_ALLOW_PUBLIC is false")

    def check_address(self, host: str, address: Address, port: int) -> None:
        category = classify(address)
        if self.lists(address, port) or (category == "public" and self.allow_public):
            return
        if category in ("link-local", "reserved"):
            # Cloud metadata lives here, so whoever controls a listed name must not be able to point it this way.
            raise _refusal(str(address), port, f"is a {category} address")
        if category == "public":
            self.check_name(host, port)
        elif not self.lists(host, port):
            raise _refusal(host, port, f"is a {category} address")


def _refusal(host: str, port: int, why: str) -> Problem:
    where = show(host, port)
    advice = f"The operator can open it with `unbrowse allow {where}`, or in UNBROWSE_ALLOW_HOSTS."
    return Problem("destination_refused", f"{where} {why}. {advice}")
