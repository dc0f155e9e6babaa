"""The commands for those who write labs."""

import sys
import textwrap
from pathlib import Path

import click

from cudalab.base.errors import CudalabError
from cudalab.cli import options
from cudalab.curriculum.course import COURSE_FILE, course_folder, lab_named, labs_here


@click.group()
def author() -> None:
    """Tools for those who write labs."""


@author.command()
@click.argument("name", required=False)
@click.option("--from", "model_name", metavar="LAB", help="Copy this lab, and not the small starter.")
@click.option(
    "--in", "top", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The course's folder."
)
def new(name: str | None, model_name: str | None, top: Path | None) -> None:
    """Start a lab of your own that works as it is, and add it to course.toml."""
    from cudalab.authoring.scaffold import STARTER, add_to_course, new_lab
    from cudalab.curriculum.labs import find_lab, folder_named, lab_folders, load_lab
    from cudalab.workspace.layout import shortest

    top = top or course_folder() or Path()
    own = folder_named(model_name or "", lab_folders(top / "labs"))
    model = find_lab(model_name) if model_name and not own else load_lab(own or STARTER)
    lab = new_lab(top, name or model.id, model)
    add_to_course(top, lab)
    click.echo(f"{lab.id} is in {shortest(top / COURSE_FILE)}. Make it yours in:")
    for file in lab.reference, lab.folder / "lab.toml", lab.exports, lab.tests, lab.folder / "README.md":
        click.echo(f"  {shortest(file)}")
    click.echo(f"Then, in the course's folder:\n  cudalab author skeleton {lab.id}\n  cudalab author verify {lab.id}")


@author.command()
@click.argument("lab_names", nargs=-1, metavar="[LAB]...")
def skeleton(lab_names: tuple[str, ...]) -> None:
    """Write each lab's skeleton, from the marked regions of its reference."""
    from cudalab.authoring.verification import write_skeleton

    for lab in list(map(lab_named, lab_names)) or labs_here():
        write_skeleton(lab)
        click.echo(f"wrote {lab.skeleton}")


@author.command()
@click.argument("lab_names", nargs=-1, metavar="[LAB]...")
@options.backend
@options.seed
@click.option("--seeds", type=click.IntRange(min=1), default=1, metavar="N", help="Check each file with N seeds.")
@click.option("--only", multiple=True, metavar="TEXT", help="Only the files whose names have this. May be repeated.")
@click.option("--show", is_flag=True, help="Show each file's check, as a student would see it.")
def verify(
    lab_names: tuple[str, ...], backend: str, seed: int | None, seeds: int, only: tuple[str, ...], show: bool
) -> None:
    """Prove that skeletons score 0, solutions pass, and each mistake fails for its stated reason."""
    from cudalab.authoring.verification import cases_of, verify_all
    from cudalab.reports.terminal import render

    labs = list(map(lab_named, lab_names)) or labs_here()
    cases = [case for lab in labs for case in cases_of(lab) if not only or any(text in case.name for text in only)]
    if not cases:
        raise CudalabError(f"no file has {' or '.join(only)} in its name")
    failed = 0
    for case, record, problems in verify_all(cases, backend, seed, seeds):
        failed += bool(problems)
        mark = click.style("✗", fg="red") if problems else click.style("✓", fg="green")
        causes = ", ".join(f"{step.id} ({step.cause})" for step in record.steps if step.status == "fail")
        click.echo(f"{mark} {case.name:<56} {record.score!s:>4}   {'; '.join(problems) or causes}".rstrip())
        if problems or show:
            click.echo(textwrap.indent(render(record), "      ") + "\n")
    click.echo(f"{len(cases) - failed} of {len(cases)} files behave as they should")
    sys.exit(1 if failed else 0)
