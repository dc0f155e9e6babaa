"""The arguments and options that commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cudalab.base.writing import write_output
from cudalab.curriculum.course import lab_named, labs_here
from cudalab.curriculum.labs import Lab

ERROR_STATUS = 2


class _OutputFile(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """A forgotten OUT makes the next word the output, and that may be the student's only copy."""
        if Path(value).suffix.lower() in (".cu", ".cuh", ".cpp", ".hpp", ".c", ".h"):
            self.fail(f"{value} is a source file, which the result would replace", param, ctx)
        return super().convert(value, param, ctx)


OUTPUT_FILE = _OutputFile(dir_okay=False, writable=True, path_type=Path)

file = click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
backend = click.option(
    "--backend",
    type=click.Choice(["auto", "gpu", "emulator"]),
    default="auto",
    envvar="CUDALAB_BACKEND",
    help="Where kernels run. auto, the default, uses a GPU if there is one.",
)
json_path = click.option("--json", "json_path", type=OUTPUT_FILE, metavar="OUT", help="Also write the result as JSON.")
solution = click.option("--solution", is_flag=True, help="Use the lab's reference solution in place of your file.")
seed = click.option("--seed", type=click.IntRange(min=0), help="Draw the same inputs as an earlier check.")


def complete_lab(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    return [lab.id for lab in labs_here() if lab.id.startswith(start)]


def lab(*, required: bool = True) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    metavar = "LAB" if required else "[LAB]"
    return click.argument("lab_name", metavar=metavar, required=required, shell_complete=complete_lab)


def chosen_lab(name: str | None) -> Lab:
    """With no name: the lab whose folder this is or, in a workspace, the one that was saved last or is next."""
    from cudalab.workspace.progress import current_lab

    if lab := lab_named(name) if name else current_lab(labs_here()):
        return lab
    raise click.UsageError("name a LAB. `cudalab list` shows them.")


def write_json(path: Path | None, data: object) -> None:
    if path:
        write_output(path, json.dumps(data, indent=2) + "\n")
