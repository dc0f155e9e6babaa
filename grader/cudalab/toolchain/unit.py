"""Compiles one .cu file to an object, with its host's and its device's stages side by side."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cudalab.base.includes import real_names
from cudalab.toolchain.diagnostics import CompileError
from cudalab.toolchain.libraries import library_callers
from cudalab.toolchain.reach import reaches_of
from cudalab.toolchain.stages import Command, Stages, Tools, value_of

EMULATED_ARCHITECTURE = "80"


@dataclass
class Unit:
    """One attempt. What the emulator needs may still be on its way after `compile`, until `finish`."""

    stages: Stages
    tools: Tools
    side_jobs: Executor
    for_emulator: bool
    relocatable: bool
    warnings: str = ""
    debug_twins: list[str] = field(default_factory=list)
    registers: dict[str, int] = field(default_factory=dict)
    library_callers: set[str] = field(default_factory=set)
    reaches: dict[str, float] = field(default_factory=dict)
    _pending: list[Future[None]] = field(default_factory=list)

    def compile(self) -> None:
        device_side = self.side_jobs.submit(self._compile_device_side)
        host_warnings = self._run(self.stages.host)
        # Both sides parse all of the file, and mostly say the same.
        self.warnings = (device_side.result() or host_warnings) + self._run([self.stages.join])

    def finish(self) -> None:
        for job in self._pending:
            job.result()

    def files_outside(self, folders: Sequence[Path]) -> list[Path]:
        """The source and its headers, but for those in these folders."""
        preprocessed = Path(value_of("-o", self.stages.host[0])).read_bytes()
        names = dict.fromkeys(re.findall(rb'\n# 1 "([^<\n][^\n]*)"(?: 1)?(?=\n)', preprocessed))
        excluded = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
        files = (os.path.abspath(real_names(os.fsdecode(re.sub(rb"\\(.)", rb"\1", name)))) for name in names)
        # Hundreds of headers share a few folders.
        is_excluded = cache(lambda folder: os.path.join(os.path.realpath(folder), "").startswith(excluded))
        return [Path(file) for file in files if not is_excluded(os.path.dirname(file)) and os.path.isfile(file)]

    @property
    def _ptx(self) -> Path:
        return Path(value_of("-o", self.stages.cicc))

    def _compile_device_side(self) -> str:
        warnings = self._run(self.stages.device)
        if self.for_emulator:
            self._pending += map(self.side_jobs.submit, (self._make_twin, self._assemble, self._find_reaches))
        self._pending.append(self.side_jobs.submit(self._find_library_callers))
        return warnings

    def _assemble(self) -> None:
        """Only ptxas knows a kernel's registers, and rejects one with too much shared memory."""
        command = ["ptxas", f"-arch=sm_{EMULATED_ARCHITECTURE}", "--verbose", str(self._ptx)]
        command += ["--compile-only"] * self.relocatable + ["-o", str(self._ptx.with_name("unit.cubin"))]
        try:
            listing = self._run([command])
        except CompileError as error:
            raise CompileError(re.sub(r"(?m)^(ptxas info|    \d+ bytes).*\n", "", error.output)) from None
        for kernel, count in re.findall(r"Compiling entry function '([^']+)'.*?Used (\d+) registers", listing, re.S):
            self.registers[kernel] = int(count)

    def _find_library_callers(self) -> None:
        self.library_callers = library_callers(self._ptx.read_text(errors="replace"))

    def _find_reaches(self) -> None:
        self.reaches = reaches_of(self._ptx.read_text(errors="replace"))

    def _make_twin(self) -> None:
        twin = self._ptx.with_name("twin.ptx")
        try:
            self._run([self.stages.debug_cicc(twin)])
        except CompileError:
            return  # some right programs build only when optimised, and the twin merely adds findings
        self.debug_twins.append(twin.read_text(errors="replace"))

    def _run(self, commands: Sequence[Command]) -> str:
        return "".join(self.tools.run(command, self.stages.environment) for command in commands)
