"""The commands that grade a file."""

import sys
from pathlib import Path

import click

from cudalab.cli import options
from cudalab.labs import find_lab


@click.command()
@options.lab()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.solution
@options.backend
@options.seed
@options.json_path
def check(
    lab_name: str, file: Path | None, solution: bool, backend: str, seed: int | None, json_path: Path | None
) -> None:
    """Grade your answer to a lab. Exits with 0 for a pass, 1 for a fail and 2 for an error."""
    from cudalab.check import check as check_file
    from cudalab.reports.terminal import render

    if file and solution:
        raise click.UsageError("give FILE or --solution, not both")
    lab = find_lab(lab_name)
    record = check_file(lab, lab.reference if solution else file or lab.working_file(), backend=backend, seed=seed)
    click.echo(render(record))
    options.write_json(json_path, record.to_json())
    sys.exit({"pass": 0, "fail": 1, "error": options.ERROR_STATUS}[record.status])
