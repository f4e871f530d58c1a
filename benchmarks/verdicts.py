"""How often equal solvers get a verdict, by simulation, and how soon a real difference does."""

import numpy as np

from heurika.analysis.intervals import verdict_of
from heurika.analysis.sequential import SequentialTest

TRIALS = 4000
NOISES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "Cauchy": lambda rng, n: rng.standard_cauchy(size=n),
    "log-normal, sigma 3": lambda rng, n: rng.lognormal(0, 3, size=n),
    "0 or 1": lambda rng, n: rng.integers(0, 2, size=n).astype(float),
    "5% failures": lambda rng, n: np.where(rng.random(n) < 0.05, 0, 1e6 + rng.normal(size=n)),
}


def cases_to_decide(gains):
    test = SequentialTest()
    for count, gain in enumerate(gains, 1):
        test.add(gain)
        if test.verdict != "undecided":
            return count
    return None


def main():
    rng = np.random.default_rng(0)
    print("| scores | compare, 8 cases | 30 | 200 | --against, a look after each of 1,000 |")
    for name, draw in NOISES.items():

        def gains(count, draw=draw):
            return (draw(rng, count) - draw(rng, count)).tolist()

        rates = [np.mean([verdict_of(gains(n)) != "undecided" for _ in range(TRIALS)]) for n in (8, 30, 200)]
        rates.append(np.mean([cases_to_decide(gains(1000)) is not None for _ in range(TRIALS)]))
        print(f"| {name} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True)
    for shift in (1, 0.3, 0.1):
        counts = [cases_to_decide(rng.normal(shift, size=10_000).tolist()) or 10_000 for _ in range(200)]
        print(
            f"A gain of {shift} standard deviations: --against decides after {np.median(counts):.0f} cases (median)"
        )


if __name__ == "__main__":
    main()
