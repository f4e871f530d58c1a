"""Writes the corpus of the SAT benchmarks: python benchmarks/sat_corpus.py FOLDER

The real formulas come from $HEURIKA_DATA/cnf. The run times that were measured on the corpus are put beside
it, so `heurika sat study FOLDER` can follow at once; `heurika sat measure FOLDER` measures them afresh.
"""

import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

from heurika.contests.sat.dimacs import read_formula
from heurika.contests.sat.families import family_of, generate

GENERATED = 830
TIMES = Path(__file__).with_name("sat_times.json")
MOST_OF_A_SET = {
    "uf225": 12,
    "uf250": 12,
    "uuf200": 12,
    "uuf250": 3,
    "par32": 2,
}  # alike, and slow to measure
# A real formula joins the generated family that it resembles, so that holding one out holds out both.
FAMILIES = {
    "uniform": r"u+f|unif|f600|BMS|jnh|aim",
    "colouring": r"flat|sw|g125",
    "pigeons": r"hole",
    "parity": r"dubois|pret|par",
    "factoring": r"prime|sqrt",
    "miter": r"add64|bf|ssa",
    "latin": r"qg|sudoku|ais",
    "inference": r"ii",
    "planning": r"\dblocks|bw_|logistics|hanoi|e.ddr",
    "hardware": r"",
}


def real_formulas(folder):
    seen, counts = set(), Counter()
    for path in sorted(folder.rglob("*.cnf*"), key=lambda path: (path.name, path)):
        name, text = path.name.partition(".cnf")[0], read_formula(path).text()
        kind = name.partition("-")[0]
        if text not in seen and name not in seen and counts[kind] < MOST_OF_A_SET.get(kind, 100):
            seen |= {text, name}
            counts[kind] += 1
            yield next(family for family, start in FAMILIES.items() if re.match(start, name)), name, text


def main(folder):
    formulas = folder / "formulas"
    formulas.mkdir(parents=True, exist_ok=True)
    for seed in range(GENERATED):
        (formulas / f"{family_of(seed)}.{seed:04}.cnf").write_text(generate(seed))
    for family, name, text in real_formulas(Path(os.environ["HEURIKA_DATA"], "cnf")):
        (formulas / f"{family}.{name}.cnf").write_text(text)
    if not (folder / "times.json").exists():
        shutil.copy(TIMES, folder / "times.json")
    print(f"{len(list(formulas.iterdir()))} formulas in {formulas}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
