"""Importing this joins bots to the worker, the runners and the pages."""

from apps.flows import bus
from apps.flows.bots import backtests, instructions, pages, sweeps  # noqa: F401
from apps.realtime.runtime import runtime

bus.JOBS[backtests.SINGLE] = backtests.play
bus.JOBS[backtests.SWEEP] = sweeps.play
runtime.add_service("runner", backtests.Watchman)
