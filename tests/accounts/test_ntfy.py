from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from apps.accounts import ntfy
from apps.accounts.models import Push
from apps.accounts.outbound import OutboundError
from tests.clients import in_thread


def send_what_is_due(later=timedelta()):
    while parts := ntfy.claim(timezone.now() + later):
        ntfy.deliver(parts)


def test_the_receiver_decodes_the_same_accents(live, ntfy_server):
    in_thread(ntfy.send, ntfy_server.address, "Ação PETR4 — média 📈", "Cotação: R$ 30,05")
    got = ntfy_server.next()
    assert (got["title"], got["message"]) == ("Ação PETR4 — média 📈", "Cotação: R$ 30,05")
    assert got["topic"] == "desk-topic"


def test_refused_messages_are_retried_in_order(live, ntfy_server, monkeypatch):
    monkeypatch.setattr(ntfy, "FIRST_RETRY_S", 0.01)
    ntfy_server.refusals = [429, 503]
    for text in "ab":
        in_thread(ntfy.send, ntfy_server.address, "Title", text)
    assert [ntfy_server.next()["message"] for _ in "ab"] == ["a", "b"]


def test_a_forbidden_topic_is_not_retried_and_says_why(db, ntfy_server):
    ntfy_server.refusals = [403]
    ntfy.send(ntfy_server.address, "Title", "text")
    send_what_is_due()
    send_what_is_due(timedelta(hours=1))
    assert ntfy_server.received.empty()
    assert ntfy.last_problem(ntfy_server.address) == "ntfy answered with status 403."


def test_a_rolled_back_message_is_never_sent(db, ntfy_server):
    with transaction.atomic():
        ntfy.send(ntfy_server.address, "Title", "text")
        transaction.set_rollback(True)
    assert ntfy.claim(timezone.now()) == []


def test_a_flood_is_joined_into_few_messages_and_none_is_lost(db, ntfy_server):
    for number in range(300):
        ntfy.send(ntfy_server.address, "Alerta", f"ação número {number}")
    send_what_is_due()
    texts = [each["message"] for each in ntfy_server.received.queue]
    assert len(texts) == 3
    assert max(len(text.encode()) for text in texts) <= 4096
    assert "\n".join(texts).splitlines() == [f"Alerta: ação número {n}" for n in range(300)]


@pytest.mark.parametrize(
    ("sent", "ago", "wait"),
    [(60, timedelta(), timedelta(minutes=10)), (250, timedelta(hours=20), timedelta(hours=4))],
)
def test_past_a_limit_a_message_waits(db, ntfy_server, sent, ago, wait):
    earlier = {"server": ntfy_server.url, "status": "sent", "due_at": timezone.now() - ago}
    Push.objects.bulk_create(Push(topic=f"t{number}", **earlier) for number in range(sent))
    ntfy.send(ntfy_server.address, "Title", "text")
    send_what_is_due(wait - timedelta(minutes=1))
    assert ntfy_server.received.empty()
    send_what_is_due(wait)
    assert ntfy_server.next()["message"] == "text"


def test_a_message_is_claimed_once(db, ntfy_server):
    ntfy.send(ntfy_server.address, "Title", "text")
    assert [len(ntfy.claim(timezone.now())) for _ in "ab"] == [1, 0]


def test_a_long_message_is_cut_between_characters(db, ntfy_server):
    assert ntfy.send(ntfy_server.address, "Title", "a" + "ç" * 5000).message == "a" + "ç" * 1749


def test_an_address_may_lack_its_scheme():
    assert ntfy.clean_address(" ntfy.example/my_topic/ ") == "https://ntfy.example/my_topic"


@pytest.mark.parametrize("text", ["topic", "ntfy.example/", "ftp://a/b", "a.example/b c", "a/b?c"])
def test_an_address_needs_a_topic(text):
    with pytest.raises(OutboundError):
        ntfy.clean_address(text)


@pytest.mark.parametrize("stray", ["#", "?", "\ta", "\na"])
def test_a_topic_is_stored_as_it_was_checked(db, stray):
    topic = "a" * (64 - stray.count("a"))
    assert ntfy.send(f"ntfy.invalid/{topic}{stray}", "Title", "text").topic == "a" * 64
