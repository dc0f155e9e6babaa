"""Findings as `cudalab run` prints them."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from cudalab.base.decoding import decoded
from cudalab.emulator import Finding, Location
from cudalab.reports.text import counted, printable

_INDENT = " " * 4
_MOST_SHOWN = 10
_LONGEST_LINE = 100


def render_findings(findings: Sequence[Finding]) -> str:
    if not findings:
        return ""
    paragraphs = [_render_finding(finding) for finding in findings[:_MOST_SHOWN]]
    total = f"cudalab: {counted(len(findings), 'finding')}"
    rest = f", of which {_MOST_SHOWN} are shown. Mend the first one first" if len(findings) > _MOST_SHOWN else ""
    return "\n\n".join([*paragraphs, click.style(f"{total}{rest}.", bold=True)])


def render_place(place: Location) -> str:
    """The file, the line's number and its text."""
    relative = os.path.relpath(place.file or ".")
    name = place.file if relative.startswith("..") else relative
    lines = decoded(Path(place.file).read_bytes()).split("\n") if os.path.isfile(place.file) else []
    text = "".join(lines[place.line - 1 : place.line]).strip()
    if len(text) > _LONGEST_LINE:
        text = text[: _LONGEST_LINE - 3] + "..."
    return f"{_INDENT}{click.style(printable(f'{name}:{place.line}'), bold=True)}    {printable(text)}".rstrip()


def _render_finding(finding: Finding) -> str:
    times = f"   ({finding.count:,} times)" if finding.count > 1 else ""
    return "\n".join(
        [
            click.style(f"✗ {finding.kind}", fg="red", bold=True) + times,
            *map(render_place, dict.fromkeys(finding.locations)),
            _INDENT + printable(finding.message),
            _INDENT + click.style(printable(finding.hint), fg="cyan"),
        ]
    )
