"""One submission being graded: its builds, and the results of its steps so far."""

import math
import os
import secrets
import traceback
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cudalab.base.errors import CudalabError, MachineFault
from cudalab.base.health import expect_no_shortage
from cudalab.base.interrupts import uninterrupted
from cudalab.curriculum.labs import Lab, Step
from cudalab.curriculum.prebuilt import object_name, read_prebuilt
from cudalab.curriculum.regions import whole_source
from cudalab.emulator.records import Finding, Location
from cudalab.execution.blame import failure_behind
from cudalab.execution.confinement import gpu_for_checks
from cudalab.execution.submission import Submission
from cudalab.results.failure import Failure, WaitsFor
from cudalab.results.record import KernelCosts, Record, Status, StepResult
from cudalab.sandbox import scratch_folder
from cudalab.toolchain import CompileError, Diagnostic, Gpu
from cudalab.toolchain.diagnostics import look_alike_in
from cudalab.toolchain.gpu import expect_card_still_works
from cudalab.toolchain.versions import tool_versions

if TYPE_CHECKING:
    from cudalab.testing.student import Student

_MOST_COMPILE_ERRORS = 3
_NEVER_THE_MACHINES = ("compile-error", "slow", "disk-full", "too-many-threads")  # the build has asked for itself


def secret_seed() -> int:
    """Too many to guess, and exact in any reader of JSON."""
    return secrets.randbits(52)


