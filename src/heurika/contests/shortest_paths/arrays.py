"""Array types and Numba's settings, as all the numerical modules use them."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]

kernel = njit(cache=True, fastmath=True, error_model="numpy")
