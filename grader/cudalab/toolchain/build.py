"""Builds a program for the emulator, or for the card that is present."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from cudalab.base import paths
from cudalab.sandbox.policy import Policy
from cudalab.toolchain.detours import way_to_folder
from cudalab.toolchain.diagnostics import CompileError
from cudalab.toolchain.gpu import Gpu
from cudalab.toolchain.nvcc import CUDA_MAJOR, find_nvcc
from cudalab.toolchain.stages import TOO_COSTLY, Command, Stages, Tools
from cudalab.toolchain.trimming import add_trimming, may_trim
from cudalab.toolchain.unit import EMULATED_ARCHITECTURE, Unit

_SYSTEM_FOLDERS = [Path("/usr/include"), Path("/usr/lib"), Path("/usr/local/include")]
# Findings in host code need line tables, and a frame for each call. With DWARF 5, addr2line 2.40 names the wrong
# file for inline functions and templates.
_HOST_FLAGS = "-Xcompiler=-gdwarf-4,-g1,-fno-optimize-sibling-calls"
# The back end decides these, so a flag from someone's Makefile is dropped.
_TARGET_FLAG = re.compile(r"--?(arch|code|gencode|gpu-architecture|gpu-code|generate-code|cudart|G|device-debug)(=.*)?")
_RDC_FLAG = re.compile(r"--?(rdc|relocatable-device-code)(=true)?")


@dataclass(frozen=True)
class BuildRequest:
    sources: Sequence[Path]  # .cu files, and any others that nvcc takes
    folder: Path  # for the executable and the compiler's scratch files
    gpu: Gpu | None = None  # None builds for the emulator
    flags: Sequence[str] = ()  # for nvcc, such as -I, -D and -O2
    link_flags: Sequence[str] = ()
    library_folders: Sequence[Path] = ()  # beside the toolkit's, the system's and common's
    policy: Policy | None = None  # for each stage. None runs them as if by hand


@dataclass
class Build:
    executable: Path
    library_folders: list[Path]  # findings never point into these
    objects: list[Path] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)  # the user's own files, with the headers that they include
    warnings: str = ""  # as the compiler wrote them
    library_callers: set[str] = field(default_factory=set)  # kernels with a library's algorithm inside, mangled
    # The rest is for the emulator alone.
    debug_twins: list[str] = field(default_factory=list)  # each .cu file's PTX under -G
    registers: dict[str, int] = field(default_factory=dict)  # a thread's, by mangled kernel name
    reaches: dict[str, float] = field(default_factory=dict)  # likewise, the most bytes that a thread can load


def build_program(request: BuildRequest) -> Build:
    """Raises CompileError if the sources are at fault, and CudalabError if the machine is."""
    with Builder(request) as builder:
        builder.compile()
        builder.link()
        return builder.finish()


class Builder:
    """The phases of a build, for callers that look at the objects before linking. Leaving it stops the compiler."""

    def __init__(self, request: BuildRequest) -> None:
        self._request = request
        self._nvcc = request.gpu.nvcc if request.gpu else find_nvcc()
        request.folder.mkdir(parents=True, exist_ok=True)
        self.tools = Tools(request.folder, request.policy)
        self._units = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        self._side_jobs = ThreadPoolExecutor(4 * len(request.sources))
        self._compiled: dict[int, Unit] = {}
        self._trimmed: dict[int, Command] = {}  # how each unit that is trimmed was compiled
        self._flags = _without_targets(request.flags)
        # Several .cu files may call each other's device code.
        several = sum(source.suffix == ".cu" for source in request.sources) > 1
        self._relocatable = several or any(map(_RDC_FLAG.fullmatch, self._flags))
        libraries = [Path(self._nvcc.root), *_SYSTEM_FOLDERS, paths.COMMON_INCLUDE, *request.library_folders]
        libraries += [way for folder in libraries if (way := way_to_folder(folder, request.folder)) != folder]
        self.build = Build(request.folder / "program", libraries)
        self._trims = may_trim(self._flags) and not self._relocatable

    def __enter__(self) -> "Builder":
        return self

    def __exit__(self, *_: object) -> None:
        self.tools.stop()
        self._units.shutdown(cancel_futures=True)
        self._side_jobs.shutdown(cancel_futures=True)

    def compile(self) -> None:
        sources = self._request.sources
        self.build.objects = list(self._units.map(self.compile_source, range(len(sources)), sources))

    def link(self, *flags: str, executable: Path | None = None) -> None:
        executable = executable or self.build.executable
        try:
            self._link(flags, executable)
        except CompileError:
            if not self._trimmed:
                raise
            # A definition can hide in a class that nothing names, as a friend's does.
            while self._trimmed:
                index, command = self._trimmed.popitem()
                self._compiled[index] = self._compile_unit(command, index, trimmed=False)
            self._link(flags, executable)

    def _link(self, flags: Sequence[str], executable: Path) -> None:
        search_first, runtime = [], []
        if self._request.gpu:
            # Ahead of the harness's folder, which also holds the emulator's libcudart.
            search_first = [f"-Xlinker=-rpath,{self._nvcc.library_folder}"]
        else:
            # nvcc splits the linker's options at spaces and commas, which the checkout's path may have.
            native = self._request.folder / "native"
            if not native.exists():
                native.symlink_to(paths.native())
            # DT_RPATH outranks LD_LIBRARY_PATH, which may well name NVIDIA's libcudart.
            runtime = [
                "-cudadevrt=none",
                f"-Xlinker=--disable-new-dtags,-rpath,{native},{native}/libcudart.so.{CUDA_MAJOR}",
            ]
        device_link = [] if self._relocatable else ["--no-device-link"]
        inputs: list[str | Path] = [
            *self.build.objects,
            *search_first,
            *self._request.link_flags,
            *flags,
            "-cudart=shared",
            *runtime,
        ]
        self.tools.run([*self._nvcc_command(), *device_link, *inputs, "-o", executable])
        executable.chmod(0o755)  # a confined linker cannot

    def finish(self) -> Build:
        for _, unit in sorted(self._compiled.items()):
            unit.finish()
            self.build.debug_twins += unit.debug_twins
            self.build.registers |= unit.registers
            self.build.reaches |= unit.reaches
            self.build.library_callers |= unit.library_callers
        return self.build

    def _nvcc_command(self) -> list[str]:
        if gpu := self._request.gpu:
            # Machine code alone: a driver cannot load PTX that is newer than itself.
            target = [f"-gencode=arch=compute_{gpu.architecture},code=sm_{gpu.architecture}"]
        else:
            virtual = f"compute_{EMULATED_ARCHITECTURE}"
            target = [f"-gencode=arch={virtual},code={virtual}", "--no-compress"]
        relocatable = ["-rdc=true"] if self._relocatable and not any(map(_RDC_FLAG.fullmatch, self._flags)) else []
        return [self._nvcc.path, *target, *relocatable, "-lineinfo", _HOST_FLAGS, *self._flags]

    def compile_source(self, index: int, source: Path) -> Path:
        if source.suffix in (".o", ".a", ".so"):
            return source
        result = self._request.folder / f"unit{index}.o"
        common = way_to_folder(paths.COMMON_INCLUDE, self._request.folder)
        command = [*self._nvcc_command(), f"-I{common}", "-c", str(source), "-o", str(result)]
        if source.suffix != ".cu":
            self.build.warnings += self.tools.run(command)
            self.build.sources.append(source.absolute())
            return result
        try:
            unit = self._compile_unit(command, index, trimmed=self._trims)
        except CompileError as error:
            if not self._trims or TOO_COSTLY in error.output:
                raise
            unit = self._compile_unit(command, index, trimmed=False)  # so that every error is nvcc's own
        self._compiled[index] = unit
        self.build.sources += unit.files_outside(self.build.library_folders)
        self.build.warnings += unit.warnings
        return result

    def _compile_unit(self, command: Command, index: int, *, trimmed: bool) -> Unit:
        folder = self._request.folder / f"{'trimmed' if trimmed else 'whole'}{index}"
        folder.mkdir(exist_ok=True)
        stages = Stages.parse(self.tools.run([*command, "--dryrun", "--keep", "--keep-dir", str(folder)]))
        stages.share_module_id(f"unit{index}_cu")
        if trimmed:
            add_trimming(stages, self.build.library_folders)
        unit = Unit(stages, self.tools, self._side_jobs, not self._request.gpu, self._relocatable)
        unit.compile()
        if trimmed:
            self._trimmed[index] = command
        return unit


def _without_targets(flags: Sequence[str]) -> list[str]:
    kept = []
    words = iter(flags)
    for word in words:
        if not (match := _TARGET_FLAG.fullmatch(word)):
            kept.append(word)
        elif not match[2] and match[1] not in ("G", "device-debug"):
            next(words, None)
    return kept
