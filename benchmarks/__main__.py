"""`python -m benchmarks [NAME...]` prints each benchmark's figures as a Markdown table."""

import os
import re
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path


def every_name() -> list[str]:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return [each.stem for each in files if re.search(r"^def run\(", each.read_text("utf-8"), re.M)]


def measure(name: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ |= {"PREGAO_HOME": home, "DJANGO_SETTINGS_MODULE": "project.settings"}
        from project.home import prepare_for

        prepare_for([name])
        module = import_module(f"benchmarks.{name}")
        print(f"\n### {name}\n\n{module.__doc__}\n\n| What | Measured | Target |\n|---|---|---|")
        for figure in module.run():
            print(figure, flush=True)


if __name__ == "__main__":
    names = sys.argv[1:] or every_name()
    if len(names) == 1:
        measure(names[0])
    else:
        runs = [subprocess.run([sys.executable, "-m", "benchmarks", name]) for name in names]
        sys.exit(max(each.returncode for each in runs))
