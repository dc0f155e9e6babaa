"""Finds the headers that a source file may read, without running the compiler."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from cudalab.base.caching import fingerprint
from cudalab.base.decoding import plain_source

_MOST_BYTES = 2 << 20  # more than a check accepts
_MOST_FILES = 200
# cicc writes a file's name into PTX with no escapes, so characters of private use stand in for these.
_STAND_INS = {ord(character): 0xF000 + ord(character) for character in '"\\\n'}
# Both take linear time on any text.
_INCLUDE = re.compile(rb'(?:include|import)\b[\s(]*(?:"([^"\n\0]+)"|<([^<>\n\0]+)>)')
_COMPUTED_INCLUDE = re.compile(rb'^[^\w\n]*#\s*include\b(?!\s*["<])|\.incbin|#\s*embed\b', re.M)


@dataclass(frozen=True)
class Sources:
    # By absolute path. A header that is not there is None, since making it would change the build.
    contents: dict[str, bytes | None]
    is_complete: bool  # False if only the preprocessor could tell what else is read

    @property
    def digest(self) -> str:
        """The same wherever the files' folder is moved to."""
        return fingerprint(*self.contents.values())


def read_sources(source: Path) -> Sources:
    contents: dict[str, bytes | None] = {}
    waiting = [os.path.abspath(source)]
    is_complete = True
    while waiting and len(contents) < _MOST_FILES:
        if (file := waiting.pop()) in contents:
            continue
        content = contents[file] = _read(file)
        if content:
            text = plain_source(content)
            is_complete &= not computes_includes(text) and len(content) < _MOST_BYTES
            waiting += (os.path.normpath(os.path.join(os.path.dirname(file), name)) for name in included_names(text))
    return Sources(contents, is_complete and not waiting)


def as_if_at(file: Path, text: bytes) -> bytes:
    """For a copy of the file, so that messages and findings name the real one."""
    return b'#line 1 "%b"\n%b' % (os.fsencode(compilers_name(str(file))), text)


def compilers_name(file: str) -> str:
    return file.translate(_STAND_INS)


def real_names(text: str) -> str:
    """Undoes `compilers_name`, in whatever the compiler or the program says."""
    return text if text.isascii() else text.translate({new: old for old, new in _STAND_INS.items()})


def included_names(text: bytes) -> list[str]:
    """The compiler looks for <name> in its own folders alone, unless that is a whole path."""
    names = [quoted or angled for quoted, angled in _INCLUDE.findall(text) if quoted or angled.startswith(b"/")]
    return list(map(os.fsdecode, names))


def computes_includes(text: bytes) -> bool:
    return bool(_COMPUTED_INCLUDE.search(text))


def _read(file: str) -> bytes | None:
    try:
        if os.path.isfile(file):
            with open(file, "rb") as stream:
                return stream.read(_MOST_BYTES)
    except OSError:
        pass
    return None
