"""A wheel takes its dependencies from requirements.txt, and carries all that the pages need."""

import runpy
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

FROM_NPM = (
    "htmx.org/dist/htmx.esm.min.js",
    "htmx.org/LICENSE*",
    "lightweight-charts/dist/lightweight-charts.standalone.production.mjs",
    "lightweight-charts/LICENSE*",
    "@fontsource-variable/ibm-plex-sans/files/ibm-plex-sans-latin-wght-normal.woff2",
    "@fontsource-variable/ibm-plex-sans/LICENSE*",
)


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        text = Path(self.root, "requirements.txt").read_text(encoding="utf-8")
        lines = text.partition("\n# Development")[0].splitlines()
        metadata["dependencies"] = [line for line in lines if line and not line.startswith("#")]


class Pages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        runpy.run_path(str(root / "project/translations.py"))["compile_catalogues"]()
        if not (root / "node_modules").is_dir():
            npm = shutil.which("npm") or "npm"  # On Windows it is npm.cmd.
            subprocess.run([npm, "ci", "--omit=dev"], cwd=root, check=True)
        files = [
            root / "templates",
            root / "static",
            root / "deploy/proxy.conf",
            *root.glob("locale/**/*.mo"),
        ]
        files += [path for pattern in FROM_NPM for path in root.glob(f"node_modules/{pattern}")]
        for path in files:
            build_data["force_include"][str(path)] = f"project/{path.relative_to(root).as_posix()}"
