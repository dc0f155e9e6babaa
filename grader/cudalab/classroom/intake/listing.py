"""Lists one student's files, through their folders and archives and within limits."""

import posixpath
import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from cudalab.classroom.intake.names import ARCHIVE, earlier_names, is_litter
from cudalab.classroom.intake.tree import Node, Refused, unpack

MOST_SOURCE_BYTES = 1 << 20
MOST_UNPACKED_BYTES = 100 << 20
MOST_ENTRIES = 50_000
MOST_NESTED_ARCHIVES = 4
MOST_NESTED_FOLDERS = 40

_TOOLS_FOLDERS = {"__pycache__", "node_modules", "site-packages", "CMakeFiles"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_FOLDERS = {"bin", "include", "lib", "lib64", "library", "pkgs", "scripts", "share", "targets"}
_COURSE_FOLDERS = {"benchmarks", "build", "docs", "emulator", "grader", "notebooks", "solutions", "tests"}


@dataclass(frozen=True)
class Upload:
    """A file or folder that the download gives to a student."""

    node: Node  # under the student's own name for it, without the platform's prefix
    series: str = ""  # uploads of one series replace each other
    order: float = 0  # in which they were made, where the platform tells
    late: bool = False


@dataclass(frozen=True, eq=False)
class File:
    place: str  # its path among the student's files
    node: Node
    upload: Upload

    @property
    def origin(self) -> str:
        return self.node.path

    @property
    def name(self) -> str:
        return posixpath.basename(self.place)

    @cached_property
    def names(self) -> list[str]:
        return earlier_names(self.name)

    def read(self) -> bytes:
        if self.node.kind != "file":
            what = "a link that leads to none of the student's own files" if self.node.kind == "link" else "not a file"
            raise Refused(f"{self.origin} is {what}")
        return self.node.read(MOST_SOURCE_BYTES)


def latest(files: list[File]) -> list[File]:
    """Without those that a resubmission has replaced."""
    last: dict[str, float] = {}
    for file in files:
        last[file.upload.series] = max(file.upload.order, last.get(file.upload.series, file.upload.order))
    return [file for file in files if file.upload.order == last[file.upload.series]]


def list_files(uploads: list[Upload]) -> list[File]:
    """Raises Refused."""
    walk = _Walk()
    for upload in uploads:
        if upload.node.kind in ("link", "special") and not upload.node.name:
            raise Refused(f"{upload.node.path} is a link or is not there: put the student's folder in its place")
        walk.visit(upload.node, upload.node.name, upload, 0)
    by_place = {file.place: file for file in walk.files}
    return [_followed(file, by_place) if file.node.kind == "link" else file for file in walk.files]


def _followed(link: File, by_place: dict[str, File]) -> File:
    target = link.node.read(MOST_SOURCE_BYTES).decode(errors="replace")
    found = by_place.get(posixpath.normpath(posixpath.join(posixpath.dirname(link.place), target)))
    return replace(link, node=replace(found.node, path=link.origin)) if found else link


@dataclass
class _Walk:
    files: list[File] = field(default_factory=list)
    entries: int = 0
    unpacked_bytes: int = 0
    # Of the archives that are open in memory, with what they hold that is never visited.
    held_entries: int = 0
    held_bytes: int = 0

    def visit(self, node: Node, place: str, upload: Upload, archives: int) -> None:
        if node.kind == "folder":
            self._visit_folder(node, place, upload, archives)
        elif node.kind == "file" and ARCHIVE.search(node.name):
            if archives == MOST_NESTED_ARCHIVES:
                raise Refused(f"{node.path} lies inside {archives} other archives")
            folder, held_bytes, entries = unpack(node, MOST_UNPACKED_BYTES, MOST_ENTRIES)
            self.held_bytes += held_bytes
            self.held_entries += entries
            self._check_limits(node)
            self._visit_folder(folder, place, upload, archives + 1)
        else:
            self.unpacked_bytes += node.size if archives else 0
            self._check_limits(node)
            self.files.append(File(place, node, upload))

    def _visit_folder(self, folder: Node, place: str, upload: Upload, archives: int) -> None:
        if place.count("/") >= MOST_NESTED_FOLDERS:
            raise Refused(f"{folder.path[:200]} has more than {MOST_NESTED_FOLDERS} levels of folders")
        children = folder.children()
        self.entries += len(children)
        self._check_limits(folder)
        names = {child.name for child in children}
        if ".." in names:
            raise Refused(f"the archive has an entry outside the student's folder: {folder.path}/..")
        for child in children:
            if not _is_foreign(child, names):
                self.visit(child, posixpath.join(place, child.name), upload, archives)

    def _check_limits(self, node: Node) -> None:
        if max(self.held_entries, self.entries) > MOST_ENTRIES:
            raise Refused(f"there are more than {MOST_ENTRIES:,} files, counted up to {node.path}")
        if max(self.held_bytes, self.unpacked_bytes) > MOST_UNPACKED_BYTES:
            raise Refused(f"the archives unpack to more than {MOST_UNPACKED_BYTES >> 20} MiB, with {node.path}")


def _is_foreign(node: Node, neighbours: set[str]) -> bool:
    """What tools have made, and what a copy of the course brings with it."""
    if node.name.startswith(".") or is_litter(node.name):
        return True
    if node.kind != "folder":
        return False
    is_course = "labs" in neighbours and not neighbours.isdisjoint(("solutions", "grader"))
    if node.name in _TOOLS_FOLDERS or (is_course and node.name in _COURSE_FOLDERS):
        return True
    if node.name.lower() in _ENVIRONMENT_FOLDERS and not neighbours.isdisjoint(_ENVIRONMENT_MARKS):
        return True
    if node.name.lower() == "solutions":
        return any(child.kind == "folder" and re.match(r"\d\d-", child.name) for child in node.children())
    return "build" in node.name and any(child.name == "CMakeCache.txt" for child in node.children())
