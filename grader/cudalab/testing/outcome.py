"""What came of calling a student's function, or of running their program."""

import signal
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from cudalab.base.errors import CudalabError
from cudalab.emulator import Call as ApiCall
from cudalab.emulator import Finding, Launch, Report
from cudalab.execution.session import Session
from cudalab.execution.supervisor import Allowance, Ended
from cudalab.results.failure import Failure
from cudalab.sandbox.policy import LIMITS
from cudalab.testing.arguments import Array, Out, bytes_of
from cudalab.testing.compare import expect_array
from cudalab.testing.costs import keep_largest

_CRASHES: dict[int, str] = {
    signal.SIGSEGV: "It touched memory that is not its own, or ran out of stack.",
    signal.SIGFPE: "It divided an integer by zero.",
    signal.SIGABRT: "It aborted.",
    signal.SIGSYS: "It sent itself a signal to end or to stop.",
    signal.SIGILL: "It ran off the end of a function that must return a value.",
    signal.SIGTRAP: "It ran off the end of a function that must return a value.",
}


@dataclass
class Outcome:
    case: str  # such as "n = 1000"
    stdout: str = ""
    stderr: str = ""
    report: Report | None = None  # on the emulator
    failure: Failure | None = None  # a finding, crash, hang or broken rule. Results are for the test to judge

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def launches(self) -> list[Launch]:
        return self.report.launches if self.report else []

    def api_calls(self, *actions: str) -> list[ApiCall]:
        """The CUDA calls that were made, or those with one of these actions."""
        return [call for call in (self.report.calls if self.report else []) if not actions or call.action in actions]

    def counter(self, name: str) -> int:
        """Summed over all launches."""
        return sum(kernel.counters[name] for kernel in (self.report.kernels if self.report else []))

    @property
    def with_case(self) -> str:
        return f", with {self.case}" if self.case else ""

    @property
    def last_words(self) -> str:
        return "".join(f"\nIt last printed: {line[:300]}" for line in self.output.strip().splitlines()[-1:])

    def wrong(self, headline: str, detail: str = "", **fields: Any) -> Failure:
        """A Failure that names this case."""
        return Failure(headline + self.with_case, detail, **fields)

    def failure_of(self, findings: list[Finding]) -> Failure:
        first = findings[0]
        return self.wrong(
            first.kind, first.message, cause=first.kind, hint=first.hint, locations=first.locations, findings=findings
        )

    def take_report(self, session: Session, report: Report) -> None:
        if report.unsupported:
            raise CudalabError(f"the emulator cannot run this program: {report.unsupported[0]}")
        for findings in report.findings, report.handled:
            findings[:] = [
                replace(finding, locations=list(filter(session.is_students, finding.locations))) for finding in findings
            ]
        self.report = report
        if report.findings:
            self.failure = self.failure_of(report.findings)
        else:
            keep_largest(session.costs, report, self.case)

    def failure_of_end(self, session: Session, ended: Ended, who: str, allowance: Allowance) -> Failure:
        """Why a process that should have gone on did not."""
        places = session.locate(ended.stack)
        if ended.limit == "output_bytes":
            detail = f"It printed more than {allowance.output_bytes >> 20} MiB."
            return self.wrong(f"{who} printed without end", detail, cause="endless-output", locations=places)
        if ended.limit == "memory_bytes":
            detail = f"It used more than {allowance.memory_bytes >> 20} MiB on the host."
            return self.wrong(f"{who} ran out of memory", detail, cause="out-of-memory", locations=places)
        if ended.limit == "threads":
            detail = f"It had more than {LIMITS['program'].threads} at once on the host."
            return self.wrong(f"{who} started too many threads", detail, cause="too-many-threads")
        if ended.limit == "disk_bytes" or ended.status == -signal.SIGXFSZ:
            each, total = LIMITS["program"].file_bytes >> 20, LIMITS["program"].disk_bytes >> 20
            detail = f"A file may have {each} MiB, and all of them {total} MiB."
            return self.wrong(f"{who} wrote too much to the disk", detail, cause="disk-full", locations=places)
        if ended.limit:
            doing = "waiting" if ended.limit == "idle_seconds" else "running"
            detail = f"It was still {doing} after {getattr(allowance, ended.limit):g} s."
            hint = "What is meant to end this loop or wait, and does it ever happen?"
            return self.wrong(f"{who} did not finish", detail, cause="timeout", hint=hint, locations=places)
        if ended.status < 0:
            detail = _CRASHES.get(-ended.status) or f"It was ended by a signal: {signal.strsignal(-ended.status)}."
            return self.wrong(f"{who} crashed", detail + self.last_words, cause="crash", locations=places)
        detail = f"It ended the whole program, with status {ended.status}, and never returned.{self.last_words}"
        return self.wrong(f"{who} called exit", detail, cause="early-exit")


@dataclass
class Call(Outcome):
    function: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    addresses: dict[str, int] = field(default_factory=dict)  # of the arrays
    arrays: dict[str, Array] = field(default_factory=dict)  # as the call left them
    value: Any = None  # what it returned: a bool, an int, a float, a struct's bytes, or None for void
    gave_up: bool = False  # it threw, or ended the program
    exit_status: int | None = None  # if it ended the program

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def written(self, name: str) -> int:
        """How many elements of an Out array no longer hold its poison."""
        if name not in self.arrays:
            return 0
        elements = bytes_of(self[name]).reshape(self[name].size, self[name].itemsize)
        return int((elements != self.arguments[name].poison_byte).any(axis=1).sum())

    def expect(self, name: str, want: ArrayLike, *, rtol: float = 0, atol: ArrayLike = 0) -> None:
        """Raises Failure if the call had one, or if this array is not as wanted."""
        if self.failure:
            raise self.failure
        argument = self.arguments[name]
        poison = argument.poison_byte if isinstance(argument, Out) else None
        try:
            expect_array(name, self[name], want, case=self.case, rtol=rtol, atol=atol, poison_byte=poison)
        except Failure:
            # A refused call that the program merely reported is the better explanation.
            if self.report and self.report.handled:
                raise self.failure_of(self.report.handled) from None
            raise


@dataclass
class Run(Outcome):
    folder: Path = field(default_factory=Path)  # its working directory
    status: int = 0
    starts_programs: bool = False

    def wrong(self, headline: str, detail: str = "", **fields: Any) -> Failure:
        if self.starts_programs:
            detail += "\nA checked program cannot start another, so system, popen and fork do nothing here."
        return super().wrong(headline, detail.lstrip("\n"), **fields)

    def expect_success(self) -> None:
        if self.status != 0:
            detail = f"It exited with status {self.status}.{self.last_words}"
            raise self.wrong("the program failed", detail, cause="exit-status")
