import io
import json
import re
import ssl
import threading
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.engine.calendar import banking_days
from apps.engine.history import ActionKind, AssetKind
from apps.market import catalogue
from apps.market.download import b3, client, government, job
from apps.market.download.progress import DEAD_AFTER, Progress, State
from apps.market.findings import DataError
from apps.market.models import Download, Series
from tests.market import sources
from tests.market.services import CUT, NO_VALUES, Services
from tests.market.sources import holders_return, invent, loaded, stored
from tests.servers import ROOT
from tests.shared_data import DATA, needs_data

FIRST, START, TODAY = date(2020, 1, 2), date(2021, 1, 4), date(2022, 6, 1)
YESTERDAY, LAST = TODAY - timedelta(1), date(2022, 12, 29)
EVENTS = {
    "splits": {date(2021, 8, 2): 3, date(2022, 6, 6): 2},
    "dividends": {date(2021, 5, 3): 1.5, date(2022, 3, 7): 0.4},
}
SURVIVOR = invent("ABEV3", FIRST, LAST, **EVENTS)
FAILED = invent("FALI3", FIRST, date(2021, 9, 30), seed=2)
LATECOMER = invent("NOVA3", date(2021, 3, 1), LAST, seed=3)
RENAMED = invent("COGN3", FIRST, LAST, seed=4, dividends={date(2021, 4, 5): 1.0})
FUND = invent("HGLG11", FIRST, LAST, seed=5, bdi="12", species="CI")
INDEX = invent("IBOV", FIRST, LAST, seed=6, price=100_000)
DOWN = [(503, b"")] * 40


@pytest.fixture
def waits(monkeypatch):
    """Pauses are noted, not taken."""
    waits, wait = [], Progress.wait
    monkeypatch.setattr(Progress, "wait", lambda self, s: (waits.append(s), wait(self, 0)))
    return waits


@pytest.fixture
def services(db, settings, monkeypatch, tmp_path, waits):
    with Services(TODAY) as services:
        settings.MARKET_SERVICES, settings.HOME = services.urls, tmp_path
        monkeypatch.setattr(timezone, "localdate", lambda: services.today)
        monkeypatch.setattr(government, "RATES_SINCE", FIRST)
        old, new = (
            RENAMED.between(last=date(2021, 6, 30), symbol="KROT3"),
            RENAMED.between(date(2021, 7, 1)),
        )
        services.at_b3 = [SURVIVOR, FAILED, LATECOMER, FUND, old, new]
        services.at_yahoo = [SURVIVOR, LATECOMER, RENAMED, FUND, INDEX]
        yield services


def fetch(*symbols, stopping=None, show=lambda steps: None):
    download = job.claim("m", START, symbols)
    return {s.code: s for s in job.Job(download, stopping or threading.Event(), show).run()}


def failed(steps):
    return {code: " ".join(s.problems) for code, s in steps.items() if not s.succeeded}


def paths(services, name):
    return [path for path, _, _ in services.requests[name]]


def test_no_test_knows_a_real_address(settings, home):
    assert set(settings.MARKET_SERVICES.values()) == {""}
    assert {home.env[f"PREGAO_{name.upper()}_URL"] for name in settings.MARKET_SERVICES} == {""}


def test_the_ready_list_is_of_what_traded_at_the_start(services):
    assert failed(fetch()) == {}
    data, market = loaded(), catalogue.find_market("m")
    assert list(data.column) == ["ABEV3", "COGN3", "FALI3", "HGLG11", "IBOV"]
    assert (market.first_day, market.last_day, market.survivors_only) == (START, YESTERDAY, False)
    assert data.assets[3].kind is AssetKind.FII
    assert not data.is_listed("FALI3", len(data.days) - 1)
    assert len(data.bonds) == 1
    assert all(
        [data.rates.cdi, data.rates.selic, data.rates.selic_target, data.rates.ipca, data.rates.tr]
    )


def test_the_list_ranks_by_money_traded(services, monkeypatch):
    monkeypatch.setitem(b3.LIST_SIZES, AssetKind.STOCK, 1)
    services.at_b3 = [
        invent(name, FIRST, LAST, price=price) for name, price in (("PEQU3", 5), ("GRAN3", 90))
    ]
    fetch()
    assert Download.objects.get().ready_list == ["GRAN3"]


