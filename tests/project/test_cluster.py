"""What an operator meets around `cluster`. tests/faults runs a match through it."""

import os
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

from project.cluster import servers
from project.cluster.processes import StartFailed, free_port
from tests import backing
from tests.conftest import skip_unless
from tests.servers import ROOT

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root changes to another user")


@pytest.fixture
def proxy():
    """With no web process behind it, as in a restart."""
    skip_unless(backing.are_installed(), "needs nginx")
    address, config = f"127.0.0.1:{free_port()}", ROOT / "deploy/proxy.conf"
    with (
        backing.open_folder() as folder,
        servers.nginx(folder / "nginx", address, [free_port()], config) as process,
    ):
        yield process, f"http://{address}"


def test_the_proxy_logs_no_personal_link_while_the_web_is_away(proxy):
    (process, url), said = proxy, []
    process.log = said.append
    assert httpx.get(f"{url}/rejoin/seat_secret/", trust_env=False).status_code == 503
    process.stop()
    process.relay.join()
    assert said
    assert [line for line in said if "seat_secret" in line] == []


@as_root
def test_a_server_keeps_none_of_roots_groups(proxy):
    status = Path(f"/proc/{proxy[0].child.pid}/status").read_text().splitlines()
    ids = [line.split()[1:] for line in status if line.startswith(("Uid", "Gid", "Groups"))]
    assert len(ids) == 3
    assert not any("0" in each for each in ids)


@as_root
def test_a_folder_that_the_servers_cannot_reach_is_refused_with_the_remedy(tmp_path):
    tmp_path.chmod(0o700)
    with pytest.raises(StartFailed, match="--folder"):
        servers.own_folder(tmp_path / "postgres")


def test_beside_a_cluster_a_command_without_its_database_is_refused(home):
    home.path.mkdir(exist_ok=True)
    (home.path / "cluster.path").write_text("/srv/pregao/env")
    with FileLock(home.path / "cluster.lock"):
        refused = home.run("backup", check=False)
    assert refused.returncode == 1
    assert ". /srv/pregao/env" in refused.stderr
    assert not (home.path / "pregao.sqlite3").exists()
    assert "is stopped" in home.run("backup", check=False).stderr
    home.play()
    home.run("backup")


def test_a_sign_in_link_has_the_running_servers_address(home):
    home.play()
    link = home.run("token", "ana", "--link").stdout.strip()
    assert httpx.get(link, trust_env=False).status_code == 200
