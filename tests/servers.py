"""Pregão in processes of its own, as its users run it."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).parents[1]
NOT_INHERITED = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL")


class Home:
    """A PREGAO_HOME, embedded unless `env` says otherwise. Leaving it ends what it started."""

    def __init__(self, path, **env):
        self.path = Path(path)
        inherited = {name: os.environ[name] for name in os.environ if name not in NOT_INHERITED}
        self.env = inherited | {"PREGAO_HOME": str(path), "PYTHONUTF8": "1"} | env
        self.program = [sys.executable, ROOT / "manage.py"]
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.processes:
            process.kill()
            process.wait()
            process.stdout.close()

    def run(self, *arguments, check=True):
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, encoding="utf-8")
        self.processes.append(process)
        return process

    def play(self, *options, port=0):
        """Returns once it answers. Sets `url`, `port` and `sign_in_link`."""
        self.server = self.start("play", "--no-browser", "--port", port, *options)
        self.sign_in_link = next(line.strip() for line in self.server.stdout if "/sign-in/" in line)
        self.port = urlsplit(self.sign_in_link).port
        self.url = f"http://localhost:{self.port}"
        return self.server

    def token(self, username="owner"):
        return self.run("token", username).stdout.strip()
