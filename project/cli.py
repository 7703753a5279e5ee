"""The `pregao` command, which is also `python manage.py`."""

import os
import sys


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    from django.core.management import execute_from_command_line

    from project.home import prepare_for

    prepare_for(sys.argv[1:])
    execute_from_command_line()
