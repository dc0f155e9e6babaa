"""The one place that starts processes on a student's code: the compiler's stages, the program and its device."""

import os
import resource
import signal
import socket
import struct
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cudalab.base import paths
from cudalab.base.errors import CudalabError
from cudalab.sandbox.launch import environment_for, orders_for
from cudalab.sandbox.modes import is_required
from cudalab.sandbox.policy import Policy

Command = Sequence[str | Path]
_REQUEST = struct.Struct("qq")  # to the warden: a signal to pass on, and a new limit on memory


class Process(subprocess.Popen[bytes]):
    """One that runs as if by hand."""

    @property
    def command_pid(self) -> int:
        return self.pid

    @property
    def exceeded(self) -> str:
        """Once it has ended: the field of Limits that it was stopped for, if any."""
        return ""

    def limit_memory(self, size: int) -> None:
        pass

    def kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self.kill()


class Confined(Process):
    """`pid` is the warden's, which ends as the command does, and leaves none of its processes behind."""

    def __init__(self, command: Command, policy: Policy, **popen: Any) -> None:
        self._exceeded = ""
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        passed = list(popen.pop("pass_fds", ()))
        orders = [*orders_for(policy), ("control", theirs.fileno()), *(("pass", fd) for fd in (0, 1, 2, *passed))]
        words = [paths.native() / "cudalab-confine", *(str(word) for order in orders for word in order), "--", *command]
        popen["env"] = environment_for(policy, popen.get("env") or {})
        output = None
        if policy.role == "tool" and popen.get("stdout") == subprocess.PIPE:
            # `#include "/dev/stdout"` would wait on a pipe for ever, and cannot open a socket.
            output, popen["stdout"] = socket.socketpair()
        try:
            super().__init__(words, pass_fds=[theirs.fileno(), *passed], **popen)
        finally:
            theirs.close()
            if output:
                popen["stdout"].close()
        if output:
            self.stdout = os.fdopen(output.detach(), "rb")
        if not (answer := self._control.recv(4096)).isdigit():
            stop(self)
            raise CudalabError(f"could not start {Path(command[0]).name}: {os.fsdecode(answer)}")
        self._command_pid = int(answer)

    def __del__(self, *_: object) -> None:
        self._control.close()
        super().__del__()

    @property
    def command_pid(self) -> int:
        return self._command_pid

    @property
    def exceeded(self) -> str:
        with suppress(OSError):
            self._exceeded = self._exceeded or self._last_message()
        return self._exceeded

    def limit_memory(self, size: int) -> None:
        self._request(0, size)

    def send_signal(self, sig: int) -> None:
        self._request(sig, 0)

    def kill_group(self) -> None:
        self.kill()

    def _request(self, *fields: int) -> None:
        with suppress(OSError):  # it has ended
            self._control.send(_REQUEST.pack(*fields), socket.MSG_NOSIGNAL)

    def _last_message(self) -> str:
        with suppress(ConnectionResetError):  # comes first, and once, if a request was left unread
            return self._control.recv(64, socket.MSG_DONTWAIT).decode()
        return self._control.recv(64, socket.MSG_DONTWAIT).decode()


def spawn(command: Command, *, policy: Policy | None = None, **popen: Any) -> Process:
    """Starts a process in a group of its own, for `stop` to end whole. Other arguments are those of Popen.

    Under a policy it starts in the policy's scratch folder, and `env` holds only what to add to a bare environment.
    """
    popen.setdefault("stdin", subprocess.DEVNULL)
    popen.setdefault("start_new_session", True)
    if policy:
        return Confined(command, policy, **popen)
    if is_required():
        raise CudalabError(f"{Path(command[0]).name} would have run outside the sandbox")
    process = Process(command, **popen)
    with suppress(ProcessLookupError, PermissionError):  # it has ended
        resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
    return process


def stop(process: Process) -> int:
    """Ends a process and its children, and returns its exit status."""
    process.kill_group()
    return process.wait()
