import os
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from heurika.errors import HeurikaError
from heurika.running.cluster import serving
from heurika.running.cluster.address import Address
from heurika.running.cluster.keys import make_key_if_missing, mutual_tls


def listening(process):
    return {c.laddr for c in process.net_connections() if c.status == psutil.CONN_LISTEN}


def greeting(endpoint, key=None):
    """What a Dask server says first to a TLS client that would trust anyone."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if key:
        context.load_cert_chain(key)
    try:
        with socket.create_connection(endpoint, 30) as bare, context.wrap_socket(bare) as line:
            return line.recv(1)
    except (ssl.SSLError, ConnectionError):
        return b""


def test_only_the_key_opens_a_tls_cluster(cluster, folder, monkeypatch, tmp_path):
    worker = cluster.start("--tls").join("a")
    key = Path(os.environ["HEURIKA_CLUSTER_KEY"])
    assert cluster.address.startswith("tls://127.0.0.1:") and key.stat().st_mode & 0o777 == 0o600
    folder.configure("import sys; print('Score = 5', file=sys.stderr)")
    options = ("run", "--seeds", "0", "--cluster", cluster.address)
    assert folder.json(*options)["cases"][0]["score"] == 5

    other = tmp_path / "other.pem"
    monkeypatch.setenv("HEURIKA_CLUSTER_KEY", str(other))
    assert "needs its key" in folder.refusal(*options)
    make_key_if_missing()
    for process in (cluster.scheduler, worker):
        [endpoint] = listening(process)
        assert endpoint.ip == "127.0.0.1"
        assert greeting(endpoint, key) and not greeting(endpoint) and not greeting(endpoint, other)

    cluster.scheduler.terminate()
    assert (cluster.scheduler.wait(), worker.wait()) == (130, 0)
    assert "Traceback" not in cluster.log(cluster.scheduler) + cluster.log(worker)


def test_nothing_goes_beyond_loopback_without_tls(cluster, monkeypatch):
    """No server is made: only what it would have been given is looked at."""
    monkeypatch.setattr(serving, "Scheduler", dict)
    given = []
    monkeypatch.setattr(serving, "_serve", lambda make, _: given.append(make()))
    serving.serve_scheduler("192.0.2.1", 8786, False, print)
    assert given[0]["host"] == "tls://192.0.2.1:8786" and given[0]["security"].require_encryption
    assert given[0]["dashboard_address"] == "127.0.0.1:0"

    monkeypatch.setattr(serving, "_serve", lambda *_: pytest.fail("it went on"))
    with pytest.raises(HeurikaError, match="names no one address"):
        serving.serve_scheduler("0.0.0.0", 8786, True, print)
    with pytest.raises(HeurikaError, match="shows no key"):
        serving.serve_worker(Address("192.0.2.1", 8786, tls=False), 1, None, print)


def test_an_exposed_or_damaged_key_is_refused(cluster):
    make_key_if_missing()
    key = Path(os.environ["HEURIKA_CLUSTER_KEY"])
    key.write_text("not a key")
    with pytest.raises(HeurikaError, match="damaged"):
        mutual_tls()
    key.chmod(0o644)
    with pytest.raises(HeurikaError, match="chmod 600"):
        mutual_tls()


def test_addresses():
    assert str(Address.parse("box")) == "tcp://box:8786"
    assert str(Address.parse("tls://[::1]:9")) == "tls://[::1]:9"
    for text in ("", "http://box:1", "box:port", "box:99999"):
        with pytest.raises(HeurikaError, match="no scheduler's address"):
            Address.parse(text)


def test_a_missing_extra_says_how_to_install_it():
    script = "import sys; sys.modules['distributed'] = None; from heurika.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "cluster", "start"], capture_output=True, text=True)
    assert done.returncode == 2 and 'pip install ".[cluster]"' in done.stderr
