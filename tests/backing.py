"""A PostgreSQL and a Redis of a test's own, on loopback.

`python -m tests.backing COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to them.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil


def find_postgres():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    found = shutil.which("postgres") or (debian and debian[-1])
    return Path(found).parent if found else None


def are_installed():
    return bool(find_postgres() and shutil.which("redis-server"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Server:
    """It keeps its port and its files across a `kill` and a `start`."""

    ready_line = ""
    stop_signal = signal.SIGTERM
    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="pregao-backing-"))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        self.process = subprocess.Popen(
            self.command(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.folder,
            user=self.user,
            env=os.environ | {"LC_ALL": "C"},
        )
        said = []
        while self.ready_line not in (line := self.process.stdout.readline()):
            assert line, "".join(said)
            said.append(line)
        self.drain = subprocess.Popen(["cat"], stdin=self.process.stdout, stdout=subprocess.DEVNULL)
        self.process.stdout.close()

    def signal(self, number):
        send_to_family(self.process, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.process.wait()
        self.drain.wait()  # It ends when the last child has.

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()
        self.drain.wait()


def send_to_family(process, number):
    """To a process that we started, and to its children."""
    if process.poll() is None:
        parent = psutil.Process(process.pid)
        parent.suspend()  # Or it could start a child that the list misses.
        for each in [*parent.children(recursive=True), parent]:
            try:
                each.send_signal(number)
            except psutil.NoSuchProcess:
                continue


class Postgres(Server):
    ready_line = "ready to accept connections"
    stop_signal = signal.SIGINT

    def __init__(self):
        super().__init__()
        self.url = f"postgres://pregao@127.0.0.1:{self.port}/postgres"
        if os.geteuid() == 0:  # It refuses to run as root.
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        initdb = [find_postgres() / "initdb", "-A", "trust", "-U", "pregao", "-E", "UTF8", "-N"]
        subprocess.run(
            [*initdb, "--locale=C.UTF-8", "data"],
            cwd=self.folder,
            user=self.user,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def command(self):
        where = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [find_postgres() / "postgres", *where, "-c", "max_connections=300"]


class Redis(Server):
    ready_line = "Ready to accept connections"

    def __init__(self):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        urls = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        status = subprocess.run(sys.argv[1:], env=os.environ | urls).returncode
    sys.exit(status)
