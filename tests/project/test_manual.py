"""The README and the operator's page say only what works."""

import re
import shlex

import pytest
from django.core.management import get_commands

from tests.servers import ROOT

PAGES = [ROOT / "README.md", ROOT / "benchmarks/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/operating.md"])
def test_its_commands_run(home, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # `cluster` never ends, and has a test of its own.
    lines = re.findall(r"^pregao (?!cluster)(.*)", (ROOT / page).read_text("utf-8"), re.M)
    assert len(lines) == 2
    for line in lines:
        home.run(*shlex.split(line))


def test_every_command_and_setting_of_ours_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    commands = [f"`{name}" for name, app in get_commands().items() if app.startswith("apps.")]
    variables = re.findall(r'"(PREGAO_[A-Z_]+)"', (ROOT / "project/settings.py").read_text("utf-8"))
    assert [each for each in (*commands, *variables) if each not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [each for each in targets if not (page.parent / each).exists()] == []
