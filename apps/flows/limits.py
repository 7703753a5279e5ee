"""Every limit on flows. docs/flows.md states them, and the sandbox has its own."""

from typing import NamedTuple

DOCUMENT_CHARS = 100_000
DOCUMENT_BYTES = 4 * DOCUMENT_CHARS + 8  # Read of a file. More than this has too many characters.
DOCUMENT_DEPTH = 30
STEPS_IN_A_DOCUMENT = 100
STEP_NESTING = 6
MISTAKES_SHOWN = 20

BODY_BYTES = 256_000
KEY_CHARS = 255
HOLD_S = {"public": 5, "internal": 30, "scheduler": 30}
LONGEST_HOLD_S = 120

# A run shares these two with its subflows and branches.
STEPS_IN_A_RUN = 2000
WORK_IN_A_RUN_S = 300
RUN_DEPTH = 5
STATE_BYTES = 4_000_000
ITEMS = 1000
BRANCHES = 10
RETRIES = 5
STEP_TIMEOUT_S = 30
WAIT_S = 86_400
SQL_ROWS = 10_000
SQL_TABLE_ROWS = 200_000
SQL_SYMBOLS = 50

RECORDED_CHARS = 4000
KEPT_DAYS = 7
KEPT_RUNS = 1000

SECRETS = 50
SHORTEST_SECRET = 6
LONGEST_SECRET = 4000


class Allowance(NamedTuple):
    flows: int
    runs_a_minute: int  # Of each flow, as are the rest.
    unfinished_runs: int
    kept_bytes: int


HOST = Allowance(flows=200, runs_a_minute=60_000, unfinished_runs=10_000, kept_bytes=1_000_000_000)
SEAT = Allowance(flows=10, runs_a_minute=600, unfinished_runs=100, kept_bytes=20_000_000)
