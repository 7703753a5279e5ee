"""Child processes that say when they are ready, and can be started again."""

import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self

STOP_S = 20


class StartFailed(Exception):
    pass


class Process:
    def __init__(
        self,
        name: str,
        command: Sequence[object],
        ready_line: str,
        *,
        env: Mapping[str, str] | None = None,
        folder: Path | None = None,
        user: str | None = None,
        stop_signal: int = signal.SIGTERM,
    ) -> None:
        self.name = name
        self.command = [str(each) for each in command]
        self.ready_line = ready_line
        self.env = env
        self.folder, self.user, self.stop_signal = folder, user, stop_signal
        self.log: Callable[[str], object] = lambda line: None
        self.child: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    @property
    def is_running(self) -> bool:
        return self.child is not None and self.child.poll() is None

    def start(self) -> None:
        self.child = subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=self.env,
            cwd=self.folder,
            process_group=0,  # Ctrl-C is for the parent, which stops them in order.
            **as_user(self.user),
        )
        assert self.child.stdout
        said = []
        for line in self.child.stdout:
            if self.ready_line in line:
                self.relay = threading.Thread(target=self._relay, args=[self.child.stdout])
                self.relay.daemon = True
                self.relay.start()
                return
            said.append(line)
        self.child.stdout.close()
        self.child.wait()
        raise StartFailed(f"{self.name} did not start:\n{''.join(said[-20:])}")

    def stop(self) -> None:
        if self.child and self.is_running:
            self.child.send_signal(self.stop_signal)
            try:
                self.child.wait(STOP_S)
            except subprocess.TimeoutExpired:
                self.child.kill()
                self.child.wait()

    def _relay(self, output: IO[str]) -> None:
        with output:
            for line in output:
                self.log(line.rstrip())


def as_user(user: str | None) -> dict[str, Any]:
    """Popen's arguments. With `user` alone, the child would keep root's groups."""
    if user is None:
        return {}
    import pwd  # Windows lacks it.

    return {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": []}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
