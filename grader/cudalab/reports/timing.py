"""A timed step's measurement in words."""

from collections.abc import Mapping
from typing import Any

Measurement = Mapping[str, Any]

RATES = {"gb_per_second": "GB/s", "gflops": "GFLOP/s"}


def summary(measurement: Measurement) -> str:
    rates = [f"{measurement[key]:,.0f} {unit}" for key, unit in RATES.items() if key in measurement]
    method = "modelled"
    if is_measured(measurement):
        method = f"measured, noise {measurement['noise']:.1%} in {len(measurement['samples'])} samples"
    ratio = f"{measurement['ratio']:.2f}× the reference's time ({method})"
    return ", ".join([duration(measurement["milliseconds"]), *rates, ratio])


def comparison(measurement: Measurement) -> str:
    parts = [f"{value} {label}" for value, label in yardsticks(measurement)]
    return f"That is {', '.join(parts[:-1])}{', and ' * (len(parts) > 1)}{parts[-1]}." if parts else ""


def yardsticks(measurement: Measurement) -> list[tuple[str, str]]:
    """Each is a figure, and the words that follow it."""
    measured, found = is_measured(measurement), []
    if share := measurement.get("share_of_ceiling"):
        device = "card" if measured else "modelled H100"
        found.append((f"{share:.{0 if share >= 0.1 else 1}%}", f"of the {device}'s peak {measurement['ceiling']}"))
    cpu = "NumPy on one CPU core" if measured else "a modelled CPU core at its peak"
    for key, other in ("speedup_over_baseline", "the naive baseline"), ("speedup_over_cpu", cpu):
        if speedup := measurement.get(key):
            found.append((f"{speedup:,.{0 if speedup >= 10 else 1 if speedup >= 1 else 2}f}×", f"the speed of {other}"))
    return found


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.3g} ms" if milliseconds < 100 else f"{milliseconds:,.0f} ms"


def is_measured(measurement: Measurement) -> bool:
    return bool(measurement["method"] == "measured")
