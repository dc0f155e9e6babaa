"""Runs the stages that `nvcc --dryrun` lists, so that the host's and the device's can overlap."""

import os
import re
import shlex
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cudalab.base.errors import MachineFault
from cudalab.base.health import expect_no_shortage
from cudalab.sandbox.policy import Policy
from cudalab.sandbox.process import Process, spawn, stop
from cudalab.toolchain.diagnostics import CompileError, expect_tool_not_killed

Command = list[str]
TOO_COSTLY = "the file takes too much time or memory to compile"
_MOST_OUTPUT_BYTES = 1 << 20
# cudafe++ touches 200 MB once, and in small pages spends a quarter of its time on faults.
_HUGE_PAGES = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608"


class Tools:
    """Runs the compiler's programs from any thread, and can stop them all."""

    def __init__(self, folder: Path, policy: Policy | None) -> None:
        inherited = {} if policy else dict(os.environ)
        self._environment = inherited | {"TMPDIR": str(folder), "LC_ALL": "C", "GLIBC_TUNABLES": _HUGE_PAGES}
        self._folder = folder
        self._policy = policy
        self._running: set[Process] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> str:
        """Returns what the command printed, or raises CompileError with it, or MachineFault."""
        with self._lock:
            if self._stopped:
                raise CompileError("error: the build was stopped")
            process = spawn(
                command,
                policy=self._policy,
                env={**self._environment, **(environment or {})},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            self._running.add(process)
        assert process.stdout
        with process.stdout:
            output = process.stdout.read(_MOST_OUTPUT_BYTES).decode(errors="replace")
        status = process.wait()
        with self._lock:
            self._running.remove(process)
        if not status:
            return output
        tool = Path(command[0]).name
        if process.exceeded == "wall_seconds":
            raise MachineFault(f"the machine is too busy: {tool} got almost no time to run")
        expect_tool_not_killed(tool, status, output)
        expect_no_shortage(self._folder)
        raise CompileError(f"{output}\nerror: {tool} was stopped: {TOO_COSTLY}" if status < 0 else output)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._running:
                stop(process)


@dataclass
class Stages:
    """How nvcc would turn one .cu file into an object."""

    environment: dict[str, str]
    host: list[Command]  # the preprocessor, then cudafe++
    device: list[Command]  # the preprocessor, cicc, ptxas for a real card, and fatbinary
    join: Command  # g++ on the host's code, with the device's embedded

    @classmethod
    def parse(cls, dry_run: str) -> "Stages":
        environment: dict[str, str] = {}
        commands: list[Command] = []
        for row in re.findall(r"^#\$ (.*)", dry_run, re.M):
            if setting := re.fullmatch(r"(\w+)=(.*)", row):
                environment[setting[1]] = setting[2]
            elif not row.startswith("rm "):
                tool, *arguments = shlex.split(row)
                commands.append([tool.replace("$CICC_PATH", environment.get("CICC_PATH", "")), *arguments])
        *commands, join = commands
        host = [command for command in commands if _is_host_side(command)]
        return cls(environment, host, [command for command in commands if command not in host], join)

    def share_module_id(self, name: str) -> None:
        """Both sides name a file's private kernels after an id. The first to run makes it, unless we do."""
        for command in self.host + self.device:
            if "--gen_module_id_file" in command:
                command.remove("--gen_module_id_file")
                Path(value_of("--module_id_file_name", command)).write_text(f"_00000000_{len(name)}_{name}_00000000")

    @property
    def cicc(self) -> Command:
        return next(command for command in self.device if Path(command[0]).name == "cicc")

    def debug_cicc(self, ptx: Path) -> Command:
        """What -G changes. The twin reads the same preprocessed text, so it cannot be another program."""
        command = [word for word in self.cicc if word not in ("-generate-line-info", "--debug_mode", "-g", "-O0")]
        for option in "--gen_c_file_name", "--stub_file_name", "--gen_device_file_name":
            del command[command.index(option) : command.index(option) + 2]
        command[command.index("-o") + 1] = str(ptx)
        command.insert(command.index("-arch"), "--debug_mode")
        command[command.index("-tused") : command.index("-tused")] = ["-g", "-O0"]
        return command


def value_of(option: str, command: Command) -> str:
    return command[command.index(option) + 1]


def _is_host_side(command: Command) -> bool:
    preprocesses_host = "-E" in command and not any(word.startswith("-D__CUDA_ARCH__=") for word in command)
    return preprocesses_host or Path(command[0]).name == "cudafe++"
