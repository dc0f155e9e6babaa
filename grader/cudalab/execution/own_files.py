"""Decides which files are a student's own, and copies them to where the compiler can read them.

The compiler sees nothing else of the student's folder or its surroundings. Each copy opens with a #line, so messages
and findings name the real file.
"""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from cudalab.base import paths
from cudalab.base.decoding import plain_source
from cudalab.base.includes import as_if_at
from cudalab.curriculum.labs import Lab
from cudalab.toolchain import CompileError

_LARGEST_BYTES = 1 << 20
_MOST_FILES = 200
_MOST_LEVELS_UP = 2
HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def")
_SOURCES = (".cu", ".c", ".cc", ".cpp", ".cxx")
# Any quoted name, since a macro may carry it to the #include.
_NAME = re.compile(rb'"([^"\n\0]{1,1000}\.\w{1,3})"')
_ABSOLUTE_INCLUDE = re.compile(rb'(\binclude[ \t]*")(/[^"\n]*)')


@dataclass
class OwnFiles:
    """`boundary` is the folder that holds the whole hand-in, where that is known."""

    lab: Lab
    source: Path
    boundary: Path | None = None
    texts: dict[Path, bytes] = field(default_factory=dict)  # by the names that messages use, the source first
    refused: dict[str, str] = field(default_factory=dict)  # why, by the name in the #include

    def gather(self) -> None:
        """Raises CompileError for a source that cannot be compiled."""
        waiting = [self.source]
        while waiting:
            file = waiting.pop()
            if (name := Path(os.path.abspath(file))) in self.texts:
                continue
            if len(self.texts) == _MOST_FILES:
                raise CompileError(f"error: {self.source.name} includes more than {_MOST_FILES} files of its own")
            text = self.texts[name] = _read(file)
            for quoted in map(os.fsdecode, dict.fromkeys(_NAME.findall(text))):
                if why := self._objection(file.parent / quoted):
                    self.refused[quoted] = why
                elif os.path.isfile(file.parent / quoted):
                    waiting.append(file.parent / quoted)

    def copy_to(self, folder: Path) -> Path:
        """Returns the source's copy."""

        def redirected(include: re.Match[bytes]) -> bytes:
            is_own = Path(os.fsdecode(include[2])) in self.texts
            return include[1] + bytes(folder) * is_own + include[2]

        for name, text in self.texts.items():
            copy = folder / name.relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            if (real := name.resolve()).is_relative_to(paths.COMMON_INCLUDE):  # a copy would get past `#pragma once`
                copy.write_text(f"#include <{real.relative_to(paths.COMMON_INCLUDE)}>\n")
            else:
                copy.write_bytes(as_if_at(name, _ABSOLUTE_INCLUDE.sub(redirected, text)))
        return folder / next(iter(self.texts)).relative_to("/")

    def explain(self, error: CompileError) -> CompileError:
        """The compiler takes a refused file for one that is missing or locked, and a binary one for bad code."""
        for name, text in self.texts.items():
            if b"\0" in text.rstrip(b"\0"):
                return CompileError(f"error: {name.name} is not text. Is it a program, an archive or a document?")

        def reason(complaint: re.Match[str]) -> str:
            why = next((why for name, why in self.refused.items() if complaint[1].endswith(name)), None)
            return f"error: {complaint[1]} cannot be included: {why}" if why else complaint[0]

        return CompileError(
            re.sub("error: (.*): (?:No such file or directory|Permission denied)", reason, error.output)
        )

    def _objection(self, file: Path) -> str:
        """Empty for a file of the student's own, or for none at all."""
        if not os.path.isfile(file):
            return ""
        real, folder = file.resolve(), self.source.parent.resolve()
        solutions = [self.lab.solutions.parent.resolve(), paths.ROOT / "solutions"]
        is_solution = any(self.source.resolve().is_relative_to(place) for place in solutions)
        if any(map(real.is_relative_to, solutions)):
            return "" if is_solution else "it is from the solutions"
        if real.suffix.lower() not in HEADER_ENDINGS + _SOURCES:
            return "it is not a header"
        if real.is_relative_to(self.boundary.resolve() if self.boundary else folder):
            return ""
        if self.boundary:
            return "it is not part of the hand-in"
        relative = Path(os.path.relpath(file, self.source.parent))
        if real != Path(os.path.normpath(folder / relative)):
            return "it is a link that leads out of your folder"
        if real.suffix.lower() not in HEADER_ENDINGS or relative.parts.count("..") > _MOST_LEVELS_UP:
            return f"from outside your file's folder, only headers at most {_MOST_LEVELS_UP} levels up can be"
        if any(os.path.exists(above / self.lab.file) for above in real.parents if not folder.is_relative_to(above)):
            return "it belongs to another answer to this lab"
        return ""


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            text = stream.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise CompileError(f"error: {file.name} cannot be read: {error.strerror}") from None
    if len(text) > _LARGEST_BYTES:
        raise CompileError(f"error: {file.name} is larger than {_LARGEST_BYTES >> 20} MiB")
    return plain_source(text)
