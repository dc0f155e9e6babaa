"""The command line, one module to a group of commands. Each command imports what it needs, so all start quickly."""

import atexit
import gc
import io
import os
import signal
import sys
import traceback

import click

from cudalab import __version__
from cudalab.base.errors import CudalabError
from cudalab.base.interrupts import unwinding_on_stop_signals
from cudalab.base.paths import IS_CHECKOUT, ROOT
from cudalab.cli import (
    authoring,
    benchmarking,
    checking,
    comparing,
    exporting,
    grading,
    publishing,
    running,
    setting_up,
    studying,
)
from cudalab.cli.options import ERROR_STATUS


class _Commands(click.Group):
    """Statuses 0 and 1 are verdicts, so no trouble of ours may end in either."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order in which a student meets them

    def invoke(self, ctx: click.Context) -> object:
        try:
            with unwinding_on_stop_signals():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it once more
            sys.exit(128 + signal.SIGPIPE)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except (CudalabError, OSError) as error:
            click.echo(f"cudalab: {error}", err=True)
        except ModuleNotFoundError as error:  # a checkout runs on any Python that can check a lab
            remedy = f"run `python3 {ROOT}/grader/bootstrap.py native`" if IS_CHECKOUT else "install cudalab again"
            click.echo(f"cudalab: {error}. To get all that this command needs, {remedy}.", err=True)
        except Exception:
            traceback.print_exc()
        sys.exit(ERROR_STATUS)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="cudalab %(version)s")
def cli() -> None:
    """CUDA teaching labs with an autograder. It works with a GPU or without one."""


cli.add_command(setting_up.init)
cli.add_command(studying.watch)
cli.add_command(checking.check)
cli.add_command(studying.hint)
cli.add_command(studying.list_labs)
cli.add_command(running.run)
cli.add_command(benchmarking.bench)
cli.add_command(studying.reset)
cli.add_command(studying.print_solution)
cli.add_command(checking.ci)
cli.add_command(setting_up.doctor)
cli.add_command(setting_up.completion)
cli.add_command(grading.grade)
cli.add_command(grading.regrade)
cli.add_command(exporting.export)
cli.add_command(comparing.similarity)
cli.add_command(authoring.author)
cli.add_command(publishing.handout)
cli.add_command(publishing.package)


def main() -> None:
    # Imports make many objects and little garbage, and nothing needs collecting on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a file's name, or our marks, may not fit the terminal's encoding
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    cli(prog_name="cudalab", color=False if is_plain else None)
