"""Settings for a server that also has the baseline: one authenticated DRF POST with one write."""

from project.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.baseline_urls"
