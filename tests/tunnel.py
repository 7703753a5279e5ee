"""A stand-in for cloudflared, and a proxy on loopback that ends TLS as a tunnel's far end does."""

import asyncio
import ssl
import sys
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

TUNNEL_URL = "https://stand-in-for-tests.trycloudflare.com"
WORKING = f"""
print("INF Requesting new quick Tunnel on trycloudflare.com...", file=sys.stderr)
print("INF |  {TUNNEL_URL}      |", file=sys.stderr)
print("INF Registered tunnel connection connIndex=0", file=sys.stderr, flush=True)
parent = os.getppid()
while os.getppid() == parent:
    time.sleep(0.1)
"""
OFFLINE = (
    """sys.exit('failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel"')"""
)


def stand_in(folder, behaviour=WORKING):
    """Returns a PATH with nothing else on it. The program notes its process id and arguments."""
    folder.mkdir(exist_ok=True)
    note = (
        f"open({str(folder / 'started')!r}, 'w').write(' '.join([str(os.getpid()), *sys.argv[1:]]))"
    )
    program = folder / "cloudflared"
    program.write_text(f"#!{sys.executable}\nimport os, sys, time\n{note}\n{behaviour}")
    program.chmod(0o755)
    return str(folder)


@contextmanager
def proxying(port, folder):
    """Yields a proxy's address. Whatever HTTPS site a client asks it for, it gets that port."""
    context, loop = tls_context(folder / "proxy.pem"), asyncio.new_event_loop()

    async def serve(reader, writer):
        with suppress(OSError, EOFError):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await writer.start_tls(context)
            head = (await reader.readuntil(b"\r\n\r\n"))[:-2].replace(b"keep-alive", b"close")
            inward, outward = await asyncio.open_connection("127.0.0.1", port)
            outward.write(head + b"X-Forwarded-For: 203.0.113.9\r\n\r\n")
            await asyncio.gather(pour(reader, outward), pour(inward, writer))
        writer.close()

    async def close(server):
        server.close()
        server.abort_clients()
        serving = asyncio.all_tasks() - {asyncio.current_task()}
        for task in serving:
            task.cancel()
        await asyncio.gather(*serving, return_exceptions=True)

    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    starting = asyncio.start_server(serve, "127.0.0.1", 0)
    server = asyncio.run_coroutine_threadsafe(starting, loop).result()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        asyncio.run_coroutine_threadsafe(close(server), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def pour(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65_536):
            writer.write(data)
    writer.close()


def tls_context(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "proxy")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context
