"""The five public services on loopback, with the habits and failures that their clients report."""

import base64
import json
import re
import threading
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from apps.engine.calendar import banking_days, trading_days
from tests.market import sources

NAMES = ("yahoo", "cotahist", "b3_events", "bcb", "tesouro")
NOT_FOUND = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
NO_VALUES = {"erro": {"statusCode": 404, "detail": "SGSNegocioException: Value(s) not found"}}
RATES = {11: "0.040168", 12: "0.040000", 432: "10.75", 433: "0.50", 226: "0.1000"}
MODIFIED = "Mon, 02 Jan 2023 10:00:00 GMT"
CUT = "cut"  # A failure: half of the right reply, and then the connection closes.


class Services:
    """`failures[name]` holds what to answer first: CUT, None (the right reply) or a reply."""

    def __init__(self, today, tls=None):
        self.today = today
        self.at_b3, self.at_yahoo, self.companies, self.payouts = [], [], {}, {}
        self.failures, self.requests = defaultdict(list), defaultdict(list)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.services = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        root = f"http{'s' * bool(tls)}://127.0.0.1:{self.server.server_port}"
        self.urls = {name: f"{root}/{name}" for name in NAMES}
        self.env = {f"PREGAO_{name.upper()}_URL": url for name, url in self.urls.items()}

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    def yahoo(self, path, query):
        symbol = path.split("/")[-1].removesuffix(".SA").replace("^BVSP", "IBOV")
        first = datetime.fromtimestamp(int(query["period1"]), UTC).date()
        for share in self.at_yahoo:
            if share.symbol == symbol and (known := share.between(first, self.today)).days:
                return 200, sources.yahoo_reply(known)
            if share.symbol == symbol:
                return 200, {"chart": {"result": [{"meta": {}, "indicators": {}}], "error": None}}
        return 404, {"chart": {"result": None, "error": NOT_FOUND}}

    def cotahist(self, path, query):
        kind, digits = re.fullmatch(r"COTAHIST_([AD])(\d+)\.ZIP", path).groups()
        if kind == "A":
            first, last = date(int(digits), 1, 1), date(int(digits), 12, 31)
        else:
            first = last = date.strptime(digits, "%d%m%Y")
        shares = [each.between(first, min(last, self.today - timedelta(1))) for each in self.at_b3]
        if not any(share.days for share in shares):
            return 404, b""
        return 200, sources.zipped(**{f"COTAHIST.{kind}{digits}": sources.cotahist(*shares)})

    def b3_events(self, path, query):
        method, encoded = path.split("/", 1)
        asked = json.loads(base64.b64decode(encoded))
        if method == "GetListedSupplementCompany":
            return 200, self.companies.get(asked["issuingCompany"], b"")
        rows, size = self.payouts.get(asked["tradingName"], []), asked["pageSize"]
        page = rows[size * (asked["pageNumber"] - 1) :][:size]
        return 200, {"page": {"totalPages": -(-len(rows) // size)}, "results": page}

    def bcb(self, path, query):
        code = int(re.search(r"sgs\.(\d+)", path)[1])
        first, last = (
            date.strptime(query[end], "%d/%m/%Y") for end in ("dataInicial", "dataFinal")
        )
        if (last - first).days > 3653 and code != 433:
            return 406, {"error": "Janela de no máximo 10 anos", "message": "", "syntax": ""}
        days = [first + timedelta(n) for n in range((last - first).days + 1)]
        if code in (11, 12):
            days = banking_days(first, last).tolist()
        elif code == 433:
            days = [day for day in days if day.day == 1 and day + timedelta(40) < self.today]
        rows = [{"data": f"{day:%d/%m/%Y}", "valor": RATES[code]} for day in days]
        return (200, rows) if rows else (404, NO_VALUES)

    def tesouro(self, path, query):
        days = trading_days(self.today - timedelta(400), self.today - timedelta(1)).tolist()
        return 200, sources.tesouro_csv(days).encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        services, url = self.server.services, urlsplit(self.path)
        name, path = unquote(url.path)[1:].split("/", 1)
        query = dict(parse_qsl(url.query))
        services.requests[name].append((path, query, self.headers))
        failure = services.failures[name].pop(0) if services.failures[name] else None
        right = failure in (None, CUT)
        status, body, *headers = getattr(services, name)(path, query) if right else failure
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        if right and self.headers["If-Range"] == MODIFIED:
            status, body = 206, body[int(self.headers["Range"][6:-1]) :]
        self.send_response(status)
        for header in (("Content-Length", len(body)), ("Last-Modified", MODIFIED), *headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if failure == CUT else body)

    def log_message(self, *arguments):
        pass
