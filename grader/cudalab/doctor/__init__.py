"""Examines the machine, from the compiler to a real kernel, and says how to mend what is wrong."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from cudalab.base import paths
from cudalab.base.errors import CudalabError
from cudalab.doctor.graphics import examine_gpu
from cudalab.doctor.result import Result
from cudalab.execution.confinement import tried_mode
from cudalab.toolchain import find_nvcc
from cudalab.toolchain.nvcc import CUDA_MAJOR
from cudalab.workspace.editor import FLAGS_FILE
from cudalab.workspace.layout import command, find_workspace

_OLDEST_GCC = 11
_LEAST_FREE_BYTES = 200 << 20
_PROBE = Path(__file__).parent / "probe.cu"
_PROBE_SAYS = "The sum is 496"


def examine() -> Iterator[Result]:
    """What depends on something broken is left out."""
    cores = len(os.sched_getaffinity(0))
    yield Result("system", "good", f"Linux on {platform.machine()}, {cores} cores, Python {platform.python_version()}")
    for examination in _disk, _host_compiler, _nvcc:
        yield (result := examination())
        if result.verdict == "bad":
            return
    yield (result := _trial("emulator"))
    if result.verdict == "good":
        yield _sandbox()
    results = list(examine_gpu())
    yield from results
    if all(result.verdict == "good" for result in results):
        yield _trial("gpu")
    if (workspace := find_workspace()) and workspace != paths.ROOT:
        yield _editor(workspace)


def _disk() -> Result:
    try:
        folders = {"CUDALAB_CACHE": paths.cache_folder(), "TMPDIR": paths.temporary_folder()}
    except (CudalabError, OSError) as error:
        return Result("disk", "bad", str(error), "Make room, or set TMPDIR and CUDALAB_CACHE to folders of your own.")
    for variable, folder in folders.items():
        if (free := shutil.disk_usage(folder).free) < _LEAST_FREE_BYTES:
            remedy = f"Make room there, or set {variable} to a folder on another disk."
            return Result("disk", "bad", f"{folder} has only {free >> 20} MiB free", remedy)
    return Result("disk", "good", f"the cache is {paths.cache_folder()}")


def _host_compiler() -> Result:
    remedy = "On Debian and Ubuntu: sudo apt install g++. On a cluster, load a gcc module."
    if not (compiler := shutil.which("g++")):
        return Result("g++", "bad", "not on PATH, and nvcc needs it for the host's code", remedy)
    version = _output(compiler, "-dumpfullversion").strip()
    if not (major := re.match(r"\d+", version)) or int(major[0]) < _OLDEST_GCC:
        return Result("g++", "bad", f"{compiler} is {version or 'broken'}, and must be {_OLDEST_GCC} or later", remedy)
    return Result("g++", "good", f"{version}, {compiler}")


def _nvcc() -> Result:
    try:
        nvcc = find_nvcc()
    except CudalabError as error:
        remedy = f"Run this once with a network, or put CUDA {CUDA_MAJOR}'s nvcc on PATH with a g++ that it supports."
        return Result("nvcc", "bad", str(error).strip(), remedy)
    found = f"{nvcc.version}, {nvcc.path}"
    if (on_path := shutil.which("nvcc")) and on_path != nvcc.path:
        why = f"The emulator does not use {on_path}, which is not CUDA {CUDA_MAJOR} or does not work with this g++."
        return Result("nvcc", "note", found, f"{why} You need do nothing.")
    return Result("nvcc", "good", found)


def _trial(backend: str) -> Result:
    """Builds and runs a kernel, just as `cudalab run` does."""
    subject = "emulator" if backend == "emulator" else "GPU run"
    try:
        paths.native()
    except CudalabError as error:
        return Result(subject, "bad", str(error), "Delete the folder build/checkout, and run this again.")
    said = _output(*paths.OWN_COMMAND, "run", str(_PROBE), "--backend", backend)
    if _PROBE_SAYS in said:
        return Result(subject, "good", "built and ran a kernel")
    if backend == "emulator":
        remedy = "Install cudalab again. If that does not help, report this output."
    else:
        remedy = "nvidia-smi shows whether another job holds the card. Until then, set CUDALAB_BACKEND=emulator."
    return Result(subject, "bad", f"a small kernel did not run: {said.strip()[-600:]}", remedy)


def _sandbox() -> Result:
    if (mode := tried_mode(None)).files != "none":
        return Result("sandbox", "good", mode.name)
    return Result(
        "sandbox", "note", mode.why_not, "`check` runs code with your own rights, and `grade` will not start."
    )


def _editor(workspace: Path) -> Result:
    flags = workspace / FLAGS_FILE
    if not flags.is_file() or os.fsencode(find_nvcc().root) not in flags.read_bytes():
        remedy = f"Run `{command()} init {os.path.relpath(workspace)}`. It changes none of your files."
        return Result("editor", "note", "clangd's flags are not this machine's", remedy)
    return Result("editor", "good", "clangd's flags are set up")


def _output(*words: str) -> str:
    try:
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=300
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return done.stdout + done.stderr
