"""All that a strategy can call. It runs in the sandbox, so the server trusts nothing from here."""

import json as _json
import random as _random

state = {}
_given = {}
_params = {}
_needs = []
_tables = []
_keys = []
_windows = {}
_facts = {}
_actions = []
_answers = {}
_saved = "{}"
_playing = False


class Day:
    pass


def param(name, default):
    _only_at_the_top("param")
    if not isinstance(name, str) or not isinstance(default, (int, float, str)):
        raise TypeError("param() takes a name, and a number or text as its default")
    _params[name] = default
    return _given.get(name, default)


def _only_at_the_top(name):
    if _playing:
        raise RuntimeError(f"call {name}() at the top of the script, outside on_day")


def _need(kind, field, periods, width=0, line=0):
    _only_at_the_top(kind)
    if field not in ("open", "high", "low", "close", "volume"):
        raise ValueError('the field is "open", "high", "low", "close" or "volume"')
    for days in periods:
        if not isinstance(days, int) or not 1 <= days <= _MAX_PERIOD:
            raise ValueError(f"{kind}() takes a whole number of days, from 1 to {_MAX_PERIOD}")
    if len(_needs) > _MAX_NEEDS:
        raise ValueError(f"a strategy declares at most {_MAX_NEEDS} series")
    _needs.append([kind, field, periods, width, line])
    _tables.append({})
    return _tables[-1]


def price(field):
    return _need("price", field, [])


def history(days, field="close"):
    return _need("history", field, [days])


def sma(days, field="close"):
    return _need("sma", field, [days])


def ema(days, field="close"):
    return _need("ema", field, [days])


def rsi(days=14):
    return _need("rsi", "close", [days])


def bollinger(days=20, width=2):
    return [_need("bollinger", "close", [days], width, line) for line in range(3)]


def macd(fast=12, slow=26, signal=9):
    return [_need("macd", "close", [fast, slow, signal], 0, line) for line in range(3)]


def change(days, field="close"):
    return _need("change", field, [days])


def highest(days, field="close"):
    return _need("highest", field, [days])


def lowest(days, field="close"):
    return _need("lowest", field, [days])


def _only_in_a_day(name):
    if not _playing:
        raise RuntimeError(f"call {name}() inside on_day")


def _act(kind, fields):
    _only_in_a_day(kind)
    if len(_actions) == _MAX_ACTIONS:
        raise RuntimeError(f"a strategy makes at most {_MAX_ACTIONS} requests a day")
    for name, value in fields.items():
        if isinstance(value, float):
            fields[name] = int(round(value * 100, 4)) / 100 if name == "amount" else round(value, 6)
    _actions.append(_json.dumps([kind, fields], default=str, allow_nan=False))


def order(**fields):
    _act("order", fields)


def _trade(side, symbol, quantity, limit, stop, more):
    if stop is not None:
        more = {"type": "stop" if limit is None else "stop_limit", "stop_price": stop, **more}
    if limit is not None:
        more = {"type": "limit", "limit_price": limit, **more}
    if quantity is not None:
        more = {"quantity": quantity, **more}
    if quantity != 0 and more.get("amount") != 0:
        _act("order", {"symbol": symbol, "side": side, **more})


def buy(symbol, quantity=None, limit=None, stop=None, **more):
    _trade("buy", symbol, quantity, limit, stop, more)


def sell(symbol, quantity=None, limit=None, stop=None, **more):
    _trade("sell", symbol, quantity, limit, stop, more)


def cancel(order_id):
    _act("cancel", {"id": order_id})


def rebalance(weights, reason=""):
    _act("rebalance", {"weights": _percents(weights), "reason": reason})


def plan(shares=None, offers=None, reason=""):
    parts = {"shares": _percents(shares or {}), "offers": _percents(offers or {})}
    _act("plan", {**parts, "reason": reason})


def _percents(weights):
    if not all([0 <= each <= 1 for each in weights.values()]) or sum(weights.values()) > 1.00001:  # noqa: C419
        raise ValueError("weights are fractions from 0 to 1, which add up to 1 at most")
    return {name: int(weight * 10000 + 1e-6) / 100 for name, weight in weights.items()}


def invest(amount, offer="cdb-daily"):
    _act("invest", {"offer": offer, "amount": amount})


def redeem(holding_id, amount=None):
    _act("redeem", {"id": holding_id, "amount": amount})


def cancel_bond_order(order_id):
    _act("cancel_bond_order", {"id": order_id})


def _looked_up(name):
    _only_in_a_day(name)
    if name not in _answers:
        _answers[name] = _look_up(name)
    return _json.loads(_answers[name])


def offers():
    return _looked_up("offers")


def holdings():
    return _looked_up("holdings")


def bond_orders():
    return _looked_up("bond_orders")


def _restore(saved):
    global state, _saved, _playing
    state, _saved, _playing = _json.loads(saved), saved, True


def _fill_tables(rows, keys, windows):
    global _keys, _windows
    if keys is not None:
        _keys, _windows = keys, windows
    for index, table in enumerate(_tables):
        row = rows[index]
        if index in _windows:
            for window, value in zip(_windows[index], row if keys is None else []):  # noqa: B905
                window.pop(0)
                window.append(value)
            row = [window.copy() for window in _windows[index]]
        table.clear()
        for key, value in zip(_keys[index], row):  # noqa: B905
            table[key] = value


def _play(seed, news, rows, keys, windows):
    """Each day starts from copies and a seed of its own, so a restart changes no decision."""
    global state, _saved
    _fill_tables(rows, keys, windows)
    _facts.update(news)
    day = Day()
    for name, value in _facts.items():
        setattr(day, name, value.copy() if isinstance(value, (dict, list)) else value)
    day.close = _tables[0]
    day.close.update(day._moved)
    day.orders, day.refused = _json.loads(day.orders), _json.loads(day.refused)
    _random.seed(seed)
    _actions.clear()
    _answers.clear()
    on_day(day)
    text = _json.dumps(state)
    state, was, _saved = _json.loads(text), _saved, text
    return ["[" + ",".join(_actions) + "]", None if text == was else text]


price("close")
