"""The product's settings, in a home of their own that is removed afterwards."""

import atexit
import os
import shutil
import tempfile
import uuid

run = uuid.uuid4().hex[:12]
os.environ["PREGAO_HOME"] = tempfile.mkdtemp(prefix="pregao-test-")
os.environ["PREGAO_REDIS_PREFIX"] = f"test-{run}"
# No test, nor a process that it starts, reaches a real service.
for service in ("YAHOO", "COTAHIST", "B3_EVENTS", "BCB", "TESOURO", "YAHOO_STREAM", "BRAPI"):
    os.environ[f"PREGAO_{service}_URL"] = ""
os.environ["PREGAO_SCHWAB_APP_KEY"] = ""
atexit.register(shutil.rmtree, os.environ["PREGAO_HOME"], ignore_errors=True)

from project.settings import *  # noqa: E402, F403
from project.settings import DATABASES, HOME  # noqa: E402

# A file, since threads share it.
on_sqlite = "sqlite" in DATABASES["default"]["ENGINE"]
DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3") if on_sqlite else f"test_{run}"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
LANGUAGE_CODE = "en"
