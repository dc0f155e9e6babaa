"""The command line. Each command imports what it needs, so that the others start quickly."""

import json
import signal
import sys
import textwrap
import traceback
from pathlib import Path

import click

from cudalab.errors import CudalabError
from cudalab.labs import course, find_lab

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
_seed = click.option("--seed", type=click.IntRange(min=0), help="Draw the same inputs as an earlier check.")


class _Commands(click.Group):
    """Statuses 0 and 1 are verdicts, so no trouble of ours may end in either."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except (CudalabError, OSError) as error:
            click.echo(f"cudalab: {error}", err=True)
        except Exception:
            traceback.print_exc()
        sys.exit(_ERROR_STATUS)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
def cli() -> None:
    """CUDA teaching labs with an autograder. It works with a GPU or without one."""


@cli.command()
@click.argument("lab_name", metavar="LAB")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_solution
@_backend
@_seed
@_json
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
    _write_json(json_path, record.to_json())
    sys.exit({"pass": 0, "fail": 1, "error": _ERROR_STATUS}[record.status])


@cli.command("list")
@_json
def list_labs(json_path: Path | None) -> None:
    """List the labs, in course order."""
    labs = course()
    width = max(len(lab.id) for lab in labs)
    for lab in labs:
        click.echo(f"{click.style(lab.id.ljust(width), bold=True)}   {lab.title}")
    _write_json(json_path, [{"id": lab.id, "title": lab.title, "file": lab.file} for lab in labs])


@cli.command("solution")
@click.argument("lab_name", metavar="LAB")
def print_solution(lab_name: str) -> None:
    """Print a lab's reference solution."""
    click.echo(find_lab(lab_name).reference.read_bytes(), nl=False)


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
    if not sources:
        lab = find_lab(flags.pop(0))
        sources, flags = [lab.reference if solution else lab.working_file()], [*lab.flags, *flags]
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


@cli.group()
def author() -> None:
    """Tools for those who write labs."""


@author.command()
@click.argument("lab_names", nargs=-1, metavar="[LAB]...")
def skeleton(lab_names: tuple[str, ...]) -> None:
    """Write each lab's skeleton, from the marked regions of its reference."""
    from cudalab.author import write_skeleton

    for lab in list(map(find_lab, lab_names)) or course():
        write_skeleton(lab)
        click.echo(f"wrote {lab.skeleton}")


@author.command()
@click.argument("lab_names", nargs=-1, metavar="[LAB]...")
@_backend
@_seed
@click.option("--only", default="", metavar="TEXT", help="Verify only the files whose names have this in them.")
@click.option("--show", is_flag=True, help="Show each file's check, as a student would see it.")
def verify(lab_names: tuple[str, ...], backend: str, seed: int | None, only: str, show: bool) -> None:
    """Prove that skeletons score 0, solutions pass, and each mistake fails for its stated reason."""
    from cudalab.author import cases_of, verify_all
    from cudalab.reports.terminal import render

    labs = list(map(find_lab, lab_names)) or course()
    cases = [case for lab in labs for case in cases_of(lab) if only in case.name]
    if not cases:
        raise CudalabError(f"no file has {only} in its name")
    failed = 0
    for case, record, problems in verify_all(cases, backend, seed):
        failed += bool(problems)
        mark = click.style("✗", fg="red") if problems else click.style("✓", fg="green")
        causes = ", ".join(f"{step.id} ({step.cause})" for step in record.steps if step.status == "fail")
        click.echo(f"{mark} {case.name:<56} {record.score!s:>4}   {'; '.join(problems) or causes}".rstrip())
        if problems or show:
            click.echo(textwrap.indent(render(record), "      ") + "\n")
    click.echo(f"{len(cases) - failed} of {len(cases)} files behave as they should")
    sys.exit(1 if failed else 0)


def _write_json(path: Path | None, data: object) -> None:
    if path:
        path.write_text(json.dumps(data, indent=2) + "\n")


def main() -> None:
    # Unwinding, as for Ctrl-C, is what stops the processes that we started.
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.default_int_handler)
    cli(prog_name="cudalab")
