"""The arrays that the solver works on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Tables(NamedTuple):
    groups: Any  # rows of Chassis
    wheels: Any  # rows of WheelRecord, each group's together
    surfaces: Any  # rows of Surface
    eventful: NDArray[np.int64]  # the groups that have something to tell Python
