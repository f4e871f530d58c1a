"""How long the report takes to write and to open, beside Plotly's own `write_html` of the same scores.

    python benchmarks/report.py [--runs 50] [--cases 10000] [--repeats 5]

The store is synthetic: each case has two features, and each result a score, a time and a column.
"""

import argparse
import os
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import plotly.graph_objects as go
from playwright.sync_api import Browser, sync_playwright

from heurika.problem import Problem, Solver
from heurika.report.page import write_report
from heurika.running.job import Bundle, Setup
from heurika.store.database import Store
from heurika.store.rows import Case, Result

SCREEN, WHOLE_PAGE = 1080, 4000  # pixels high

# The report draws the plots in sight first, and each is busy until it is drawn.
REPORT_READY = """() => ![...document.querySelectorAll('[aria-busy]')].some(
    (node) => node.offsetHeight && node.getBoundingClientRect().top < innerHeight)"""
PLOTLY_READY = "() => document.querySelector('.legendtext')"
AFTER_PAINT = (
    "() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)


def fill_store(root: Path, runs: int, count: int) -> None:
    rng = random.Random(0)
    problem = Problem("max", "relative", time_limit=2.0, features=("N", "M"))
    setup = Setup(problem, Bundle(str(root)), "main", Solver(("solver",)), Bundle(str(root))).to_json()
    sizes = [(rng.randint(20, 500), rng.randint(1, 40)) for _ in range(count)]
    with Store(root / ".heurika") as store:
        cases = [
            Case(f"{seed:04}", store.blobs.put(f"{n} {m}\n{seed}\n".encode()), seed)
            for seed, (n, m) in enumerate(sizes)
        ]
        for version in range(runs):
            run = store.add_run(f"v{version}", setup=setup, params={})
            store.add_cases(run, cases)
            results = []
            for case, (n, m) in zip(cases, sizes, strict=True):
                score = round(1e5 * n * m**0.2 * rng.gauss(1 + version / 1000, 0.02))
                outcome = ("ok", score) if rng.random() > 0.001 else ("crash", None)
                usage = (rng.uniform(1.8, 1.95), 1.8, 40.0, "", {"steps": rng.randrange(10**7)})
                key = (run.id, case.name, 0, 0, case.digest, "main", {})
                results.append((Result(*key, *outcome, *usage, False, "bench"), None))
            store.add_results(results)


def write_plain_plotly(root: Path, path: Path) -> None:
    """One plot of every score, by the WebGL trace that Plotly advises for many points."""
    figure = go.Figure()
    with Store.open(root) as store:
        for run in store.runs():
            figure.add_scattergl(y=[score for *_, score in store.scores(run)], name=run.name, mode="markers")
    figure.write_html(path)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds_to_open(browser: Browser, path: Path, ready: str, height: int) -> float:
    """From the start of navigation until all that is in sight has been painted, with nothing cached."""
    with browser.new_context(viewport={"width": 1920, "height": height}) as context:
        page = context.new_page()
        page.goto(path.as_uri(), timeout=300_000)
        page.wait_for_function(ready, timeout=300_000)
        return float(page.evaluate(AFTER_PAINT)) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    def show(label: str, measure: Callable[[], float]) -> None:
        times = [measure() for _ in range(options.repeats)]
        print(
            f"{label:<32} {statistics.median(times):6.2f} s  ({min(times):.2f} to {max(times):.2f})",
            flush=True,
        )

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        root = Path(folder)
        report, plain = root / "report.html", root / "plain.html"
        fill_store(root, options.runs, options.cases)
        print(f"{options.runs} runs of {options.cases:,} cases; medians of {options.repeats}")
        show("report: write", lambda: seconds_of(lambda: write_report(report, folder=root)))
        show("write_html: write", lambda: seconds_of(lambda: write_plain_plotly(root, plain)))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        show("report: open", lambda: seconds_to_open(browser, report, REPORT_READY, SCREEN))
        show(
            "report: open, all plots at once",
            lambda: seconds_to_open(browser, report, REPORT_READY, WHOLE_PAGE),
        )
        show("write_html: open", lambda: seconds_to_open(browser, plain, PLOTLY_READY, SCREEN))
        print(f"report {report.stat().st_size / 1e6:.1f} MB, write_html {plain.stat().st_size / 1e6:.1f} MB")
        print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
