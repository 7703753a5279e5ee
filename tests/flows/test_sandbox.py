from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from apps.flows.sandbox import MAX_PRINTED_CHARS, Sandbox, ScriptError

NOW = datetime(2020, 3, 9, 18, tzinfo=UTC)


@pytest.fixture
def sandbox():
    with Sandbox(NOW, seed=1, seconds=5) as sandbox:
        yield sandbox


def failure(job, *args):
    with pytest.raises(ScriptError) as caught:
        job(*args)
    return caught.value


def test_the_last_expression_is_the_result(sandbox):
    assert sandbox.run("price * 2", {"price": Decimal("10.05")}) == Decimal("20.10")


def test_globals_last_between_calls_and_no_further(sandbox):
    sandbox.run("seen = []\ndef on_day(x):\n    seen.append(x)\n    return sum(seen)")
    assert [sandbox.call("on_day(x)", {"x": x}) for x in (1, 2, 3)] == [1, 3, 6]
    sandbox.close()
    with Sandbox(NOW, 1) as another:
        assert "NameError" in failure(another.run, "seen").message


def test_an_error_names_the_users_line_not_ours(sandbox):
    sandbox.call("def ratio(a, b):\n    return a / b")
    sandbox.run("\n\ndef on_day():\n    return ratio(1, 0)")
    error = failure(sandbox.call, "on_day()")
    assert (error.line, error.fatal) == (4, False)
    assert str(error).startswith("Line 4: ZeroDivisionError")


def test_a_syntax_error_names_its_line(sandbox):
    assert failure(sandbox.run, "a = 1\nb = = 2").line == 2


def test_the_clock_is_the_callers(sandbox):
    sandbox.run("import datetime, time")
    code = "datetime.date.today(), datetime.datetime.now().hour, time.time()"
    assert sandbox.run(code) == (date(2020, 3, 9), 18, NOW.timestamp())
    sandbox.now = NOW.replace(day=10)
    assert sandbox.run("datetime.datetime.now(datetime.timezone.utc)") == NOW.replace(day=10)


def test_the_seed_decides_the_draws():
    def draw(seed):
        with Sandbox(NOW, seed) as sandbox:
            return sandbox.run("import random\nrandom.random()")

    assert draw(1) == draw(1) != draw(2)


@pytest.mark.parametrize("code", ["while True: pass", "import time\nwhile True: time.sleep(9)"])
def test_time_is_limited(code):
    with Sandbox(NOW, 1, seconds=0.05) as sandbox:
        error = failure(sandbox.run, code)
    assert (error.message, error.fatal) == ("The script ran for over 0.05 s.", True)


def test_a_loop_that_swallows_errors_of_outside_calls_ends():
    code = "while True:\n    try:\n        price()\n    except BaseException:\n        pass"
    with Sandbox(NOW, 1, seconds=0.05) as sandbox:
        assert failure(sandbox.run, code, {}, {"price": lambda: 1}).fatal


def test_memory_is_limited(sandbox):
    error = failure(sandbox.run, "a = 1\n'x' * 10**9")
    assert (str(error), error.fatal) == ("Line 2: The script used over 64 MB of memory.", True)


def test_there_are_no_files_and_no_sockets(sandbox, tmp_path):
    (tmp_path / "mine").write_text("private")
    assert "Permission" in str(failure(sandbox.run, f"open({str(tmp_path / 'mine')!r}).read()"))
    assert "No module named" in str(failure(sandbox.run, "import socket"))


@pytest.mark.parametrize(
    "code",
    [
        "a = []\nfor _ in range(38):\n    a = [a, a]\na",
        "['x' * 10**5] * 10**4",
        "a = []\nfor _ in range(60):\n    a = [a]\na",
    ],
)
def test_a_result_that_would_swell_outside_is_refused(sandbox, code):
    assert failure(sandbox.run, code).message.startswith("The result is")


def test_only_the_end_of_what_is_printed_is_kept(sandbox):
    sandbox.run("for n in range(20000):\n    print(n)")
    assert len(sandbox.printed) == MAX_PRINTED_CHARS
    assert sandbox.printed.endswith("19999\n")
