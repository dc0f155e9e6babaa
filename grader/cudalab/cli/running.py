"""The command that builds and runs any CUDA program."""

import sys
from pathlib import Path

import click

from cudalab.base.errors import CudalabError
from cudalab.cli import options
from cudalab.curriculum.course import lab_named


class _CommandWithProgramArguments(click.Command):
    """Keeps what follows `--` apart from the command's own words."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:end])
        ctx.params["arguments"] = args[end + 1 :]
        return rest


# nvcc's flags pass through, and one such as -lnvToolsExt or -arch must not be read as a bundle with -h in it.
@click.command(
    cls=_CommandWithProgramArguments,
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("words", nargs=-1, required=True, type=click.UNPROCESSED, metavar="FILE.cu...|LAB [FLAGS] [-- ARGS]")
@options.solution
@options.backend
@options.json_path
@click.option("--profile", is_flag=True, help="Show the costly lines of each kernel, from the emulator's counters.")
def run(
    words: tuple[str, ...], arguments: list[str], solution: bool, backend: str, json_path: Path | None, profile: bool
) -> None:
    """Build a CUDA program and run it. FLAGS, such as -I, -D and -O2, go to nvcc, and ARGS to the program."""
    from cudalab.run import run as run_program
    from cudalab.workspace.layout import existing_file

    sources = [Path(word) for word in words if _is_source(word)]
    flags = [word for word in words if not _is_source(word)]
    if not sources:
        lab = lab_named(flags.pop(0))
        sources, flags = [lab.solution() if solution else existing_file(lab)], [*lab.flags, *flags]
    elif solution:
        raise click.UsageError("--solution goes with a LAB, not with a file")
    for source in sources:
        if not source.is_file():
            raise CudalabError(f"there is no file {source}")
    sys.exit(
        run_program(sources, flags=flags, arguments=arguments, backend=backend, json_path=json_path, profile=profile)
    )


def _is_source(word: str) -> bool:
    return not word.startswith("-") and word.endswith((".cu", ".cpp", ".cc", ".cxx", ".c", ".o", ".a"))
