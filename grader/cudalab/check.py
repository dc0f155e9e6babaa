"""Grades one file: runs its lab's tests under pytest, and returns the record."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cudalab.errors import CudalabError
from cudalab.grading import Grading
from cudalab.labs import Lab
from cudalab.record import Record

if TYPE_CHECKING:
    import pytest

# Nothing of the user's own pytest set-up may reach a verdict, and what is not needed is not loaded.
_PYTEST_OPTIONS = [
    *("-c", os.devnull, "--noconftest", "--disable-plugin-autoload"),
    *("--import-mode=importlib", "--assert=plain", "--capture=no"),
    *(f"-pno:{plugin}" for plugin in ("cacheprovider", "doctest", "faulthandler", "junitxml", "legacypath")),
    *(f"-pno:{plugin}" for plugin in ("logging", "pastebin", "stepwise", "terminal", "unittest")),
    *(f"-pno:{plugin}" for plugin in ("threadexception", "unraisableexception")),
]


def check(lab: Lab, source: Path, *, backend: str = "auto", seed: int | None = None) -> Record:
    with closing(Grading(lab, source, backend, seed)) as grading:
        for variable in "PYTEST_ADDOPTS", "PYTEST_PLUGINS":
            os.environ.pop(variable, None)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin against the compiler
        import pytest

        from cudalab import plugin

        runner = _Runner(grading)
        folder = str(lab.folder)
        status = pytest.main(
            [str(lab.tests), *_PYTEST_OPTIONS, "--rootdir", folder, "--confcutdir", folder], [plugin, runner]
        )
        if runner.problems or status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            if not runner.problems and status == pytest.ExitCode.INTERRUPTED:
                raise KeyboardInterrupt
            raise CudalabError("\n".join([f"the tests in {lab.tests} did not run", *runner.problems]))
        return grading.record()


class _Runner:
    """Hands our Grading to the plugin, and hears of trouble outside any step."""

    def __init__(self, grading: Grading) -> None:
        self._grading = grading
        self.problems: list[str] = []

    def pytest_sessionstart(self, session: "pytest.Session") -> None:
        from cudalab.plugin import GRADINGS

        session.config.stash[GRADINGS][self._grading.lab.folder] = self._grading

    def pytest_collectreport(self, report: "pytest.CollectReport") -> None:
        if report.failed:
            self.problems.append(str(report.longrepr))

    def pytest_runtest_logreport(self, report: "pytest.TestReport") -> None:
        if report.failed and report.when != "call":
            self.problems.append(str(report.longrepr))

    def pytest_internalerror(self, excinfo: "pytest.ExceptionInfo[Any]") -> bool:
        self.problems.append(str(excinfo.value))
        return True
