"""Takes each barrier, wait, guard, clamp and atomic out of the references in turn, and lists what still passes.

usage: PYTHONPATH=grader python benchmarks/mutation/run.py [LAB ...]

Only the regions that students write are changed. It fails unless survivors.toml gives the reason for each survivor.
"""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cudalab.authoring.verification import Case, verify_all
from cudalab.curriculum.labs import Lab, bundled_labs, find_lab
from cudalab.curriculum.manifest import read_toml
from cudalab.results.record import Record

PLAIN_UPDATES = """\
template <class T, class U> __device__ T plainAdd(T* at, U more) { T old = *at; *at = old + more; return old; }
template <class T> __device__ T plainCAS(T* at, T was, T to) { T old = *at; if (old == was) *at = to; return old; }
#line 1
"""
# clang-format puts spaces around a comparison, and none inside a template's brackets or a launch's.
COMPARISON = re.compile(r" (?:[<>]=?|==) ")
OPERAND_ENDS = re.compile(r"&&|\|\||[?;,]| [:=] |\breturn\b")
WAIT = re.compile(r"\b(?:__sync(?:threads|warp)|__threadfence\w*|cuda\w+Synchronize|cudaStreamWaitEvent)(?=\()")

Edit = tuple[str, int, int, str]  # the kind, and the part of a line to replace by the text


@dataclass(frozen=True)
class Mutant:
    lab: Lab
    kind: str
    name: str  # its region, and the line with the change marked
    source: str


def operand_end(code: str, start: int, step: int) -> int:
    """Where the operand that begins at `start` ends, going right for a step of 1 and left for -1."""
    stops = {match.start() if step > 0 else match.end() - 1 for match in OPERAND_ENDS.finditer(code)}
    at, depth = start, 0
    while 0 <= at < len(code) and (depth > 0 or at not in stops):
        depth += step * ((code[at] in "([") - (code[at] in ")]"))
        if depth < 0:
            break
        at += step
    return at if step > 0 else at + 1


def edits_of(code: str) -> Iterator[Edit]:
    for wait in WAIT.finditer(code):
        end = code.index(")", wait.end()) + 1
        yield "barrier or wait", wait.start(), end, "" if wait[0].startswith("__") else "cudaSuccess"
    for atomic in re.finditer(r"\batomic(?=(?:Add|CAS)\()", code):
        yield "atomic", *atomic.span(), "plain"
    for clamp in re.finditer(r"(?<![\w:])(?:min|max)\(", code):
        comma = operand_end(code, clamp.end(), 1)
        yield "clamp", clamp.start(), operand_end(code, comma + 1, 1) + 1, f"({code[clamp.end() : comma]})"
    loop = re.search(r"\bfor \(.*;.*;", code)
    for comparison in COMPARISON.finditer(code, loop.end() if loop else 0):
        start, end = operand_end(code, comparison.start(), -1), operand_end(code, comparison.end(), 1)
        leaves = re.search(r"\) return\b", code[end:])
        yield "guard", start, end, " false " if leaves else " true "


def mutants_of(lab: Lab) -> Iterator[Mutant]:
    lines = lab.reference.read_text(encoding="utf-8").split("\n")
    region = None
    for number, line in enumerate(lines):
        if marker := re.search(r"// (BEGIN|END) ([\w-]+)", line):
            region = marker[2] if marker[1] == "BEGIN" else None
        code = line.partition("//")[0].rstrip()
        for kind, start, end, text in edits_of(code) if region and "static_assert" not in code else ():
            changed = [*lines[:number], code[:start] + text + code[end:], *lines[number + 1 :]]
            marked = f"{code[:start]}«{code[start:end].strip()}»{code[end:]}".strip()
            comment = line[len(code) :]
            yield Mutant(lab, kind, f"{region}: {marked}{comment}", PLAIN_UPDATES + "\n".join(changed))


def verdict_of(record: Record) -> str:
    """Lost speed points do not count as catching a fault."""
    if record.compile_errors or record.status == "error":
        return "broken"
    return "caught" if any(step.status == "fail" and step.id != "speed" for step in record.steps) else "survived"


def main() -> int:
    labs = [find_lab(name) for name in sys.argv[1:]] or bundled_labs()
    mutants = [mutant for lab in labs for mutant in mutants_of(lab)]
    reasons = read_toml(Path(__file__).with_name("survivors.toml"))
    tally: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        cases = [Case(mutant.lab, Path(folder, f"mutant{number}.cu")) for number, mutant in enumerate(mutants)]
        for mutant, case in zip(mutants, cases, strict=True):
            case.file.write_text(mutant.source, encoding="utf-8")
        for mutant, (_, record, _) in zip(mutants, verify_all(cases, "emulator", 1), strict=True):
            verdict = verdict_of(record)
            if verdict == "survived" and mutant.name in reasons.get(mutant.lab.id, {}):
                verdict = "explained"
            tally[mutant.kind, verdict] += 1
            causes = ", ".join(f"{step.id} ({step.cause})" for step in record.steps if step.cause)
            print(f"{verdict:9} {mutant.lab.id}/{mutant.name}\n{'':13}{causes}".rstrip(), flush=True)
    for (kind, verdict), count in sorted(tally.items()):
        print(f"{count:4}  {kind}: {verdict}")
    return int(any(verdict in ("survived", "broken") for _, verdict in tally))


if __name__ == "__main__":
    sys.exit(main())
