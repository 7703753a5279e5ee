"""The key that signs sessions and links, and encrypts flows' secrets."""

from pathlib import Path
from secrets import token_urlsafe

from filelock import FileLock


def home_secret(home: Path) -> str:
    """Made on first use."""
    with FileLock(home / "secret.lock"):
        if not (home / "secret.key").exists():
            store_secret(home, token_urlsafe(50))
        return (home / "secret.key").read_text(encoding="utf-8")


def store_secret(home: Path, key: str) -> None:
    (draft := home / "secret.new").touch(mode=0o600)
    draft.write_text(key, encoding="utf-8")
    draft.replace(home / "secret.key")
