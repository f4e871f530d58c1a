"""The figures of the shortest-paths contest. Cases run one at a time, and a failed one ends the benchmark.

    python benchmarks/shortest_paths.py peer REFERENCE.csv     bayes against the peer, paired by seed
    python benchmarks/shortest_paths.py least-squares          its mean score on seeds 0-999
    python benchmarks/shortest_paths.py ideas [--seeds 0-99]   what least-squares loses without each idea
    python benchmarks/shortest_paths.py judge                  the time that the built-in judge adds to a case

The table has the columns seed, D, M and kalman_mcmc (the peer's score). Scores are in millions a case, with 95%
intervals. Exits with 1 if a target is missed.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

from heurika.analysis.intervals import estimate
from heurika.contests.shortest_paths.generator import generate
from heurika.contests.shortest_paths.instance import read_input

LEAD = 1.0  # of bayes over the peer
LEAST_SQUARES_MEAN = 973.0
JUDGE_MS = 50
MEMORY_MB = 400

IDEAS = {
    "ls_neighbour_pull": "pull neighbours in a line together",
    "ls_reweight": "weaken that pull where it is violated",
    "ls_guess_m": "strengthen it where M seems to be 1",
    "ls_mean_pull": "pull each line's mean to 5,000",
    "ls_per_edge": "divide a path's equation by its edge count",
    "ls_optimism": "take unseen edges to be short",
    "ls_clamp": "clamp estimates to 1000..9000",
    "ls_warm_start": "start from the last query's fit",
}

Cases = dict[int, dict[str, Any]]


def run(folder: str, solver: str, seeds: str, *more: str) -> Cases:
    words = [
        "--contest",
        "shortest-paths",
        "--solver",
        solver,
        "--seeds",
        seeds,
        "--jobs",
        "1",
        "--json",
        *more,
    ]
    done = subprocess.run(
        [sys.executable, "-m", "heurika", "run", *words], cwd=folder, stdout=subprocess.PIPE
    )
    if done.returncode:
        sys.exit(f"The run of {solver} failed.\n{done.stdout.decode()}")
    return {int(case["case"]): case for case in json.loads(done.stdout)["cases"]}


def millions(scores: Iterable[float], sign: str = "") -> str:
    mean, low, high, _ = estimate([score / 1e6 for score in scores])
    return f"{mean:{sign}.2f} ({low:{sign}.2f} to {high:{sign}.2f})"


def mean_score(cases: Cases) -> float:
    """Prints the run's score and what it used."""
    scores, walls = ([case[key] for case in cases.values()] for key in ("score", "wall_s"))
    memory = max(case["memory_mb"] for case in cases.values())
    print(f"{len(cases)} seeds: {millions(scores)}")
    print(f"wall: median {median(walls):.2f} s, most {max(walls):.2f} s; memory: most {memory:.0f} MB")
    if memory > MEMORY_MB:
        sys.exit(f"Missed the target of {MEMORY_MB} MB.")
    return estimate(scores).mean / 1e6


def against_peer(folder: str, reference: Path) -> bool:
    rows = {int(row["seed"]): row for row in csv.DictReader(reference.read_text().splitlines())}
    cases = run(folder, "bayes", ",".join(map(str, rows)))
    mean_score(cases)
    leads = {seed: cases[seed]["score"] - int(row["kalman_mcmc"]) for seed, row in rows.items()}
    for parts in "12", "1", "2":
        if some := [lead for seed, lead in leads.items() if rows[seed]["M"] in parts]:
            wins = sum(lead > 0 for lead in some)
            print(f"M = {' or '.join(parts)}: lead {millions(some, '+')}, ahead on {wins} of {len(some)}")
    return estimate(list(leads.values())).mean / 1e6 >= LEAD


def ideas(folder: str, seeds: str) -> None:
    whole = run(folder, "least-squares", seeds)
    mean_score(whole)
    print("\n| idea | switched off by | worth |\n|---|---|---|")
    for name, idea in IDEAS.items():
        without = run(folder, "least-squares", seeds, "--param", f"{name}=0")
        worth = millions((whole[seed]["score"] - without[seed]["score"] for seed in whole), "+")
        print(f"| {idea} | `{name}=0` | {worth} |", flush=True)


def judge_ms(folder: str, count: int = 30) -> float:
    """`uniform` under the runner, against the same program reading the judge's lines from a file."""
    text, transcript = generate(0), Path(folder, "transcript.txt")
    transcript.write_text("".join(f"{query.ends}\n{query.shortest}\n" for query in read_input(text).queries))
    program = [sys.executable, "-m", "heurika.contests.shortest_paths.solve", "uniform"]
    alone, reading = [], []
    for _ in range(count):
        with transcript.open() as lines:
            start = time.perf_counter()
            subprocess.run(program, stdin=lines, stdout=subprocess.DEVNULL, check=True)
        middle = time.perf_counter()
        read_input(text)
        alone.append(middle - start)
        reading.append(time.perf_counter() - middle)
    judged = [case["wall_s"] for case in run(folder, "uniform", f"0-{count - 1}").values()]
    talk, before = 1000 * (median(judged) - median(alone)), 1000 * median(reading)
    print(
        f"The judge adds {talk:.1f} ms on the solver's clock, and {before:.1f} ms before it to read the input."
    )
    return talk + before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    figures = parser.add_subparsers(dest="figure", required=True)
    figures.add_parser("peer").add_argument("reference", type=Path)
    figures.add_parser("least-squares").add_argument("--seeds", default="0-999")
    figures.add_parser("ideas").add_argument("--seeds", default="0-99")
    figures.add_parser("judge")
    arguments, met = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as folder:
        match arguments.figure:
            case "peer":
                met = against_peer(folder, arguments.reference)
            case "least-squares":
                met = mean_score(run(folder, "least-squares", arguments.seeds)) >= LEAST_SQUARES_MEAN
            case "ideas":
                ideas(folder, arguments.seeds)
            case "judge":
                met = judge_ms(folder) <= JUDGE_MS
    if not met:
        sys.exit("Missed the target.")


if __name__ == "__main__":
    main()
