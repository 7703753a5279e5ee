"""python-socketio on daphne. An "emit" event sends its data to each client, one by one."""

from typing import Any

import socketio

server = socketio.AsyncServer(async_mode="asgi", ping_interval=600)
application = socketio.ASGIApp(server)
message: dict[str, Any] = {}


async def store(sender: str, data: dict[str, Any]) -> None:
    message.update(data)


async def emit(sender: str) -> None:
    for client, _ in list(server.manager.get_participants("/", None)):
        await server.emit("frame", message | {"to": client}, to=client)


server.on("store", store)
server.on("emit", emit)
