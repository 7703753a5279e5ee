from typing import Any

from channels.layers import InMemoryChannelLayer


class MemoryLayer(InMemoryChannelLayer):
    """For a process whose one channel lives as long as it does, so that nothing may expire.

    The stock one walks every group at each message. And if a message is a minute old, as after a
    laptop's sleep, it takes the channel out of all its groups.
    """

    def _clean_expired(self) -> None:
        pass

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        for channel in list(self.groups.get(group, ())):  # The stock one makes a task for each.
            await self.send(channel, message)
