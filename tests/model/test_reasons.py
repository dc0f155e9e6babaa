"""Takes a few variants from their source to a time, and to the line and the reason of their lost points."""

from pathlib import Path

import agreement
import count
import pytest
from variants import REFERENCE

from cudalab.curriculum.labs import find_lab
from cudalab.testing.speed.modelling import on_modelled_card, timing_of
from cudalab.testing.speed.slowness import reasons_for

# For each variant: a part of the line to blame, and of the reason.
CASES = {
    "vector-add": {
        "baseline": ("vecAdd<<<", "4,194,304 blocks of 16 threads"),
        "stride-by-device-2-256": ("vecAdd<<<", "holds 512 threads at once, since the grid has no more"),
        "run-a-thread-8": ("c[i] = a[i] + b[i]", "touches 32 sectors of 32 bytes, where 4 would"),
        "pieces-1048576": ("vecAdd<<<", "launched 64 times, where the reference has 1"),
        "cleared-first": ("cudaMemset(c", "Setting 268 MB with 1 memset"),
    },
    "transpose": {"banks_without_padding": ("tile[x][y]", "bank conflicts: shared memory needs 32 passes")},
    "scan": {"sweeps": ("sums[at] += sums[at - gap]", "a long chain of steps")},
    "reduction": {
        "baseline": ("sumOneBlock<<<", "1 block of 1,024 threads"),
        "atomic-a-thread-4096": ("atomicAdd(sum, mine)", "1,048,576 atomic operations in global memory. 100%"),
    },
}


@pytest.mark.parametrize("lab", CASES)
def test_a_slow_variant_is_timed_as_recorded_and_explained(lab):
    recorded = agreement.modelled_ms()
    with count.emulated(find_lab(lab), [REFERENCE, *CASES[lab]]) as (student, plans):
        session = on_modelled_card(student).session()
        timings = {name: timing_of(plan, session.device) for name, plan in plans.items()}
        # Other versions of nvcc make slightly different code.
        for name, timing in timings.items():
            assert timing.milliseconds == pytest.approx(recorded[lab, name], rel=0.1), name
        for name, (code, words) in CASES[lab].items():
            (reason,) = reasons_for(timings[name], timings[REFERENCE], session)
            (place,) = reason.locations
            assert code in Path(place.file).read_text().splitlines()[place.line - 1], name
            assert words in reason.text
