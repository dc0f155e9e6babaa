"""Recognises a call whose pattern of accesses may be worse at the card's size, and so must run at a larger one.

With a grid that does not grow, each thread's run of neighbouring elements lengthens, and the lanes move apart.
"""

from cudalab.testing.outcome import Call
from cudalab.testing.shapes import threads_of

_FACTORS = 16, 8, 4
_SCATTERED = 1.5  # sectors for each that the bytes would fill
# Of the larger run, so that a check stays within seconds, and within Gradescope's memory.
_MOST_INSTRUCTIONS = 40_000_000
_MOST_BYTES = 100 << 20


def enlargement(small: Call, large: Call, bytes_moved: int, growth: float) -> int:
    """By how much to multiply the size, or 0. `small` ran, and `large` has `growth` times the work."""
    sectors = small.counter("global_load_sectors") + small.counter("global_store_sectors")
    threads, most_threads = (sum(map(threads_of, call.launches)) for call in (small, large))
    if sectors <= _SCATTERED * small.counter("global_ideal_sectors") or 2 * most_threads > growth * threads:
        return 0
    most = min(growth, _MOST_INSTRUCTIONS / small.counter("instructions"), _MOST_BYTES / max(bytes_moved, 1))
    return next((factor for factor in _FACTORS if factor <= most), 0)
