"""How a command finds the embedded server that is running on the same home."""

import secrets
from pathlib import Path

import msgspec
from django.conf import settings
from filelock import FileLock, Timeout


class LocalServer(msgspec.Struct):
    port: int
    key: str  # Being on loopback proves nothing, since a tunnel is too. Reading this file does.

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def home_lock() -> FileLock:
    """Held by the one embedded process that runs matches. The system frees it if that dies."""
    return FileLock(settings.HOME / "worker.lock", thread_local=False)


def is_running() -> bool:
    try:
        with home_lock().acquire(blocking=False):
            return False
    except Timeout:
        return True


def publish(port: int) -> None:
    draft = _path().with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_bytes(msgspec.json.encode(LocalServer(port, secrets.token_urlsafe(32))))
    draft.replace(_path())


def find() -> LocalServer | None:
    try:
        return msgspec.json.decode(_path().read_bytes(), type=LocalServer)
    except FileNotFoundError:
        return None


def _path() -> Path:
    return settings.HOME / "server.json"
