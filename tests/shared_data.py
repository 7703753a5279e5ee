"""Real public files are kept outside the project. Tests that need them skip without them."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("PREGAO_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")

needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="real market files are absent: set PREGAO_TEST_DATA to their folder"
)
