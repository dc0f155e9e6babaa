"""What `cudalab bench` measures."""

from dataclasses import dataclass


@dataclass
class Rung:
    name: str  # baseline, reference, tuned or library
    milliseconds: float
    noise: float
    samples: list[float]
    gb_per_second: float | None
    gflops: float | None
    speed_over_library: float | None


@dataclass
class Ladder:
    lab: str
    workload: str  # such as "n = 1000"
    library: str | None
    rungs: list[Rung]
