from pathlib import Path
from secrets import token_urlsafe

from filelock import FileLock


def home_secret(home: Path) -> str:
    """The key that signs sessions and links, made on first use."""
    path = home / "secret.key"
    with FileLock(home / "secret.lock"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(token_urlsafe(50))
        return path.read_text()
