import os
import sys

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
django.setup()

from apps.realtime.application import Application  # noqa: E402

application = Application()

if "daphne.server" in sys.modules:
    from apps.realtime.server import stop_with_the_reactor

    stop_with_the_reactor()
