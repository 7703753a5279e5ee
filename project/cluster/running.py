"""Keeps commands off a home's SQLite file while the home's data is in its cluster."""

from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


def home_lock() -> FileLock:
    return FileLock(settings.HOME / "cluster.lock", blocking=False)


def note() -> Path:
    """Holds the path of the file that exports the cluster's URLs, until `play` takes over."""
    return settings.HOME / "cluster.path"


def objection_to(command: str) -> str:
    """Or `backup` would copy an unused file, and call that a success."""
    if not note().exists():
        return ""
    remedy = f"first run: . {note().read_text(encoding='utf-8')}"
    try:
        with home_lock():
            if command == "play":
                note().unlink()
    except Timeout:
        return f"A cluster is running on this home. To use its database, {remedy}"
    if command == "backup":
        return f"This home's data is in its cluster, which is stopped. Start it, and {remedy}"
    return ""
