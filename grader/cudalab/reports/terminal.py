"""A check's record as a student reads it. click drops the colours in a pipe."""

import click

from cudalab.reports.text import paragraph, printable
from cudalab.results.record import Record, StepResult

_WIDTH = 78
_INDENT = " " * 6
MARKS = {"pass": ("✓", "green"), "fail": ("✗", "red"), "skipped": ("-", "yellow"), "error": ("!", "magenta")}


def render(record: Record, *, brief: bool = False) -> str:
    """`brief` gives details of the first failure alone."""
    title = f"{record.lab}   {record.device}" + f"   seed {record.seed}" * (record.seed is not None)
    total = "no score" if record.score is None else f"{record.score} / {record.max_score}"
    total = f"estimate: {total}" if record.estimate and record.score is not None else total
    total = click.style(total.rjust(max(_WIDTH - len(title), len(total) + 3)), bold=True, fg=MARKS[record.status][1])
    lines = [click.style(title, bold=True) + total, click.style(printable(record.file), dim=True), ""]

    width = max(len(step.id) for step in record.steps)
    # Steps with nothing to say share a line, and so do steps with the same thing to say.
    for steps in record.grouped_steps():
        headline, *details = printable(steps[0].message).split("\n")
        labels = "   ".join(_label(step, width if len(steps) == 1 else 0) for step in steps)
        lines.append(paragraph(headline + _partial_score(steps[0]), f"  {labels}   ").rstrip())
        if brief and any(step.status == "fail" for step in record.steps[: record.steps.index(steps[0])]):
            continue
        lines += [paragraph(detail, _INDENT) for detail in details]
        if steps[0].hint:
            lines.append(click.style(paragraph(printable(steps[0].hint), _INDENT), fg="cyan"))
    if record.status == "error":
        lines += ["", "A step marked ! is the grader's or the machine's fault, and not yours."]
    if record.estimate:
        lines += ["", paragraph(printable(f"This score is an estimate: {'; '.join(record.estimate)}."))]
    return "\n".join(lines)


def _label(step: StepResult, width: int) -> str:
    mark, colour = MARKS[step.status]
    return click.style(f"{mark} {step.id}", fg=colour) + " " * (width - len(step.id))


def _partial_score(step: StepResult) -> str:
    return f" ({step.score} of {step.max_score} points)" if step.status == "fail" and step.score else ""
