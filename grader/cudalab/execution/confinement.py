"""The policies for one submission's processes, in a mode that has been seen to work with this toolchain."""

import os
import subprocess
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from cudalab.base import paths
from cudalab.base.errors import CudalabError, MachineFault
from cudalab.base.health import expect_no_shortage
from cudalab.base.memo import remembered
from cudalab.sandbox.modes import Mode, go_without, insist, machine_mode
from cudalab.sandbox.policy import Policy
from cudalab.sandbox.process import spawn
from cudalab.sandbox.scratch import scratch_folder
from cudalab.sandbox.system import system_for, with_driver, with_libraries
from cudalab.toolchain import Gpu, find_nvcc, select_gpu
from cudalab.toolchain.diagnostics import expect_tool_not_killed

_TRIAL = Path(__file__).with_name("trial.cu")
_one_trial = threading.Lock()


class Sandbox:
    """`home` is a new folder inside a scratch_folder(). `flags` are nvcc's, and may name libraries."""

    def __init__(self, home: Path, gpu: Gpu | None, mode: Mode | None = None, flags: Sequence[str] = ()) -> None:
        nvcc = gpu.nvcc if gpu else find_nvcc()
        self.build_folder = home / "build"
        self.build_folder.mkdir(parents=True)
        self._gpu = gpu
        libraries = [flag[2:] for flag in flags if flag.startswith("-l") and flag != "-lineinfo"]
        system = with_libraries(system_for(nvcc.path, nvcc.root), *libraries)
        self._base = Policy("tool", mode or working_mode(gpu), system, home)

    def compiler(self) -> Policy:
        public = [paths.COMMON_INCLUDE, paths.HARNESS_INCLUDE, paths.native()]
        return replace(self._base, scratch=self.build_folder, public=public)

    def reader(self, executable: Path) -> Policy:
        """For a tool that only looks at a program."""
        return replace(self._base, readable=[executable])

    def device(self) -> Policy:
        return replace(self._base, role="device", public=[paths.native()])

    def program(self, executable: Path, folder: Path) -> Policy:
        policy = replace(self._base, role="program", scratch=folder, readable=[executable], public=[paths.native()])
        return replace(policy, role="gpu-program", system=with_driver(policy.system)) if self._gpu else policy

    def new_folder(self) -> Path:
        """For one run of the program."""
        folder = self._base.home / f"run-{os.urandom(8).hex()}"
        folder.mkdir(mode=0o700)
        return folder


def gpu_for_checks(backend: str) -> Gpu | None:
    """As select_gpu, but only a card on which a right answer can pass."""
    return select_gpu(backend, _vet)


def _vet(gpu: Gpu) -> None:
    if gpu.is_exclusive:
        raise CudalabError(
            f"the {gpu.name} is in exclusive mode, and a check runs several programs on it at once. "
            "Its owner can change that: nvidia-smi --compute-mode=DEFAULT"
        )
    if (mode := tried_mode(gpu)).files == "none":
        try:
            remembered(["unconfined trial", gpu, os.uname()], lambda: _try(gpu, mode))
        except CudalabError as error:
            raise CudalabError(f"a small program does not work on the {gpu.name}: {error}") from None


def require_sandbox() -> None:
    """Raises CudalabError, saying why, if there is no isolation. From now on this process runs nothing without it."""
    insist()
    working_mode(None)


def working_mode(gpu: Gpu | None) -> Mode:
    """Without isolation it raises CudalabError if that is required, and otherwise says so."""
    with _one_trial:
        mode = tried_mode(gpu)
        if mode.files == "none":
            go_without(mode.why_not)
    return mode


@cache
def tried_mode(gpu: Gpu | None) -> Mode:
    """A toolchain or driver that the sandbox breaks must not pass for a fault in everybody's code."""
    if (mode := machine_mode()).files == "none":
        return mode
    nvcc = gpu.nvcc if gpu else find_nvcc()
    system = system_for(nvcc.path, nvcc.root)
    rules = [Path(__file__), *sorted((paths.PACKAGE / "sandbox").glob("*.py"))]
    key = [mode, gpu, with_driver(system) if gpu else system, os.uname().release, *rules]
    try:
        remembered(key, lambda: _try(gpu, mode))
    except MachineFault:
        raise
    except (CudalabError, OSError) as error:
        expect_no_shortage(paths.temporary_folder())
        return Mode("none", why_not=f"a trial failed under {mode.name}: {error}")
    return mode


def _try(gpu: Gpu | None, mode: Mode) -> bytes:
    with scratch_folder() as folder:
        sandbox = Sandbox(folder / "trial", gpu, mode)
        nvcc, program = gpu.nvcc if gpu else find_nvcc(), sandbox.build_folder / "program"
        (sandbox.build_folder / _TRIAL.name).write_bytes(_TRIAL.read_bytes())
        flags = [f"-arch=sm_{gpu.architecture if gpu else 80}", "-cudart=shared", "--no-device-link"]
        _run(
            [nvcc.path, *flags, f"-Xlinker=-rpath,{nvcc.library_folder}", _TRIAL.name, "-o", program],
            sandbox.compiler(),
        )
        program.chmod(0o755)
        _run([program, *["on-gpu"] * bool(gpu)], sandbox.program(program, sandbox.new_folder()))
    return b"passed"


def _run(command: Sequence[str | Path], policy: Policy) -> None:
    with spawn(command, policy=policy, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        output = process.communicate()[0].decode(errors="replace")
    if process.returncode:
        expect_tool_not_killed(Path(command[0]).name, process.returncode, output)
        raise CudalabError(f"{Path(command[0]).name} ended with status {process.returncode}. {output.strip()[-500:]}")
