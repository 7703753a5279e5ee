"""Requests that come through a tunnel or a reverse proxy."""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase

type Respond = Callable[[HttpRequest], HttpResponseBase]


def public_origin_middleware(get_response: Respond) -> Respond:
    """Gives such a request the host and scheme that its browser saw, whatever the proxy passed on.

    The public address already says whether it is HTTPS, so no header has to be believed for that.
    """

    def respond(request: HttpRequest) -> HttpResponseBase:
        if origin := public_origin_of(request):
            request.META["PUBLIC_SCHEME"], _, request.META["HTTP_HOST"] = origin.partition("://")
        response = get_response(request)
        if origin.startswith("https:"):
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return response

    return respond


def public_origin_of(request: HttpRequest) -> str:
    meta = request.META
    for origin in settings.PUBLIC_ORIGINS:
        named = (meta.get("HTTP_HOST"), meta.get("HTTP_X_FORWARDED_HOST"))
        if origin.partition("://")[2] in named or origin == meta.get("HTTP_ORIGIN"):
            return origin
    return ""


def client_address(request: HttpRequest) -> str:
    """The last hop that is no proxy of ours. Whatever stands before it, the client wrote."""
    hops = [request.META.get("REMOTE_ADDR", "")]
    if settings.PUBLIC_ORIGINS:
        hops += request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")[:-10:-1]
    found = hops[0]
    with suppress(ValueError):
        for hop in hops:
            address = ip_address(hop.strip())
            address = getattr(address, "ipv4_mapped", None) or address
            # One IPv6 customer has a whole network to pick addresses from.
            found = str(address if address.version == 4 else ip_network((address, 64), False))
            if not is_proxy(address):
                break
    return found


def is_proxy(address: IPv4Address | IPv6Address) -> bool:
    return address.is_loopback or any(address in network for network in settings.PROXIES)
