"""What `grade` and `regrade` say in the terminal."""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cudalab.classroom.grade import Tally
from cudalab.classroom.marks import marked_answers
from cudalab.classroom.regrade import Change
from cudalab.classroom.store import Store
from cudalab.reports import terminal
from cudalab.reports.activity import activity_line
from cudalab.reports.text import counted, printable
from cudalab.results.record import Record

_MOST_LISTED = 15
_LONGEST_LINE = 200
_SECONDS_BETWEEN_LOG_LINES = 10


@contextmanager
def progress_line() -> Iterator[Callable[[Tally], None]]:
    """A terminal gets one moving line, and a log a line now and then."""
    started = logged = time.monotonic()

    def show(tally: Tally) -> None:
        nonlocal logged
        text = f"{tally.done} of {tally.total}"
        now = time.monotonic()
        if tally.checked >= 5 and tally.done < tally.total:
            seconds = (now - started) / tally.checked * (tally.total - tally.done)
            text += f", about {seconds / 60:.0f} min left" if seconds > 90 else f", about {seconds:.0f} s left"
        draw(text, tally.done / tally.total)
        if not sys.stderr.isatty() and (now - logged > _SECONDS_BETWEEN_LOG_LINES or tally.done == tally.total):
            logged = now
            click.echo(f"graded {text}", err=True)

    with activity_line("grading") as draw:
        yield show


def summary(store: Store, tally: Tally, shown_folder: Path) -> tuple[str, int]:
    """The text, and how many records are errors."""
    assignment = store.assignment()
    scores: dict[str, list[float]] = defaultdict(list)
    errors = 0
    blanks, others = [], list(assignment.strays)
    for student_marks, answers in marked_answers(store):
        for lab_id, answer in answers.items():
            mark, who = student_marks.labs[lab_id], f"{student_marks.student.id}, {lab_id}"
            errors += mark.raw is None
            if mark.score is None:
                reason = next(step.message for step in answer.record.steps if step.status == "error")
                blanks.append(f"{who}: {reason}")
                continue
            scores[lab_id].append(mark.score)
            if mark.raw is None:
                others.append(f"{who}: it could not be checked, and has the mark that you set")
            elif answer.hand_in.problem and not mark.override:
                others.append(f"{who}: {answer.hand_in.note}")

    counts = {"checked": tally.checked, "unchanged": tally.unchanged, "with no file to check": tally.uncheckable}
    work = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    students = counted(len(assignment.students), "student")
    lines = [click.style(f"{students} on the {assignment.device}: {work}", bold=True)]
    width = max(len(lab.id) for lab in assignment.labs)
    for lab in assignment.labs:
        if marks := scores[lab.id]:
            full = marks.count(lab.max_score)
            lines.append(
                f"  {lab.id:<{width}}   median {statistics.median(marks):g} of {lab.max_score}, {full} with full marks"
            )
    lines += _listed("No score until a person has looked", blanks) + _listed("Also to review", others)
    lines += [
        "",
        f"The gradebook is {shown_folder / 'gradebook.csv'}, and the class page {shown_folder / 'class.html'}.",
    ]
    return "\n".join(lines), errors


def describe_change(change: Change) -> str:
    def total(record: Record) -> str:
        return "no score" if record.score is None else str(record.score)

    lines = [f"  {printable(line)}" for line in change.lines()]
    headline = f"{total(change.before)} -> {total(change.after)}" if lines else "Nothing changed"
    ending = "." if not lines else ". Saved." if change.is_saved else ". Not saved."
    return "\n".join([terminal.render(change.after), "", click.style(headline + ending, bold=True), *lines])


def _listed(title: str, entries: list[str]) -> list[str]:
    lines = [f"  {printable(' '.join(entry.split()))[:_LONGEST_LINE]}" for entry in entries[:_MOST_LISTED]]
    if len(entries) > _MOST_LISTED:
        lines.append(f"  and {len(entries) - _MOST_LISTED} more, on the class page")
    return ["", f"{title}:", *lines] if lines else []
