"""A timed step's figures, and its plot."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# Each is a pair of keys in a measurement: PREFIX + "milliseconds" and, if it was measured, PREFIX + "samples".
_NAMES = {"": "Yours", "reference_": "Reference", "baseline_": "Naive", "cpu_": "CPU"}
_FIGURES = {
    "milliseconds": ("{:.3g} ms", "your time"),
    "ratio": ("{:.2f}×", "the reference's time"),
    "gb_per_second": ("{:,.0f}", "GB/s"),
    "gflops": ("{:,.0f}", "GFLOP/s"),
    "noise": ("{:.1%}", "noise"),
}


@dataclass
class Bar:
    name: str
    milliseconds: float
    length: float  # as a percentage of the axis, like the samples
    samples: list[float]


@dataclass
class Plot:
    bars: list[Bar]
    full_marks: float | None  # where on the axis they end


def figures(measurement: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(form.format(measurement[key]), label) for key, (form, label) in _FIGURES.items() if key in measurement]


def plot(measurement: Mapping[str, Any]) -> Plot:
    """The axis is linear, and ends a little past the student and the reference. Anything slower runs off it."""
    limit = measurement.get("full_marks_ratio", 0) * measurement["reference_milliseconds"]
    end = 1.1 * max(measurement["milliseconds"], measurement["reference_milliseconds"], limit)

    def position(milliseconds: float) -> float:
        return round(min(100 * milliseconds / end, 100), 2)

    bars = [
        Bar(name, time, position(time), list(map(position, measurement.get(f"{prefix}samples", []))))
        for prefix, name in _NAMES.items()
        if (time := measurement.get(f"{prefix}milliseconds"))
    ]
    return Plot(bars, position(limit) if limit else None)
