"""The commands that grade a student's own files."""

import os
import sys
from pathlib import Path

import click

from cudalab.base.writing import write_output
from cudalab.cli import options
from cudalab.curriculum.course import labs_here

_STATUSES = {"pass": 0, "fail": 1, "error": options.ERROR_STATUS}


@click.command()
@options.lab(required=False)
@options.file
@options.solution
@options.backend
@options.seed
@options.json_path
@click.option("--html", "html_path", type=options.OUTPUT_FILE, metavar="OUT", help="Also write the result as a page.")
@click.option("--fresh", is_flag=True, help="Check again with new inputs, even if nothing has changed.")
def check(
    lab_name: str | None,
    file: Path | None,
    solution: bool,
    backend: str,
    seed: int | None,
    json_path: Path | None,
    html_path: Path | None,
    fresh: bool,
) -> None:
    """Grade your answer to a lab. Exits with 0 for a pass, 1 for a fail and 2 for an error."""
    from cudalab.reports.terminal import render
    from cudalab.workspace.attempt import attempt
    from cudalab.workspace.layout import existing_file

    if file and solution:
        raise click.UsageError("give FILE or --solution, not both")
    lab = options.chosen_lab(lab_name)
    source = lab.solution() if solution else file or existing_file(lab)
    record = attempt(lab, source, backend=backend, seed=seed, fresh=fresh)
    try:
        click.echo(render(record))
    finally:  # whoever read our output may have gone
        options.write_json(json_path, record.to_json())
        if html_path:
            from cudalab.reports import html

            write_output(html_path, html.render(record))
    sys.exit(_STATUSES[record.status])


@click.command()
@options.backend
def ci(backend: str) -> None:
    """Check every started lab, for GitHub Actions. Faults become annotations, and scores a summary."""
    from cudalab.reports import github, terminal
    from cudalab.workspace.attempt import attempt
    from cudalab.workspace.layout import is_started, working_file

    labs = labs_here()
    records = {}
    for lab in labs:
        if is_started(lab, file := working_file(lab)):
            record = records[lab.id] = attempt(lab, file, backend=backend, fresh=True)
            click.echo(github.quoted(terminal.render(record)))
            for annotation in github.annotations(record, Path(os.environ.get("GITHUB_WORKSPACE", "."))):
                click.echo(annotation)
    with click.open_file(os.environ.get("GITHUB_STEP_SUMMARY", "-"), "a", encoding="utf-8") as output:
        output.write(github.summary(labs, records))
    sys.exit(max((_STATUSES[record.status] for record in records.values()), default=0))
