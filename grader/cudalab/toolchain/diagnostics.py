"""Reads what nvcc's front end, gcc, ptxas and the linker say, as data."""

import os
import re
import unicodedata
from dataclasses import dataclass

from cudalab.base.errors import MachineFault
from cudalab.base.health import expect_not_killed
from cudalab.base.includes import real_names
from cudalab.toolchain.removed import replacement_for

# nvcc's front end writes "file(line): error: ...", and gcc "file:line:column: error: ...".
_AT_LINE = re.compile(
    r"^(?P<file>\S.*?)(?:\((?P<line>\d+)\)|:(?P<gcc_line>\d+)(?::\d+)?): (?:fatal |catastrophic )?error"
    r"(?: #[\w-]+)?: (?P<message>.*)"
)
_UNDEFINED = re.compile(r"^(?:\S*ld: )?(?:(?P<file>.*?):(?P<line>\d+).*?|.*): (?P<message>undefined reference to .*)")
_UNPLACED = re.compile(r"^.*?(?:\b(?:error|fatal)\s*:\s*|(?=multiple definition))(?P<message>.*)", re.I)
# How the tools say that they or a child were killed, or that a child could not start.
_KILLED = re.compile(
    r"^[\w+.-]+: fatal error: (?:Hangup|Interrupt|Killed|Terminated) signal terminated program .*"
    r"|^collect2: fatal error: .* terminated with signal (?:1|2|9|15) .*"
    r"|^nvcc error +: '.*' died due to signal (?:1|2|9|15)\b.*"
    r"|^nvcc fatal +: Failed to preprocess host compiler properties.*"
    r"|^[\w+./-]+: (?:(?:fatal )?error: )?(?:cannot execute .*|v?fork: .*|\d+: Cannot fork)$"
    r"|^(?:nvcc: )?(?:Hangup|Interrupt|Killed|Terminated|Compilation terminated\.)$",
    re.M,
)
_COMMENT_OR_LITERAL = re.compile(r'//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"')
_SUMMARY = re.compile(r"ld returned|aborted due to")


@dataclass(frozen=True)
class Diagnostic:
    message: str
    file: str = ""  # absolute, or empty if the tool gave no place
    line: int = 0
    replacement: str = ""  # if the error comes from something that CUDA has removed


class CompileError(Exception):
    """The sources do not build. `output` is the compiler's own text."""

    def __init__(self, output: str) -> None:
        super().__init__(output)
        self.output = output
        self.diagnostics = parse_errors(output) or [Diagnostic(output.strip()[-500:])]


def expect_tool_not_killed(tool: str, status: int, output: str) -> None:
    """A source can make a tool print anything, but not without an error of its own."""
    expect_not_killed(tool, 128 - status if status > 128 else status)
    if (report := _KILLED.search(output)) and not parse_errors(_KILLED.sub("", output)):
        raise MachineFault(f"the machine did not let the compiler finish. Try again.\n{report[0]}")


def look_alike_in(line: str) -> str:
    """Names a character, such as a curly quote, that looks right on the screen and is no part of C++."""
    for odd in re.findall(r"[^\0-\x7f]", _COMMENT_OR_LITERAL.sub("", line)):
        if not odd.isalnum() or not unicodedata.is_normalized("NFKC", odd):
            name = unicodedata.name(odd, "unnamed").lower()
            return f"The line has U+{ord(odd):04X} ({name}), as text pasted from a PDF may. Type it again."
    return ""


def parse_errors(output: str) -> list[Diagnostic]:
    errors = []
    for row in output.splitlines():
        match = _AT_LINE.match(row) or _UNDEFINED.match(row) or (None if row[:1].isspace() else _UNPLACED.match(row))
        if match and not _SUMMARY.search(row):
            fields = match.groupdict()
            line = int(fields.get("line") or fields.get("gcc_line") or 0)
            file = os.path.abspath(real_names(match["file"])) if line else ""
            message = match["message"]
            if row.startswith("At end of source"):
                message += " at the end of the file" + ". Is a closing brace missing?" * ('"}"' in message)
            errors.append(Diagnostic(message, file, line, replacement_for(message)))
    return list(dict.fromkeys(errors))
