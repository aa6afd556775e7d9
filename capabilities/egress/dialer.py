"""Resolve a name, check its addresses, and connect to an address that was checked."""

import asyncio
import os
import socket
from dataclasses import dataclass, field

import python_socks
from python_socks.async_.asyncio import Proxy

from capabilities.egress.policy import Address, EgressPolicy, HostRule, as_address, show
from capabilities.errors import Problem

CONNECT_SECONDS = 8.0
_FALLBACK_SECONDS = 2.0  # before the name's next address is tried
_PROXY_ERRORS = (python_socks.ProxyError, python_socks.ProxyConnectionError, python_socks.ProxyTimeoutError)


def check_upstream(url: str) -> str:
    try:
        Proxy.from_url(url)
    except ValueError:
        raise ValueError("expected http://host:port or socks5://host:port, with user:password@ if need be") from None
    return url


def _is_this_machine(address: Address) -> bool:
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return address.is_loopback
    return True


@dataclass
class Dialer:
    policy: EgressPolicy
    upstream: str | None = field(default=None, repr=False)
    bypass: frozenset[HostRule] = frozenset()
    own_ports: set[int] = field(default_factory=set)

    async def dial(self, host: str, port: int) -> tuple[socket.socket, Address]:
        addresses = await self._permitted(host, port)
        failure: Exception = OSError()
        for address in addresses:
            try:
                async with asyncio.timeout(CONNECT_SECONDS if address == addresses[-1] else _FALLBACK_SECONDS):
                    return await self._connect(host, address, port), address
            except _PROXY_ERRORS as error:
                advice = "Check UNBROWSE_UPSTREAM_PROXY."
                raise Problem(
                    "site_unreachable", f"The upstream proxy did not connect to {show(host, port)}: {error}. {advice}"
                ) from None
            except OSError as error:
                failure = error
        cause = os.strerror(failure.errno).lower() if isinstance(failure, OSError) and failure.errno else "no answer"
        raise Problem(
            "site_unreachable",
            f"Could not connect to {show(host, port)}: {cause}. Check that the site is up, and try again.",
        )

    async def _permitted(self, host: str, port: int) -> list[Address]:
        permitted, refusals = [], []
        for address in await self._resolve(host, port):
            try:
                if port in self.own_ports and _is_this_machine(address):
                    raise Problem(
                        "destination_refused", f"{show(host, port)} is this server itself, which no run may reach."
                    )
                self.policy.check_address(host, address, port)
                permitted.append(address)
            except Problem as refusal:
                refusals.append(refusal)
        if not permitted:
            raise refusals[0]
        return permitted

    async def _resolve(self, host: str, port: int) -> list[Address]:
        if literal := as_address(host):
            return [literal]
        self.policy.check_name(host, port)
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise Problem(
                "site_unreachable",
                f"The name {host} could not be resolved. Check its spelling, and this machine's network.",
            ) from None
        addresses = [as_address(str(socket_address[0])) for *_, socket_address in found]
        return list(dict.fromkeys(filter(None, addresses)))

    async def _connect(self, host: str, address: Address, port: int) -> socket.socket:
        if self.upstream and not any(rule.covers(host, port) or rule.covers(address, port) for rule in self.bypass):
            # The proxy is given the address, not the name, or it could resolve the name to something else.
            tunnel: socket.socket = await Proxy.from_url(self.upstream).connect(
                str(address), port, timeout=CONNECT_SECONDS
            )
            return tunnel
        direct = socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6)
        try:
            direct.setblocking(False)
            await asyncio.get_running_loop().sock_connect(direct, (str(address), port))
        except BaseException:
            direct.close()
            raise
        return direct
