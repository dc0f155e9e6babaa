"""The arguments and options that commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cudalab.labs import course

ERROR_STATUS = 2
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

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
    return [lab.id for lab in course() if lab.id.startswith(start)]


def lab(*, required: bool = True) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    metavar = "LAB" if required else "[LAB]"
    return click.argument("lab_name", metavar=metavar, required=required, shell_complete=complete_lab)


def write_json(path: Path | None, data: object) -> None:
    if path:
        path.write_text(json.dumps(data, indent=2) + "\n")
