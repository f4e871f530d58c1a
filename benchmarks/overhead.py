"""What the runner adds to a trivial case, beside a bare shell loop; start-up; and a very large run.

CPU time is user plus system, of the whole process tree, and includes heurika's start and closing table.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HEURIKA = str(Path(sys.executable).with_name("heurika"))
SOLVER = (
    r"#include <stdio.h>"
    '\nint main() { int n; scanf("%d", &n); printf("%d\\n", n); fprintf(stderr, "Score = %d\\n", n + 1); }'
)
LOOP = 'for path in in/*; do name=${path#in/}; ./solver < "$path" > "out/$name" 2> "err/$name"; done'


def measure(words, folder):
    """CPU seconds, wall seconds, and the peak memory in MB of the largest process."""
    started = time.perf_counter()
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024


def make_project(folder, cases):
    (folder / "in").mkdir()
    for case in range(cases):
        (folder / f"in/{case:04}.txt").write_text(f"{case}\n")
    subprocess.run(
        ["gcc", "-O2", "-w", "-xc", "-", "-o", folder / "solver"], input=SOLVER, text=True, check=True
    )
    (folder / "heurika.toml").write_text(
        '[problem]\nobjective = "max"\ntime_limit = 2\ninputs = "in"\n[solver]\ncommand = "./solver"\n'
    )


def one_round(folder):
    for name in ("out", "err"):
        (folder / name).mkdir()
    loop = measure(["bash", "-c", LOOP], folder)
    first, second = (measure([HEURIKA, "run", "--jobs", "1"], folder) for _ in range(2))
    for name in ("out", "err", ".heurika"):
        (folder / name).rename(
            tempfile.mkdtemp(dir=folder)
        )  # deleting now would slow the next round's writes
    return loop, first, second


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[1000, 100_000])
    options = parser.parse_args()
    print(f"--help: {statistics.median(measure([HEURIKA, '--help'], '.')[1] for _ in range(11)):.3f} s")
    print("| cases | shell loop, ms a case | first run | ratio | next run | ratio | peak MB |")
    for cases in options.cases:
        folder = Path(tempfile.mkdtemp())
        make_project(folder, cases)
        rounds = [one_round(folder) for _ in range(7 if cases <= 10_000 else 1)]
        loop, first, second = (
            1000 * statistics.median(run[0] for run in runs) / cases for runs in zip(*rounds, strict=True)
        )
        peak = max(run[2] for runs in rounds for run in runs[1:])
        costs = " | ".join(f"{cost:.3f} | {cost / loop:.2f}" for cost in (first, second))
        print(f"| {cases:,} | {loop:.3f} | {costs} | {peak:.0f} |", flush=True)
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