@pytest.mark.parametrize("symbols", [(), ("ABEV3",)])
def test_prices_are_as_traded_and_events_count_once(services, symbols):
    fetch(*symbols)
    truth = SURVIVOR.between(last=YESTERDAY)
    assert stored("ABEV3").close / 1e6 == pytest.approx(truth.bars[:, 3])
    assert holders_return(stored("ABEV3")) == pytest.approx(truth.total_return, abs=1e-6)


def test_a_renamed_ticker_is_one_asset_with_its_dividends(services):
    fetch()
    rename = next(each for each in stored("COGN3").actions if each.kind is ActionKind.RENAME)
    assert (rename.former_symbol, rename.ex_date) == ("KROT3", date(2021, 7, 1))
    truth = RENAMED.between(last=YESTERDAY).total_return
    assert holders_return(stored("KROT3")) == pytest.approx(truth, abs=1e-6)


def test_b3s_big_files_are_spared_when_yahoo_has_all_that_was_asked(services):
    assert failed(fetch("ABEV3", "HGLG11")) == {}
    assert not services.requests["cotahist"]
    assert catalogue.find_market("m").survivors_only


def test_a_symbol_that_no_source_has_is_named(services):
    assert failed(fetch("FALI3", "XXXX3")) == {"cotahist": "No source has XXXX3."}
    assert stored("FALI3").days[-1] == np.datetime64("2021-09-30")


def test_a_second_download_on_the_same_day_asks_nothing(services):
    fetch()
    services.requests.clear()
    assert failed(fetch()) == {}
    assert not services.requests


@pytest.mark.parametrize("symbols", [(), ("ABEV3",)])
def test_a_later_download_brings_only_the_new_days_across_a_split(services, symbols):
    fetch(*symbols)
    services.requests.clear()
    services.today = date(2022, 6, 9)
    assert failed(fetch()) == {}
    assert all(path.startswith("COTAHIST_D") for path in paths(services, "cotahist"))
    asked = next(query for path, query, _ in services.requests["yahoo"] if "ABEV3" in path)
    assert int(asked["period1"]) > datetime(2022, 5, 1, tzinfo=UTC).timestamp()
    truth = SURVIVOR.between(last=date(2022, 6, 8))
    assert stored("ABEV3").close / 1e6 == pytest.approx(truth.bars[:, 3])
    assert holders_return(stored("ABEV3")) == pytest.approx(truth.total_return, abs=1e-6)


def test_a_quarter_century_of_cdi_comes_in_windows(services, monkeypatch):
    monkeypatch.setattr(government, "RATES_SINCE", date(2000, 1, 1))
    assert failed(fetch("ABEV3")) == {}
    assert sum("sgs.12/" in path for path in paths(services, "bcb")) == 3
    days = banking_days(date(2000, 1, 1), YESTERDAY).tolist()
    assert loaded().rates.cdi == dict.fromkeys(days, Decimal("0.0004"))


@pytest.mark.parametrize(
    "reply",
    [
        (200, b"<?xml version='1.0'?><erro/>"),
        (504, b""),
        (406, {"error": "10"}),
        (200, NO_VALUES),
        (404, NO_VALUES),
        (200, {"a": 1}),
    ],
)
def test_a_bad_reply_from_banco_central_changes_no_rate(services, reply):
    fetch("ABEV3")
    rates = Series.objects.filter(kind=Series.Kind.RATE).exclude(market=None)
    before = set(rates.values_list("digest"))
    services.today, services.failures["bcb"] = date(2022, 6, 9), [reply] * 40
    assert list(failed(fetch())) == ["rates"]
    assert set(rates.values_list("digest")) == before


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("yahoo", (200, b"<html>Will be right back...</html>")),
        ("yahoo", CUT),
        ("bcb", (504, b"")),
        ("bcb", (200, b"<?xml version='1.0'?><erro/>")),
        ("cotahist", (200, b"<html>Captcha</html>")),
        ("tesouro", (200, sources.tesouro_csv([FIRST, START]).encode()[:-9])),
    ],
)
def test_a_passing_failure_is_retried(services, waits, name, reply):
    services.failures[name] = [reply]
    assert failed(fetch()) == {}
    assert client.RETRY_WAITS_S[0] in waits
    assert len(loaded().bonds[0].days) > 200


