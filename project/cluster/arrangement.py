"""The whole at-scale arrangement on one machine."""

import os
import secrets
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import msgspec

from project.cluster import servers
from project.cluster.processes import Process, StartFailed, free_port

PREGAO = [sys.executable, "-c", "from project.cli import main; main()"]
SOURCE = Path(__file__).parents[2]
READY_LINES = {
    "web": "Serving on",
    "worker": "worker is",
    "runner": "runner is",
    "stream": "stream",
}


class Access(msgspec.Struct):
    """Kept, so that a second start finds the same database."""

    password: str = msgspec.field(default_factory=lambda: secrets.token_hex(24))
    postgres_port: int = msgspec.field(default_factory=free_port)
    redis_port: int = msgspec.field(default_factory=free_port)


@dataclass
class Arrangement:
    folder: Path
    address: str
    proxy_config: Path
    counts: dict[str, int]  # By role.
    env: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    first_metrics_port: int = 0
    log: Callable[[str, str], object] = lambda name, line: None
    backing: list[Process] = field(default_factory=list)
    ours: list[Process] = field(default_factory=list)
    proxy: Process | None = None

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        for group in (self.ours, [self.proxy] if self.proxy else [], self.backing):
            with ThreadPoolExecutor(max(1, len(group))) as together:
                list(together.map(Process.stop, group))

    @property
    def processes(self) -> list[Process]:
        return [*self.backing, *self.ours, *([self.proxy] if self.proxy else [])]

    def run(self, *arguments: str) -> str:
        """One of Pregão's commands, on this arrangement's database."""
        done = subprocess.run(
            [*PREGAO, *arguments], env=self.env, cwd=SOURCE, capture_output=True, encoding="utf-8"
        )
        if done.returncode:
            raise StartFailed(done.stderr.strip())
        return done.stdout.strip()

    def _start(self) -> None:
        self.folder.mkdir(mode=0o711, parents=True, exist_ok=True)
        self._start_backing()
        self.run("migrate")
        ports = [free_port() for _ in range(self.counts["web"])]
        for role, count in self.counts.items():
            for number in range(count):
                options = ["--port", ports[number]] if role == "web" else []
                self.ours.append(self._process(f"{role}-{number + 1}", role, options))
        with ThreadPoolExecutor(len(self.ours)) as together:
            list(together.map(self._launch, self.ours))
        self.proxy = servers.nginx(self.folder / "nginx", self.address, ports, self.proxy_config)
        self._launch(self.proxy)

    def _start_backing(self) -> None:
        """Only those that the environment does not name."""
        if not (path := self.folder / "access.json").exists():
            path.touch(mode=0o600)
            path.write_bytes(msgspec.json.encode(Access()))
        access = msgspec.json.decode(path.read_bytes(), type=Access)
        for name, make, port in (
            ("DATABASE_URL", servers.postgres, access.postgres_port),
            ("REDIS_URL", servers.redis, access.redis_port),
        ):
            if not self.env.get(name):
                process, self.env[name] = make(self.folder / make.__name__, port, access.password)
                self.backing.append(process)
                self._launch(process)

    def _process(self, name: str, role: str, options: list[object]) -> Process:
        port = self.first_metrics_port + len(self.ours) if self.first_metrics_port else ""
        env = self.env | {"PREGAO_METRICS": str(port), "PYTHONUTF8": "1"}
        return Process(name, [*PREGAO, role, *options], READY_LINES[role], env=env, folder=SOURCE)

    def _launch(self, process: Process) -> None:
        process.log = lambda line: self.log(process.name, line)
        process.start()
