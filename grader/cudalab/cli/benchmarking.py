"""The command that shows what a card can do."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from cudalab.base.errors import CudalabError
from cudalab.cli import options
from cudalab.curriculum.course import lab_named, labs_here


@click.command()
@click.argument("lab_names", nargs=-1, metavar="[LAB]...", shell_complete=options.complete_lab)
@options.json_path
def bench(lab_names: tuple[str, ...], json_path: Path | None) -> None:
    """Time each speed lab's baseline, reference and tuned solutions on your GPU, beside a library."""
    from cudalab.bench import is_timed, ladders_of
    from cudalab.reports import ladder as table
    from cudalab.toolchain import select_gpu

    timed = list(filter(is_timed, labs_here()))
    labs = list(map(lab_named, lab_names)) or timed
    for lab in labs:
        if not is_timed(lab):
            raise CudalabError(f"{lab.id} times no kernel. These labs do: {', '.join(lab.id for lab in timed)}")
    if not (gpu := select_gpu("auto")):
        raise CudalabError("bench needs an NVIDIA GPU that works. Without one, `cudalab check` models a lab's speed.")

    markdown = not sys.stdout.isatty()
    click.echo(f"{gpu.name}: median times, with a cold L2 cache.\n\n{table.heading(markdown=markdown)}")
    ladders = []
    for ladder in ladders_of(labs):
        ladders.append(ladder)
        click.echo(table.rows(ladder, markdown=markdown))
    click.echo(f"\n{table.workloads(ladders)}")
    options.write_json(json_path, {"format": 1, "device": gpu.name, "ladders": list(map(asdict, ladders))})
