import numpy as np
import pytest

from heurika.selection.scenario import Step, make_scenario


@pytest.fixture(scope="session")
def sized():
    """Makes a scenario in which `exact` solves the cases with N < 40, and `greedy` the rest, in 40 to 80 s of 100.

    The step `size` gives N. `probe` requires it, takes 15 s, and gives only noise.
    """

    def make(cases=120, seed=0, **changes):
        random = np.random.default_rng(seed)
        sizes, seconds = random.integers(10, 100, cases), random.uniform(40, 80, cases)
        fields = {
            "cases": [f"case {number}" for number in range(cases)],
            "solvers": ["exact", "greedy"],
            "results": np.where(np.transpose([sizes < 40, sizes >= 40]), seconds[:, None], np.inf),
            "cutoff": 100,
            "features": ["N", "noise"],
            "values": np.transpose([sizes, random.random(cases)]),
            "steps": [Step("probe", ("noise",), ("size",)), Step("size", ("N",))],
            "step_seconds": [15, 0.5],
        }
        return make_scenario(**fields | changes)

    return make
