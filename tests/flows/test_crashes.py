"""Real processes are killed, and the runs go on."""

import threading

from tests import backing
from tests.clients import PATIENCE_S, http_client
from tests.conftest import skip_unless
from tests.faults.targets import at_scale, kill
from tests.flows.studio import SavedFlow, command, script
from tests.games.table import Table, ok, order


def stall_the_first(receiver):
    """Returns the event that lets it go."""
    first, release = threading.Lock(), threading.Event()

    def respond(request):
        if first.acquire(blocking=False):
            release.wait(PATIENCE_S)
        request.answer()

    receiver.respond = respond
    return release


def buyer(home, receiver):
    """A seat's flow that buys one share, calls the receiver, and buys one more."""
    table = Table(http_client(home.token(), home.url), home.url)
    player = table.join()
    table.start()
    ok(table.send("PUT", "flow-permissions/", {"outbound_http": True}))
    symbol = next(each["symbol"] for each in player.rows("quotes/") if each["kind"] == "stock")
    buy, call = command("order", order(symbol, "buy", 1)), {"type": "http", "url": receiver.url}
    return player, (buy, call | {"timeout": 3}, buy, script("'done'"))


def test_a_run_survives_kill_9_of_the_embedded_server(home, receiver):
    home.env["PREGAO_OUTBOUND_ALLOWED"] = receiver.address
    home.play()
    player, steps = buyer(home, receiver)
    release = stall_the_first(receiver)
    saved = SavedFlow(player.client, *steps, url=home.url, respond="at_once")
    saved.call()
    first = receiver.next_request()
    home.server.kill()
    home.server.wait()
    release.set()
    home.play(port=home.port)
    assert saved.ended()[0]["output"] == "done"
    assert receiver.next_request().headers["Idempotency-Key"] == first.headers["Idempotency-Key"]
    assert len(player.rows("orders/")) == 2


def test_runs_outlive_a_killed_runner_and_the_loss_of_redis(receiver, meanwhile, monkeypatch):
    skip_unless(backing.are_installed(), "needs PostgreSQL, Redis and nginx")
    monkeypatch.setenv("PREGAO_OUTBOUND_ALLOWED", receiver.address)
    with at_scale(web=1, worker=1, runner=1) as home:
        runner, redis = home.named["runner-1"], home.named["redis"]
        player, steps = buyer(home, receiver)
        release = stall_the_first(receiver)
        held = meanwhile(SavedFlow(player.client, *steps, url=home.url).output)
        receiver.next_request()
        kill(runner)
        release.set()
        runner.start()
        assert (held.result(), len(player.rows("orders/"))) == ("done", 2)

        saved = SavedFlow(player.client, script("'back'"), url=home.url, respond="at_once")
        kill(runner)
        assert saved.call().status_code == 202
        kill(redis)  # With the only message for that run in it.
        redis.start()
        runner.start()
        assert saved.ended()[0]["output"] == "back"

        kill(redis)  # Now under a runner that is listening.
        assert saved.call().status_code == 202
        redis.start()
        assert saved.ended(2)[1]["output"] == "back"
        runner.stop()
        assert runner.child.returncode == 0
