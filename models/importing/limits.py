"""How large a model may be. Each limit is checked before the memory is spent."""

from physics.core.errors import InputError

MAX_BYTES = 10**9  # a model with all its buffers and images
MAX_TRIANGLES = 20_000_000  # every instance counts
MAX_VERTICES = 3 * MAX_TRIANGLES  # what that many triangles can use
MAX_DEPTH = 256  # nodes within nodes
MAX_PARTS = 500_000  # placed nodes and meshes, which cost time even when they are empty
MAX_PIXELS = 8192 * 16384  # one image, which is 512 MiB once decoded
MAX_HEIGHTMAP_PIXELS = 8193**2  # the largest that terrain tools export


def check_limit(amount: int, limit: int, what: str) -> None:
    """Refuses an `amount` of `what` that is over its limit."""
    if amount > limit:
        raise InputError(f"it has {amount:,} {what}, and the limit is {limit:,}")
