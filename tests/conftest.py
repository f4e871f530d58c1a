import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

HEURIKA = [sys.executable, "-P", "-m", "heurika"]


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("HEURIKA_DATA", "/nonexistent"))
    if not folder.is_dir():
        pytest.skip("HEURIKA_DATA does not name the folder of real data")
    return folder


class Folder:
    """A user's folder, driven through the real command line."""

    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        if path.read_bytes().startswith(b"#!"):
            path.chmod(0o755)
        return path

    def configure(self, solver, problem="", rest="", objective="max"):
        """A project whose solver is the given Python source."""
        self.write("main.py", solver)
        command = 'command = "{python} -S main.py {seed}"'
        self.write(
            "heurika.toml", f'[problem]\nobjective = "{objective}"\n{problem}\n[solver]\n{command}\n{rest}'
        )

    def call(self, *words, status=0, **options):
        done = subprocess.run(
            [*HEURIKA, *map(str, words)], cwd=self.path, capture_output=True, text=True, **options
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *words, status=0):
        return json.loads(self.call(*words, "--json", status=status).stdout)

    def cases(self, *words, status=0):
        return self.json("run", *words, status=status)["cases"]

    def refusal(self, *words):
        message = self.call(*words, status=2).stderr
        assert "Traceback" not in message
        return message

    def start(self, *words):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [*HEURIKA, *map(str, words)], cwd=self.path, start_new_session=True, **streams
        )


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "my $project")


@pytest.fixture(scope="session")
def eventually():
    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.02)
        return value

    return wait
