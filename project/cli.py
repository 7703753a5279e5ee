"""The `pregao` command, which is also `python manage.py`."""

import os
import sys


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    from project.home import prepare_for

    try:
        prepare_for(sys.argv[1:])
    except OperationalError as error:
        sys.exit(f"The database cannot be opened: {error}")
    execute_from_command_line()
