import shlex
import signal
import threading
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from filelock import Timeout

from project.cluster import running
from project.cluster.arrangement import Arrangement
from project.cluster.processes import Process, StartFailed, free_port


class Command(BaseCommand):
    help = (
        "Runs nginx, web processes, workers, runners and the stream on this machine, and also "
        "PostgreSQL and Redis unless their URLs are set. SIGHUP restarts Pregão's, one by one."
    )
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--bind", default="127.0.0.1")
        for name, default in (("web", 2), ("workers", 2), ("runners", 1)):
            parser.add_argument(
                f"--{name}", type=int, default=default, choices=range(1, 65), metavar="N"
            )
        parser.add_argument("--metrics-port", type=int, default=0, help="the first process's")
        parser.add_argument("--folder", type=Path, default=settings.HOME / "cluster")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        if options["bind"] != "127.0.0.1" and not settings.PUBLIC_URL:
            raise CommandError(
                "With --bind, set PREGAO_PUBLIC_URL to the address that players use."
            )
        self.stopping, self.rolling = threading.Event(), threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stopping.set())
        signal.signal(signal.SIGHUP, lambda *_: self.rolling.set())
        port = options["port"] or free_port()
        counts = {"worker": options["workers"], "runner": options["runners"], "stream": 1}
        arrangement = Arrangement(
            folder.resolve(),
            f"{options['bind']}:{port}",
            settings.BASE_DIR / "deploy/proxy.conf",
            counts | {"web": options["web"]},
            first_metrics_port=options["metrics_port"],
            log=lambda name, line: self.say(line if line.startswith("{") else f"{name}: {line}"),
        )
        try:
            with running.home_lock(), arrangement:
                self.welcome(arrangement, port)
                self.supervise(arrangement)
        except Timeout:
            raise CommandError(f"A cluster is already running on {settings.HOME}.") from None
        except StartFailed as error:
            raise CommandError(error) from None

    def welcome(self, arrangement: Arrangement, port: int) -> None:
        (path := arrangement.folder / "env").touch(mode=0o600)
        names = ("DATABASE_URL", "REDIS_URL")
        path.write_text(
            "".join(f"export {each}={shlex.quote(arrangement.env[each])}\n" for each in names)
        )
        running.note().write_text(shlex.quote(str(path)), encoding="utf-8")
        link = arrangement.run("token", "owner", "--link")
        self.say(f"For other commands, first run: . {shlex.quote(str(path))}")
        self.say("Pregão is running. Sign in with this one-time link:")
        self.say(link if settings.PUBLIC_URL else f"http://localhost:{port}{link}")

    def supervise(self, arrangement: Arrangement) -> None:
        while not self.stopping.wait(0.5):
            for process in arrangement.processes:
                if not process.is_running:
                    self.restart(process)
            if self.rolling.is_set():
                self.rolling.clear()
                for process in arrangement.ours:
                    self.restart(process)
                self.say("The rolling restart is done.")

    def restart(self, process: Process) -> None:
        process.stop()
        try:
            if not self.stopping.is_set():
                process.start()
                self.say(f"{process.name} was started again.")
        except StartFailed as error:
            self.say(str(error))

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
