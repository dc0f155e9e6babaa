"""The programs of one check: the student's and the lab's own, for the emulator and for a card."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cudalab.base.errors import CudalabError
from cudalab.base.interrupts import uninterrupted
from cudalab.curriculum.labs import Lab
from cudalab.curriculum.prebuilt import object_name, read_prebuilt
from cudalab.curriculum.regions import whole_source
from cudalab.emulator.records import Location
from cudalab.execution.confinement import gpu_for_checks
from cudalab.execution.submission import Submission
from cudalab.results.record import KernelCosts
from cudalab.sandbox import scratch_folder
from cudalab.toolchain import CompileError, Gpu

if TYPE_CHECKING:
    from cudalab.testing.student import Student


class Programs:
    """Starts the compiler at once, so that it works while pytest and NumPy load."""

    def __init__(self, lab: Lab, source: Path, backend: str, boundary: Path | None) -> None:
        if not source.is_file():
            raise CudalabError(f"there is no file {source}")
        self.given = source
        self.differences: list[str] = []  # from the set-up that the course pins
        self._lab = lab
        self._prebuilt = read_prebuilt(lab)
        self._boundary = boundary
        self._submissions: dict[tuple[Path, bool], Submission] = {}
        self._students: dict[Submission, Student] = {}
        with ExitStack() as self._resources:
            self.folder = self._resources.enter_context(scratch_folder())
            self._source = whole_source(lab, source, self.folder)
            self.submission(None)
            self.gpu = gpu_for_checks(lab.pins.backend_for(backend))
            self.submission(self.gpu)
            self._resources = self._resources.pop_all()

    @uninterrupted()
    def close(self) -> None:
        self._resources.close()

    def submission(self, gpu: Gpu | None, source: Path | None = None) -> Submission:
        source = source or self._source
        key = source.resolve(), gpu is not None
        if key not in self._submissions:
            folder = self.folder / f"submission{len(self._submissions)}"
            boundary = self._boundary if source == self._source else None
            self._submissions[key] = Submission(self._lab, source, gpu, folder, boundary)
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
        if not (file := self._lab.solutions / name).is_file():
            prebuilt = self._lab.prebuilt / object_name(file)
            return self._new_student(self.submission(gpu, prebuilt)) if gpu and prebuilt.is_file() else None
        is_graded = file.resolve() == self.given.resolve()
        source = self._source if is_graded else whole_source(self._lab, file, self.folder)
        return self._new_student(self.submission(gpu, source))

    def timing_gpu(self) -> Gpu | None:
        """Where a handout's prebuilt reference cannot run on the card, speed is modelled."""
        if not self.gpu or not self._prebuilt:
            return self.gpu
        with suppress(CompileError):  # it needs a later C++ library
            if self._prebuilt.runs_on(self.gpu):
                self.submission(self.gpu, self._lab.prebuilt / object_name(self._lab.reference)).build  # noqa: B018
                return self.gpu
        if self._lab.pins.backend == "gpu":
            self.differences = ["the handout's reference was not built for this machine, so speed is modelled"]
        return None

    def restart_students(self) -> None:
        for student in self._students.values():
            student.restart()

    def costs(self) -> list[KernelCosts]:
        return list(self.submission(None).costs.values())

    def forget_costs(self) -> None:
        for submission in self._submissions.values():
            submission.costs.clear()

    def sources(self) -> dict[str, str]:
        submission = self.submission(None)
        try:
            included = submission.build.sources
        except (CompileError, CudalabError):
            included = list(submission.files.texts)[:1]
        return {str(file): submission.files.texts[file].decode() for file in included}

    def quote(self, place: Location) -> str:
        """A #line or a forged message can name any file, so this opens none."""
        file = Path(os.path.abspath(place.file))
        lines = self.submission(None).files.texts.get(file, b"").splitlines()
        text = b"".join(lines[place.line - 1 : place.line]).decode(errors="replace")
        return f"{file.name}:{place.line}    {text.strip()[:160]}".rstrip()

    def _new_student(self, submission: Submission) -> "Student":
        from cudalab.testing.student import Student

        student = Student(submission)
        self._resources.callback(student.restart)
        return student
