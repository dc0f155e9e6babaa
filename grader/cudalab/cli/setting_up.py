"""The commands that set up a workspace, a machine and a shell."""

import shlex
import sys
from pathlib import Path

import click

from cudalab.base.errors import CudalabError
from cudalab.curriculum.course import find_course, labs_here


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--source", metavar="URL", help="Where GitHub Actions and the dev container are to get cudalab from.")
def init(folder: Path, source: str | None) -> None:
    """Make a workspace with your own copy of the labs. In an existing folder, only add what is missing."""
    from cudalab.reports.text import paragraph
    from cudalab.workspace.create import REQUIREMENTS, create, follow_course, own_source
    from cudalab.workspace.editor import set_up_editor

    own_course, source = find_course(folder), source or own_source()
    added, kept = create(folder, own_course.labs if own_course else labs_here(), source)
    if not own_course and (course := find_course()):
        follow_course(folder, course)
    click.echo(f"The workspace in {folder} is ready. Files added: {len(added)}.")
    for file in kept:
        if own_course and file.name in (REQUIREMENTS, "README.md") and file.parent == folder:
            continue  # a handout has its own
        click.echo(f"  kept your {file}")
    try:
        set_up_editor(folder)
    except CudalabError as error:
        click.echo(f"Editor support is not set up, because {error}\nOnce that is mended, run init again.", err=True)
    if folder / REQUIREMENTS in added and source.removeprefix("git+").startswith("file:"):
        advice = f"GitHub Actions and the dev container need an address for cudalab: put one in {REQUIREMENTS}."
        click.echo(paragraph(f"This copy of cudalab came from a local file. {advice}"))
    change = [] if folder.samefile(".") else [f"cd {shlex.quote(str(folder))}"]
    start = "./cudalab watch" if (folder / "cudalab").is_file() else "cudalab watch"
    click.echo("\n  ".join(["\nTo begin:", *change, start]))


@click.command()
def doctor() -> None:
    """Examine the compiler, the driver and the GPU. Each problem comes with how to mend it."""
    from cudalab.doctor import examine
    from cudalab.reports.text import paragraph, printable

    marks = {"good": ("✓", "green"), "note": ("-", "yellow"), "bad": ("✗", "red")}
    problems = 0
    for result in examine():
        mark, colour = marks[result.verdict]
        label = f"{mark} {result.subject:<10}"
        click.echo(paragraph(printable(result.found), click.style(label, fg=colour)))
        if result.remedy:
            click.secho(paragraph(printable(result.remedy), " " * len(label)), fg="cyan")
        problems += result.verdict == "bad"
    click.echo("\nMend what is marked ✗, and run this again." if problems else "\nThis machine is ready for the labs.")
    sys.exit(1 if problems else 0)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's script for completing with Tab.

    \b
    bash, zsh:  eval "$(cudalab completion bash)"
    fish:       cudalab completion fish | source
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "cudalab", "_CUDALAB_COMPLETE", f"{shell}_source")
