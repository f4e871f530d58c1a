"""The DIMACS reader's speed and memory, beside python-sat's: python benchmarks/sat_reader.py

Each reading is in a fresh process. Time is CPU time, and memory is the growth of the peak, after the imports.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from heurika.running.system import memory_mb

MB = 120
PEER_MB = 10  # it needs many times the file's size
SHAPES = {"3-SAT, 1,000,000 variables": (1_000_000, 3), "2-SAT, 9 variables": (9, 2)}


def write(path, variables, length, megabytes):
    random = np.random.default_rng(0)
    clauses = random.integers(1, variables + 1, (200_000, length)) * random.choice((-1, 1), (200_000, length))
    block = "".join(" ".join(map(str, clause)) + " 0\n" for clause in clauses.tolist())
    copies = max(1, round(megabytes * 1e6 / len(block)))
    with open(path, "w") as file:
        file.write(f"p cnf {variables} {copies * len(clauses)}\n")
        file.writelines([block] * copies)


def peak():
    return memory_mb(os.getpid())[1] * 2**20


def read(reader, path):
    if reader == "heurika":
        from heurika.contests.sat.dimacs import parse_formula, read_formula

        parse_formula("p cnf 0 0")
    else:
        from pysat.formula import CNF

        def read_formula(path):
            return CNF(from_file=path)

    size, before, start = Path(path).stat().st_size, peak(), time.process_time()
    read_formula(path)
    speed = size / 1e6 / (time.process_time() - start)
    print(f"{size / 1e6:.0f} MB | {speed:.0f} MB/s | {(peak() - before) / size:.2f} | {peak() / size:.2f} |")


def main():
    print("| formula | reader | file | speed | memory / file | with the interpreter |")
    with tempfile.TemporaryDirectory() as folder:
        for name, shape in SHAPES.items():
            for reader, megabytes in (("heurika", MB), ("python-sat", PEER_MB)):
                write(f"{folder}/large.cnf", *shape, megabytes)
                print(f"| {name} | {reader} | ", end="", flush=True)
                subprocess.run([sys.executable, __file__, reader, f"{folder}/large.cnf"], check=True)


if __name__ == "__main__":
    read(*sys.argv[1:]) if sys.argv[1:] else main()
