"""Real schedulers and workers, on loopback alone."""

import json
import os
import subprocess
import sys

import psutil
import pytest

HEURIKA = [sys.executable, "-P", "-m", "heurika"]
DASK = [sys.executable, "-P", "-m", "dask"]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, path, eventually):
        self.path, self._eventually = path, eventually
        self.processes, self.address = [], None

    def start(self, *options):
        self.scheduler = self._spawn(*HEURIKA, "cluster", "start", "--port", "0", *options)
        self.address = self._eventually(lambda: self.log(self.scheduler).partition("\n")[0])
        return self

    def start_plain(self):
        """A scheduler that cannot even import heurika."""
        file = self.path / "scheduler.json"
        options = ["--port", "0", "--scheduler-file", file, *ON_LOOPBACK]
        self.scheduler = self._spawn(*DASK, "scheduler", *options, prelude="sys.modules['heurika'] = None")
        self.address = json.loads(self._eventually(lambda: file.exists() and file.read_text()))["address"]
        return self

    def join(self, name, *options, **machine):
        return self._spawn(*HEURIKA, "cluster", "join", self.address, "--name", name, *options, **machine)

    def join_plain(self, name, *options, **machine):
        options = ["--name", name, "--nthreads", "2", *ON_LOOPBACK, *options]
        worker = self._spawn(*DASK, "worker", self.address, *options, **machine)
        self._eventually(lambda: "Registered to" in self.log(worker))
        return worker

    def log(self, process):
        return (self.path / f"{self.processes.index(process)}.log").read_text()

    def cache(self, machine):
        return self.path / machine / "heurika"

    def kill(self, process):
        """As a machine goes: the cases first, which must not be taken for crashes."""
        for member in reversed([process, *process.children(recursive=True)]):
            try:
                member.kill()
            except psutil.NoSuchProcess:
                continue
        process.wait()

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                self.kill(process)

    def _spawn(self, *words, machine="machine", prelude=""):
        """`prelude` is Python that runs first, to make the process unlike this machine."""
        home = self.path / machine
        home.mkdir(exist_ok=True)
        if prelude:
            module = words[3]
            script = f"import runpy, sys\n{prelude}\nrunpy.run_module({module!r}, run_name='__main__')"
            words = (*words[:2], "-c", script, *words[4:])
        environment = {**os.environ, "XDG_CACHE_HOME": str(home), "TMPDIR": str(home), "MACHINE": machine}
        with open(self.path / f"{len(self.processes)}.log", "w") as log:
            process = psutil.Popen(
                [*map(str, words)], cwd=home, env=environment, stdout=log, stderr=subprocess.STDOUT
            )
        self.processes.append(process)
        return process


@pytest.fixture
def cluster(tmp_path_factory, eventually, monkeypatch):
    made = Cluster(tmp_path_factory.mktemp("cluster"), eventually)
    monkeypatch.setenv("HEURIKA_CLUSTER_KEY", str(made.path / "keys" / "cluster.pem"))
    yield made
    made.close()


@pytest.fixture(scope="module")
def plain(tmp_path_factory, eventually):
    """Dask's own scheduler, and its own worker of two threads under a nanny."""
    made = Cluster(tmp_path_factory.mktemp("plain"), eventually)
    try:
        made.start_plain().join_plain("plain")
        yield made
    finally:
        made.close()


@pytest.fixture
def read_until():
    def read(process, words):
        assert any(words in line for line in process.stderr), f"it never said {words!r}"

    return read