def test_requests_are_paced_and_retry_after_is_obeyed(services, waits):
    services.failures["yahoo"] = [(429, b"Too Many Requests", ("Retry-After", "45"))]
    assert failed(fetch("ABEV3")) == {}
    assert 45 in waits
    assert any(0 < wait <= 1 for wait in waits)


def test_when_yahoo_keeps_refusing_it_is_left_alone_and_b3_gives_the_prices(services):
    services.failures["yahoo"] = [(429, b"Too Many Requests")] * 40
    assert list(failed(fetch())) == ["yahoo"]
    assert len(services.requests["yahoo"]) == 1 + len(client.RETRY_WAITS_S)
    assert [each.share_ratio for each in stored("ABEV3").actions] == [(3, 1)]
    services.failures.clear()
    services.requests.clear()
    assert failed(fetch()) == {}
    assert list(services.requests) == ["yahoo"]
    truth = SURVIVOR.between(last=YESTERDAY).total_return
    assert holders_return(stored("ABEV3")) == pytest.approx(truth, abs=1e-6)


def test_without_b3_the_market_is_of_survivors_and_says_so(services):
    services.failures["cotahist"] = DOWN.copy()
    assert list(failed(fetch())) == ["list", "cotahist"]
    assert catalogue.find_market("m").survivors_only
    assert stored("ABEV3")


def test_half_of_b3s_years_delist_nobody_and_are_not_fetched_again(services):
    services.failures["cotahist"] = [None, None, *DOWN]
    assert list(failed(fetch())) == ["cotahist"]
    assert stored("FALI3") is None
    services.failures.clear()
    services.requests.clear()
    assert failed(fetch()) == {}
    assert paths(services, "cotahist") == ["COTAHIST_A2022.ZIP"]
    assert stored("FALI3")


@pytest.mark.parametrize("reply", [(200, b""), (404, b"")])
def test_a_day_without_a_file_is_a_day_without_trading(services, reply):
    fetch()
    services.today, services.failures["cotahist"] = date(2022, 6, 3), [None, reply]
    assert failed(fetch()) == {}


def test_a_cut_transfer_goes_on_from_where_it_stopped(services):
    services.failures["tesouro"] = [CUT]
    assert failed(fetch("ABEV3")) == {}
    whole = services.tesouro("", {})[1]
    assert services.requests["tesouro"][1][2]["Range"] == f"bytes={len(whole) // 2}-"
    assert len(loaded().bonds[0].days) == whole.count(b"\n") - 1


def test_a_reply_past_the_size_limit_is_refused(services, monkeypatch):
    monkeypatch.setattr(client, "MOST_FILE_BYTES", 1000)
    assert failed(fetch("ABEV3")) == {"bonds": "The reply is too large or too slow."}


