"""Makes a program of a solver that is a function. Its arguments are MODULE:NAME and the parameters."""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module

if __name__ == "__main__":
    module, _, name = sys.argv[1].partition(":")
    with redirect_stdout(sys.stderr):
        answer = getattr(import_module(module), name)(sys.stdin.read(), **json.loads(sys.argv[2]))
    print(str(answer).rstrip("\n"))
