"""PostgreSQL, Redis and nginx, from this machine's programs, with their files in one folder."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

from project.cluster.processes import Process, StartFailed, as_user

# Debian keeps these off an ordinary user's PATH.
DEBIAN = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), Path("/usr/sbin")]
UNPRIVILEGED = "nobody"  # PostgreSQL refuses to run as root.
NGINX = """
daemon off; pid nginx.pid; error_log stderr notice; worker_rlimit_nofile {files};
events {{ worker_connections {files}; }}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream pregao {{ least_conn; {servers} }}
  server {{ listen {address} backlog=2048; include "{proxy}"; }}
}}
"""


def find(program: str) -> Path | None:
    found = shutil.which(program, path=os.pathsep.join([*os.get_exec_path(), *map(str, DEBIAN)]))
    return Path(found).resolve() if found else None


def require(program: str) -> Path:
    if found := find(program):
        return found
    raise StartFailed(f"{program} is not installed. On Debian: apt install postgresql redis nginx")


def own_folder(folder: Path) -> str | None:
    """Makes it, and returns the user that must run a server in it."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() != 0:
        return None
    shutil.chown(folder, UNPRIVILEGED)
    if subprocess.run(["test", "-w", folder], **as_user(UNPRIVILEGED)).returncode:
        raise StartFailed(
            f"Under root, PostgreSQL and nginx run as {UNPRIVILEGED}, who cannot reach {folder}. "
            "Run as an ordinary user, or add --folder /var/lib/pregao."
        )
    return UNPRIVILEGED


def postgres(folder: Path, port: int, password: str) -> tuple[Process, str]:
    program, user = require("postgres"), own_folder(folder)
    if not (folder / "data").exists():
        (folder / "password").write_text(password)
        options = ["--auth=scram-sha-256", "--pwfile=password", "--username=pregao", "--locale=C"]
        command = [str(program.with_name("initdb")), *options, "--encoding=UTF8", "data"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **as_user(user))
        (folder / "password").unlink()
        if done.returncode:
            raise StartFailed(f"PostgreSQL cannot keep its data in {folder}:\n{done.stderr}")
    where = ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-c", "max_connections=1200"]
    process = Process(
        "postgres",
        [program, *where],
        "ready to accept connections",
        env=os.environ | {"LC_ALL": "C"},
        folder=folder,
        user=user,
        stop_signal=signal.SIGINT,
    )
    return process, f"postgres://pregao:{password}@127.0.0.1:{port}/postgres"


def redis(folder: Path, port: int, password: str) -> tuple[Process, str]:
    """It stores nothing: all that matters is in the database."""
    folder.mkdir(mode=0o700, exist_ok=True)
    settings = f'bind 127.0.0.1\nport {port}\nsave ""\nrequirepass {password}\n'
    (folder / "redis.conf").write_text(settings)
    program = require("redis-server").parent / "redis-server"  # It acts by the name it is given.
    process = Process("redis", [program, "redis.conf"], "Ready to accept", folder=folder)
    return process, f"redis://:{password}@127.0.0.1:{port}/0"


def nginx(folder: Path, address: str, web_ports: list[int], proxy: Path) -> Process:
    user = own_folder(folder)
    servers = " ".join(f"server 127.0.0.1:{port} max_fails=0;" for port in web_ports)
    copy = shutil.copyfile(proxy, folder / "proxy.conf")
    files = min(resource.getrlimit(resource.RLIMIT_NOFILE)[1] % 2**63, 40_000)
    config = NGINX.format(servers=servers, address=address, proxy=copy, files=files)
    (folder / "nginx.conf").write_text(config)
    command = [require("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    return Process("proxy", command, "start worker process ", folder=folder, user=user)
