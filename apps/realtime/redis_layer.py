from typing import Any
from weakref import WeakSet

from channels_redis.pubsub import RedisPubSubChannelLayer

from apps.realtime.inbox import inbox


class RedisLayer(RedisPubSubChannelLayer):
    """It reconnects by itself, and silently. This one tells the inbox that messages were lost."""

    def __init__(self, address: str, prefix: str) -> None:
        self.connected_before: WeakSet[Any] = WeakSet()
        host = {"address": address, "socket_connect_timeout": 2, "redis_connect_func": self.greet}
        super().__init__(hosts=[host], prefix=prefix)

    async def greet(self, connection: Any) -> None:
        await connection.on_connect()
        if connection in self.connected_before:
            inbox.lost_messages = True
        self.connected_before.add(connection)
