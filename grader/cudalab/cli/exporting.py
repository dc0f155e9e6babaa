"""The commands that write a graded class's marks for other programs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cudalab.base.errors import CudalabError
from cudalab.cli import options

if TYPE_CHECKING:
    from cudalab.classroom.export.roster import Filled
    from cudalab.classroom.marks import StudentMarks
    from cudalab.classroom.store import Answer, AssignedLab

_INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_KEPT_FILES = ("assignment.json", "gradebook.csv", "overrides.csv", "results.json")

_out = click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
_labs = click.option("--lab", "lab_ids", multiple=True, metavar="LAB", help="Count only this lab. It can be repeated.")
_to = click.option("--to", type=options.OUTPUT_FILE, metavar="FILE", help="Where to write, if not into OUT.")
_aliases = click.option(
    "--aliases", type=_INPUT_FILE, metavar="FILE", help="A CSV file that gives each student's identifier in the roster."
)


@click.group()
def export() -> None:
    """Write a graded class's marks for Canvas, Moodle or JUnit."""


@export.command()
@_out
@click.argument("roster", type=_INPUT_FILE)
@click.option("--column", metavar="TITLE", help="The assignment to fill in, by its title or its number.")
@_labs
@_aliases
@_to
def canvas(
    out: Path, roster: Path, column: str | None, lab_ids: tuple[str, ...], aliases: Path | None, to: Path | None
) -> None:
    """Fill in ROSTER, the gradebook that Canvas exports, as OUT/canvas-import.csv."""
    from cudalab.classroom.export.canvas import fill_canvas
    from cudalab.classroom.export.roster import read_aliases

    to = _target(to or out / "canvas-import.csv", out, roster, aliases)
    labs = _chosen_labs(out, lab_ids)
    graded = (marks for marks, _ in _graded(out, labs))
    _save(fill_canvas(roster, graded, labs, column, read_aliases(aliases)), to)


@export.command()
@_out
@click.argument("worksheet", type=_INPUT_FILE)
@click.option("--column", default="Grade", metavar="TITLE", help='The title of "Grade", in another language.')
@click.option("--feedback-column", metavar="TITLE", help='The title of "Feedback comments", in another language.')
@_labs
@_aliases
@_to
def moodle(
    out: Path,
    worksheet: Path,
    column: str,
    feedback_column: str | None,
    lab_ids: tuple[str, ...],
    aliases: Path | None,
    to: Path | None,
) -> None:
    """Fill in WORKSHEET, Moodle's grading worksheet, as OUT/moodle-import.csv."""
    from cudalab.classroom.export.moodle import fill_moodle
    from cudalab.classroom.export.roster import read_aliases

    to = _target(to or out / "moodle-import.csv", out, worksheet, aliases)
    graded = _graded(out, _chosen_labs(out, lab_ids))
    _save(fill_moodle(worksheet, graded, column, feedback_column, read_aliases(aliases)), to)


@export.command()
@_out
@_labs
@_to
def junit(out: Path, lab_ids: tuple[str, ...], to: Path | None) -> None:
    """Write every step's verdict, as OUT/junit.xml."""
    from cudalab.base.writing import whole_file
    from cudalab.classroom.export.junit import write_junit

    to = _target(to or out / "junit.xml", out)
    with whole_file(to) as output:
        write_junit(_graded(out, _chosen_labs(out, lab_ids)), output)
    click.echo(f"wrote {to}")


def _target(file: Path, out: Path, *inputs: Path | None) -> Path:
    for kept in *inputs, *(out / name for name in _KEPT_FILES):
        if kept and kept.exists() and file.exists() and file.samefile(kept):
            raise CudalabError(f"the export would replace {kept}: name another file with --to")
    if not file.parent.is_dir():
        raise CudalabError(f"there is no folder {file.parent}")
    return file


def _chosen_labs(out: Path, lab_ids: tuple[str, ...]) -> list["AssignedLab"]:
    from cudalab.classroom.overrides import lab_called
    from cudalab.classroom.store import Store

    labs = Store(out).assignment().labs
    chosen = [lab_called(name, labs) for name in lab_ids]
    return [lab for lab in labs if lab in chosen or not chosen]


def _graded(out: Path, labs: list["AssignedLab"]) -> Iterator[tuple["StudentMarks", dict[str, "Answer"]]]:
    from cudalab.classroom.marks import marked_answers
    from cudalab.classroom.store import Store

    for marks, answers in marked_answers(Store(out)):
        yield replace(marks, labs={lab.id: marks.labs[lab.id] for lab in labs}), answers


def _save(filled: "Filled", file: Path) -> None:
    from cudalab.base.writing import write_whole
    from cudalab.reports.text import counted, one_line

    write_whole(file, filled.content)
    for heading, people in filled.remarks.items():
        click.echo("\n  ".join(map(one_line, [f"{heading}:", *people])))
    count = counted(len(filled.marks), "mark")
    click.echo(one_line(f'wrote {file}, with {count} in "{filled.column}"'))
