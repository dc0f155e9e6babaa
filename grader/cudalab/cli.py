"""The command line. Each command imports what it needs, so that the others start quickly."""

import signal
import sys
from pathlib import Path

import click

from cudalab.errors import CudalabError

_ERROR_STATUS = 2
_OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
_backend = click.option(
    "--backend",
    type=click.Choice(["auto", "gpu", "emulator"]),
    default="auto",
    envvar="CUDALAB_BACKEND",
    help="Where kernels run. auto, the default, uses a GPU if there is one.",
)
_json = click.option("--json", "json_path", type=_OUTPUT_FILE, metavar="OUT", help="Also write the result as JSON.")
_solution = click.option("--solution", is_flag=True, help="Use the lab's reference solution in place of your file.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
def cli() -> None:
    """CUDA teaching labs with an autograder. It works with a GPU or without one."""


class _CommandWithProgramArguments(click.Command):
    """Keeps what follows `--` apart from the command's own words."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:end])
        ctx.params["arguments"] = args[end + 1 :]
        return rest


# nvcc's flags pass through, and one such as -lnvToolsExt or -arch must not be read as a bundle with -h in it.
@cli.command(
    cls=_CommandWithProgramArguments,
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("words", nargs=-1, required=True, type=click.UNPROCESSED, metavar="FILE.cu...|LAB [FLAGS] [-- ARGS]")
@_solution
@_backend
@_json
@click.option("--profile", is_flag=True, help="Show the costly lines of each kernel, from the emulator's counters.")
def run(
    words: tuple[str, ...], arguments: list[str], solution: bool, backend: str, json_path: Path | None, profile: bool
) -> None:
    """Build a CUDA program and run it. FLAGS, such as -I, -D and -O2, go to nvcc, and ARGS to the program."""
    from cudalab.run import run as run_program

    sources = [Path(word) for word in words if _is_source(word)]
    flags = [word for word in words if not _is_source(word)]
    for source in sources:
        if not source.is_file():
            raise CudalabError(f"there is no file {source}")
    sys.exit(
        run_program(sources, flags=flags, arguments=arguments, backend=backend, json_path=json_path, profile=profile)
    )


def _is_source(word: str) -> bool:
    return not word.startswith("-") and word.endswith((".cu", ".cpp", ".cc", ".cxx", ".c", ".o", ".a"))


def main() -> None:
    # Unwinding, as for Ctrl-C, is what stops the processes that we started.
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        cli(prog_name="cudalab")
    except (CudalabError, OSError) as error:
        click.echo(f"cudalab: {error}", err=True)
        sys.exit(_ERROR_STATUS)
