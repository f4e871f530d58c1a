"""Reads from the rewards of several designs how an environment's slots depend on each other."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from heurika.analysis.intervals import Estimate, estimate
from heurika.policies.settings import DESIGNS

CHECKING = ("executor", "matching")  # these keep actions feasible, but no slot knows another's choice
COORDINATING = ("partial", "autoregressive", "joint")


class Finding(NamedTuple):
    dependence: (
        str  # "shared information", "feasibility", "strategy", "feasibility and strategy" or "undecided"
    )
    fits: str  # the simplest design that is about as good as the best
    reasons: Sequence[str]


def find_dependence(
    rewards: Mapping[str, Sequence[float]], negligible: float, *, has_clashes: bool
) -> Finding:
    """`rewards` has the same seeds for each design. `has_clashes`: whether an intent was ever infeasible."""
    means = {design: fmean(own) for design, own in rewards.items()}
    fits = next(
        design for design in DESIGNS if design in means and means[design] >= max(means.values()) - negligible
    )

    def best_of(*designs: str) -> str | None:
        return max((design for design in designs if design in means), key=means.__getitem__, default=None)

    independent = best_of("parallel", *CHECKING) if not has_clashes or best_of(*CHECKING) else None
    tests = {"feasibility": (best_of(*CHECKING), best_of("parallel"))} if has_clashes else {}
    tests["strategy"] = (best_of(*COORDINATING), independent)
    found, reasons, is_open = [], [] if has_clashes else ["No intent was infeasible."], False
    for kind, (richer, plainer) in tests.items():
        if richer is None or plainer is None:
            needed = "parallel and executor" if kind == "feasibility" else "executor and autoregressive"
            reasons.append(f"To test for {kind}, compare {needed}.")
            is_open = True
            continue
        gain = estimate([new - old for new, old in zip(rewards[richer], rewards[plainer], strict=True)])
        if gain.mean <= negligible and gain.cases > 1:
            reasons.append(f"{richer} gains little or nothing over {plainer}: {_shown(gain)}.")
        elif gain.low > 0:
            found.append(kind)
            reasons.append(f"{richer} beats {plainer}: {_shown(gain)}.")
        else:
            reasons.append(f"{richer} may beat {plainer}: {_shown(gain)}. More --seeds would tell.")
            is_open = True
    return Finding(" and ".join(found) or ("undecided" if is_open else "shared information"), fits, reasons)


def _shown(gain: Estimate) -> str:
    return f"{gain.mean:+.3g}" + (f" [{gain.low:+.3g}, {gain.high:+.3g}]" if gain.cases > 1 else "")
