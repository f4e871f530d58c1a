"""The study's four ways to turn run times into what a network should say of each solver."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from heurika.contests.sat.formula import Array

LABELS = ("general binary", "general continuous", "adaptive binary", "adaptive continuous")


def labels_of(times: Array, cutoff: float, label: str) -> Array:
    """From the training cases' times, [cases, solvers], which are infinite where a solver failed."""
    reach, scale = label.split()
    cutoffs = np.full(times.shape[1], cutoff)
    if reach == "adaptive":
        cutoffs = np.array([adaptive_cutoff(own, cutoff) for own in times.T])
    return (times <= cutoffs) * 1.0 if scale == "binary" else np.maximum(1 - times / cutoffs, 0)


def adaptive_cutoff(times: Array, cutoff: float) -> float:
    """Midway between the two clusters that Ward's linkage finds. A failure counts as the cutoff."""
    ordered = np.sort(np.minimum(times, cutoff))
    if ordered[0] == ordered[-1]:
        return cutoff
    clusters = fcluster(linkage(ordered[:, None], "ward"), 2, "maxclust")
    first_slow = int(np.argmax(clusters != clusters[0]))
    return float(ordered[first_slow - 1] + ordered[first_slow]) / 2 if first_slow else cutoff
