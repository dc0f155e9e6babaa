"""One process of a submission, with its emulated device unless it was built for a GPU."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from cudalab.base import paths
from cudalab.emulator import Device, Location, Program
from cudalab.emulator.host_lines import HostLines
from cudalab.execution.memory import EmulatedMemory, GpuMemory, HostMemory, Memory, Place
from cudalab.execution.submission import Submission
from cudalab.execution.supervisor import Allowance, Supervisor

Devices = Sequence[Mapping[str, int | str]]

_DEVICE_COMMAND_SECONDS = 300  # a backstop: instruction limits end a kernel long before
_GPU_START_SECONDS = 20  # the driver's, which a call pays for


class Refused(Exception):
    """The harness could not do as it was asked."""


class Session:
    """With `arguments` the program runs its own main. Without, it waits to be asked."""

    def __init__(
        self,
        submission: Submission,
        devices: Devices = ({},),
        stand_ins: Mapping[str, str] | None = None,
        *,
        arguments: Sequence[str] | None = None,
        folder: Path | None = None,
        stdin: IO[bytes] | int = subprocess.DEVNULL,
        prepare: Callable[[Device], None] | None = None,
    ) -> None:
        """`prepare` is called with the emulated device before the program starts."""
        build = self._build = submission.build_with(stand_ins or {})
        self._reader = submission.sandbox.reader(build.executable)
        self.costs = submission.costs
        self.on_gpu = submission.gpu is not None
        self.device: Device | None = None
        with ExitStack() as resources:
            environment: dict[str, str] = {}
            descriptors: list[int] = []
            if not self.on_gpu:
                program = Program(
                    build.executable,
                    build.sources,
                    build.library_folders,
                    build.registers,
                    build.debug_twins,
                    self._reader,
                )
                self.device = resources.enter_context(
                    Device(
                        paths.native(),
                        program,
                        trace_calls=True,
                        trace_buffers=True,
                        devices=devices,
                        timeout=_DEVICE_COMMAND_SECONDS,
                        policy=submission.sandbox.device(),
                    )
                )
                environment |= self.device.client_environment | {"LD_LIBRARY_PATH": str(paths.native())}
                descriptors.append(self.device.client_fd)
                if prepare:
                    prepare(self.device)
            self.host = HostMemory(self.ask)
            resources.callback(self.host.close)
            if arguments is None:
                environment["CUDALAB_SHARED_FD"] = str(self.host.descriptor)
                descriptors.append(self.host.descriptor)
            self.process = Supervisor(
                [build.executable, *(arguments or ())],
                submission.sandbox.program(build.executable, folder or submission.sandbox.new_folder()),
                environment,
                descriptors,
                self.device.pid if self.device else None,
                stdin,
            )
            resources.callback(self.process.close)
            if self.device:
                self.device.client_started()
            self._resources = resources.pop_all()
        self._device_memory: Memory | None = EmulatedMemory(self.device) if self.device else None

    def close(self) -> None:
        self._resources.close()

    def begin(self, allowance: Allowance) -> None:
        if self.on_gpu:
            allowance = replace(
                allowance,
                cpu_seconds=allowance.cpu_seconds + _GPU_START_SECONDS,
                idle_seconds=allowance.idle_seconds + _GPU_START_SECONDS,
            )
        self.process.begin(allowance)

    def ask(self, command: str, **fields: Any) -> dict[str, Any]:
        """Raises Ended or Refused. The reply comes from the student's process: it is a claim, and no more."""
        reply = self.process.ask({"command": command, **fields})
        if "error" in reply:
            raise Refused(str(reply["error"]))
        if command in ("map", "allocate") and not isinstance(reply.get("address"), int):
            raise Refused("Something wrote to the grader's socket.")
        return reply

    def memory(self, place: Place) -> Memory:
        if place == "host":
            return self.host
        if self._device_memory is None:
            self._device_memory = GpuMemory(self.ask, self.host)
        return self._device_memory

    def locate(self, stack: Sequence[int]) -> list[Location]:
        """The student's innermost line on a host stack, if there is one."""
        frames = HostLines(self._build.executable, (), self._reader).frames(stack)
        return [place for place in frames if self.is_students(place)][:1]

    def is_students(self, place: Location) -> bool:
        return os.path.realpath(place.file) in map(os.path.realpath, self._build.sources)
