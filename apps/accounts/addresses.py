"""The address at which other people reach this server."""

from ipaddress import ip_address

import ifaddr
from django.conf import settings
from django.http import HttpRequest

from apps.accounts.public_link import public_link


def lan_addresses() -> list[str]:
    """A home or school network first: those of containers and VPNs are seldom 192.168."""
    ips = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips]
    addresses = [ip_address(ip) for ip in ips if isinstance(ip, str)]
    usable = [str(each) for each in addresses if not (each.is_loopback or each.is_link_local)]
    return sorted(usable, key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))


def share_on_lan(addresses: list[str], port: int) -> None:
    with public_link.set_aside():
        settings.ALLOWED_HOSTS += addresses
        settings.PUBLIC_URL = settings.PUBLIC_URL or f"http://{addresses[0]}:{port}"


def public_url(request: HttpRequest, path: str) -> str:
    """The host's own browser says "localhost", which is of no use to a phone."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
