"""A launch's shape, and CUDA's limits on it. The emulator does not hold a launch that runs nothing to those."""

import math

from cudalab.emulator import Launch

_MOST_THREADS = 1024
_LARGEST = {"blockDim": [1024, 1024, 64], "gridDim": [2**31 - 1, 65535, 65535]}


def threads_of(launch: Launch) -> int:
    return math.prod(launch.grid) * math.prod(launch.block)


def refusal_of(launch: Launch) -> str:
    """Empty unless its shape is too large."""
    start = f"{launch.kernel} would not start:"
    if (threads := math.prod(launch.block)) > _MOST_THREADS:
        return f"{start} a block has {threads:,} threads, and the limit is {_MOST_THREADS:,}."
    for name, extent in ("blockDim", launch.block), ("gridDim", launch.grid):
        for axis, size, limit in zip("xyz", extent, _LARGEST[name], strict=True):
            if size > limit:
                return f"{start} {name}.{axis} is {size:,}, and the limit is {limit:,}."
    return ""
