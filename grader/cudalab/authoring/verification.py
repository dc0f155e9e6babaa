"""Proves that a lab works: its skeleton fails, its solutions pass, and each known mistake is caught as stated."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cudalab.base.decoding import read_text
from cudalab.base.errors import CudalabError
from cudalab.base.writing import write_whole
from cudalab.checking.check import run_tests
from cudalab.checking.workers import Crash, run_all, worker_count
from cudalab.curriculum.labs import Lab
from cudalab.curriculum.regions import skeleton_of
from cudalab.grading import Grading, secret_seed
from cudalab.results.record import Record
from cudalab.toolchain import select_gpu


@dataclass(frozen=True)
class Case:
    lab: Lab
    file: Path

    @property
    def name(self) -> str:
        inside = self.file == self.lab.skeleton
        return f"{self.lab.id}/{'skeleton' if inside else self.file.relative_to(self.lab.solutions)}"


def write_skeleton(lab: Lab) -> None:
    write_whole(lab.skeleton.resolve(), skeleton_of(lab.solution()))


def cases_of(lab: Lab) -> list[Case]:
    """library.cu is left out. It is no answer, and only `bench` runs it."""
    others = sorted(set(lab.solutions.glob("*.cu")) - {lab.reference, lab.solutions / "library.cu"})
    others += sorted(lab.solutions.glob("*/*.cu"))
    return [Case(lab, file) for file in (lab.solution(), lab.skeleton, *others)]


def verify_all(
    cases: Sequence[Case], backend: str, seed: int | None, seeds: int = 1
) -> Iterator[tuple[Case, Record, list[str]]]:
    """In order, each case with its record and its problems."""
    results = {}
    waiting = deque(cases)
    work = partial(verify, backend=backend, seed=seed, seeds=seeds)
    with closing(run_all(work, cases, worker_count(select_gpu(backend)))) as ended:
        for case, result in ended:
            if isinstance(result, Crash):
                raise CudalabError(f"{case.name}: {result.reason}")
            results[case.file] = result
            while waiting and waiting[0].file in results:
                yield waiting[0], *results.pop(waiting.popleft().file)


def verify(case: Case, backend: str = "auto", seed: int | None = None, seeds: int = 1) -> tuple[Record, list[str]]:
    """Builds once. The seeds after the first are drawn as `grade` draws one, and a problem ends the series."""
    with closing(Grading(case.lab, case.file, backend, seed)) as grading:
        for _ in range(seeds):
            run_tests(grading)
            record = grading.record()
            if problems := _problems(case, record):
                break
            grading.start_over(secret_seed())
    return record, problems


def _problems(case: Case, record: Record) -> list[str]:
    if case.file == case.lab.skeleton:
        problems = _skeleton_problems(case.lab, record)
    elif case.file.parent.name == "mistakes":
        problems = mistake_problems(read_text(case.file), record)
    elif case.file.name == "baseline.cu":
        problems = _baseline_problems(read_text(case.file), record)
    else:
        stated = _stated_passes(read_text(case.file)) if case.file.parent.name == "variants" else None
        problems = _unpassed(record, stated or {step.id for step in record.steps})
    return list(problems)


def _stated_passes(text: str) -> set[str]:
    return {step for line in re.findall(r"^// passes: (.*)", text, re.M) for step in re.split(r"[, ]+", line)}


def _unpassed(record: Record, steps: set[str]) -> Iterator[str]:
    return (f"{step.id} should pass" for step in record.steps if step.id in steps and step.status != "pass")


def _skeleton_problems(lab: Lab, record: Record) -> Iterator[str]:
    if read_text(lab.skeleton) != skeleton_of(lab.reference):
        yield f"it is not what the reference gives: run `cudalab author skeleton {lab.id}`"
    if record.compile_errors:
        yield "it should compile"
    if record.score != 0:
        yield "it should score 0"


def _baseline_problems(text: str, record: Record) -> Iterator[str]:
    yield from mistake_problems(text, record)
    if not any(step.cause == "slow" and 3 * (step.score or 0) <= step.max_score for step in record.steps):
        yield "it should be right but slow, and earn at most a third of the speed step"


def mistake_problems(text: str, record: Record) -> Iterator[str]:
    """A mistake says `// fails: STEP (CAUSE)` for each step that it fails, and perhaps `// says: TEXT`."""
    expected = dict(re.findall(r"^// fails: ([\w-]+) \(([\w-]+)\)", text, re.M))
    if not expected or not expected.keys() <= {step.id for step in record.steps}:
        yield "it needs a line `// fails: STEP (CAUSE)` that names a step"
    for step in record.steps:
        if step.id in expected and (step.status, step.cause) != ("fail", expected[step.id]):
            yield f"{step.id} should fail with {expected[step.id]}, but is {step.status} {step.cause}".rstrip()
        if step.id not in expected and step.status in ("fail", "error"):
            yield f"{step.id} should not fail"
    yield from _unpassed(record, _stated_passes(text))
    for phrase in re.findall(r"^// says: (.*)", text, re.M):
        if not any(phrase in f"{step.message}\n{step.hint}" for step in record.steps):
            yield f"no step says: {phrase}"
