import numpy as np
import pytest

from cudalab.testing import Failure, expect_array

POISON = 0xCDCDCDCD


def failure_of(got, want, **options):
    with pytest.raises(Failure) as caught:
        expect_array("c", got, want, **options)
    return caught.value


@pytest.mark.parametrize(
    ("unwritten", "cause", "says"),
    [
        (slice(None), "nothing-written", "Nothing was written to c."),
        (slice(768, None), "partly-written", "c[768] was never written. The last 232 of 1000 were never written."),
        (slice(5), "partly-written", "The first 5 of 1000"),
        (slice(1, None, 2), "partly-written", "one in every 2 (500 in all)"),
        (slice(7, 8), "partly-written", "Only c[7]"),
    ],
)
def test_poison_tells_the_pattern_of_what_was_never_written(unwritten, cause, says):
    want = np.arange(1000, dtype=np.uint32)
    got = want.copy()
    got[unwritten] = POISON
    failure = failure_of(got, want, poison_byte=0xCD)
    assert failure.cause == cause
    assert says in failure.detail


def test_a_wrong_element_is_named_by_row_and_column():
    failure = failure_of([[1, 2], [3, 5]], [[1, 2], [3, 4]], case="n = 2")
    assert str(failure) == "wrong result, with n = 2\nc[1][1] is 5, and should be 4. The others are right."


def test_tolerance_admits_rounding_but_not_nan_or_zero():
    expect_array("c", [1.0000001, np.nan, np.inf], [1.0, np.nan, np.inf], rtol=1e-6)
    assert "is nan" in failure_of([np.nan], [1.0], atol=1e9).detail
    assert "is 0.0" in failure_of([0.0], [1e-20], rtol=1e-3).detail


def test_shapes_do_not_broadcast():
    assert failure_of([1], [1, 1]).cause == "wrong-size"
