"""What the exported `beam` loses to the best known scores, beside what the best peer loses.

    python benchmarks/export_solver.py REFERENCE.csv JUDGE_PYTHON

The table is that of scheduling.py. JUDGE_PYTHON is an interpreter with the judge's libraries. The file goes
through the compile step, is copied with new file times, and runs one case at a time within 2 s. A failed case
scores 0. Exits with 1 if it loses more than the peer.
"""

import argparse
import csv
import os
import shlex
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import heurika
from heurika.export.presets import ATCODER
from heurika.export.python.installing import install


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reference", type=Path)
    parser.add_argument("python", type=os.path.abspath)
    arguments = parser.parse_args()
    rows = {int(row["seed"]): row for row in csv.DictReader(arguments.reference.read_text().splitlines())}

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "Main.py")
        options = {"contest": "scheduling", "folder": folder}
        exported = heurika.export_solver(file, solver="beam", python=arguments.python, **options)
        program = install(file, arguments.python, ATCODER, missing=["heurika"], hidden=[])
        options |= {"folder": program.folder, "command": shlex.join(program.words)}
        load = os.getloadavg()[0]
        results = heurika.run(seeds=rows, jobs=1, **options).results()

    losses, peer_losses = [], []
    for result in results:
        row, score = rows[int(result.case)], result.score or 0
        best = max(int(row["best_known"]), score)
        losses.append(best - score)
        peer_losses.append(best - int(row["lagrangian_beam"]))
    print(f"size          {exported.size:,} bytes")
    print(f"compile step  {program.compile_s:.1f} s")
    print(f"cases         {len(results)}, {sum(result.status != 'ok' for result in results)} failed")
    print(f"loss a case   {fmean(losses):,.1f}, the peer {fmean(peer_losses):,.1f}")
    print(f"at the best   {losses.count(0)}, the peer {peer_losses.count(0)}")
    print(f"slowest case  {max(result.wall_s for result in results):.3f} s")
    print(f"CPU share     {fmean(result.cpu_s / result.wall_s for result in results):.0%}")
    print(f"load          {load:.1f} before, {os.getloadavg()[0]:.1f} after")
    if fmean(losses) > fmean(peer_losses):
        sys.exit("Missed the target: the file loses more than the peer.")


if __name__ == "__main__":
    main()
