"""What a lab's tests use. docs/lab-tests.md is its manual."""

from cudalab.base.health import expect_not_killed
from cudalab.results.failure import Failure, WaitsFor
from cudalab.testing.arguments import In, InOut, Out
from cudalab.testing.compare import expect_array
from cudalab.testing.outcome import Call, Run
from cudalab.testing.speed import Workload

__all__ = ["Call", "Failure", "In", "InOut", "Out", "Run", "WaitsFor", "Workload", "expect_array", "expect_not_killed"]
