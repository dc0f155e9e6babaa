"""Decides which of the device's findings are the student's mistakes, and which only follow from one."""

import re
from pathlib import Path

from cudalab.emulator.records import Finding, Location

_LITERAL_OR_COMMENT = re.compile(
    r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/|^[ \t]*#[^\n]*', re.S | re.M
)
_STATEMENT_START = re.compile(r"(?:^|[;{})]|(?<!:):|\belse|\bdo)\s*(?:::)?$")
_ASSIGNMENT = re.compile(r"(\w+)\s*=\s*$")

# A refused copy or launch leaves its output unwritten, and a refused free leaves its buffer allocated.
_CONSEQUENCES = {
    "bad-copy": {"uninitialized-read"},
    "invalid-launch": {"uninitialized-read"},
    "bad-free": {"leak"},
    "use-after-free": {"uninitialized-read"},
}


def result_is_unused(source: Path, place: Location, function: str) -> bool:
    """Whether the source drops the result of its call of `function` at this line."""
    text = source.read_text(errors="replace")
    code = _LITERAL_OR_COMMENT.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)
    lines = code.split("\n")
    start, end = (len("\n".join(lines[:count])) for count in (place.line - 1, place.line))
    calls = [
        call for call in re.finditer(rf"\b{re.escape(function)}\b", code[:end]) if ";" not in code[call.end() : start]
    ]
    for call in calls:
        before = code[max(0, call.start() - 200) : call.start()]
        if _STATEMENT_START.search(before):
            return True
        assigned = _ASSIGNMENT.search(before)
        tested_in_place = re.search(r"\(\s*[\w\s]*=\s*$", before)
        if assigned and not tested_in_place:
            next_use = re.search(rf"\b{assigned[1]}\b(\s*=(?!=))?", code[call.end() :])
            if next_use is None or next_use[1]:
                return True
    return False


def without_consequences(findings: list[Finding]) -> list[Finding]:
    """Drops what an earlier finding explains, and counts findings of one kind and place as one."""
    explained: set[str] = set()
    kept: dict[tuple[str, frozenset[Location]], Finding] = {}
    # A read that wins a race sees unwritten memory, and is found before the write that it raced with.
    racing = {place for finding in findings if finding.kind.endswith("-race") for place in finding.locations}
    for finding in findings:
        if finding.kind in explained or (finding.kind == "uninitialized-read" and racing & set(finding.locations[:1])):
            continue
        explained |= _CONSEQUENCES.get(finding.kind, set())
        first = kept.setdefault((finding.kind, frozenset(finding.locations)), finding)
        if first is not finding:
            first.count += finding.count
    return list(kept.values())
