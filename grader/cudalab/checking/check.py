"""Grades one file: runs its lab's tests under pytest, and returns the record."""

import ctypes
import importlib
import os
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cudalab.base.errors import CudalabError
from cudalab.curriculum.labs import Lab
from cudalab.grading import Grading
from cudalab.results.record import Record

if TYPE_CHECKING:
    import pytest

# Nothing of the user's own pytest set-up may reach a verdict, and what is not needed is not loaded.
_PYTEST_OPTIONS = [
    *("-c", os.devnull, "--noconftest", "--disable-plugin-autoload"),
    *("--import-mode=importlib", "--assert=plain", "--capture=no"),
    *(f"-pno:{plugin}" for plugin in ("cacheprovider", "doctest", "faulthandler", "junitxml", "legacypath")),
    *(f"-pno:{plugin}" for plugin in ("logging", "pastebin", "stepwise", "terminal", "unittest")),
    *(f"-pno:{plugin}" for plugin in ("debugging", "setuponly", "setupplan", "threadexception", "unraisableexception")),
]


OnProgress = Callable[[str, float], None]  # what is being done, and the share of the work that is behind


def check(
    lab: Lab,
    source: Path,
    *,
    backend: str = "auto",
    seed: int | None = None,
    boundary: Path | None = None,
    on_progress: OnProgress = lambda *_: None,
) -> Record:
    """`boundary` is a folder that holds one hand-in and nothing else."""
    with closing(Grading(lab, source, backend, seed, boundary)) as grading:
        on_progress("compiling", 0)
        run_tests(grading, on_progress=on_progress)
        return grading.record()


def load_tests_runner() -> None:
    """The slow imports. A single check makes them while the compiler works, and a parent of many makes them once."""
    for variable in "PYTEST_ADDOPTS", "PYTEST_PLUGINS":
        os.environ.pop(variable, None)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin against the compiler
    _keep_freed_memory()
    sys.setswitchinterval(0.0005)  # or the imports would hold up the threads that start the compiler's stages
    for module in "cudalab.plugin", "numpy.random":
        importlib.import_module(module)


def run_tests(grading: Grading, *plugins: object, on_progress: OnProgress = lambda *_: None) -> None:
    load_tests_runner()
    import pytest

    from cudalab import plugin

    runner = _Runner(grading, on_progress)
    lab = grading.lab
    folder = str(lab.folder)
    status = pytest.main(
        [str(lab.tests), *_PYTEST_OPTIONS, "--rootdir", folder, "--confcutdir", folder], [plugin, runner, *plugins]
    )
    if runner.problems or status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        if not runner.problems and status == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
        raise CudalabError("\n".join([f"the tests in {lab.tests} did not run", *runner.problems]))


def _keep_freed_memory() -> None:
    """By default each large array comes fresh from the kernel, which costs more than the arithmetic on it."""
    trim_threshold, mmap_threshold = -1, -3  # of mallopt(3)
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 128 << 20)
    libc.mallopt(mmap_threshold, 32 << 20)


class _Runner:
    """Hands our Grading to the plugin, and hears of trouble outside any step."""

    def __init__(self, grading: Grading, on_progress: OnProgress) -> None:
        self._grading = grading
        self._on_progress = on_progress
        self.problems: list[str] = []

    def pytest_sessionstart(self, session: "pytest.Session") -> None:
        from cudalab.plugin import GRADINGS

        session.config.stash[GRADINGS][self._grading.lab.folder] = self._grading

    def pytest_runtest_teardown(self, nextitem: "pytest.Function | None") -> None:
        if nextitem:
            lab = self._grading.lab
            step = lab.step_of_test(nextitem.originalname)
            self._on_progress(step.id, (1 + lab.steps.index(step)) / (1 + len(lab.steps)))

    def pytest_collectreport(self, report: "pytest.CollectReport") -> None:
        if report.failed:
            self.problems.append(str(report.longrepr))

    def pytest_runtest_logreport(self, report: "pytest.TestReport") -> None:
        if report.failed and report.when != "call":
            self.problems.append(str(report.longrepr))

    def pytest_internalerror(self, excinfo: "pytest.ExceptionInfo[Any]") -> bool:
        self.problems.append(str(excinfo.value))
        return True
