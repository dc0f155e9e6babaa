"""Starts a device process, and talks to it over its private control socket."""

import json
import os
import select
import socket
import struct
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from cudalab.base.decoding import decoded
from cudalab.base.errors import OutOfDeviceMemory
from cudalab.base.health import expect_not_killed
from cudalab.base.includes import compilers_name
from cudalab.emulator.host_lines import HostLines
from cudalab.emulator.reading import ReportReader
from cudalab.emulator.records import Cost, Location, Report
from cudalab.sandbox.policy import LIMITS, Policy
from cudalab.sandbox.process import spawn, stop

_SPELLS = 100
_HEADER = struct.Struct("<QQ")  # bytes of JSON, bytes of payload


class DeviceError(Exception):
    """The device process failed or refused a command: our fault or the machine's, never the student's."""


@dataclass(frozen=True)
class Program:
    """What the device needs to know of a build."""

    executable: Path
    sources: Sequence[Path] = ()  # the student's own files
    library_folders: Sequence[Path] = ()  # the toolkit's, common's and the harness's: findings never point there
    registers: Mapping[str, int] = field(default_factory=dict)  # by mangled kernel name, from ptxas
    debug_twins: Sequence[str] = ()  # PTX texts of the -G build
    reader: Policy | None = None  # for the tool that looks up lines in the executable


@dataclass(frozen=True)
class Buffer:
    name: str
    address: int
    size: int


