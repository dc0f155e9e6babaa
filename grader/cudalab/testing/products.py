"""Problems for the labs that set c, of m × n floats, to the product of a, of m × k, and b, of k × n."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cudalab.testing.arguments import Array, In, Out
from cudalab.testing.outcome import Call
from cudalab.testing.speed import Workload

Problem = tuple[dict[str, Any], Callable[[Call], None]]  # a call's arguments, and a check of its result


def exact_product(rng: np.random.Generator, m: int, n: int, k: int, dtype: DTypeLike = np.float32) -> Problem:
    """In each product, one factor has as many bits as leave every sum exact: more than a narrower type would keep."""
    largest = 2**24 // k if dtype == np.float32 else min(2**22 // k, 2**11)
    limits = np.where(np.arange(k) % 2, [[largest], [1]], [[1], [largest]]).astype(np.float32)
    a = np.rint((2 * rng.random((m, k), np.float32) - 1) * limits[0])
    b = np.rint((2 * rng.random((k, n), np.float32) - 1) * limits[1, :, None])
    probe = rng.integers(1, 2**14, (n, 2)).astype(np.float64)

    def check(call: Call) -> None:
        # Freivalds's test, which is exact on whole numbers, spares the host a large multiplication.
        with np.errstate(invalid="ignore"):
            if call.failure or not np.array_equal(call["c"] @ probe, a @ (b @ probe)):
                call.expect("c", a @ b)

    return _arguments(a.astype(dtype), b.astype(dtype)), check


def timed_product(
    function: str, rng: np.random.Generator, m: int, n: int, k: int, dtype: DTypeLike = np.float32
) -> Workload:
    arguments, check = exact_product(rng, m, n, k, dtype)

    def on_cpu() -> dict[str, Array]:
        return {"c": np.matmul(arguments["a"].values, arguments["b"].values, dtype=np.float32)}

    return Workload(function, arguments, check, flops=2 * m * n * k, on_cpu=on_cpu, tolerance=0)


def skewed_product(rng: np.random.Generator, m: int, n: int, k: int, dtype: DTypeLike = np.float32) -> Problem:
    """In any order, a sum of k products loses at most k + 1 roundings of the sum of their magnitudes."""
    spread, rounding = (3, 2.0**-24) if dtype == np.float32 else (1.5, 2.0**-22)  # tensor cores truncate
    a, b = ((rng.lognormal(0, spread, shape) * rng.choice([-1, 1], shape)).astype(dtype) for shape in [(m, k), (k, n)])
    wide = a.astype(np.float64)
    tolerance = (k + 1) * rounding * (np.abs(wide) @ np.abs(b))
    return _arguments(a, b), lambda call: call.expect("c", wide @ b, atol=tolerance)


def _arguments(a: Array, b: Array) -> dict[str, Any]:
    (m, k), n = a.shape, b.shape[1]
    return {"a": In(a), "b": In(b), "c": Out((m, n), np.float32), "m": m, "n": n, "k": k}
