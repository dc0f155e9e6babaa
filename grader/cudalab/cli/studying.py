"""The commands that take a student through the course."""

from pathlib import Path

import click

from cudalab.cli import options
from cudalab.labs import course, find_lab


@click.command("list")
@options.json_path
def list_labs(json_path: Path | None) -> None:
    """List the labs, in course order."""
    labs = course()
    width = max(len(lab.id) for lab in labs)
    for lab in labs:
        click.echo(f"{click.style(lab.id.ljust(width), bold=True)}   {lab.title}")
    options.write_json(json_path, [{"id": lab.id, "title": lab.title, "file": lab.file} for lab in labs])


@click.command("solution")
@options.lab()
def print_solution(lab_name: str) -> None:
    """Print a lab's reference solution."""
    click.echo(find_lab(lab_name).reference.read_bytes(), nl=False)
