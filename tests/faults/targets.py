"""The two ways to run, as sets of processes to hurt."""

import signal
import socket
from contextlib import ExitStack, contextmanager, suppress

import psutil
import psycopg
from django.conf import settings

from project.cluster.arrangement import PREGAO, Arrangement
from project.cluster.processes import Process, free_port
from tests.backing import open_folder
from tests.servers import ROOT, Home


def send(process, number):
    """To a process that we started, and to its children."""
    parent = psutil.Process(process.child.pid)
    parent.suspend()  # Or it could start a child that the list misses.
    family = [*parent.children(recursive=True), parent]
    for each in family:
        with suppress(psutil.NoSuchProcess):
            each.send_signal(number)
    return family


def kill(process):
    family = send(process, signal.SIGKILL)
    process.child.wait()
    process.relay.join()  # It ends when the last of the family has.
    for child in family[:-1]:  # Orphans linger where nothing reaps them, but hold nothing.
        with suppress(psutil.Error):
            child.wait(0)


def first_of_free_ports(count):
    """In a row, and below those that outgoing connections take at any moment."""
    for first in range(20_000, 30_000, count):
        with suppress(OSError), ExitStack() as taken:
            for port in range(first, first + count):
                taken.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
    raise OSError(f"No {count} ports in a row are free")


def lease(site, table):
    with psycopg.connect(site.env["DATABASE_URL"]) as database:
        query = "SELECT lease_owner, lease_epoch FROM games_match WHERE id = %s"
        return database.execute(query, [table.id]).fetchone()


def owner(site, table):
    name = lease(site, table)[0]
    return next(each for each in site.targets if f".{each.child.pid}." in name)


@contextmanager
def embedded(log=lambda name, line: None):
    with open_folder() as folder, Home(folder / "home") as home:
        port = free_port()
        play = Process(
            "play", [*PREGAO, "play", "--no-browser", "--port", port], "/sign-in/", folder=ROOT
        )
        play.env, play.log = home.env, lambda line: log("play", line)
        with play:
            home.url, home.targets = f"http://localhost:{port}", [play]
            yield home


@contextmanager
def at_scale(log=lambda name, line: None, web=2, worker=2, runner=1, **options):
    with open_folder() as folder, Home(folder / "home") as home:
        port, proxy = free_port(), settings.BASE_DIR / "deploy/proxy.conf"
        counts = {"web": web, "worker": worker, "runner": runner}
        with Arrangement(
            folder, f"127.0.0.1:{port}", proxy, counts, home.env, log=log, **options
        ) as all_of_it:
            home.url, home.port = f"http://localhost:{port}", port
            home.targets = [*all_of_it.backing, *all_of_it.ours]
            home.named = {each.name: each for each in all_of_it.processes}
            yield home
