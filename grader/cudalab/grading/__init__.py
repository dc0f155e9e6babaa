"""One submission being graded: the results of its steps so far."""

import math
import secrets
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from cudalab.base.errors import CudalabError, MachineFault
from cudalab.base.health import expect_no_shortage
from cudalab.curriculum.labs import Lab, Step
from cudalab.emulator.records import Finding, Location
from cudalab.execution.blame import failure_behind
from cudalab.grading.programs import Programs
from cudalab.results.failure import Failure, WaitsFor
from cudalab.results.record import KernelCosts, Record, Status, StepResult
from cudalab.toolchain import CompileError, Diagnostic
from cudalab.toolchain.diagnostics import look_alike_in
from cudalab.toolchain.gpu import expect_card_still_works
from cudalab.toolchain.versions import tool_versions

_MOST_COMPILE_ERRORS = 3
_NEVER_THE_MACHINES = ("compile-error", "slow", "disk-full", "too-many-threads")  # the build has asked for itself


def secret_seed() -> int:
    """Too many to guess, and exact in any reader of JSON."""
    return secrets.randbits(52)


class Grading:
    def __init__(
        self, lab: Lab, source: Path, backend: str = "auto", seed: int | None = None, boundary: Path | None = None
    ) -> None:
        self.lab = lab
        self.programs = Programs(lab, source, backend, boundary)
        self.start_over(secrets.randbelow(1_000_000) if seed is None else seed)

    def start_over(self, seed: int) -> None:
        """Forgets every result, and keeps the builds."""
        self.seed = seed
        self._results: dict[str, StepResult] = {}
        self._findings: list[Finding] = []
        self._compile_errors: list[Diagnostic] = []
        self._is_hidden = False
        self._public_costs: list[KernelCosts] = []
        self.programs.forget_costs()

    def close(self) -> None:
        self.programs.close()

    def begin_hidden_tests(self) -> None:
        """They come after all others, so that no message of a public test can repeat a hidden input."""
        if not self._is_hidden:
            self._expect_every_step()
            self._is_hidden, self._public_costs = True, self.programs.costs()

    def status(self, step_id: str) -> Status | None:
        """None until one of the step's tests has run."""
        return self._results[step_id].status if step_id in self._results else None

    def all_passed(self) -> bool:
        return all(result.status == "pass" for result in self._results.values())

    def note(self, step: Step, message: str, measurement: dict[str, Any] | None = None) -> None:
        result = self._result(step)
        result.message, result.measurement = message, measurement or {}
        result.hidden = self._is_hidden

    def conclude(self, step: Step, error: BaseException | None, on_gpu: bool = False) -> StepResult:
        """Takes the end of one of the step's tests. The first that does not pass decides the step."""
        result = self._result(step)
        self.programs.restart_students()  # so that what one test left behind is never blamed on another
        if error is None or result.status != "pass":
            return result
        if isinstance(error, CompileError):
            error = self._compile_failure(error)
        elif isinstance(error, AssertionError) and not isinstance(error, Failure):
            error = Failure(str(error) or "wrong result")
        error = failure_behind(error, self.programs.folder) or error
        if not isinstance(error, CudalabError | WaitsFor):
            error = self._machine_fault(error, on_gpu) or error

        result.score, result.message = 0, str(error)
        if self._is_hidden:
            result.hidden, result.measurement = True, {}
        if isinstance(error, Failure):
            result.status, result.cause, result.locations = "fail", error.cause, error.locations
            result.score = min(math.floor(step.points * error.credit), max(step.points - 1, 0))
            places = [] if error.cause == "compile-error" else error.locations
            quoted = map(self.programs.quote, dict.fromkeys(places))
            result.message = "\n".join(filter(None, [error.headline, *quoted, error.detail]))
            general = [] if error.cause == "compile-error" else step.hints
            particular = "" if self._is_hidden else error.hint  # students read the hint, and it may name the case
            result.hint = next(filter(None, [*step.causes.get(error.cause, []), particular, *general]), "")
            result.picture = error.picture
            mark = {"hidden": 1} if self._is_hidden else {}
            findings = [replace(finding, details=finding.details | mark) for finding in error.findings]
            self._findings += [finding for finding in findings if finding not in self._findings]
        elif isinstance(error, WaitsFor):
            result.status = "skipped"
        else:
            result.status, result.score = "error", None
            if not isinstance(error, CudalabError):
                result.message = f"the grader failed{self._place_in_tests(error)}: {type(error).__name__}: {error}"
        if self._is_hidden:
            self._withdraw_dependent_steps()
        return result

    def record(self) -> Record:
        self._expect_every_step()
        gpu = self.programs.gpu
        return Record(
            self.lab.id,
            str(self.programs.given),
            "gpu" if gpu else "emulator",
            gpu.name if gpu else "emulator",
            self.seed,
            [self._results[step.id] for step in self.lab.steps],
            self._findings,
            self._compile_errors,
            self.lab.title,
            self.programs.sources(),
            self._public_costs if self._is_hidden else self.programs.costs(),
            tool_versions(gpu) | {"lab": self.lab.digest()},
            self.lab.pins.differences(gpu) + self.programs.differences,
        )

    def _machine_fault(self, error: BaseException, on_gpu: bool) -> MachineFault | None:
        """Asked as soon as a test has gone wrong, while the cause may still be there."""
        if isinstance(error, Failure) and error.cause in _NEVER_THE_MACHINES:
            return None
        try:
            expect_no_shortage(self.programs.folder)
            if on_gpu:
                expect_card_still_works()
        except MachineFault as fault:
            return fault
        return None

    def _place_in_tests(self, error: BaseException) -> str:
        """Most such failures are slips in a new lab's tests."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename) in (self.lab.tests, self.lab.hidden)]
        return f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""

    def _expect_every_step(self) -> None:
        for step in self.lab.steps:
            if step.id not in self._results:
                self.conclude(step, CudalabError(f"{self.lab.tests.name} ran no test of this step"))

    def _withdraw_dependent_steps(self) -> None:
        """A hidden test can fail a step after those that need it have been judged."""
        for step in self.lab.steps:
            if unmet := [need for need in step.needs if self.status(need) != "pass"]:
                self._results[step.id] = StepResult(step.id, "skipped", 0, step.points, str(WaitsFor(*unmet)))

    def _result(self, step: Step) -> StepResult:
        return self._results.setdefault(step.id, StepResult(step.id, "pass", step.points, step.points))

    def _compile_failure(self, error: CompileError) -> Failure:
        # The shim follows the student's file, so its errors are echoes of theirs, if they have any.
        shim = str(self.lab.exports)
        self._compile_errors = [found for found in error.diagnostics if found.file != shim] or [
            Diagnostic(f"where the grader calls your functions: {error.diagnostics[0].message}")
        ]
        lines, places = [], []
        for found in self._compile_errors[:_MOST_COMPILE_ERRORS]:
            if found.line:
                places.append(Location(found.file, found.line))
                lines.append(self.programs.quote(places[-1]))
            quoted = lines[-1].partition("    ")[2] if found.line else ""
            lines += filter(None, [f"error: {found.message}", look_alike_in(quoted)])
            if found.replacement and found.replacement not in lines:
                lines.append(found.replacement)
        if (more := len(self._compile_errors) - _MOST_COMPILE_ERRORS) > 0:
            lines.append(f"There are {more} more, which may follow from these.")
        return Failure("does not compile", "\n".join(lines), cause="compile-error", locations=places)
