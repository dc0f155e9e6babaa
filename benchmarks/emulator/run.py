"""Times the emulator on workloads.cu: on one core, on all cores, and at ten times the size, with its peak memory."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
CUDALAB = HERE.parent.parent / "cudalab"
ALLOCATED_MB = 12 * 1.048576  # by workloads.cu, at scale 1


@dataclass
class Timing:
    device_ms: dict[str, float]
    host_ms: dict[str, float]
    peak_mb: float


def device_peak_mb(pid: int) -> float:
    """The most memory that a device process below `pid` has held so far."""
    with suppress(psutil.Error, OSError, IndexError):
        for child in psutil.Process(pid).children(recursive=True):
            if child.name().startswith("cudalab-device"):  # psutil has no figure for the peak
                return int(Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return 0


def measure(scale: int, cores: set[int]) -> Timing:
    command = [str(CUDALAB), "run", str(HERE / "workloads.cu"), "--backend", "emulator", "-O2", "--", str(scale)]
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores)), *command]
    peak_mb = 0.0
    with subprocess.Popen(pinned, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            peak_mb = max(peak_mb, device_peak_mb(process.pid))
            time.sleep(0.1)
        output = process.communicate()[0]
    if process.returncode:
        sys.exit(f"workloads.cu failed:\n{output}")
    rows = [line.split() for line in output.splitlines()]
    return Timing({row[0]: float(row[1]) for row in rows}, {row[0]: float(row[5]) for row in rows}, peak_mb)


def main() -> None:
    cores = os.sched_getaffinity(0)
    small, large, spread = measure(1, {min(cores)}), measure(10, {min(cores)}), measure(10, cores)
    print(f"| Kernel | ms | Over a host loop | 10× the size takes | Speedup there on {len(cores)} cores |")
    print("|---|---|---|---|---|")
    for name, ms in small.device_ms.items():
        growth, speedup = large.device_ms[name] / ms, large.device_ms[name] / spread.device_ms[name]
        print(f"| {name} | {ms:.1f} | {ms / small.host_ms[name]:.0f}× | {growth:.1f}× | {speedup:.1f}× |")
    print("\n| Size | Cores | Allocated MB | Peak MB of the device process |\n|---|---|---|---|")
    for scale, count, timing in (1, 1, small), (10, 1, large), (10, len(cores), spread):
        print(f"| {scale}× | {count} | {scale * ALLOCATED_MB:.0f} | {timing.peak_mb:.0f} |")


if __name__ == "__main__":
    main()
