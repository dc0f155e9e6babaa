"""Spares g++ the library headers that open every program, which are most of its work.

cudafe++ writes the host's code with every header expanded. The opening of that text, up to the user's first
declaration, is precompiled and kept under its own hash. So only a program with the very same opening is ever given it,
whatever its macros and its order of includes.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from cudalab import paths
from cudalab.toolchain.diagnostics import CompileError
from cudalab.toolchain.stages import Command

_FILE_MARKER = re.compile(rb'\n# \d+ "([^\n]*)"')
_MOST_BYTES = 512 << 20  # one header is 15 to 60 MB
_WORTHWHILE_BYTES = 60_000  # of text beyond cuda_runtime.h


class PrecompiledHeaders:
    """For one run of g++ on cudafe++'s output. The compiler sees copies, and never the cache itself."""

    def __init__(self, command: Command, run: Callable[[Command], str], is_library: Callable[[bytes], bool]) -> None:
        self._run = run
        self._is_library = is_library
        *self._compiler, source, _, self._object = command
        self._source = Path(source)
        self._header = self._source.with_name("opening.h")
        self._compiled = self._source.with_name("opening.h.gch")

    def compile(self) -> bool:
        """False leaves the work to the plain command, which also has the last word on any error or warning."""
        try:
            # The first line names the user's file, though only nvcc's own helpers follow it.
            text = b'# 1 "<nvcc>"\n' + self._source.read_bytes().partition(b"\n")[2]
            if not (end := self._provide(text, self._openings(text))):
                return False
            rest = self._source.with_name("rest.cpp")
            rest.write_bytes(text[end:])
            return not self._run([*self._compiler, "-include", str(self._header), str(rest), "-o", self._object])
        except (OSError, CompileError):
            return False
        finally:
            self._compiled.unlink(missing_ok=True)

    def _openings(self, text: bytes) -> list[int]:
        """Where the leading library headers end, and then where cuda_runtime.h does, which all programs share."""
        previous, shared = b"", 0
        for marker in _FILE_MARKER.finditer(text):
            end, file = marker.start() + 1, marker[1]
            if previous.endswith(b"/cuda_runtime.h"):
                shared = end
            if not self._is_library(file):
                return [end, shared] if end - shared > _WORTHWHILE_BYTES else [shared]
            previous = file
        return []

    def _provide(self, text: bytes, openings: Sequence[int]) -> int:
        """Puts the longest opening that can be had beside the source, and returns its length."""
        folder = paths.cache_folder() / "headers"
        folder.mkdir(exist_ok=True)
        # The opening includes nothing, so the folders to search do not bear on it.
        flags = [word for word in self._compiler if not word.startswith("-I")]
        compiler = Path(shutil.which(self._compiler[0]) or self._compiler[0])
        for end in filter(None, openings):
            entry = folder / paths.fingerprint(compiler, flags, hashlib.sha256(text[:end]).digest())
            with suppress(FileNotFoundError):
                os.utime(entry)
                shutil.copyfile(entry, self._compiled)
                return end
            if _is_due(entry):
                self._precompile(text[:end], entry)
                return end
        return 0

    def _precompile(self, opening: bytes, entry: Path) -> None:
        self._header.write_bytes(opening)
        command = ["c++-header" if word == "c++" else word for word in self._compiler]
        if warnings := self._run([*command, str(self._header), "-o", str(self._compiled)]):
            raise CompileError(warnings)
        with suppress(OSError):  # a full disk costs only time
            paths.write_whole(entry, self._compiled.read_bytes())
            entry.with_suffix(".seen").unlink()


def _is_due(entry: Path) -> bool:
    """Precompiling costs what three uses save, so it waits for an opening to come again. After a failure or a kill it
    waits twice as long, and checks that run at once never all do it."""
    with entry.with_suffix(".seen").open("ab", buffering=0) as tally:
        tally.write(b".")
        sightings = tally.tell()
    paths.prune(entry.parent, most_bytes=_MOST_BYTES)
    return sightings > 1 and sightings.bit_count() == 1
