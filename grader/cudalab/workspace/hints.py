"""Gives hints one at a time, from a nudge to nearly the answer, for the step that fails now."""

from pathlib import Path

import click

from cudalab.base.errors import CudalabError
from cudalab.curriculum.labs import Lab
from cudalab.reports.text import paragraph, printable
from cudalab.workspace import progress
from cudalab.workspace.layout import command, is_started


def next_hint(lab: Lab, file: Path, backend: str) -> str:
    started = is_started(lab, file)
    record = None
    if started and not progress.load(lab, file).is_about(file):
        from cudalab.workspace.attempt import attempt

        record = attempt(lab, file, backend=backend, is_shown=False)
        if trouble := next((step for step in record.steps if step.status == "error"), None):
            raise CudalabError(printable(trouble.message))

    with progress.updating(lab, file) as known:
        failure = known if started else progress.Progress(step=lab.steps[0].id, message="not written yet")
        if record:  # which the progress lacks if it could not be saved
            failure = progress.Progress()
            failure.take(record, digest="")
        if not failure.step:
            more = f" `{command()} solution {lab.id}` shows the reference, to compare."
            return f"{lab.id} passes every step." + more * lab.reference.exists()
        ladder = _ladder(lab, failure)
        newest = next((hint for hint in ladder if hint not in known.seen), None)
        known.seen += [newest] if newest else []
        shown = ladder[: ladder.index(newest) + 1] if newest else ladder

    headline, *details = printable(failure.message).split("\n")
    lines = [f"{click.style(lab.id, bold=True)}   {click.style(failure.step, fg='red')}   {headline}"]
    if failure.cause == "compile-error":
        lines += [paragraph(detail, "      ") for detail in details]
    lines.append("")
    for number, hint in enumerate(shown, 1):
        text = paragraph(printable(hint), f"  Hint {number} of {len(ladder)}   ")
        lines.append(click.style(text, fg="cyan") if hint == newest else click.style(text, dim=bool(newest)))
    if len(shown) == len(ladder) and failure.cause != "compile-error":
        more = f" If you are still stuck, `{command()} solution {lab.id}` shows an answer."
        lines += ["", paragraph("There are no more hints for this." + more * lab.reference.exists())]
    return "\n".join(lines)


def _ladder(lab: Lab, failure: progress.Progress) -> list[str]:
    """Those about this very cause come before the step's general ones."""
    if failure.cause == "compile-error":
        return [
            "Mend the first error and check again: the later ones often follow from it.",
            "If the line that it names looks right, look at the one before, for a missing semicolon, bracket or brace.",
        ]
    step = next((step for step in lab.steps if step.id == failure.step), lab.steps[0])
    own = [hint for hint in failure.hints if hint not in step.hints]
    return list(dict.fromkeys([*step.causes.get(failure.cause, []), *own, *step.hints]))
