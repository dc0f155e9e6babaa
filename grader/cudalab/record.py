"""The result of one check. The terminal, JSON and every other report are views of it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from cudalab.emulator.records import Finding, Location
from cudalab.toolchain import Diagnostic

FORMAT = 1

Status = Literal["pass", "fail", "skipped", "error"]


@dataclass
class StepResult:
    id: str
    status: Status
    score: int | None  # None for an error, which a person must look at
    max_score: int
    message: str = ""  # a headline, and then any lines of detail
    cause: str = ""  # a finding's kind, or another short name for what went wrong
    hint: str = ""
    locations: list[Location] = field(default_factory=list)
    measurement: dict[str, Any] = field(default_factory=dict)


@dataclass
class Record:
    lab: str
    file: str
    backend: Literal["gpu", "emulator"]
    device: str
    seed: int
    steps: list[StepResult]
    findings: list[Finding] = field(default_factory=list)
    compile_errors: list[Diagnostic] = field(default_factory=list)

    @property
    def status(self) -> Literal["pass", "fail", "error"]:
        statuses = {step.status for step in self.steps}
        return "error" if "error" in statuses else "pass" if statuses == {"pass"} else "fail"

    @property
    def score(self) -> int | None:
        return None if self.status == "error" else sum(step.score or 0 for step in self.steps)

    @property
    def max_score(self) -> int:
        return sum(step.max_score for step in self.steps)

    def to_json(self) -> dict[str, Any]:
        totals = {"status": self.status, "score": self.score, "max_score": self.max_score}
        return {"format": FORMAT, "lab": self.lab, **totals, **asdict(self)}
