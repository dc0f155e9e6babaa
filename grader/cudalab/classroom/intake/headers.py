"""Gathers the student's own headers, each under the name by which it is included. No source is edited."""

import os
import posixpath
import re
from collections import defaultdict

from cudalab.base.decoding import plain_source
from cudalab.base.includes import computes_includes, included_names
from cudalab.base.paths import COMMON_INCLUDE
from cudalab.classroom.intake.listing import File, latest
from cudalab.classroom.intake.names import listed
from cudalab.classroom.intake.tree import Refused
from cudalab.classroom.sheets import folded

MOST_HEADERS = 100
MOST_INCLUDES = 500
MOST_BYTES = 4 << 20
_LONGEST_PLACE = 250
_ROOM_ABOVE = "src/" * 8  # for includes that start with ../, and dropped as far as none does
_QUOTED_NAME = re.compile(rb'"([\w./-]{1,200}\.\w{1,4})"')
_COMMON_MARK = re.compile(rb"\bnamespace cudalab\b")


class Ambiguous(Exception):
    """More than one file could be meant. The text names them."""


def plain(content: bytes) -> list[bytes]:
    """The same for copies that differ only as editors and git make them differ."""
    return plain_source(content).rstrip().splitlines()


class Headers:
    def __init__(self, files: list[File]) -> None:
        self._by_name: dict[str, list[File]] = defaultdict(list)
        for file in files:
            if file.node.kind == "file":
                for name in file.names:
                    self._by_name[name].append(file)

    def gather(self, source: File, name: str) -> dict[str, bytes]:
        """The source, under `name`, and all that it includes. Raises Ambiguous or Refused."""
        places = {source: _ROOM_ABOVE + name}
        contents = {places[source]: source.read()}
        waiting = [source]
        includes = 0
        for includer in waiting:
            spellings = _spellings(plain_source(contents[places[includer]]))
            if (includes := includes + len(spellings)) > MOST_INCLUDES:
                raise Refused(f"{source.origin} and its headers have more than {MOST_INCLUDES} includes")
            names = set(map(_file_name, spellings))
            for spelling in spellings:
                place = posixpath.normpath(posixpath.join(posixpath.dirname(places[includer]), spelling))
                if not _is_free(place, contents):
                    continue
                header = self._find(spelling, includer, names)
                if common := _common_header(spelling, header):
                    if spelling != common:
                        contents[place] = f"#include <{common}>\n".encode()
                elif header in places and header is not source:  # a second copy would get past `#pragma once`
                    first = posixpath.relpath(f"/{places[header]}", posixpath.dirname(f"/{place}"))
                    contents[place] = f'#include "{first}"\n'.encode()
                elif header and header is not source:
                    places[header], contents[place] = place, header.read()
                    waiting.append(header)
                if len(contents) > MOST_HEADERS + 1 or sum(map(len, contents.values())) > MOST_BYTES:
                    raise Refused(f"{source.origin} includes more than {MOST_HEADERS} files or {MOST_BYTES >> 20} MiB")
        top = posixpath.commonpath([posixpath.dirname(place) for place in contents])
        return {place.removeprefix(f"{top}/"): content for place, content in contents.items()}

    def _find(self, spelling: str, includer: File, included: set[str]) -> File | None:
        name = _file_name(spelling)
        if not (named := self._by_name.get(name)) or _common_header(spelling, None):
            return None
        if len(named) > MOST_HEADERS:
            raise Ambiguous(f'{includer.origin} includes "{spelling}", and {len(named)} files have that name')
        # A file that is included as part-2.h is no later version of part.h.
        files = latest([file for file in named if file.names[0] == name or file.names[0] not in included])
        path = posixpath.normpath(spelling.replace("\\", "/"))
        wanted = posixpath.normpath(posixpath.join(posixpath.dirname(includer.place), path))

        def fit(file: File) -> tuple[bool, ...]:
            place = folded(file.place)
            return (
                file.place == wanted,
                place == folded(wanted),
                posixpath.dirname(place) == posixpath.dirname(folded(wanted)),
                file.upload is includer.upload,
                f"/{place}".endswith("/" + folded(path).replace("../", "")),
            )

        best = max(map(fit, files))
        first, *others = (file for file in files if fit(file) == best)
        if any(plain(other.read()) != plain(first.read()) for other in others):
            candidates = listed([file.origin for file in (first, *others)])
            raise Ambiguous(f'{includer.origin} includes "{spelling}", which could be any of: {candidates}')
        return first


def _spellings(text: bytes) -> list[str]:
    names = included_names(text)
    if computes_includes(text):
        names += map(os.fsdecode, _QUOTED_NAME.findall(text))
    return list(dict.fromkeys(names))


def _file_name(spelling: str) -> str:
    return folded(re.split(r"[/\\]", spelling)[-1])


def _is_free(place: str, taken: dict[str, bytes]) -> bool:
    """Whether a file can be written there, inside the folder and beside the others."""
    if place.startswith(("/", "..")) or not place.isprintable() or len(place.encode()) > _LONGEST_PLACE:
        return False
    paths = (f"{other}/" for other in [*taken, "."])
    return not any(path.startswith(f"{place}/") or f"{place}/".startswith(path) for path in paths)


def _common_header(spelling: str, file: File | None) -> str | None:
    """The name of the header in `common` that this is, or is a copy of."""
    names = [folded(spelling).replace("\\", "/")]
    if file:
        names.append(folded(file.place))
        if _COMMON_MARK.search(plain_source(file.read())):
            names += (f"cudalab/{name}" for name in (names[0], file.names[-1]))
    for name in names:
        _, found, rest = f"/{posixpath.normpath(name)}".rpartition("/cudalab/")
        if found and os.path.isfile(f"{COMMON_INCLUDE}/cudalab/{rest}"):
            return f"cudalab/{rest}"
    return None