def test_a_certificate_that_cannot_be_verified_is_reported(services, settings, tmp_path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=x"),
        timezone.now(),
    )
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    pem = serialization.Encoding.PEM
    (path := tmp_path / "own.pem").write_bytes(
        builder.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(path)
    with Services(TODAY, tls) as unverified:
        settings.MARKET_SERVICES["tesouro"] = unverified.urls["tesouro"]
        assert failed(fetch("ABEV3")) == {
            "bonds": "The service's certificate could not be verified."
        }
        assert not unverified.requests


def test_a_stopped_download_keeps_what_it_had_and_goes_on(services):
    def stop_at_rates(steps):
        if steps[2].state is State.RUNNING:
            Download.objects.filter(status="running").update(status=Download.Status.STOPPING)

    assert list(failed(fetch(show=stop_at_rates))) == ["rates", "bonds", "cotahist", "events"]
    assert stored("ABEV3")
    services.requests.clear()
    assert failed(fetch()) == {}
    assert "yahoo" not in services.requests


def test_one_download_runs_at_a_time_until_its_process_falls_silent(services):
    first = job.claim("m", START, ["ABEV3"])
    with pytest.raises(DataError, match="already running"):
        job.claim("other", START, [])
    Download.objects.update(alive_at=timezone.now() - DEAD_AFTER)
    job.claim("m", START, [])
    job.Job(first, threading.Event()).run()
    assert not services.requests
    assert Download.objects.get().status == Download.Status.RUNNING


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--start", "1990-01-01"], "The start must be"),
        (["--start", "2030-01-01"], "The start must be"),
        (["--symbol", "../x"], "not a ticker"),
        (["--symbol", "AAPL"], "not a ticker"),
        (["--market", "practice"], "Choose another name"),
    ],
)
def test_a_bad_request_leaves_no_market(services, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("fetch_market", *arguments)
    assert not catalogue.find_market("b3")


def test_the_command_reports_each_source_and_fails_if_one_did(services, settings):
    settings.MARKET_SERVICES["tesouro"], out = "", io.StringIO()
    with pytest.raises(CommandError, match="Some data is missing"):
        call_command("fetch_market", "--start", str(START), stdout=out)
    assert "(Tesouro Transparente)\n    This source is switched off" in out.getvalue()
    assert "“b3” can be played: Jan 4, 2021 – May 31, 2022." in out.getvalue()


@needs_data
def test_b3s_recorded_lists_tell_jcp_from_dividends_and_give_the_pay_date(services, monkeypatch):
    def recorded(name):
        return json.loads((DATA / f"replies/b3_events/GetListed{name}.json").read_bytes())

    monkeypatch.setattr(b3, "PAGE_SIZE", 10)
    services.companies["ABEV"] = recorded("SupplementCompany")
    services.payouts["AMBEVSA"] = recorded("CashDividends")["results"]
    ex_date = date(2021, 12, 20)
    share = invent("ABEV3", FIRST, LAST, dividends={ex_date: 0.6036})
    share.bars[:, :4] *= 16.07 / share.bars[share.days.index(ex_date) - 1, 3]
    services.at_yahoo = [share, INDEX]
    assert failed(fetch("ABEV3")) == {}
    assert len(services.requests["b3_events"]) == 4
    paid = {
        (a.kind, a.per_share, a.pay_date) for a in stored("ABEV3").actions if a.ex_date == ex_date
    }
    assert paid == {
        (ActionKind.DIVIDEND, Decimal("0.1334"), date(2021, 12, 30)),
        (ActionKind.JCP, Decimal("0.4702"), date(2021, 12, 30)),
    }


@needs_data
def test_recorded_files_and_replies_go_through_the_download(services):
    chart = json.loads(
        (DATA / "replies/yahoo_chart/chart-AAPL-2020-08-31-to-2020-11-07.json").read_bytes()
    )
    services.today = date(2023, 1, 18)
    services.failures["yahoo"] = [None, (200, chart)]
    year = (DATA / "cotahist/COTAHIST_A2023.ZIP").read_bytes()
    services.failures["cotahist"] = [None, None, None, (200, year)]
    services.failures["tesouro"] = [
        (200, (DATA / "tesouro/PrecoTaxaTesouroDireto_2021-2023_cut.csv").read_bytes())
    ] * 4
    assert failed(fetch("AAPL34", "AMER3")) == {"bonds": "The file arrived cut or damaged."}
    assert stored("AAPL34").close[0] == 129_040_000
    assert stored("AMER3").close[-4] == 2_720_000


def test_the_manuals_examples(services, tmp_path, monkeypatch):
    manual = (ROOT / "docs/markets.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ABCD3.csv").write_text(re.search(r"```csv\n(.*?)```", manual, re.DOTALL)[1])
    monkeypatch.setattr(job, "DEFAULT_YEARS", 1)
    services.at_yahoo += [invent(symbol, FIRST, LAST) for symbol in ("PETR4", "VALE3")]
    for command in re.findall(r"^pregao (.*)", manual, re.MULTILINE):
        call_command(*command.split(), stdout=(out := io.StringIO()))
    assert out.getvalue().endswith("2023-03-14,31.20,31.20,31.20,31.20,2500\n")
    assert stored("FALI3", "b3")
    assert stored("VALE3", "turma")
