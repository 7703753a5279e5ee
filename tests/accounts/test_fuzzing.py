"""schemathesis sends seeded requests, valid and not, to every call of a real server.

Set PREGAO_FUZZ_EXAMPLES and PREGAO_FUZZ_SEED for a longer or another run.
"""

import os
import re
from contextlib import suppress

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core.failures import FailureGroup

from tests.clients import http_client
from tests.games.table import Table, ok

EXAMPLES = int(os.environ.get("PREGAO_FUZZ_EXAMPLES", "2"))
SEED = int(os.environ.get("PREGAO_FUZZ_SEED", "0"))
HANG_S = 45
# These would call an address that was made up, or open a tunnel.
LEAVES_THE_MACHINE = re.compile(r"(POST|PUT|PATCH) .*/(notifications|reminder|public-link)/")
MOVES_THE_CLOCK = re.compile(r"POST .*/(speed|step|stop)/")
DAYS_PLAYED = 41


class Fuzzer:
    def __init__(self, home):
        host = http_client(home.token(), home.url)
        self.table = Table(host, home.url, end="2020-04-30", cash="100000")
        other, self.player = self.table.join("Other"), self.table.join()
        self.table.start()
        self.symbol = next(q["symbol"] for q in other.rows("quotes/") if q["kind"] == "stock")
        self.player.buy(self.symbol, 100)
        self.player.post("fixed-income/", {"offer": "cdb-daily", "amount": "1000"})
        self.table.step(DAYS_PLAYED)
        flow = {"slug": "one", "scope": "internal", "steps": [{"type": "script", "code": "1"}]}
        self.ids = {
            "match_id": self.table.id,
            "seat": other.seat["id"],
            "flow_id": ok(host.post("/api/v1/flows/", json=flow))["id"],
            "desk_id": ok(host.post("/api/v1/desks/", json={"name": "A", "feed": "replay"}))["id"],
        }
        schema = schemathesis.openapi.from_url(f"{home.url}/api/schema/")
        everything = (each.ok() for each in schema.get_all_operations())
        self.operations = [each for each in everything if not LEAVES_THE_MACHINE.match(each.label)]
        self.problems, self.succeeded, self.sent = {}, set(), 0

    def try_all(self, member, wanted):
        for operation in self.operations:
            for mode in GenerationMode if wanted(operation.label) else ():
                self.try_one(member, operation, mode)

    def try_one(self, member, operation, mode):
        @seed(SEED)
        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
        @given(operation.as_strategy(generation_mode=mode))
        def send(case):
            self.send(member, self.made_likely(case))

        with suppress(Unsatisfiable):
            send()

    def made_likely(self, case):
        """Or nearly every request would end at a 404, or at an unknown symbol."""
        self.sent += 1
        likely = {"symbol": self.symbol, "offer": "cdb-daily", "strategy": "cdi", "number": 1}
        known = self.ids | (likely if self.sent % 4 else {})
        for part in (case.path_parameters, case.query, case.body):
            if isinstance(part, dict):
                part.update({name: known[name] for name in part.keys() & known})
        if isinstance(case.body, dict) and str(case.body.get("done")) == str(DAYS_PLAYED):
            case.body["done"] = 0  # It would rightly wait.
        return case

    def send(self, member, case):
        label, headers = case.operation.label, {"Authorization": f"Bearer {member.token}"}
        try:
            response = case.call(headers=headers, timeout=HANG_S, allow_redirects=False)
            assert response.status_code < 500, response.text[:200]
            assert response.status_code != 408
            if response.status_code < 300:
                self.succeeded.add(label)
                assert str(response.status_code) in case.operation.definition.raw["responses"]
                if response.headers.get("content-type") == ["application/json"]:
                    case.operation.validate_response(response, case=case)
        except (AssertionError, FailureGroup, requests.Timeout) as problem:
            sent = f"{case.path_parameters} {case.query} {case.body!r:.400}"
            self.problems.setdefault(label, f"{sent}\n    {problem!r:.600}")


@pytest.mark.timeout(1800)
def test_no_request_fails_or_hangs_and_each_reply_fits_the_schema(home):
    home.play()
    fuzzer = Fuzzer(home)
    table, player = fuzzer.table, fuzzer.player
    fuzzer.try_all(player, lambda label: "{match_id}" in label or "/flows/" in label)
    fuzzer.try_all(table, lambda label: "DELETE" not in label and not MOVES_THE_CLOCK.match(label))
    fuzzer.try_all(table, MOVES_THE_CLOCK.match)
    fuzzer.try_all(table, re.compile(r"GET .*/(debrief|grade|time-travel|reveal|archive)").match)
    fuzzer.operations.reverse()  # A whole is deleted after its parts.
    fuzzer.try_all(table, lambda label: "DELETE" in label)
    assert not fuzzer.problems, "\n".join(f"{k}: {v}" for k, v in fuzzer.problems.items())
    assert len(fuzzer.succeeded) > len(fuzzer.operations) / 2
