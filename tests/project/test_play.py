import sys

import httpx
import pytest

from tests.clients import http_client
from tests.games.table import Table

LAN = "127.0.0.2"  # Another loopback address stands in for this computer's on a network.
WITH_THAT_ADDRESS = f"""
import os, django
os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
django.setup()
from apps.accounts import addresses
addresses.lan_addresses = lambda: ["{LAN}"]
from project.cli import main
main()
"""
TELL_OF_THE_LOOP = """
import logging
from apps.realtime.runtime import runtime
with runtime.in_background([]):
    print(runtime.loop.get_debug(), logging.getLogger("asyncio").isEnabledFor(logging.DEBUG))
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")


@on_linux
def test_with_lan_a_phone_opens_the_invite(home):
    token = home.token()
    home.program = [sys.executable, "-c", WITH_THAT_ADDRESS]
    home.play("--lan")
    invite = Table(http_client(token, home.url), home.url).created["invite_url"]
    assert invite.startswith(f"http://{LAN}:{home.port}/")
    assert 'name="nickname"' in httpx.get(invite, trust_env=False).text


@on_linux
def test_without_lan_no_other_address_answers(home):
    home.play()
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"http://{LAN}:{home.port}/", trust_env=False)


@pytest.mark.parametrize("debug", ["True", "False"])
def test_development_mode_turns_on_the_loops_debug_log(home, debug):
    home.env["PREGAO_DEBUG"] = debug
    said = home.run("shell", "--no-imports", "-c", TELL_OF_THE_LOOP).stdout
    assert said.split() == [debug, debug]
