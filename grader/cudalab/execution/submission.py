"""Builds a student's file into a program that the grader can call, in the background."""

import re
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from cudalab import paths
from cudalab.labs import Lab
from cudalab.process import Limits
from cudalab.record import KernelCosts
from cudalab.toolchain import Build, BuildRequest, CompileError, Gpu
from cudalab.toolchain.build import Builder
from cudalab.toolchain.nvcc import CUDA_MAJOR

_COMPILER_LIMITS = Limits(cpu_seconds=60, address_space_bytes=4 << 30, file_bytes=1 << 30)
_LARGEST_SOURCE_BYTES = 1 << 20
_HARNESS = "libcudalab-harness.so"


class Submission:
    """Starts to build at once. Close it to stop the compiler."""

    def __init__(self, lab: Lab, source: Path, gpu: Gpu | None, folder: Path) -> None:
        self.lab = lab
        self.source = source.absolute()
        self.gpu = gpu
        self.folder = folder
        self.costs: dict[str, KernelCosts] = {}  # by kernel, filled in as its calls are judged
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
        executable = self.folder / f"program-{paths.fingerprint(stand_ins)}"
        if not executable.exists():
            self._link(stand_ins, executable)
        return replace(build, executable=executable)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._builders.close()
        self._thread.shutdown()

    def _make(self) -> Build:
        self._check_text()
        self.folder.mkdir(parents=True)
        # The path travels in a header, since nvcc's command line would split it at a comma.
        (self.folder / "submission.h").write_bytes(b'#include "%b"\n' % bytes(self.source))
        (self.folder / "harness").symlink_to(paths.native())
        flags = ["-std=c++17", f"-I{paths.HARNESS_INCLUDE}", f"-I{self.folder}", "-DCUDALAB_SUBMISSION=<submission.h>"]
        # Hidden, a student's global called `write` cannot stand in for the C library's.
        flags += ["-Xcompiler=-fvisibility=hidden", *self.lab.flags]
        harness = self.folder / "harness"
        request = BuildRequest(
            [self.lab.exports],
            self.folder,
            self.gpu,
            flags,
            link_flags=[f"-Xlinker=--wrap=main,--allow-shlib-undefined,-rpath,{harness},{harness / _HARNESS}"],
            library_folders=[paths.HARNESS_INCLUDE],
            limits=_COMPILER_LIMITS,
        )
        builder = self._builder = Builder(request)
        with self._lock:
            self._builders.enter_context(builder)
            if self._closed:
                self._builders.close()
        builder.compile()
        build = builder.build
        build.sources = [file for file in build.sources if file not in (self.lab.exports, self.folder / "submission.h")]
        self._check_includes(build.sources)
        self._symbols = self._read_symbols(*build.objects)
        self._check_symbols()
        self._link({}, build.executable)
        builder.finish()
        return build

    def _check_text(self) -> None:
        if self.source.stat().st_size > _LARGEST_SOURCE_BYTES:
            raise CompileError(f"error: {self.source.name} is larger than {_LARGEST_SOURCE_BYTES >> 20} MiB")
        if self.source.read_bytes().startswith((b"\xff\xfe", b"\xfe\xff")):
            raise CompileError(
                f"error: {self.source.name} is saved as UTF-16, which nvcc cannot read: save it as UTF-8"
            )

    def _check_includes(self, sources: list[Path]) -> None:
        solutions = self.lab.solutions.parent
        if self.source.resolve().is_relative_to(solutions):
            return
        for file in sources:
            if file.resolve().is_relative_to(solutions):
                raise CompileError(f"error: the file includes {file.name} from the solutions")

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
        for name in re.findall(r"^CUDALAB_(?:FUNCTION|KERNEL|ADAPTED)\((\w+)", self.lab.exports.read_text(), re.M):
            for symbol, defined in self._symbols.items():
                if (symbol == name or symbol.startswith(f"_Z{len(name)}{name}")) and (name in stand_ins or not defined):
                    flags.append(f"-Xlinker=--defsym={symbol}={stand_ins.get(name, 'cudalabMissingFunction')}")
        self._builder.link(*flags, executable=executable)
