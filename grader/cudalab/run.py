"""`cudalab run`: builds a program and runs it as if by hand. Everything of ours goes to stderr."""

import json
import os
import signal
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cudalab.base import paths
from cudalab.base.errors import CudalabError
from cudalab.base.interrupts import ending_with_us
from cudalab.base.writing import write_output
from cudalab.emulator import Device, DeviceError, Program, Report
from cudalab.reports.findings import render_findings, render_place
from cudalab.reports.profile import render_profile
from cudalab.reports.text import printable
from cudalab.sandbox import scratch_folder
from cudalab.sandbox.process import Process, spawn
from cudalab.toolchain import Build, BuildRequest, CompileError, build_program, select_gpu
from cudalab.toolchain.detours import readable_source
from cudalab.toolchain.diagnostics import look_alike_in

FORMAT = 1
_FAILED, _NO_VERDICT = 1, 2


def run(
    sources: Sequence[Path],
    *,
    flags: Sequence[str] = (),
    arguments: Sequence[str] = (),
    backend: str = "auto",
    json_path: Path | None = None,
    profile: bool = False,
) -> int:
    """Returns the exit status: the program's, unless that is 0 and something is wrong."""
    if profile and backend == "gpu":
        raise CudalabError("--profile reads the emulator's counters. On a GPU, use Nsight Compute (ncu).")
    if json_path and not json_path.absolute().parent.is_dir():
        raise CudalabError(f"there is no folder {json_path.parent} to write {json_path.name} in")
    gpu = select_gpu("emulator" if profile else backend)
    record: dict[str, object] = {"format": FORMAT, "backend": "gpu" if gpu else "emulator", "exit_code": None}
    record |= {"findings": [], "launches": []}

    with scratch_folder() as folder:
        try:
            readable = [file if file.suffix in (".o", ".a") else readable_source(file, folder) for file in sources]
            build = build_program(BuildRequest(readable, folder, gpu=gpu, flags=flags))
        except CompileError as error:
            click.echo(error.output.rstrip(), err=True)
            remarks = [*(found.replacement for found in error.diagnostics), *map(look_alike_in, _quoted_lines(error))]
            for advice in dict.fromkeys(filter(None, remarks)):
                click.secho(advice, err=True, fg="cyan")
            _write(json_path, record | {"compile_errors": [asdict(entry) for entry in error.diagnostics]})
            return _FAILED
        click.echo(build.warnings, err=True, nl=False)
        if gpu:
            status, report = _wait(_start(build, sources[0], arguments)), None
        else:
            status, report = _emulate(build, sources[0], arguments, list_launches=json_path is not None)

    exit_code = status if status >= 0 else 128 - status
    _write(json_path, record | {"exit_code": exit_code} | (_fields_of(report) if report else {}))
    for paragraph in filter(None, _explanations(status, report, profile)):
        click.echo(f"\n{paragraph}", err=True)
    if exit_code or report is None:
        return exit_code
    return _FAILED if report.findings else _NO_VERDICT if report.unsupported else 0


def _quoted_lines(error: CompileError) -> list[str]:
    return [line for line in error.output.split("\n") if line.startswith(" ")]


def _start(build: Build, source: Path, arguments: Sequence[str], **popen: Any) -> Process:
    # It stays in our process group, so that it has the terminal and Ctrl-C reaches it.
    command = [f"./{source.stem}", *arguments]
    return spawn(
        command,
        executable=build.executable,
        stdin=None,
        start_new_session=False,
        preexec_fn=ending_with_us(signal.SIGKILL),
        **popen,
    )


def _wait(program: Process) -> int:
    try:
        return program.wait()
    except KeyboardInterrupt:
        return -signal.SIGINT
    finally:
        program.kill()
        program.wait()


def _emulate(build: Build, source: Path, arguments: Sequence[str], list_launches: bool) -> tuple[int, Report]:
    program = Program(build.executable, build.sources, build.library_folders, build.registers, build.debug_twins)
    try:
        with Device(paths.native(), program) as device:
            environment = os.environ | device.client_environment
            process = _start(build, source, arguments, env=environment, pass_fds=[device.client_fd])
            device.client_started()
            status = _wait(process)
            if -status in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
                device.cancel()
            return status, device.finish(status, launches=list_launches)
    except DeviceError as error:
        raise CudalabError(str(error)) from error


def _explanations(status: int, report: Report | None, profile: bool) -> list[str]:
    ending = f"cudalab: the program was stopped by a signal: {signal.strsignal(-status)}." if status < 0 else ""
    if report is None:
        return [ending]
    lacking = (f"cudalab: the emulator cannot run this. unsupported: {printable(what)}" for what in report.unsupported)
    return [
        render_profile(report.kernels) if profile else "",
        f"{ending}\n{render_place(report.crash)}" if ending and report.crash else ending,
        render_findings(report.findings),
        "\n".join(lacking),
        "cudalab: event times come from the emulator's model of a GPU. They are not measured."
        if report.read_event_times
        else "",
    ]


def _fields_of(report: Report) -> dict[str, Any]:
    names = "findings", "launches", "launch_count", "kernels", "unsupported"
    return {name: getattr(report, name) for name in names}


def _write(json_path: Path | None, record: dict[str, Any]) -> None:
    if json_path:
        write_output(json_path, json.dumps(record, default=vars) + "\n")
