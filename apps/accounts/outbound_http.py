"""How `outbound` calls. It is loaded at the first call, as its libraries take 6 MB."""

import io
import socket
import time
from collections.abc import Mapping
from http.client import HTTPResponse
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from django.conf import settings
from django.utils.translation import gettext as _
from requests.adapters import HTTPAdapter
from requests_hardened.ip_filter import InvalidIPAddress
from requests_hardened.ip_filter_adapter import IPFilterAdapter

from apps.accounts.outbound import MAX_RESPONSE_BYTES, MAX_URL_CHARS, Fetched, OutboundError


def send(
    method: str, url: str, headers: Mapping[str, str], body: bytes | None, timeout_s: float
) -> Fetched:
    request = prepared(method, url, headers, body)
    host = urlsplit(str(request.url)).hostname
    deadline = time.monotonic() + timeout_s
    # Not through a Session: that reads a redirect's whole body, and uses this machine's .netrc.
    adapter = _adapter_for(str(request.url), deadline)
    try:
        total: Any = urllib3.Timeout(total=timeout_s)
        with adapter.send(request, stream=True, timeout=total) as response:
            return Fetched(response.status_code, response.headers, _capped(response))
    except InvalidIPAddress:
        message = _("%s is a private address, which only an admin can allow.")
        raise OutboundError(message % host) from None
    except requests.exceptions.SSLError:
        raise OutboundError(_("Could not make a secure connection to %s.") % host) from None
    except OSError, ValueError, urllib3.exceptions.HTTPError:
        late = time.monotonic() >= deadline
        message = _("%s did not answer in time.") if late else _("Could not reach %s.")
        raise OutboundError(message % host) from None
    finally:
        adapter.close()


def prepared(
    method: str, url: str, headers: Mapping[str, str], body: bytes | None
) -> requests.PreparedRequest:
    try:
        if len(url) > MAX_URL_CHARS or urlsplit(url.strip()).scheme not in ("http", "https"):
            raise ValueError(url)
        sent = {"User-Agent": "Pregao", **headers}
        return requests.Request(method, url.strip(), sent, data=body).prepare()
    except requests.exceptions.InvalidHeader:
        raise OutboundError(_("A header has characters that HTTP does not allow.")) from None
    except ValueError:
        raise OutboundError(_("This is not a valid http:// or https:// address.")) from None


def _adapter_for(url: str, deadline: float) -> HTTPAdapter:
    parts = urlsplit(url)
    secure = parts.scheme == "https"
    port = parts.port or (443 if secure else 80)
    allowed = {parts.hostname, f"{parts.hostname}:{port}"} & set(settings.OUTBOUND_ALLOWED)
    adapter = HTTPAdapter() if allowed else IPFilterAdapter(is_https_proto=secure)
    stock_pool = adapter.poolmanager.pool_classes_by_scheme[parts.scheme]

    class Connection(stock_pool.ConnectionCls):  # type: ignore[name-defined]
        def response_class(self, sock: socket.socket, *args: Any, **kwargs: Any) -> HTTPResponse:
            response = HTTPResponse(sock, *args, **kwargs)
            response.fp = io.BufferedReader(_Hurried(sock, response.fp, deadline))
            return response

    pool = type("Pool", (stock_pool,), {"ConnectionCls": Connection})
    adapter.poolmanager.pool_classes_by_scheme = {parts.scheme: pool}
    return adapter


class _Hurried(io.RawIOBase):
    """A socket's timeout starts again with each byte, so a dripping server would never meet it."""

    def __init__(self, sock: socket.socket, stream: io.BufferedReader, deadline: float) -> None:
        self.sock, self.stream, self.deadline = sock, stream, deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left_s := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self.sock.settimeout(left_s)
        return self.stream.readinto1(buffer)

    def close(self) -> None:
        self.stream.close()
        super().close()


def _capped(response: requests.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_content(65_536):
        body += chunk
        if len(body) > MAX_RESPONSE_BYTES:
            raise OutboundError(_("The answer is larger than %d bytes.") % MAX_RESPONSE_BYTES)
    return bytes(body)
