"""Gap closed on ASlib's own folds with feature costs charged, and the CPU seconds of one thread for all folds.

python benchmarks/selection.py [--methods selector,neighbours] [--seed N] [SCENARIO ...]
"""

import os
import time
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from statistics import fmean

from threadpoolctl import threadpool_limits

from heurika.selection.aslib import read_aslib
from heurika.selection.evaluation import METHODS
from heurika.selection.measures import measure
from heurika.selection.replay import replay
from heurika.selection.training import train
from heurika.selection.validation import cross_validate

# The gap that ASlib's published random forest closes. The default was developed on these ten.
PUBLISHED = {
    "SAT12-INDU": 0.42,
    "SAT12-HAND": 0.76,
    "SAT11-RAND": 0.88,
    "ASP-POTASSCO": 0.77,
    "QBF-2011": 0.86,
    "MAXSAT12-PMS": 0.89,
    "CSP-2010": 0.77,
    "MIP-2016": -0.24,
    "CPMP-2015": 0.19,
    "MAXSAT-WPMS-2016": 0.75,
}


def main():
    parser = ArgumentParser()
    parser.add_argument("scenarios", nargs="*", default=list(PUBLISHED))
    parser.add_argument("--methods", default="selector")
    parser.add_argument("--seed", type=int, default=0, help="of the selector's trees")
    given = parser.parse_args()
    methods = METHODS | {"selector": partial(train, seed=given.seed)}
    gaps = {name: [] for name in given.methods.split(",")}
    print("| scenario | method | gap closed | published | PAR10 or score | PS | SAAL | CPU s |")
    for name in given.scenarios:
        scenario = read_aslib(Path(os.environ["HEURIKA_DATA"], "aslib", name))
        for method, closed in gaps.items():
            start = time.process_time()
            mean, ps, saal, _, gap, _ = measure(
                scenario, replay(scenario, cross_validate(scenario, methods[method]))
            )
            closed.append(gap.mean)
            print(
                f"| {name} | {method} | {gap.mean:.3f} ({gap.low:.2f} to {gap.high:.2f}) | {PUBLISHED.get(name, '')} "
                f"| {mean.mean:.5g} | {ps.mean:.1%} | {saal.mean:.2f} | {time.process_time() - start:.1f} |",
                flush=True,
            )
    for method, closed in gaps.items():
        print(f"Mean gap closed by {method}: {fmean(closed):.3f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
