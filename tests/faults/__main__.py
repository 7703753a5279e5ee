"""The long run: `python -m tests.faults embedded|at_scale --faults 100 --seed 1`."""

import argparse
import os
import pprint
import signal
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.faults import harness, targets  # noqa: E402

parser = argparse.ArgumentParser()
parser.add_argument("way", choices=["embedded", "at_scale"])
parser.add_argument("--faults", type=int, default=100)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()
signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that what it started is stopped.


def say(*words):
    print(time.strftime("%H:%M:%S"), *words, flush=True)


with getattr(targets, options.way)(say) as home:
    pprint.pp(harness.run(home, options.seed, options.faults, say))
