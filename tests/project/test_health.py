import socket

import pytest
from django.contrib import admin
from django.core.management import call_command
from django.utils.functional import Promise

from project import translations
from tests.clients import http_client
from tests.servers import Home


def test_every_text_is_translated():
    assert translations.untranslated() == []


def test_every_column_of_the_admin_has_a_translatable_name():
    plain = [
        f"{model.__name__}.{field.name}"
        for model, shown in admin.site._registry.items()
        for field in model._meta.fields
        if field.name in shown.list_display
        and not (field.primary_key or isinstance(field.verbose_name, Promise))
    ]
    assert plain == []


def test_no_migration_is_missing(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_the_deployment_check_is_clean(tmp_path):
    env = {"REDIS_URL": "redis://127.0.0.1:1", "PREGAO_PUBLIC_URL": "https://pregao.example"}
    checked = Home(tmp_path, **env).run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in checked.stdout


@pytest.mark.parametrize("kind", ["application/json", "multipart/form-data; boundary=x"])
def test_a_huge_body_is_refused_before_it_is_sent(home, kind):
    home.play()
    head = f"POST /api/v1/matches/ HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\n"
    with socket.create_connection(("127.0.0.1", home.port), timeout=60) as client:
        client.sendall(f"{head}Content-Length: 300000000\r\n\r\n".encode())
        assert client.recv(1000).startswith(b"HTTP/1.1 413")


def test_a_large_archive_reaches_its_view(home):
    token = home.token()
    home.play()
    client, kind = http_client(token, home.url), {"Content-Type": "application/zip"}
    response = client.post("/api/v1/archives/", content=bytes(11_000_000), headers=kind)
    assert response.status_code == 400


def test_only_django_parses_a_form_with_files(home):
    token = home.token()
    home.play()
    client, kind = http_client(token, home.url), {"Content-Type": "multipart/form-data"}
    response = client.post("/api/v1/matches/", content=b"no boundary", headers=kind)
    assert response.status_code in (400, 415)
    assert response.json()["detail"]  # Twisted's own refusal has no body.
