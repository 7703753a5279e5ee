"""HTTP to one public service, at its pace, with retries and a cap on what comes back."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from django.conf import settings
from django.utils.translation import gettext

if TYPE_CHECKING:
    from curl_cffi import Response

MB = 2**20
MOST_JSON_BYTES, MOST_FILE_BYTES = 20 * MB, 500 * MB
SILENCE_S, LONGEST_TRANSFER_S = 30, 3600
RETRY_WAITS_S = (2, 8, 30)
LONGEST_WAIT_S = 120


@dataclass(frozen=True, slots=True)
class Service:
    key: str  # In `settings.MARKET_SERVICES`.
    name: str
    interval_s: float

    @property
    def url(self) -> str:
        return settings.MARKET_SERVICES[self.key]


class ServiceError(Exception):
    """Its text is for the user. If `final`, the service is left alone for this download."""

    def __init__(self, message: str, final: bool = False) -> None:
        super().__init__(message)
        self.final = final


class _Passing(ServiceError):
    wait_s = 0


class Client:
    """`wait(seconds)` pauses and `received(bytes)` is told of a file's progress. Both may raise."""

    def __init__(
        self,
        service: Service,
        wait: Callable[[float], object],
        received: Callable[[int], object] = lambda count: None,
    ) -> None:
        from curl_cffi import Session  # Not at the top: a server that downloads nothing saves 4 MB.

        self.service, self.wait, self.received = service, wait, received
        self.ready_at = 0.0
        # Yahoo and B3 refuse clients that do not look like a browser.
        self.session: Session = Session(impersonate="chrome", timeout=SILENCE_S)

    def close(self) -> None:
        self.session.close()

    def json(self, path: str, **query: str | int) -> Any:
        """None where the service has no such thing."""
        return self._persist(lambda: self._json(path, query))

    def save(self, path: str, target: Path, is_whole: Callable[[Path], bool]) -> bool:
        """False if there is no such file. A cut transfer goes on where it stopped."""
        return target.exists() or self._persist(lambda: self._save(path, target, is_whole))

    def _persist[T](self, attempt: Callable[[], T]) -> T:
        for wait_s in RETRY_WAITS_S:
            try:
                return attempt()
            except _Passing as error:
                if error.wait_s > LONGEST_WAIT_S:
                    raise
                self.wait(max(wait_s, error.wait_s))
        return attempt()

    def _json(self, path: str, query: dict[str, str | int]) -> Any:
        with self._get(path, params=query) as response:
            content = b"".join(self._chunks(response, MOST_JSON_BYTES))
        try:
            body = msgspec.json.decode(content) if content else None
        except msgspec.DecodeError, RecursionError:
            raise _Passing(gettext("The service sent an error page instead of data.")) from None
        return None if response.status_code == HTTPStatus.NOT_FOUND else body

    def _save(self, path: str, target: Path, is_whole: Callable[[Path], bool]) -> bool:
        part, version = target.with_suffix(".part"), target.with_suffix(".version")
        headers = {}
        if part.exists() and version.exists() and version.read_text():
            headers = {"Range": f"bytes={part.stat().st_size}-", "If-Range": version.read_text()}
        with self._get(path, headers=headers, accept_encoding="identity") as response:
            if response.status_code == HTTPStatus.NOT_FOUND:
                return False
            resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
            with part.open("ab" if resumed else "wb") as file:
                version.write_text(response.headers.get("Last-Modified") or "")
                for chunk in self._chunks(response, MOST_FILE_BYTES - file.tell()):
                    file.write(chunk)
                    self.received(file.tell())
        version.unlink()
        if response.ok and not part.stat().st_size:
            return False
        if not (response.ok and is_whole(part)):
            raise _Passing(gettext("The file arrived cut or damaged."))
        part.replace(target)
        return True

    @contextmanager
    def _get(self, path: str, **options: Any) -> Iterator[Response]:
        from curl_cffi import CurlError
        from curl_cffi.requests.exceptions import SSLError

        if not self.service.url:
            raise ServiceError(gettext("This source is switched off on this server."), final=True)
        self.wait(max(0, self.ready_at - time.monotonic()))
        self.ready_at = time.monotonic() + self.service.interval_s
        try:
            url = self.service.url + path
            response = self.session.get(url, stream=True, allow_redirects="safe", **options)
            with closing(response):
                _check_status(response)
                yield response
        except SSLError:
            message = gettext("The service's certificate could not be verified.")
            raise ServiceError(message, final=True) from None
        except CurlError:
            raise _Passing(gettext("The connection failed or was cut.")) from None

    def _chunks(self, response: Response, most_bytes: int) -> Iterator[bytes]:
        deadline = time.monotonic() + LONGEST_TRANSFER_S
        for chunk in response.iter_content():
            if (most_bytes := most_bytes - len(chunk)) < 0 or time.monotonic() > deadline:
                raise ServiceError(gettext("The reply is too large or too slow."))
            self.wait(0)
            yield chunk


def _check_status(response: Response) -> None:
    status = response.status_code
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        error = _Passing(gettext("The service asks for fewer requests. Try later."), final=True)
        asked = response.headers.get("Retry-After") or ""
        error.wait_s = int(asked[:9]) if asked.isdecimal() else 0
        raise error
    if status not in (200, 206, 404, 416):
        kind = _Passing if status >= 500 else ServiceError
        raise kind(gettext("The service answered with error %(status)s.") % {"status": status})
