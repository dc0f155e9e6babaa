"""A check's record as a student reads it. click drops the colours in a pipe."""

from itertools import groupby

import click

from cudalab.record import Record, StepResult

_WIDTH = 78
_INDENT = " " * 6
_MARKS = {"pass": ("✓", "green"), "fail": ("✗", "red"), "skipped": ("-", "yellow"), "error": ("!", "magenta")}


def render(record: Record) -> str:
    title = f"{record.lab}   {record.device}   seed {record.seed}"
    total = "no score" if record.score is None else f"{record.score} / {record.max_score}"
    total = click.style(total.rjust(max(_WIDTH - len(title), len(total) + 3)), bold=True, fg=_MARKS[record.status][1])
    lines = [click.style(title, bold=True) + total, click.style(printable(record.file), dim=True), ""]

    width = max(len(step.id) for step in record.steps)
    # Steps with nothing to say share a line, and so do steps with the same thing to say.
    for _, group in groupby(record.steps, lambda step: (step.status, step.message, step.hint)):
        steps = list(group)
        headline, *details = printable(steps[0].message).split("\n")
        labels = "   ".join(_label(step, width if len(steps) == 1 else 0) for step in steps)
        lines.append(f"  {labels}   {headline}{_partial_score(steps[0])}".rstrip())
        lines += [_INDENT + detail for detail in details]
        if steps[0].hint:
            lines.append(_INDENT + click.style(printable(steps[0].hint), fg="cyan"))
    if record.status == "error":
        lines += ["", "A step marked ! is the grader's or the machine's fault, and not yours."]
    return "\n".join(lines)


def printable(text: str) -> str:
    """A student's text must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "?" for c in text)


def _label(step: StepResult, width: int) -> str:
    mark, colour = _MARKS[step.status]
    return click.style(f"{mark} {step.id}", fg=colour) + " " * (width - len(step.id))


def _partial_score(step: StepResult) -> str:
    return f" ({step.score} of {step.max_score} points)" if step.status == "fail" and step.score else ""
