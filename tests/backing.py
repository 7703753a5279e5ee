"""A PostgreSQL and a Redis of a test's own, on loopback.

`python -m tests.backing COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to them.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from project.cluster import servers
from project.cluster.processes import free_port


def are_installed():
    return all(map(servers.find, ("postgres", "redis-server", "nginx")))


@contextmanager
def open_folder():
    """One that a server can reach after it has given up root, as pytest's own are not."""
    with tempfile.TemporaryDirectory(prefix="pregao-servers-") as name:
        Path(name).chmod(0o711)
        yield Path(name)


@contextmanager
def postgres_and_redis():
    with open_folder() as folder:
        postgres, database_url = servers.postgres(folder / "postgres", free_port(), "test")
        redis, redis_url = servers.redis(folder / "redis", free_port(), "test")
        with postgres, redis:
            yield {"DATABASE_URL": database_url, "REDIS_URL": redis_url}


if __name__ == "__main__":
    with postgres_and_redis() as urls:
        status = subprocess.run(sys.argv[1:], env=os.environ | urls).returncode
    sys.exit(status)
