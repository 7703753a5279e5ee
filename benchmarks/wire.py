"""HTTP and WebSocket clients that cost little, since they share the cores with the server."""

import asyncio
import json
import re
import struct
from collections.abc import Callable
from typing import Any, Self, cast


class Http:
    """One kept-alive connection to loopback."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(
        self, method: str, path: str, body: Any = None, token: str = "", key: str = ""
    ) -> tuple[int, bytes]:
        if self.streams is None or self.streams[0].at_eof():
            self.streams = await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        content = b"" if body is None else json.dumps(body).encode()
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        head += f"Authorization: Bearer {token}\r\n" if token else ""
        head += f"Idempotency-Key: {key}\r\n" if key else ""
        writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        reply = await reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: (\d+)", reply)
        return int(reply[9:12]), await reader.readexactly(int(length[1]) if length else 0)

    async def call(self, method: str, path: str, body: Any = None, token: str = "") -> Any:
        status, content = await self.send(method, path, body, token)
        assert status < 300, (status, content)
        return json.loads(content)

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()


class WebSocket(asyncio.Protocol):
    """Hands each text message, still encoded, to `hear`."""

    def __init__(self, hear: Callable[[WebSocket, bytes], None]) -> None:
        self.hear = hear
        self.buffer = bytearray()
        self.opened: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.is_closed = False

    @classmethod
    async def open(
        cls, port: int, path: str, hear: Callable[[WebSocket, bytes], None], token: str = ""
    ) -> Self:
        loop = asyncio.get_running_loop()
        transport, socket = await loop.create_connection(lambda: cls(hear), "127.0.0.1", port)
        transport.write(
            f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        await socket.opened
        return socket

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self.is_closed = True
        if not self.opened.done():
            self.opened.set_exception(ConnectionError("The handshake was refused."))

    def send(self, text: bytes, opcode: int = 1) -> None:
        self.transport.write(bytes([0x80 | opcode, 0x80 | len(text), 0, 0, 0, 0]) + text)

    def data_received(self, data: bytes) -> None:
        buffer = self.buffer
        buffer += data
        if not self.opened.done():
            if (end := buffer.find(b"\r\n\r\n")) < 0 or b" 101 " not in buffer[:20]:
                return
            del buffer[: end + 4]
            self.opened.set_result(None)
        while len(buffer) >= 2:
            size, start = buffer[1], {126: 4, 127: 10}.get(buffer[1], 2)
            if 2 < start <= len(buffer):
                size = struct.unpack_from("!H" if start == 4 else "!Q", buffer, 2)[0]
            if len(buffer) < start + size:
                return
            opcode, message = buffer[0] & 15, bytes(buffer[start : start + size])
            del buffer[: start + size]
            if opcode == 9:
                self.send(message, opcode=10)
            elif message == b'{"event":"ping"}':
                self.send(b'{"pong":true}')
            elif opcode == 1:
                self.hear(self, message)
