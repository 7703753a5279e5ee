"""How a command learns that a cluster is running on its home."""

from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


def home_lock() -> FileLock:
    return FileLock(settings.HOME / "cluster.lock", blocking=False)


def note() -> Path:
    """Holds the path of the file that exports the cluster's URLs."""
    return settings.HOME / "cluster.path"


def running_env() -> str | None:
    """The note alone is not enough, since a cluster that was killed leaves it behind."""
    if not note().exists():
        return None
    try:
        with home_lock():
            note().unlink(missing_ok=True)
    except Timeout:
        return note().read_text(encoding="utf-8")
    return None
