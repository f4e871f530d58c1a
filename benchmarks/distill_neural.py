"""What the scheduling solver `neural` loses to the best known scores, by beam width.

    python benchmarks/distill_neural.py REFERENCE.csv [--widths 1 16 104] [--polish ROUNDS] [--weights FILE]

The table has the columns seed and best_known. Each case is a fresh process, with no time limit to speak of.
Exits with 1 if the target at width 104 is missed.
"""

import argparse
import csv
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import heurika
from heurika.analysis.intervals import estimate

WIDTH, TARGET = 104, 20_000  # points a case, with no polish


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--widths", type=int, nargs="+", default=[1, 16, WIDTH])
    parser.add_argument("--polish", type=int, default=0)
    parser.add_argument("--weights", type=lambda path: path and str(Path(path).resolve()), default="")
    arguments = parser.parse_args()
    with arguments.reference.open() as table:
        best = {int(row["seed"]): int(row["best_known"]) for row in csv.DictReader(table)}
    fixed = {"neural_polish": arguments.polish, "neural_weights": arguments.weights}

    print(f"{'width':>6}{'loss':>10}{'+-':>8}{'worst':>10}{'CPU s':>8}{'max MB':>8}")
    losses = {}
    for width in arguments.widths:
        with tempfile.TemporaryDirectory() as folder:
            options = {"seeds": best, "params": fixed | {"neural_width": width}, "time_limit": 600, "jobs": 1}
            results = heurika.run(folder=folder, contest="scheduling", solver="neural", **options).results()
        if failed := [result for result in results if result.score is None]:
            sys.exit(f"Case {failed[0].case} failed: {failed[0].message}")
        lost = [best[int(result.case)] - result.score for result in results]
        losses[width], _, high, _ = estimate(lost)
        seconds, memory = fmean(own.cpu_s for own in results), max(own.memory_mb for own in results)
        print(
            f"{width:6}{losses[width]:10,.0f}{high - losses[width]:8,.0f}{max(lost):10,}{seconds:8.2f}{memory:8.0f}"
        )
    if losses.get(WIDTH, 0) > TARGET:
        sys.exit("Missed the target.")


if __name__ == "__main__":
    main()
