"""Installed outside the checkout, with nothing of it in reach."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.clients import http_client
from tests.games.table import Table
from tests.servers import ROOT, Home

pytestmark = [
    pytest.mark.skipif(not os.environ.get("PREGAO_TEST_INSTALL"), reason="set PREGAO_TEST_INSTALL"),
    pytest.mark.timeout(1200),
]


def from_a_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def from_git(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_an_installed_pregao_plays_a_match_with_its_pages(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    venv.create(tmp_path / "venv", with_pip=True)
    programs = Path(tmp_path, "venv", "bin")
    subprocess.run(
        [programs / "pip", "install", "-q", "--no-compile", source(tmp_path)], check=True
    )
    with Home(tmp_path / "home") as home:
        home.program = [programs / "pregao"]
        home.play()
        table = Table(http_client(home.token(), home.url), home.url)
        player = table.join()
        table.start()
        player.buy("SACI3", 10)

        page = player.client.get(
            f"/matches/{table.id}/trade/", headers={"Accept-Language": "pt-BR"}
        )
        assert "Comprar" in page.text
        files = set(re.findall(r"/static/[\w./-]+", page.text))
        styles = player.client.get("/static/kit/css/tokens.css").text
        files |= {f"/static/{font}" for font in re.findall(r"vendor/[\w./-]+", styles)}
        libraries = {each.split("/")[3] for each in files if "/vendor/" in each}
        assert libraries == {"htmx", "lightweight-charts", "plex"}
        assert [each for each in files if not player.client.get(each).is_success] == []
        for path in ("/api/docs/", "/flows/new/", "/strategies/", "/admin/login/"):
            assert table.client.get(path, follow_redirects=True).is_success, path
        assert table.step(999)["end_reason"] == "completed"
        home.run("simulate", "--strategy", "ma_cross")
        home.run("match", "verify", table.id)
