"""Runs a student's process, collects what it prints, and stops it when it goes past a limit.

Time is CPU time, or time asleep, so a busy machine changes no verdict.
"""

import json
import os
import select
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from cudalab.base.errors import MachineFault
from cudalab.base.health import expect_not_killed
from cudalab.sandbox.policy import LIMITS, Policy
from cudalab.sandbox.process import spawn, stop

_TICK_SECONDS = 0.05
_SUSPENDED_SECONDS = 2
_WALL_SECONDS = 300  # only a process that is starved or suspended gets this far
_KEPT_OUTPUT_BYTES = 1 << 20  # of each stream: its start and its end
_LONGEST_MESSAGE_BYTES = 1 << 16


@dataclass(frozen=True)
class Allowance:
    """For one call, or one run of the whole program."""

    cpu_seconds: float = 3
    device_cpu_seconds: float = 15  # the emulator's. Kernels are limited by instructions; this ends endless launching
    idle_seconds: float = 3
    output_bytes: int = 128 << 20
    memory_bytes: int = LIMITS["program"].memory_bytes


class Ended(Exception):
    """The process is gone. `limit` names the field of Allowance or of Limits that it went past, or is empty."""

    def __init__(self, status: int, limit: str, stack: list[int]) -> None:
        self.status = status
        self.limit = limit
        self.stack = stack

    @property
    def is_deliberate(self) -> bool:
        """By exit, abort or an uncaught exception."""
        return not self.limit and (self.status >= 0 or self.status == -signal.SIGABRT)


