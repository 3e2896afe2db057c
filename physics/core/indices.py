"""Indexing in kernels."""

import numpy as np

from physics.core.kernel import kernel


@kernel
def unsigned_index(index: int) -> np.uint64:
    """An index that is known not to be negative, which spares the check for counting backward."""
    return np.uint64(index)
