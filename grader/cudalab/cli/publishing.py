"""The commands that build what a course gives to its students and to its platform."""

from pathlib import Path

import click

from cudalab.cli import options
from cudalab.curriculum.course import course_of

_labs = click.option(
    "--lab",
    "lab_names",
    multiple=True,
    metavar="LAB",
    shell_complete=options.complete_lab,
    help="Take this lab, and not all of the course. It may be repeated.",
)


@click.command()
@click.argument("folder", metavar="[DIR]", default="handout", type=click.Path(file_okay=False, path_type=Path))
@_labs
@click.option("--source", metavar="URL", help="Where students get cudalab from. By default the handout carries it.")
def handout(folder: Path, lab_names: tuple[str, ...], source: str | None) -> None:
    """Build the workspace that students get. It holds no solution and no hidden case."""
    from cudalab.publishing.handout import write_handout

    write_handout(course_of(lab_names), folder, source, lambda lab: click.echo(f"✓ {lab.id}"))
    click.echo(f"The handout is in {folder}. Its README.md tells students how to begin.")


@click.group()
def package() -> None:
    """Build a course platform's autograder."""


@package.command()
@_labs
@click.option("--out", default="autograder.zip", type=options.OUTPUT_FILE, metavar="ZIP", show_default=True)
@click.option("--seed", type=click.IntRange(min=0), help="By default, that of the zip that is replaced, or a new one.")
@click.option(
    "--minutes", default=10, type=click.IntRange(1, 40), show_default=True, help="The assignment's autograder timeout."
)
@click.option(
    "--visibility",
    default="visible",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    show_default=True,
    help="When students see their results.",
)
def gradescope(lab_names: tuple[str, ...], out: Path, seed: int | None, minutes: int, visibility: str) -> None:
    """Build the zip for a Gradescope programming assignment."""
    from cudalab.publishing.gradescope.package import write_package
    from cudalab.publishing.gradescope.results import points_factors

    course = course_of(lab_names)
    write_package(course, out, seed=seed, minutes=minutes, visibility=visibility)
    factors = points_factors(course)
    points = sum(lab.points * factors[lab.id] for lab in course.labs)
    click.echo(
        f"Upload {out}, and set the autograder's points to {points:g}. It holds solutions: keep it from students."
    )
    if course.pins.backend == "gpu":
        click.echo("The course grades on a GPU, and Gradescope has none, so its scores are estimates.", err=True)
    if len(course.labs) > 3:
        click.echo(f"{len(course.labs)} labs may not fit in {minutes} minutes. --lab picks some.", err=True)
