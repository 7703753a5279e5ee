import io
import json
import zipfile

import pytest

from apps.games.models import Match, Seat
from apps.games.verify import verify
from apps.market.models import Series
from apps.reports.archive import reading
from tests.games.table import Member, history, ok, started
from tests.reports.matches import LENDING, wild_match
from tests.servers import Home

NAME = "3º\xa0B 👩\u200d🏫"


def export(table):
    return table.send("GET", "archive.zip").raise_for_status().content


def send(host_api, content):
    return host_api.post(
        "/api/v1/archives/", content=content, headers={"Content-Type": "application/zip"}
    )


def imported(host_api, content):
    return Member(host_api, ok(send(host_api, content))["id"])


def files(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def changed(content, change):
    described = json.loads(files(content)["match.json"])
    change(described)
    return zipped(files(content) | {"match.json": json.dumps(described)})


@pytest.fixture
def table(host_api):
    rules = {"lesson": {"pauses": [{"day": 0, "question": "Why?"}]}}
    table, player = started(host_api, history("AAAA3", [10, 11, 12]), rules=rules, name=NAME)
    player.post("questions/1/answers/", {"text": "Because"})
    player.buy("AAAA3", 100, reason="Cheap")
    assert table.send("GET", "archive.zip").json()["code"] == "not_ended"
    table.step(2)
    return table


@pytest.mark.parametrize("rules", [LENDING, {"blind": True, "winning": {"by": "risk_adjusted"}}])
def test_an_imported_match_verifies_and_reports_the_same(host, host_api, rules):
    table = wild_match(host, host_api, 5, **rules)
    copy = imported(host_api, export(table))
    assert verify(copy.match_id) == verify(table.match_id)
    assert verify(copy.match_id).mismatches == []
    for path in ("ranking/", "debriefs/", "statements.csv", "gradebook.csv"):
        assert copy.send("GET", path).raise_for_status().text == table.send("GET", path).text


def test_authors_and_answers_carry_over_and_no_secret_does(table, host_api):
    content = export(table)
    copy = imported(host_api, content)
    old, new = Seat.objects.order_by("id")
    assert copy.get("debrief/?portfolio=0")["best"][0]["author"] == new.pk
    assert "Because" in copy.send("GET", "gradebook.csv").text
    assert verify(copy.match_id).mismatches == []
    assert copy.get()["name"] == NAME
    assert new.token != old.token
    text = files(content)["match.json"].decode()
    assert not [each for each in (old.token, table.code, table.token, "teacher") if each in text]


def test_it_may_be_unpacked_and_packed_again_in_a_folder(table, host_api):
    members = {f"pregao-1/{name}": data for name, data in files(export(table)).items()}
    assert send(host_api, zipped(members | {"__MACOSX/._match.json": "x"})).status_code == 201


def ticket(match):
    return match["log"][1][1]["tickets"][0]


CHANGES = [
    ("another result", lambda match: ticket(match).update(quantity=200)),
    ("another result", lambda match: match["log"][1][1].update(portfolio=7)),
    ("another result", lambda match: match["setup"].update(cash_cents=2_000_000)),
    ("was changed", lambda match: match["seats"][0].update(nickname="Another")),
    ("was changed", lambda match: match["seats"][0].update(removed=True)),
    ("was changed", lambda match: match["answers"][0].update(text="A better answer")),
    ("was changed", lambda match: ticket(match).update(reason="A better reason")),
    ("was changed", lambda match: match["options"].update(winning={"by": "risk_adjusted"})),
    ("version 99", lambda match: match.update(rules_version=99, fingerprint="")),
    ("another version", lambda match: match.update(format=2, log=None)),
    ("log", lambda match: ticket(match).update(quantity=-100)),
    ("log", lambda match: ticket(match).update(reason="x" * 501)),
    ("log", lambda match: match["log"].append(match["log"][-1])),
    ("dates", lambda match: match["setup"].update(end="9999-01-01")),
    ("dates", lambda match: match["log"].reverse()),
    ("seats", lambda match: match["seats"][0].update(portfolio=3)),
    ("nickname", lambda match: match["seats"][0].update(nickname="\0")),
    ("answers", lambda match: match["answers"][0].update(seat_id=-1)),
    ("seats", lambda match: match.pop("seats")),
    ("goal", lambda match: match["options"].update(winning={"by": "goal"})),
]


def test_a_changed_or_broken_archive_is_refused_with_its_cause_and_leaves_nothing(table, host_api):
    content, stored = export(table), Series.objects.count()
    cases = [(cause, changed(content, change)) for cause, change in CHANGES] + [
        ("not a Pregão archive", b""),
        ("cut short", content[:-40]),
        ("not a Pregão archive", zipped({"other.txt": "x"})),
        ("market data", zipped(files(content) | {"market.bin": "x"})),
        ("damaged", zipped(files(content) | {"match.json": "[" * 100_000})),
    ]
    host_api.headers["Accept-Language"] = "en"
    for cause, bad in cases:
        reply = send(host_api, bad)
        assert (reply.status_code, reply.json()["code"]) == (400, "bad_archive"), cause
        assert cause in reply.json()["detail"]
    assert (Match.objects.count(), Series.objects.count()) == (1, stored)


@pytest.mark.parametrize(
    ("limit", "value"), [("MOST_BYTES", 5000), ("MOST_COMMANDS", 2), ("MOST_PORTFOLIO_DAYS", 2)]
)
def test_each_limit_refuses_what_is_past_it(table, host_api, monkeypatch, limit, value):
    content = changed(export(table), lambda match: match.update(padding=" " * 5000))
    monkeypatch.setattr(reading, limit, value)
    assert send(host_api, content).status_code == 413


def test_another_server_imports_what_the_command_exports_even_of_an_unfinished_match(
    home, tmp_path
):
    file = tmp_path / "match.zip"
    home.run("match", "create", "--start", "2020-01-02", "--end", "2020-03-31")
    home.run("match", "start", 1)
    home.run("match", "step", 1, 5)
    assert "future" in home.run("match", "export", 1, "--output", file).stderr

    other = Home(tmp_path / "other")

    assert "The replay agrees" in other.run("match", "import", file).stdout
    assert "ended\t2020-01-09" in other.run("match", "list").stdout
    assert other.run("match", "verify", 1).returncode == 0
