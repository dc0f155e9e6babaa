"""Keeps recent records, so that checking an unchanged file needs neither the compiler nor pytest.

An entry is one file, named after all that decides it and written whole, so it needs no lock.
"""

import glob
import importlib.util
import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from cudalab.base import paths
from cudalab.base.caching import fingerprint, prune
from cudalab.base.includes import read_sources
from cudalab.base.writing import write_whole
from cudalab.curriculum.labs import Lab
from cudalab.results.record import Record
from cudalab.toolchain import find_nvcc

# Prefixes of the variables that the compiler, the loader, the driver and we ourselves read.
_VARIABLES = ("NVCC_", "CUDA", "NVIDIA_", "CPATH", "CPLUS_", "GCC_", "COMPILER_PATH", "LIBRARY_PATH", "LD_")


class Replay:
    """The entry for one check, as its inputs are now."""

    def __init__(self, lab: Lab, source: Path, backend: str, seed: int | None) -> None:
        self._source = source
        self._sources = read_sources(source)
        self._times = self._modification_times()
        self._devices = [] if backend == "emulator" else _gpu_devices()
        key = fingerprint(
            os.path.abspath(source), self._sources.digest, backend, seed, *self._devices, *_grader(), *_lab(lab)
        )
        self._entry = paths.cache_folder() / "records" / f"{key}.json"

    def load(self) -> Record | None:
        try:
            record = Record.from_json(json.loads(self._entry.read_bytes()))
        except (OSError, ValueError, LookupError, TypeError):
            return None
        with suppress(OSError):
            os.utime(self._entry)
        record.file = str(self._source)
        return record

    def store(self, record: Record) -> None:
        """Does nothing if another check of the same inputs might end otherwise."""
        with suppress(OSError):  # a full disk costs only the replay
            if self._is_repeatable(record):
                self._entry.parent.mkdir(exist_ok=True)
                write_whole(self._entry, json.dumps(record.to_json()))
                prune(self._entry.parent)
            else:
                self._entry.unlink(missing_ok=True)

    def _is_repeatable(self, record: Record) -> bool:
        was_saved_meanwhile = (read_sources(self._source), self._modification_times()) != (self._sources, self._times)
        knows_every_source = self._sources.is_complete and record.sources.keys() <= self._sources.contents.keys()
        # A card may be busy, noisy or unusable today and fine tomorrow.
        gpu_may_differ = bool(self._devices) and (
            record.backend != "gpu" or any(step.cause in ("slow", "cuda-error", "timeout") for step in record.steps)
        )
        compiler_had_trouble = any(not error.line for error in record.compile_errors)
        return knows_every_source and not (
            record.status == "error" or was_saved_meanwhile or gpu_may_differ or compiler_had_trouble
        )

    def _modification_times(self) -> list[int]:
        return [os.stat(file).st_ctime_ns for file in self._sources.contents if os.path.isfile(file)]


def _gpu_devices() -> list[object]:
    """Tells one card and driver from another without starting the driver, which is slow."""
    if not (nodes := glob.glob("/dev/nvidia[0-9]*") + glob.glob("/dev/dxg")):
        return []
    files = [Path(file) for file in (*sorted(nodes), "/etc/ld.so.cache", "/usr/lib/wsl/lib/libcuda.so.1")]
    return [os.uname().nodename, *(file for file in files if file.exists())]


def _grader() -> list[object]:
    tools = [Path(tool) for tool in (shutil.which("g++"), shutil.which("nvcc"), find_nvcc().path) if tool]
    libraries = [
        Path(spec.origin) for spec in map(importlib.util.find_spec, ("numpy", "pytest")) if spec and spec.origin
    ]
    variables = sorted(item for item in os.environ.items() if item[0].startswith(_VARIABLES))
    ours = _files(paths.native(), paths.COMMON_INCLUDE, paths.HARNESS_INCLUDE, paths.PACKAGE)
    return [sys.version, variables, *tools, *libraries, *ours]


def _lab(lab: Lab) -> list[object]:
    return [lab.pins, *lab.files()]


def _files(*tops: Path) -> list[Path]:
    files: list[str] = []
    for top in tops:
        for folder, children, names in os.walk(top):
            children[:] = set(children) - {"__pycache__", "bundle", "native", "mistakes", "variants", "template"}
            files += (os.path.join(folder, name) for name in names)
    return [file for file in map(Path, sorted(files)) if file.exists()]