class Grading:
    """Starts the compiler at once, so that it works while pytest and NumPy load."""

    def __init__(
        self, lab: Lab, source: Path, backend: str = "auto", seed: int | None = None, boundary: Path | None = None
    ) -> None:
        if not source.is_file():
            raise CudalabError(f"there is no file {source}")
        self.lab = lab
        self._given = source
        self._prebuilt = read_prebuilt(lab)
        self._boundary = boundary
        self._submissions: dict[tuple[Path, bool], Submission] = {}
        self._students: dict[Submission, Student] = {}
        self.start_over(secrets.randbelow(1_000_000) if seed is None else seed)
        with ExitStack() as self._resources:
            self._folder = self._resources.enter_context(scratch_folder())
            self._source = whole_source(lab, source, self._folder)
            self.submission(None)
            self.gpu = gpu_for_checks(lab.pins.backend_for(backend))
            self.submission(self.gpu)
            self._resources = self._resources.pop_all()

    def start_over(self, seed: int) -> None:
        """Forgets every result, and keeps the builds."""
        self.seed = seed
        self._results: dict[str, StepResult] = {}
        self._findings: list[Finding] = []
        self._compile_errors: list[Diagnostic] = []
        self._differences: list[str] = []
        self._is_hidden = False
        self._public_costs: list[KernelCosts] = []
        for submission in self._submissions.values():
            submission.costs.clear()

    @uninterrupted()
    def close(self) -> None:
        self._resources.close()

    def submission(self, gpu: Gpu | None, source: Path | None = None) -> Submission:
        source = source or self._source
        key = source.resolve(), gpu is not None
        if key not in self._submissions:
            folder = self._folder / f"submission{len(self._submissions)}"
            boundary = self._boundary if source == self._source else None
            self._submissions[key] = Submission(self.lab, source, gpu, folder, boundary)
            self._resources.callback(self._submissions[key].close)
        return self._submissions[key]

    def student(self, gpu: Gpu | None) -> "Student":
        submission = self.submission(gpu)
        if submission not in self._students:
            self._students[submission] = self._new_student(submission)
        return self._students[submission]

    def solution(self, name: str, *, emulated: bool = False) -> "Student | None":
        """One of the lab's own programs, by its file's name, if the lab has it. It builds in the background."""
        gpu = None if emulated else self.gpu
        if not (file := self.lab.solutions / name).is_file():
            prebuilt = self.lab.prebuilt / object_name(file)
            return self._new_student(self.submission(gpu, prebuilt)) if gpu and prebuilt.is_file() else None
        is_graded = file.resolve() == self._given.resolve()
        source = self._source if is_graded else whole_source(self.lab, file, self._folder)
        return self._new_student(self.submission(gpu, source))

    def timing_gpu(self) -> Gpu | None:
        """Where a handout's prebuilt reference cannot run on the card, speed is modelled."""
        if not self.gpu or not self._prebuilt:
            return self.gpu
        with suppress(CompileError):  # it needs a later C++ library
            if self._prebuilt.runs_on(self.gpu):
                self.submission(self.gpu, self.lab.prebuilt / object_name(self.lab.reference)).build  # noqa: B018
                return self.gpu
        if self.lab.pins.backend == "gpu":
            self._differences = ["the handout's reference was not built for this machine, so speed is modelled"]
        return None

    def _new_student(self, submission: Submission) -> "Student":
        from cudalab.testing.student import Student

        student = Student(submission)
        self._resources.callback(student.restart)
        return student

    def begin_hidden_tests(self) -> None:
        """They come after all others, so that no message of a public test can repeat a hidden input."""
        if not self._is_hidden:
            self._expect_every_step()
            self._is_hidden, self._public_costs = True, self._costs()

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
        for student in self._students.values():
            student.restart()  # so that what one test's calls left behind is never blamed on another's
        if error is None or result.status != "pass":
            return result
        if isinstance(error, CompileError):
            error = self._compile_failure(error)
        elif isinstance(error, AssertionError) and not isinstance(error, Failure):
            error = Failure(str(error) or "wrong result")
        error = failure_behind(error, self._folder) or error
        if not isinstance(error, CudalabError | WaitsFor):
            error = self._machine_fault(error, on_gpu) or error

        result.score, result.message = 0, str(error)
        if self._is_hidden:
            result.hidden, result.measurement = True, {}
        if isinstance(error, Failure):
            result.status, result.cause, result.locations = "fail", error.cause, error.locations
            result.score = min(math.floor(step.points * error.credit), max(step.points - 1, 0))
            quoted = [] if error.cause == "compile-error" else list(map(self._quote, dict.fromkeys(error.locations)))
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
        return Record(
            self.lab.id,
            str(self._given),
            "gpu" if self.gpu else "emulator",
            self.gpu.name if self.gpu else "emulator",
            self.seed,
            [self._results[step.id] for step in self.lab.steps],
            self._findings,
            self._compile_errors,
            self.lab.title,
            self._sources(),
            self._public_costs if self._is_hidden else self._costs(),
            tool_versions(self.gpu) | {"lab": self.lab.digest()},
            self.lab.pins.differences(self.gpu) + self._differences,
        )

    def _machine_fault(self, error: BaseException, on_gpu: bool) -> MachineFault | None:
        """Asked as soon as a test has gone wrong, while the cause may still be there."""
        if isinstance(error, Failure) and error.cause in _NEVER_THE_MACHINES:
            return None
        try:
            expect_no_shortage(self._folder)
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

    def _costs(self) -> list[KernelCosts]:
        return list(self.submission(None).costs.values())

    def _sources(self) -> dict[str, str]:
        submission = self.submission(None)
        try:
            included = submission.build.sources
        except (CompileError, CudalabError):
            included = list(submission.files.texts)[:1]
        return {str(file): submission.files.texts[file].decode() for file in included}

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
                lines.append(self._quote(places[-1]))
            quoted = lines[-1].partition("    ")[2] if found.line else ""
            lines += filter(None, [f"error: {found.message}", look_alike_in(quoted)])
            if found.replacement and found.replacement not in lines:
                lines.append(found.replacement)
        if (more := len(self._compile_errors) - _MOST_COMPILE_ERRORS) > 0:
            lines.append(f"There are {more} more, which may follow from these.")
        return Failure("does not compile", "\n".join(lines), cause="compile-error", locations=places)

    def _quote(self, place: Location) -> str:
        """A #line or a forged message can name any file, so this opens none."""
        file = Path(os.path.abspath(place.file))
        lines = self.submission(None).files.texts.get(file, b"").splitlines()
        text = b"".join(lines[place.line - 1 : place.line]).decode(errors="replace")
        return f"{file.name}:{place.line}    {text.strip()[:160]}".rstrip()
