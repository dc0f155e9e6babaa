"""The command that looks for answers which resemble each other."""

from pathlib import Path

import click


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--past",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    metavar="OLD",
    help="An earlier term: its output of grade, or its download. Repeat it for several.",
)
def similarity(out: Path, past: tuple[Path, ...]) -> None:
    """Write a staff-only report of the answers in OUT that resemble each other."""
    from cudalab.classroom.store import Store
    from cudalab.similarity import FOLDER, write_report

    for report in write_report(Store(out), past):
        found = report.comparison
        in_leads = sum(work.origin == "class" for group in report.groups for work in group.members)
        counts = {
            f"student{'s' * (in_leads != 1)} in a lead": in_leads,
            "too short to judge": len(found.too_short),
            "with no file": len(found.no_file),
            "with nearly one answer, taken as common": len(found.crowd),
        }
        said = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        click.echo(f"{report.lab.id}: {said}" if found.leads else f"{report.lab.id}: no leads. {said}".rstrip())
    click.echo(f"For staff only: {click.format_filename(out / FOLDER / 'index.html')}")
