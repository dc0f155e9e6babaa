"""The commands that take a student through the course."""

from pathlib import Path

import click

from cudalab.cli import options
from cudalab.curriculum.course import lab_named, labs_here


@click.command()
@options.lab(required=False)
@options.backend
def watch(lab_name: str | None, backend: str) -> None:
    """Check each save, and move on to the next lab when one passes."""
    from cudalab.workspace.watch import Watcher

    labs = labs_here()
    first = lab_named(lab_name) if lab_name else None
    Watcher([first] if first and first not in labs else labs, backend).run(first)


@click.command()
@options.lab(required=False)
@options.file
@options.backend
def hint(lab_name: str | None, file: Path | None, backend: str) -> None:
    """Give the next hint for the step that fails now."""
    from cudalab.workspace.hints import next_hint
    from cudalab.workspace.layout import existing_file

    lab = options.chosen_lab(lab_name)
    click.echo(next_hint(lab, file or existing_file(lab), backend))


@click.command("list")
@options.json_path
def list_labs(json_path: Path | None) -> None:
    """List the labs in course order, with your progress."""
    from cudalab.workspace.overview import overview

    labs = labs_here()
    click.echo(overview(labs))
    options.write_json(json_path, [{"id": lab.id, "title": lab.title, "file": lab.file} for lab in labs])


@click.command()
@options.lab()
def reset(lab_name: str) -> None:
    """Start a lab again from its skeleton. What you wrote is kept in a backup."""
    from cudalab.workspace.layout import editable_file
    from cudalab.workspace.reset import reset as reset_file

    lab = lab_named(lab_name)
    backup = reset_file(lab, file := editable_file(lab))
    click.echo(f"{file} is the skeleton now." + (f"\nWhat you wrote is in {backup}" if backup else ""))


@click.command("solution")
@options.lab()
def print_solution(lab_name: str) -> None:
    """Print a lab's reference solution."""
    click.echo(lab_named(lab_name).solution().read_bytes(), nl=False)
