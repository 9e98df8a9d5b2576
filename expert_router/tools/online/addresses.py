"""Which addresses may be opened. Nothing here opens a socket or looks up a name."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

import httpx

_PORTS = {"http": 80, "https": 443}
_LOCAL_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home", ".corp", ".arpa")
# No top-level domain starts with a digit, and resolvers read 2130706433, 0x7f.1 and 127.1 as numbers.
_PUBLIC_NAME = re.compile(r"[a-z\d_][a-z\d_.-]{0,250}\.[a-z][a-z\d-]{1,62}")
_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Python's own list has gaps in some releases. The last is the host of every machine in Azure.
_ALSO_PRIVATE = tuple(map(ip_network, ("192.0.0.0/24", "2002::/16", "3fff::/20", "168.63.129.16/32")))


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int


def origin_of(address: str) -> Origin | None:
    """None unless it is a plain web address. The parser is the one that makes the request."""
    try:
        url = httpx.URL(address)
        host = url.raw_host.decode("ascii").lower()
    except (httpx.InvalidURL, ValueError):
        return None
    if url.scheme not in _PORTS or not host or url.userinfo:
        return None
    port = _PORTS[url.scheme] if url.port is None else url.port
    return Origin(url.scheme, host, port) if 0 < port < 2**16 else None


def may_open(address: str, configured: str) -> bool:
    """A name that passes must still resolve to public numbers alone, unless it is the configured one."""
    if (origin := origin_of(address)) is None:
        return False
    if origin == origin_of(configured):
        return True
    name = origin.host.removesuffix(".")
    return not name.endswith(_LOCAL_ENDINGS) if _PUBLIC_NAME.fullmatch(name) else is_public(origin.host)


def is_public(number: str) -> bool:
    """Whether it is an IP address, in its usual spelling, of a machine on the internet."""
    try:
        ip = ip_address(number)
    except ValueError:
        return False
    if ip in _NAT64:
        ip = IPv4Address(ip.packed[-4:])
    if isinstance(ip, IPv6Address) and (ip not in _GLOBAL_UNICAST or ip.scope_id):
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _ALSO_PRIVATE)