class Supervisor:
    def __init__(
        self,
        command: Sequence[str | Path],
        policy: Policy,
        environment: Mapping[str, str],
        descriptors: Sequence[int],
        device_pid: int | None,
        stdin: IO[bytes] | int = subprocess.DEVNULL,
    ) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = spawn(
                command,
                policy=policy,
                env={**environment, "CUDALAB_HARNESS_FD": str(theirs.fileno())},
                pass_fds=[theirs.fileno(), *descriptors],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        assert self._process.stdout and self._process.stderr
        self._pipes = self._process.stdout, self._process.stderr
        self._received = {source.fileno(): bytearray() for source in (self._socket, *self._pipes)}
        self._poll = select.poll()
        for descriptor in self._received:
            os.set_blocking(descriptor, False)
            self._poll.register(descriptor, select.POLLIN)
        self._open = set(self._received)
        self._device_pid = device_pid
        self._stack: list[int] = []
        self.begin(Allowance())

    def begin(self, allowance: Allowance) -> None:
        """Starts the clocks afresh."""
        self._allowance = allowance
        self._process.limit_memory(allowance.memory_bytes)
        self._last_look = time.monotonic()
        self._cpu_before = self._cpu_at_last_look = _cpu_seconds(self._process.command_pid)
        self._device_cpu_before = _cpu_seconds(self._device_pid)
        self._idle_seconds = self._wall_seconds = 0.0
        self._output_bytes = 0

    def ask(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """Raises Ended if no reply comes."""
        with suppress(OSError):
            self._socket.sendall(json.dumps(request).encode() + b"\n")
        while (reply := self._next_message()) is None:
            self._enforce()
            self._wait(_TICK_SECONDS)
        while self._output_bytes <= self._allowance.output_bytes and self._receive(0):
            pass
        return reply

    def wait_until(self, condition: Callable[[], object]) -> None:
        """Raises Ended if the process ends first."""
        while not condition():
            self._enforce()
            self._wait(_TICK_SECONDS / 10)

    def take_output(self) -> tuple[str, str]:
        """What came on stdout and on stderr since the last time."""
        stdout, stderr = (self._received[pipe.fileno()] for pipe in self._pipes)
        texts = stdout.decode(errors="replace"), stderr.decode(errors="replace")
        stdout.clear()
        stderr.clear()
        return texts

    def close(self) -> None:
        stop(self._process)
        for source in (self._socket, *self._pipes):
            source.close()

    def _wait(self, seconds: float) -> None:
        self._receive(seconds if self._open else 0.001)  # at an exit there is nothing left to wake us

    def _enforce(self) -> None:
        if self._process.poll() is not None:
            raise self._ended("")
        if limit := self._exceeded():
            self._process.send_signal(signal.SIGXCPU)  # the harness answers with where it was
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            raise self._ended(limit)

    def _ended(self, limit: str) -> Ended:
        status = stop(self._process)
        for _ in range(4):
            self._receive(0)
        while self._next_message() is not None:
            pass
        if not (limit := self._process.exceeded or limit):
            expect_not_killed("the program", status)
        return Ended(status, limit, self._stack)

    def _receive(self, seconds: float) -> bool:
        ready = self._poll.poll(seconds * 1000)
        for descriptor, _ in ready:
            data = b""
            with suppress(ConnectionError):
                data = os.read(descriptor, 1 << 20)
            if not data:
                self._poll.unregister(descriptor)
                self._open.remove(descriptor)
            kept = self._received[descriptor]
            kept += data
            self._output_bytes += len(data)
            if len(kept) > 2 * _KEPT_OUTPUT_BYTES:
                del kept[_KEPT_OUTPUT_BYTES // 2 : -_KEPT_OUTPUT_BYTES // 2]
        return bool(ready)

    def _next_message(self) -> dict[str, Any] | None:
        """The student's code can write here too, so whatever is not a message is dropped."""
        received = self._received[self._socket.fileno()]
        while (end := received.find(b"\n")) >= 0:
            line = received[: min(end, _LONGEST_MESSAGE_BYTES)]
            del received[: end + 1]
            with suppress(ValueError, TypeError, RecursionError):
                message = {**json.loads(line)}
                if "stack" not in message:
                    return message
                self._stack = [offset for offset in map(int, message["stack"]) if offset > 0]
        return None

    def _exceeded(self) -> str:
        now = time.monotonic()
        if now - self._last_look < _TICK_SECONDS:
            return ""
        own, device = self._process.command_pid, self._device_pid
        cpu_seconds = _cpu_seconds(own)
        if now - self._last_look > _SUSPENDED_SECONDS:  # as by Ctrl-Z, while the process may have polled for our files
            self._cpu_before += cpu_seconds - self._cpu_at_last_look
        self._cpu_at_last_look = cpu_seconds
        # A long gap means that we were not running ourselves, and the process may have been waiting for us.
        gap, self._last_look = min(now - self._last_look, 2 * _TICK_SECONDS), now
        self._idle_seconds += gap * self._is_idle()
        self._wall_seconds += gap
        if self._wall_seconds > _WALL_SECONDS:
            raise MachineFault("the machine is too busy: the program got almost no time to run")
        used = {
            "output_bytes": self._output_bytes,
            "cpu_seconds": cpu_seconds - self._cpu_before,
            "device_cpu_seconds": _cpu_seconds(device) - self._device_cpu_before,
            "idle_seconds": self._idle_seconds,
        }
        return next((limit for limit, amount in used.items() if amount > getattr(self._allowance, limit)), "")

    def _is_idle(self) -> bool:
        """Asleep, and waiting neither for its device nor for us. The two take turns, perhaps between our looks."""
        device_time = _cpu_nanoseconds(self._device_pid)
        if _is_running(self._process.command_pid) or _is_running(self._device_pid):
            return False
        return device_time == _cpu_nanoseconds(self._device_pid) and not self._poll.poll(0)


def _cpu_nanoseconds(pid: int | None) -> int:
    with suppress(OSError):
        return time.clock_gettime_ns(~pid << 3 | 2) if pid else 0  # the clock that clock_getcpuclockid(3) gives
    return 0


def _cpu_seconds(pid: int | None) -> float:
    return sum(map(int, _stat(f"/proc/{pid}")[11:15])) / os.sysconf("SC_CLK_TCK")


def _is_running(pid: int | None) -> bool:
    """Or would be, if it had a core or had not been suspended."""
    with suppress(OSError):
        states = (_stat(f"/proc/{pid}/task/{thread}")[:1] for thread in os.listdir(f"/proc/{pid}/task"))
        return any(state in ([b"R"], [b"D"], [b"T"]) for state in states)
    return False


def _stat(folder: str) -> list[bytes]:
    """The fields of proc_pid_stat(5) from the third on, or none once the process is gone."""
    with suppress(OSError), open(f"{folder}/stat", "rb", buffering=0) as file:
        return file.read(4096).rpartition(b") ")[2].split()
    return []
