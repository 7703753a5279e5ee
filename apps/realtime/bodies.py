"""Twisted stores a whole body before the application hears of it, so its limit must be here."""

from typing import Any

from daphne.http_protocol import WebRequest

MAX_UPLOAD_BYTES = 210_000_000  # Each view has its own limit, below these.
MAX_OTHER_BYTES = 10_000_000
UPLOADS = (b"multipart/", b"application/zip")  # A form with files, and a match's archive.


class LimitedRequest(WebRequest):
    is_refused = False
    received = 0

    def __init__(self, *args: Any) -> None:
        # Or Twisted parses each upload on the event loop, and nobody reads the result.
        super().__init__(*args, parsePOSTFormSubmission=False)

    def gotLength(self, length: int | None) -> None:
        kind = (self.getHeader(b"content-type") or b"").lower()
        self.limit = MAX_UPLOAD_BYTES if kind.startswith(UPLOADS) else MAX_OTHER_BYTES
        super().gotLength(length)
        self.check(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        self.check(self.received)
        if not self.is_refused:
            super().handleContentChunk(data)

    def requestReceived(self, *line: Any) -> None:
        if not self.is_refused:
            super().requestReceived(*line)

    def check(self, size: int) -> None:
        if size > self.limit and not self.is_refused:
            self.is_refused = True
            body = b'{"code":"too_large","detail":"The body is larger than %d bytes."}' % self.limit
            self.channel.write(
                b"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\n"
                b"Connection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
            )
            self.channel.loseConnection()
