import gzip
import socket
import ssl
import threading
from datetime import UTC, datetime
from functools import partial

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from apps.accounts import outbound_http
from apps.accounts.outbound import MAX_RESPONSE_BYTES, OutboundError, check_url, fetch
from tests.receiver import receiving


@pytest.fixture
def receiver(settings):
    with receiving(settings) as receiver:
        yield receiver


def test_an_allowed_address_gets_the_request(receiver):
    receiver.respond = lambda request: request.answer(201, b"done", {"X-Id": "7"})
    answer = fetch("POST", f"{receiver.url}/a?b=1", headers={"X-Key": "k"}, body="ação".encode())
    assert (answer.status, answer.body, answer.headers["x-id"]) == (201, b"done", "7")
    request = receiver.next_request()
    assert (request.path, request.headers["X-Key"]) == ("/a?b=1", "k")
    assert request.body.decode() == "ação"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_unless_allowed(receiver, settings, host):
    settings.OUTBOUND_ALLOWED = [f"{host}:{receiver.server_port + 1}"]
    with pytest.raises(OutboundError, match="private address") as caught:
        fetch("GET", f"http://{host}:{receiver.server_port}/secret-topic")
    assert receiver.requests.empty()
    assert "secret-topic" not in str(caught.value)


def test_a_redirect_is_not_followed(receiver):
    receiver.respond = lambda request: request.answer(302, headers={"Location": "/elsewhere"})
    assert fetch("GET", receiver.url).status == 302
    assert receiver.requests.qsize() == 1


@pytest.mark.parametrize("status", [200, 302])
def test_the_size_counts_after_decompression(receiver, status):
    packed = gzip.compress(bytes(10 * MAX_RESPONSE_BYTES))
    headers = {"Content-Encoding": "gzip", "Location": "/"}
    receiver.respond = lambda request: request.answer(status, packed, headers)
    with pytest.raises(OutboundError, match="larger than"):
        fetch("GET", receiver.url)


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_dripping_server_meets_the_deadline(receiver, opening):
    def drip(request):
        request.wfile.write(opening)
        while not threading.Event().wait(0.01):
            request.wfile.write(b"x")

    receiver.respond = drip
    with pytest.raises(OutboundError, match="in time"):
        fetch("GET", receiver.url, timeout_s=0.2)


@pytest.mark.parametrize("url", ["", "ftp://a.test", "a.test/x", "http://", "http://a.test:99999"])
def test_other_addresses_are_refused_by_their_shape(url):
    with pytest.raises(OutboundError, match="not a valid"):
        check_url(url)


def test_a_header_cannot_start_another(receiver):
    with pytest.raises(OutboundError, match="header"):
        fetch("GET", receiver.url, headers={"A": "b\r\nC: d"})


def certificate_for(name, path):
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=a")
    years = datetime(2000, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
    unsigned = x509.CertificateBuilder(subject, subject, key.public_key(), 1, *years)
    names = x509.SubjectAlternativeName([x509.DNSName(name)])
    signed = unsigned.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path.write_bytes(private + signed.public_bytes(pem))
    return str(path)


def test_https_through_the_filter_checks_the_certificate(receiver, tmp_path, monkeypatch):
    """Loopback stands for a public address here."""
    monkeypatch.setattr(
        outbound_http,
        "IPFilterAdapter",
        partial(outbound_http.IPFilterAdapter, allow_loopback=True),
    )
    monkeypatch.setattr("requests_hardened.ip_filter.allowed_gai_family", lambda: socket.AF_INET)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate := certificate_for("localhost", tmp_path / "server.pem"))
    accept = receiver.get_request

    def accept_securely():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address

    receiver.get_request = accept_securely
    receiver.respond = lambda request: request.answer(body=b"x" * 200_000)
    url = f"https://localhost:{receiver.server_port}/"
    with pytest.raises(OutboundError, match="secure connection"):
        fetch("GET", url)
    monkeypatch.setattr("requests.adapters.DEFAULT_CA_BUNDLE_PATH", certificate)
    assert fetch("GET", url).body == b"x" * 200_000