class Device:
    """One emulated device, for one run of one program.

    with Device(native, program) as device:
        student = Popen(command, env=os.environ | device.client_environment, pass_fds=[device.client_fd])
        device.client_started()
        ...
        report = device.finish(student.wait())

    Every command first lets the device finish the work that it was given. Use it from one thread, but for `kill`.
    """

    def __init__(
        self,
        native: Path,
        program: Program,
        *,
        cores: int | None = None,
        trace_calls: bool = False,
        trace_buffers: bool = False,
        devices: Sequence[Mapping[str, int | str]] = ({},),
        timeout: float | None = None,
        policy: Policy | None = None,
    ) -> None:
        """
        native: the folder of cudalab-device and libcudart.so.13.
        devices: one entry for each device to present, with the cudaDeviceProp fields that differ from the emulator's
            own, and "freeMemory". They change what the program is told, and not how kernels run.
        timeout: wall-clock seconds that one command may take, after which it raises TimeoutError.
        policy: for the device process, which needs no file but its own executable and libraries.
        """
        self._native = native
        self._host_lines = HostLines(program.executable, program.library_folders, program.reader)
        self._reader = ReportReader(self._host_lines, program.sources)
        self._control, their_control = socket.socketpair()
        self._client, their_client = socket.socketpair()
        self._control.settimeout(timeout)
        with their_control, their_client:
            descriptors = [their_control.fileno(), their_client.fileno()]
            self._process = spawn(
                [str(native / "cudalab-device"), *map(str, descriptors)],
                policy=policy,
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL if policy else None,
            )
        try:
            self._ask(
                "start",
                source_texts={
                    compilers_name(os.path.normpath(file)): decoded(file.read_bytes()) for file in program.sources
                },
                library_folders=[str(folder) for folder in program.library_folders],
                registers=dict(program.registers),
                debug_twins=list(program.debug_twins),
                cores=cores or len(os.sched_getaffinity(0)),
                trace_calls=trace_calls,
                trace_buffers=trace_buffers,
                devices=[dict(properties) for properties in devices],
            )
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._process.command_pid

    @property
    def client_fd(self) -> int:
        """The one descriptor that the student's process inherits."""
        return self._client.fileno()

    @property
    def client_environment(self) -> dict[str, str]:
        """Variables that make a program built with `-cudart shared` use this device."""
        libraries = filter(None, [str(self._native), os.environ.get("LD_LIBRARY_PATH")])
        return {"CUDALAB_DEVICE_FD": str(self.client_fd), "LD_LIBRARY_PATH": os.pathsep.join(libraries)}

    def client_started(self) -> None:
        """Drops our copy of the client's socket, so that the device notices when the program ends."""
        self._client.close()

    def allocate(self, name: str, size: int, kind: Literal["device", "managed", "pinned"] = "device") -> Buffer:
        """A buffer that findings and traces call `name`. It is never a leak, and the program may not free it.

        Device memory starts undefined. The program maps the other kinds when it first touches them.
        """
        return Buffer(name, self._ask("allocate", name=name, size=size, kind=kind)[0]["address"], size)

    def write(self, buffer: Buffer, data: bytes | memoryview, offset: int = 0, *, defined: bool = True) -> None:
        """With defined=False the bytes are poison: a kernel that computes on them has an uninitialized-read."""
        self._ask("write", memoryview(data).cast("B"), address=buffer.address + offset, defined=defined)

    def read(self, buffer: Buffer) -> bytearray:
        """Any live range will do, so Buffer(name, address, size) reads what the program allocated itself."""
        return self._ask("read", address=buffer.address, size=buffer.size)[1]

    def free(self, buffer: Buffer) -> None:
        self._ask("free", address=buffer.address)

    def limit(self, *, block: int | None = None, total: int | None = None) -> None:
        """Warp instructions that one block may take, and all launches from now on together. None is the default."""
        self._ask("limit", block=block, total=total)

    def dry_launches(self, seconds: float | None, *, copies: bool = False) -> None:
        """Until set to None, every launch of any shape succeeds, runs nothing, and takes this long by events.

        copies: memsets and copies within the device do nothing either, whatever their size.
        """
        self._ask("dry", seconds=seconds, copies=copies)

    def costs(self, workloads: Sequence[Mapping[str, Any]], card: Mapping[str, float]) -> list[Cost]:
        """What the cost model makes of launches that need not have run."""
        return [Cost(**cost) for cost in self._ask("cost", workloads=workloads, card=card)[0]["costs"]]

    def fail(self, nth: int = 0, *, name: str = "", action: str = "", error: int = 0) -> None:
        """Makes one coming call fail and do nothing: the nth, from 0, of those with this name and action.

        Error checks and calls with the action "other" count only when named. The error is by default one that such
        a call can really return. With name="kernel", the nth launch is accepted and then dies, with a sticky error.
        The next report cancels a failure that has not happened.
        """
        self._ask("fail", nth=nth, name=name, action=action, error=error)

    def report(self, *, leaks: bool = False, gave_up: bool = False, demands: bool = False) -> Report:
        """Ends a graded call: waits for its work, as cudaDeviceSynchronize would, and says what happened.

        leaks: what the program allocated since the last report, and has not freed, is a finding.
        gave_up: the call threw or ended the program, so its last refused CUDA call was not handled.
        """
        return self._reader.read(self._ask("report", leaks=leaks, ended=False, demands=demands)[0], gave_up)

    def finish(self, exit_status: int, *, leaks: bool = True, launches: bool = True) -> Report:
        """The last report, once the program has ended. A clean exit is also checked for unawaited work and leaks.

        launches=False leaves that list empty, which saves time where there are thousands.
        """
        clean = exit_status == 0
        raw, _ = self._ask("report", leaks=leaks and clean, ended=clean, launches=launches)
        return self._reader.read(raw, gave_up=not clean)

    def cancel(self) -> None:
        """Stops the running kernel and drops queued work, as after killing the program. Reports still work."""
        self._ask("cancel")

    def locate(self, stack: Sequence[int]) -> Location | None:
        """The student's line for a Call's stack."""
        return self._host_lines.locate(stack)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._client.close()
        self._control.close()
        self._process.kill()
        self._process.wait()

    def _ask(self, command: str, payload: bytes | memoryview = b"", **fields: Any) -> tuple[dict[str, Any], bytearray]:
        text = json.dumps({"command": command, **fields}, ensure_ascii=False).encode(errors="replace")
        try:
            self._control.sendall(_HEADER.pack(len(text), len(payload)) + text)
            if payload:
                self._control.sendall(payload)
            self._await_answer()
            text_size, payload_size = _HEADER.unpack(self._receive(_HEADER.size))
            answer = json.loads(self._receive(text_size))
            data = self._receive(payload_size)
        except ConnectionError as error:
            status = stop(self._process)
            if self._process.exceeded:
                most = LIMITS["device"].memory_bytes >> 30
                raise OutOfDeviceMemory(f"Emulating it took more than {most} GiB of memory.") from None
            expect_not_killed("the emulator", status)
            raise DeviceError(f"the emulator's device process ended with status {status}") from error
        if "error" in answer:
            raise DeviceError(f"the emulator refused '{command}': {answer['error']}")
        return answer, data

    def _await_answer(self) -> None:
        """In short spells, so that time in which we and the device are suspended does not count."""
        if (timeout := self._control.gettimeout()) is not None:
            answer = select.poll()
            answer.register(self._control, select.POLLIN)
            if not any(answer.poll(1000 * timeout / _SPELLS) for _ in range(_SPELLS)):
                raise TimeoutError(f"the emulator gave no answer in {timeout:g} s")

    def _receive(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            if not (count := self._control.recv_into(rest)):
                raise ConnectionResetError
            rest = rest[count:]
        return data
