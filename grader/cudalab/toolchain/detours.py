"""Leads nvcc to files that it could not read as they are. It splits options at commas, and gives paths to a shell."""

import os
import re
from contextlib import suppress
from pathlib import Path

from cudalab.base.caching import fingerprint
from cudalab.base.decoding import decoded, plain_source
from cudalab.base.includes import as_if_at, read_sources
from cudalab.toolchain.diagnostics import look_alike_in

_MISREAD = re.compile(r"""[,'"$`\\\n]""")


def way_to_folder(folder: Path, scratch: Path) -> Path:
    """The folder itself, or a link to it."""
    if not _MISREAD.search(target := os.path.abspath(folder)):
        return folder
    link = scratch / f"link-{fingerprint(target)}"
    with suppress(FileExistsError):
        link.symlink_to(target)
    return link


def way_to_copy(copy: Path, scratch: Path) -> Path:
    """For a file of our own, which may be renamed."""
    if _MISREAD.search(copy.name):
        copy = copy.rename(copy.with_stem(fingerprint(copy.name)))
    return way_to_folder(copy.parent, scratch) / copy.name


def readable_source(source: Path, scratch: Path) -> Path:
    """The file itself, unless its path or its text is in the way. Then it is copied, with the headers beside it."""
    found = read_sources(source)
    contents = {Path(name): content for name, content in found.contents.items() if content is not None}
    is_in_the_way = _MISREAD.search(os.path.abspath(source)) or any(map(_is_unreadable, contents.values()))
    if not (is_in_the_way and contents and found.is_complete):
        return source
    copies = {name: scratch / "copies" / name.relative_to("/") for name in contents}
    for name, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(as_if_at(name, plain_source(contents[name])))
    return way_to_copy(next(iter(copies.values())), scratch)


def _is_unreadable(content: bytes) -> bool:
    """What nvcc takes as it is stays as it is, so that a program prints what it would by hand."""
    return b"\0" in content or (not content.isascii() and any(map(look_alike_in, decoded(content).split("\n"))))
