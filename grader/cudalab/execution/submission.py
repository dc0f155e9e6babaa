"""Builds a student's file into a program that the grader can call, in the background."""

import re
import shutil
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from cudalab.base import paths
from cudalab.base.caching import fingerprint
from cudalab.curriculum.labs import Lab
from cudalab.execution.confinement import Sandbox
from cudalab.execution.own_files import OwnFiles
from cudalab.results.record import KernelCosts
from cudalab.sandbox.modes import is_required
from cudalab.toolchain import Build, BuildRequest, CompileError, Gpu
from cudalab.toolchain.build import Builder
from cudalab.toolchain.detours import way_to_copy, way_to_folder
from cudalab.toolchain.nvcc import CUDA_MAJOR

_HARNESS = "libcudalab-harness.so"
# Before g++ 13, a function that lacks its `return` gives whatever a register holds, which may well pass.
_TRAP_MISSING_RETURNS = "-Xcompiler=-fsanitize=return,-fsanitize-undefined-trap-on-error"


class Submission:
    """Starts to build at once. Close it to stop the compiler.

    `folder` is a new one inside a scratch_folder(). `boundary` holds all the files that the source may include.
    """

    def __init__(self, lab: Lab, source: Path, gpu: Gpu | None, folder: Path, boundary: Path | None = None) -> None:
        self.lab = lab
        self.source = source.absolute()
        self.gpu = gpu
        self.files = OwnFiles(lab, self.source, boundary or (self.source.parent if is_required() else None))
        self._home = folder
        self.costs: dict[str, KernelCosts] = {}  # by kernel, filled in as its calls are judged
        self.solution_plans: dict[str, dict[str, Any]] = {}  # that it was held against, for a handout
        self._builders = ExitStack()
        self._lock = threading.Lock()
        self._closed = False
        self._thread = ThreadPoolExecutor(1)
        self._build = self._thread.submit(self._make)

    @property
    def build(self) -> Build:
        """Waits for the build. Raises CompileError or CudalabError."""
        return self._build.result()

    def build_with(self, stand_ins: Mapping[str, str]) -> Build:
        """The same program, but each function named here is replaced by one of exports.cu's.

        Only the linker runs again, so a function that is static or inlined stays as it is.
        """
        build = self.build
        if not stand_ins:
            return build
        executable = self.sandbox.build_folder / f"program-{fingerprint(stand_ins)}"
        if not executable.exists():
            self._link(stand_ins, executable)
        return replace(build, executable=executable)

    def starts_programs(self) -> bool:
        """Whether the built program has a call that the sandbox would refuse for that."""
        return any(self._symbols.get(name) is False for name in ("system", "popen", "fork", "posix_spawn"))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._builders.close()
        self._thread.shutdown()

    def _make(self) -> Build:
        self.sandbox = Sandbox(self._home, self.gpu, flags=self.lab.flags)
        folder = self.sandbox.build_folder
        (folder / "harness").symlink_to(paths.native())
        headers = way_to_folder(paths.HARNESS_INCLUDE, folder)
        flags = ["-std=c++17", f"-I{headers}", f"-I{folder}", "-DCUDALAB_SUBMISSION=<submission.h>"]
        # Hidden, a student's global called `write` cannot stand in for the C library's.
        flags += ["-Xcompiler=-fvisibility=hidden", _TRAP_MISSING_RETURNS, *self.lab.flags]
        harness = folder / "harness"
        request = BuildRequest(
            [self._copy_unit(folder)],
            folder,
            self.gpu,
            flags,
            link_flags=[f"-Xlinker=--wrap=main,--allow-shlib-undefined,-rpath,{harness},{harness / _HARNESS}"],
            library_folders=[paths.HARNESS_INCLUDE],
            policy=self.sandbox.compiler(),
        )
        builder = self._builder = Builder(request)
        with self._lock:
            self._builders.enter_context(builder)
            if self._closed:
                self._builders.close()
        try:
            builder.compile()
        except CompileError as error:
            raise self.files.explain(self._without_shim(error)) from None
        build = builder.build
        # A #line can name any file.
        build.sources = [file for file in self.files.texts if file in build.sources]
        self._symbols = self._read_symbols(*build.objects)
        self._check_symbols()
        self._link({}, build.executable)
        builder.finish()
        return build

    def _copy_unit(self, folder: Path) -> Path:
        """The shim, which includes the source. A handout's prebuilt solution has both in one object."""
        if self.source.parent == self.lab.prebuilt:
            return Path(shutil.copyfile(self.source, folder / "prebuilt.o"))
        self.files.gather()
        own = way_to_copy(self.files.copy_to(folder / "own"), folder)
        (folder / "submission.h").write_bytes(b'#include "%b"\n' % bytes(own))
        shim = OwnFiles(self.lab, self.lab.exports, self.lab.folder)
        shim.gather()
        return way_to_copy(shim.copy_to(folder / "shim"), folder)

    def _without_shim(self, error: CompileError) -> CompileError:
        """What a file leaves unfinished runs on into the shim. Compiled alone, it gets nvcc's own error."""
        if {found.file for found in error.diagnostics} - {""} == {str(self.lab.exports)}:
            alone = self.sandbox.build_folder / "alone.cu"
            alone.write_text("#include CUDALAB_SUBMISSION\n")
            try:
                self._builder.compile_source(1, alone)
            except CompileError as own:
                return own
        return error

    def _read_symbols(self, *arguments: str | Path) -> dict[str, bool]:
        """Each external symbol, and whether it is defined."""
        # Told the format, nm loads no linker plugin, which can take ten times as long as its work.
        listing = self._builder.tools.run(["nm", "--target=elf64-little", "--portability", "--extern-only", *arguments])
        return {name: kind not in "Uwv" for name, kind in re.findall(r"^([^@\s]+)\S* (\w) ", listing, re.M)}

    def _check_symbols(self) -> None:
        libraries = paths.native() / f"libcudart.so.{CUDA_MAJOR}", paths.native() / _HARNESS
        for name in self._read_symbols("--dynamic", "--defined-only", *libraries):
            if "cuda" in name and self._symbols.get(name):
                raise CompileError(f"error: the file defines {name}, which belongs to the CUDA runtime or the grader")

    def _link(self, stand_ins: Mapping[str, str], executable: Path) -> None:
        """An exported function that is only declared gets a body that says so, and costs only its own steps."""
        flags = []
        for name in dict(self.lab.exported()):
            for symbol, defined in self._symbols.items():
                if (symbol == name or symbol.startswith(f"_Z{len(name)}{name}")) and (name in stand_ins or not defined):
                    flags.append(f"-Xlinker=--defsym={symbol}={stand_ins.get(name, 'cudalabMissingFunction')}")
        self._builder.link(*flags, executable=executable)
