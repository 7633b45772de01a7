"""Pareto dominance."""

import numpy as np

from planner.model.base import FloatArray, IndexArray

_TOLERANCE = 1e-9


def find_pareto_front(costs: FloatArray) -> IndexArray:
    """Return the rows of `costs` that no other row matches or betters in every column; of equal rows, the first."""
    is_no_worse = np.ones((len(costs),) * 2, dtype=bool)
    for column in costs.T:
        is_no_worse &= column[:, None] <= column + _TOLERANCE
    return np.flatnonzero(~(is_no_worse & (~is_no_worse.T | np.tri(len(is_no_worse), k=-1, dtype=bool).T)).any(0))
