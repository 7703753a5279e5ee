"""An embedded server on the internet: by the owner's cloudflared, or at an address of theirs."""

import re
import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from django.conf import settings
from django.utils.translation import gettext as _

from apps.accounts.api import Problem
from apps.realtime.runtime import runtime

# Its log has the address in a box, and only later says that a connection to Cloudflare holds.
TUNNEL_ADDRESS = re.compile(r"\|\s+(https://[a-z0-9-]+\.trycloudflare\.com)\s")
CONNECTED = "Registered tunnel connection"
ORIGIN = re.compile(r"https?://[a-z0-9]([a-z0-9.-]{0,200}[a-z0-9])?(:[1-9][0-9]{0,4})?")
USUAL_PORTS = {"http": ":80", "https": ":443"}
MAX_LINE_CHARS = 500


class State(msgspec.Struct):
    tunnel: str  # off, starting, on or failed.
    url: str  # Where invites point now. Empty: at the address of each request.
    own_url: str  # The one that the owner set.
    has_cloudflared: bool
    log: str  # cloudflared's last lines, until it is on.


class PublicLink:
    """One for the process. It keeps the settings that name this server in step with itself."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.process: subprocess.Popen[str] | None = None
        self.reader: Future[None] | None = None
        self.status, self.tunnel_url, self.own_url = "off", "", ""
        self.log: deque[str] = deque(maxlen=3)
        self.before: tuple[str, list[str], list[str]] | None = None

    def start(self) -> None:
        if settings.EMBEDDED and saved_url().exists():
            self.set_url(saved_url().read_text(encoding="utf-8"))

    def stop(self) -> None:
        self.close_tunnel()
        with self.lock:
            self.own_url = ""
            self.publish()
        if self.reader:
            wait([self.reader], 5)

    def state(self) -> State:
        with self.lock:
            log = "" if self.status in ("on", "off") else "\n".join(self.log)
            found = bool(shutil.which("cloudflared"))
            return State(self.status, settings.PUBLIC_URL, self.own_url, found, log)

    def set_url(self, typed: str) -> None:
        """An empty one removes it."""
        url = clean_origin(typed)
        with self.lock:
            saved_url().write_text(url, encoding="utf-8")
            self.own_url = url
            self.publish()

    def open_tunnel(self, port: int) -> None:
        """Returns at once. `state` tells when it is on."""
        if settings.DEBUG:
            raise Problem("debug_mode", _("In development mode, error pages would show secrets."))
        if (program := shutil.which("cloudflared")) is None:
            raise Problem("no_cloudflared", _("cloudflared is not installed on this computer."))
        command = [program, "tunnel", "--no-autoupdate", "--url", f"http://127.0.0.1:{port}"]
        with self.lock:
            if self.process:
                return
            try:
                self.process = process = start_logging(command)
            except OSError as error:
                detail = _("cloudflared could not be started: %(cause)s") % {"cause": error}
                raise Problem("no_cloudflared", detail) from None
            self.status = "starting"
            self.log.clear()
            self.reader = runtime.spawn(lambda: self.follow(process), "cloudflared")

    def close_tunnel(self) -> None:
        with self.lock:
            if self.process:
                self.process.kill()  # Asked politely, it keeps open sockets alive for 30 s.
            self.process = None
            self.change("off")

    def follow(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout
        url = ""
        with process:
            for line in process.stdout:
                url = found[1] if (found := TUNNEL_ADDRESS.search(line)) else url
                with self.lock:
                    self.log.append(line.strip()[:MAX_LINE_CHARS])
                    if url and CONNECTED in line and self.process is process:
                        self.change("on", url)
        with self.lock:
            if self.process is process:
                self.process = None
                self.change("failed")

    def change(self, status: str, tunnel_url: str = "") -> None:
        self.status, self.tunnel_url = status, tunnel_url
        self.publish()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """For changing the settings that hold when there is no public link."""
        with self.lock:
            kept, self.tunnel_url, self.own_url = (self.tunnel_url, self.own_url), "", ""
            self.publish()
            yield
            self.tunnel_url, self.own_url = kept
            self.publish()

    def publish(self) -> None:
        added = [url for url in (self.tunnel_url, self.own_url) if url]
        if added and self.before is None:
            self.before = (settings.PUBLIC_URL, settings.PUBLIC_ORIGINS, settings.ALLOWED_HOSTS)
        if self.before:
            url, origins, hosts = self.before
            settings.ALLOWED_HOSTS = [*hosts, *(str(urlsplit(each).hostname) for each in added)]
            settings.PUBLIC_ORIGINS = [*added, *origins]
            settings.PUBLIC_URL = [*added, url][0]
        if not added:
            self.before = None


def start_logging(command: list[str]) -> subprocess.Popen[str]:
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, encoding="utf-8", errors="replace", **pipes)  # type: ignore[call-overload]


def saved_url() -> Path:
    return settings.HOME / "public-url.txt"


def clean_origin(typed: str) -> str:
    """As a browser writes it in an Origin header."""
    if not (url := typed.strip().lower().rstrip("/")):
        return ""
    url = url if "://" in url else f"https://{url}"
    if not ORIGIN.fullmatch(url):
        detail = _("Give an address without a path, such as https://pregao.example.org.")
        raise Problem("invalid", detail, 400)
    return url.removesuffix(USUAL_PORTS[url.partition(":")[0]])


public_link = PublicLink()
