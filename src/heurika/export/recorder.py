"""`python recorder.py FILE COMMAND...` runs the command, and keeps in FILE what it is sent."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO


def forward(pipe: IO[bytes], record: str) -> None:
    with suppress(BrokenPipeError), pipe, open(record, "wb", buffering=0) as file:
        while chunk := os.read(0, 1 << 16):
            file.write(chunk)
            pipe.write(chunk)


if __name__ == "__main__":
    solver = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, bufsize=0)
    threading.Thread(target=forward, args=(solver.stdin, sys.argv[1]), daemon=True).start()
    sys.exit(solver.wait())
