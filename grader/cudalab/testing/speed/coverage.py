"""Fails a call that cannot be right at the card's size, where its kernels do not run and only its launches show."""

import math
from collections.abc import Mapping

from cudalab.reports.text import counted
from cudalab.results.failure import Failure
from cudalab.testing.arguments import InOut
from cudalab.testing.outcome import Call
from cudalab.testing.shapes import refusal_of, threads_of
from cudalab.toolchain.ptx import may_be

_LEAST_SHARE = 0.9  # of the problem. The rest may be an edge that something else sees to


def expect_covered(small: Call, large: Call, reaches: Mapping[str, float], bytes_moved: int, growth: float) -> None:
    """`small` ran, was right, and had `bytes_moved` to move. `large` has `growth` times the work, and ran nothing."""
    if not small.launches or _reads_results(small):
        return
    if not large.launches:
        raise _wrong(large, "It launched no kernel.")
    for launch in large.launches:
        if refusal := refusal_of(launch):
            raise _wrong(large, refusal)

    needed = min(input_bytes(small), bytes_moved)
    if needed <= _reach_of(small, reaches) and (reach := _reach_of(large, reaches)) < _LEAST_SHARE * growth * needed:
        launch = max(large.launches, key=threads_of)
        raise _wrong(
            large,
            f"{launch.kernel} has no loop over its input, and runs as {counted(math.prod(launch.grid), 'block')} of "
            f"{counted(math.prod(launch.block), 'thread')}. The call can read at most {reach:,.0f} of the input's "
            f"{growth * needed:,.0f} bytes.",
        )
    if (share := _share_handed_over(small, large)) < _LEAST_SHARE:
        raise _wrong(large, f"The sizes that its kernels were given make up {share:.0%} of the problem.")


def _wrong(large: Call, detail: str) -> Failure:
    hint = "The timed size is larger than any that the other steps try. Is the grid capped, or is a limit passed there?"
    return large.wrong("wrong at the timed size", detail, cause="wrong-when-timed", hint=hint)


def _reads_results(call: Call) -> bool:
    """What a host does after that may depend on values that no kernel has written in the large call."""
    copies = [api.details for api in call.api_calls("copy")]
    downloads = any(copy.get("direction") == "DtoH" or copy.get("host_visible") for copy in copies)
    return downloads or any(launch.host_visible_bytes for launch in call.launches)


def input_bytes(call: Call) -> int:
    """Of its arrays that the device can read."""
    return sum(each.values.nbytes for each in call.arguments.values() if isinstance(each, InOut) and each.on != "host")


def _reach_of(call: Call, reaches: Mapping[str, float]) -> float:
    """The most bytes that its kernels and copies can read."""
    of_a_thread = {
        kernel: max((reach for mangled, reach in reaches.items() if may_be(kernel, mangled)), default=math.inf)
        for kernel in {launch.kernel for launch in call.launches}
    }
    loaded = sum(threads * of_a_thread[launch.kernel] for launch in call.launches if (threads := threads_of(launch)))
    return loaded + sum(api.details.get("bytes", 0) for api in call.api_calls("copy"))


def _share_handed_over(small: Call, large: Call) -> float:
    """Judged by the kernels that took the function's own sizes, in their order, at the small size. Else it is 1."""
    names = [name for name, value in small.arguments.items() if type(value) is int]
    sizes, whole = [small.arguments[name] for name in names], math.prod(large.arguments[name] for name in names)
    places = {
        (launch.kernel, start)
        for launch in small.launches
        for start in range(len(launch.parameters))
        if launch.parameters[start : start + len(sizes)] == sizes
    }
    if not (places and whole) or {each.kernel for each in large.launches} - {each.kernel for each in small.launches}:
        return 1
    handed = sum(
        math.prod(launch.parameters[start : start + len(sizes)])
        for kernel, start in places
        for launch in large.launches
        if launch.kernel == kernel
    )
    return float(handed / whole)
