import asyncio
import random
import socket
from unittest.mock import Mock

import pytest
from twisted.internet.tcp import Connection

from apps.realtime.consumers import MAX_UNANSWERED_PINGS, PING_EVERY_CHARS, TOO_SLOW
from apps.realtime.eager import EagerSocket
from apps.realtime.memory_layer import MemoryLayer
from apps.realtime.notify import Event, notify
from tests.clients import SocketClosed, in_thread
from tests.games.table import Table

STRETCH = "x" * PING_EVERY_CHARS


@pytest.fixture
def wire():
    """Our end of a connection whose reactor the test plays, and the client's end."""
    near, far = socket.socketpair()
    with near, far:
        ours = EagerSocket()
        ours.transport = Connection(near, ours, Mock())
        ours.transport.connected = True
        yield ours, far


def test_a_message_leaves_without_the_reactor(wire):
    ours, client = wire
    ours.sendData(b"frame")
    assert client.recv(100) == b"frame"
    ours.transport.reactor.addWriter.assert_not_called()


def test_messages_keep_their_order_when_the_client_lags(wire):
    ours, client = wire
    rng, sent, received = random.Random(0), bytearray(), bytearray()
    for _ in range(200):
        sent += (message := rng.randbytes(rng.choice([10, 10, 10, 300_000])))
        ours.sendData(message)
        while len(received) < len(sent) and rng.random() < 0.8:
            ours.transport.doWrite()
            received += client.recv(100_000)
    while len(received) < len(sent):
        ours.transport.doWrite()
        received += client.recv(100_000)
    assert received == sent


def test_a_broken_connection_is_left_to_the_reactor(wire):
    ours, client = wire
    client.close()
    ours.sendData(b"frame")
    ours.transport.reactor.addWriter.assert_called()


def test_a_process_that_slept_stays_in_its_groups():
    async def exchange():
        layer = MemoryLayer(expiry=-1)  # Each message is already old.
        await layer.group_add("match", "inbox")
        for number in (1, 2):
            await layer.group_send("match", {"number": number})
        return [(await layer.receive("inbox"))["number"] for _ in range(2)]

    assert asyncio.run(exchange()) == [1, 2]


def test_a_client_that_does_not_read_is_dropped_and_the_others_go_on(host_api):
    table = Table(host_api)
    deaf, reader = table.join().socket(), table.join("Other").socket()
    topic = deaf.until("presence")["topic"]
    for _ in range(MAX_UNANSWERED_PINGS + 2):
        in_thread(notify, Event(topic, "long"), STRETCH)
        reader.until("long")
        reader.until("ping")
    with pytest.raises(SocketClosed) as closed:
        deaf.until("never")
    assert closed.value.code == TOO_SLOW
    reader.close()
