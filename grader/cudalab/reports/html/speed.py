"""A timed step's figures, and its plot."""

import math
from dataclasses import dataclass

from cudalab.reports.timing import RATES, Measurement, duration, is_measured, yardsticks

_MARGIN = 1.5  # the factor by which the axis goes past the times at each end


@dataclass
class Row:
    name: str
    time: str
    position: float  # as a percentage of the axis, like the samples
    samples: list[float]
    is_own: bool


@dataclass
class Plot:
    rows: list[Row]  # the quickest first
    ticks: list[tuple[float, str]]
    full_marks: float | None  # where on the axis they end


def figures(measurement: Measurement) -> list[tuple[str, str]]:
    forms = {"ratio": ("{:.2f}×", "the reference's time")} | {key: ("{:,.0f}", unit) for key, unit in RATES.items()}
    noise = f", noise {measurement['noise']:.1%}" if "noise" in measurement else ""
    return [
        (duration(measurement["milliseconds"]), measurement["method"] + noise),
        *((form.format(measurement[key]), label) for key, (form, label) in forms.items() if key in measurement),
        *yardsticks(measurement),
    ]


def plot(measurement: Measurement) -> Plot:
    """The axis is logarithmic, as the score is, so that a CPU that is 500 times slower fits beside the others."""
    # Each is a pair of keys: PREFIX + "milliseconds" and, if there are any, PREFIX + "samples".
    names = {"ceiling_": "Hardware's limit", "": "Yours", "reference_": "Reference", "baseline_": "Naive baseline"}
    names["cpu_"] = "NumPy, one core" if is_measured(measurement) else "Modelled CPU core"
    times = {prefix: time for prefix in names if (time := measurement.get(f"{prefix}milliseconds"))}
    limit = measurement.get("full_marks_ratio", 0) * measurement["reference_milliseconds"]
    start, end = min(times.values()) / _MARGIN, max(*times.values(), limit) * _MARGIN

    def position(milliseconds: float) -> float:
        return round(min(max(100 * math.log(milliseconds / start) / math.log(end / start), 0), 100), 2)

    rows = [
        Row(
            names[prefix],
            duration(time),
            position(time),
            list(map(position, measurement.get(f"{prefix}samples", []))),
            not prefix,
        )
        for prefix, time in sorted(times.items(), key=lambda item: item[1])
    ]
    powers = range(math.floor(math.log10(start)), math.ceil(math.log10(end)))
    marks = (digit * 10.0**power for power in powers for digit in ((1, 2, 5) if end < 300 * start else (1,)))
    ticks = [(position(mark), f"{mark:g}") for mark in marks if start < mark < end]
    return Plot(rows, ticks, position(limit) if limit else None)
