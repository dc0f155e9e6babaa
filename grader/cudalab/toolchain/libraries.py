"""Finds the kernels that hand their work to a library's device code. After inlining, only PTX's lines show that."""

import re

from cudalab.toolchain.ptx import functions_of, kernels_of

# Parallel algorithms. The libraries' plain helpers, such as thrust::swap or a group's sync and shfl, do not count.
_ALGORITHMS = re.compile(
    r"/cub/(?:block|warp|agent|device)/"
    r"|/thrust/system/detail/sequential/"
    r"|/cooperative_groups/details/(?:coalesced_)?(?:reduce|scan)\.h$"
)
_FILE = re.compile(r'^\s*\.file\s+(\d+)\s+"([^"]*)"', re.M)


def library_callers(ptx: str) -> set[str]:
    """The mangled names of the kernels that run a library's algorithm, directly or through other functions."""
    files = {number for number, path in _FILE.findall(ptx) if _ALGORITHMS.search(path)}
    if not files:
        return set()
    bodies = functions_of(ptx)
    found = {name for name, body in bodies.items() if files & set(re.findall(r"\.loc\s+(\d+)", body))}
    callees = {
        name: set(re.findall(r"\bcall(?:\.uni)?\s+(?:\([^)]*\),\s*)?([\w$]+)", body)) for name, body in bodies.items()
    }
    while callers := {name for name, called in callees.items() if called & found} - found:
        found |= callers
    return found & kernels_of(ptx)
