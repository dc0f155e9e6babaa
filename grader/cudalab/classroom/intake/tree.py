"""Folders on disk and inside archives, seen alike. Nothing is ever unpacked to disk, and no link is followed."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Literal, NoReturn

Kind = Literal["file", "folder", "link", "special"]

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError, NotImplementedError)
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}
_ESCAPE = re.compile(r"^/.|^[A-Za-z]:/|(^|/)\.\.(/|$)", re.S)  # a bare / is how Dropbox names a zip's own folder
_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800


class Refused(Exception):
    """One student's files cannot be read safely. The text says why."""


def _no_content() -> NoReturn:
    raise ValueError("it is not a plain file")


@dataclass(frozen=True)
class Node:
    name: str
    path: str  # in the download, where an archive counts as a folder
    kind: Kind
    size: int = 0
    opener: Callable[[], IO[bytes]] = _no_content  # a link's content is its target
    lister: Callable[[], list["Node"]] = list

    def children(self) -> list["Node"]:
        with reading(self.path):
            return sorted(self.lister(), key=lambda child: child.name)

    def read(self, most_bytes: int) -> bytes:
        if self.size <= most_bytes:
            with reading(self.path), self.opener() as stream:
                if len(content := stream.read(most_bytes + 1)) <= most_bytes:
                    return content
        raise Refused(f"{self.path} is larger than {most_bytes >> 20} MiB")


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, OverflowError, RecursionError, *_DAMAGE) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refused(f"{path or 'the folder'} is damaged or cannot be read: {cause}") from None


def disk_folder(folder: Path, path: str = "", ignore: Path | None = None) -> Node:
    def children() -> list[Node]:
        with os.scandir(folder) as entries:
            return [_on_disk(entry, path, ignore) for entry in entries if not ignore or entry.path != str(ignore)]

    return Node(_legible(folder.name), path, "folder", lister=children)


def disk_file(file: Path) -> Node:
    return Node(_legible(file.name), _legible(str(file)), "file", opener=partial(_open_plain_file, str(file.resolve())))


def _on_disk(entry: os.DirEntry[str], parent: str, ignore: Path | None) -> Node:
    name, file = _legible(entry.name), entry.path
    path = _joined(parent, name)
    if entry.is_symlink():
        return Node(name, path, "link", opener=lambda: io.BytesIO(os.readlink(os.fsencode(file))))
    if entry.is_dir():
        return disk_folder(Path(file), path, ignore)
    if not entry.is_file():
        return Node(name, path, "special")
    return Node(name, path, "file", entry.stat().st_size, partial(_open_plain_file, file))


def _open_plain_file(file: str) -> IO[bytes]:
    """It may have become a link or a pipe since it was listed."""
    return open(file, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK))


def zip_folder(archive: zipfile.ZipFile, name: str) -> Node:
    """The class's own archive. A `..` stays a folder of that name, so it counts against one student alone."""
    return _folder_of(name, "", [_zip_member(archive, info) for info in archive.infolist()])


def unpack(archive: Node, most_bytes: int, most_entries: int) -> tuple[Node, int, int]:
    """A student's zip or tar as a folder, with the bytes that it keeps in memory and the number of its entries."""
    content = archive.read(most_bytes)
    too_many = Refused(f"{archive.path} holds more than {most_entries:,} files")
    with reading(archive.path):
        if content.startswith(b"PK"):
            if content.count(b"PK\x01\x02") > most_entries:  # told without the time that it takes to list them
                raise too_many
            opened = zipfile.ZipFile(io.BytesIO(content))
            members = [_zip_member(opened, info) for info in opened.infolist()]
        else:
            if decompressor := _DECOMPRESSORS.get(content[:2]):
                content = decompressor(io.BytesIO(content)).read(most_bytes + 1)
            if len(content) > most_bytes:
                raise Refused(f"{archive.path} unpacks to more than {most_bytes >> 20} MiB")
            tar = tarfile.TarFile(fileobj=io.BytesIO(content))
            members = [_tar_member(tar, info) for info, _ in zip(tar, range(most_entries + 1), strict=False)]
    if len(members) > most_entries:
        raise too_many
    if escaping := next((member for member in members if _ESCAPE.search(member.name)), None):
        raise Refused(f"{archive.path} has an entry outside its own folder: {escaping.name[:200]}")
    return _folder_of(archive.name, archive.path, members), len(content), len(members)


def _zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Node:
    name = info.filename
    if not info.flag_bits & _ZIP_UTF8:
        with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without saying so
            name = name.encode("cp437").decode()
    name = name.replace("\\", "/")
    kind: Kind = "folder" if name.endswith("/") else "link" if stat.S_ISLNK(info.external_attr >> 16) else "file"
    return Node(name, "", kind, info.file_size, partial(_open_zip_member, archive, info))


def _open_zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ZIP_ENCRYPTED:
        raise ValueError("it is encrypted")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile does not bound the others
        raise ValueError("it is compressed by a method other than deflate")
    return archive.open(info)


def _tar_member(tar: tarfile.TarFile, info: tarfile.TarInfo) -> Node:
    name = _legible(info.name)
    if info.issym() or info.islnk():
        # A hard link names its target from the archive's top.
        target = info.linkname if info.issym() else "../" * name.removeprefix("./").count("/") + info.linkname
        return Node(name, "", "link", opener=lambda: io.BytesIO(os.fsencode(target)))
    if info.isfile():
        return Node(name, "", "file", max(info.size, 0), lambda: tar.extractfile(info) or _no_content())
    return Node(name, "", "folder" if info.isdir() else "special")


def _folder_of(name: str, path: str, members: list[Node]) -> Node:
    """Each member's name is its path from this folder."""

    def children() -> list[Node]:
        nodes = []
        folders: dict[str, list[Node]] = defaultdict(list)
        for member in members:
            first, slash, rest = re.sub(r"^(\./+)+", "", member.name).partition("/")
            if first in ("", ".") and not rest:
                continue
            if slash or member.kind == "folder":
                folders[first or "/"].append(replace(member, name=rest.lstrip("/")))
            else:
                nodes.append(replace(member, name=first, path=_joined(path, first)))
        return nodes + [_folder_of(first, _joined(path, first), inside) for first, inside in folders.items()]

    return Node(name, path, "folder", lister=children)


def _joined(path: str, name: str) -> str:
    return f"{path}/{name}" if path else name


def _legible(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")
