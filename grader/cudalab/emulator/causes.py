"""Decides which of the device's findings are the student's mistakes, and which only follow from one."""

import re
from pathlib import Path

from cudalab.base.decoding import decoded
from cudalab.emulator.records import Finding, Location

_LITERAL_OR_COMMENT = re.compile(
    r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/|^[ \t]*#[^\n]*', re.S | re.M
)
_PARENTHESES = re.compile(r"\([^()]*\)")
# These see code whose closed parentheses have each become "@".
_STATEMENT_START = re.compile(r"(?:^|[;{}]|\b(?:else|do|(?:if|for|while)\s*@|default\s*:|case\b[^;]*:))\s*(?:::)?$")
_STATEMENT_END = re.compile(r"\s*@\s*(?:,[^;{}]*)?;")
_ASSIGNMENT = re.compile(r"[;{}@][^;{}(]*?(\w+)\s*=\s*$")
_REACH = 2000  # characters on either side of a call

# A refused copy or launch leaves its output unwritten, and a refused free leaves its buffer allocated.
_CONSEQUENCES = {
    "bad-copy": {"uninitialized-read"},
    "invalid-launch": {"uninitialized-read"},
    "bad-free": {"leak"},
    "use-after-free": {"uninitialized-read"},
}


def result_is_unused(source: Path, place: Location, function: str) -> bool:
    """Whether the source drops the result of its call of `function` at this line."""
    text = decoded(source.read_bytes())
    code = _LITERAL_OR_COMMENT.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)
    lines = code.split("\n")
    start, end = (len("\n".join(lines[:count])) for count in (place.line - 1, place.line))
    names = re.finditer(rf"\b{re.escape(function)}\b", code[:end])
    calls = [name for name in names if ";" not in code[name.end() : start]]
    return bool(calls) and all(_is_dropped(code, call) for call in calls)


def _is_dropped(code: str, call: re.Match[str]) -> bool:
    before = _fold(re.sub(r"\(\s*void\s*\)\s*$", "", code[max(0, call.start() - _REACH) : call.start()]))
    if not _STATEMENT_END.match(_fold(code[call.end() : call.end() + _REACH])):
        return False
    if assigned := _ASSIGNMENT.search(before):
        return not re.search(rf"(?<!cudaError_t )\b{assigned[1]}\b(?!\s*=(?!=))", code)
    return bool(_STATEMENT_START.search(before))


def _fold(code: str) -> str:
    folded = 1
    while folded:
        code, folded = _PARENTHESES.subn("@", code)
    return code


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
