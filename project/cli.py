"""The `pregao` command, which is also `python manage.py`."""

import gc
import os
import sys


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    gc.disable()  # What start-up makes lives to the end, so no collection need ever walk it.
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    from project.home import prepare_for

    try:
        prepare_for(sys.argv[1:])
    except OperationalError as error:
        sys.exit(f"The database cannot be opened: {error}")
    gc.freeze()
    gc.enable()
    execute_from_command_line()
