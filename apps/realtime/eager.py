"""Twisted buffers each write until the next poll, which costs a frame three system calls."""

from typing import Any

from daphne.ws_protocol import WebSocketProtocol


class EagerSocket(WebSocketProtocol):
    """Sends at once if nothing is waiting, as asyncio does. Twisted gets the rest, and errors."""

    def sendData(self, data: bytes, *args: Any, **kwargs: Any) -> None:
        transport = self.transport
        if transport.connected and not (transport.dataBuffer or transport._tempDataLen):
            sent = transport.writeSomeData(data)
            data = data[sent:] if isinstance(sent, int) else data
        if data:
            transport.write(data)
