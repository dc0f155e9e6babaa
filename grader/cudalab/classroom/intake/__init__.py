"""Reads a class's download: who is in it, and what each of them handed in for a lab."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from cudalab.base.caching import fingerprint
from cudalab.base.errors import CudalabError
from cudalab.base.includes import read_sources
from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.intake.choice import Chooser
from cudalab.classroom.intake.headers import Ambiguous, Headers
from cudalab.classroom.intake.layouts import Layout, find_layout
from cudalab.classroom.intake.listing import File, Upload, list_files
from cudalab.classroom.intake.names import listed
from cudalab.classroom.intake.tree import Refused, disk_file, disk_folder, reading, zip_folder
from cudalab.curriculum.labs import Lab
from cudalab.reports.text import one_line


class Download:
    """Files are read when they are asked for. Only the last student's are kept, so ask for their labs together."""

    def __init__(self, layout: Layout) -> None:
        self.students = sorted(layout.uploads, key=lambda student: (student.id.casefold(), student.id))
        self.strays = list(map(one_line, layout.strays))  # what belongs to nobody, each with why
        self._uploads = layout.uploads
        self._choosers: dict[tuple[str, ...], Chooser] = {}
        self._files = lru_cache(maxsize=1)(self._list)

    def hand_in(self, student: Identity, lab: Lab, labs: Sequence[Lab]) -> HandIn:
        """`labs` are all that are being graded."""
        if (key := tuple(one.id for one in (lab, *labs))) not in self._choosers:
            self._choosers[key] = Chooser(lab, labs)
        chooser, uploads, candidates = self._choosers[key], self._uploads[student], ""
        try:
            candidates = chooser.digest(self._files(student))
            hand_in = chooser.choose(self._files(student))
        except Ambiguous as cause:
            hand_in = HandIn(problem="ambiguous", note=str(cause))
        except Refused as cause:
            hand_in = HandIn(problem="refused", note=str(cause))
        return replace(
            hand_in,
            note=one_line(hand_in.note),
            late=any(upload.late for upload in uploads),
            candidates=candidates or fingerprint(hand_in.note, [upload.node.size for upload in uploads]),
        )

    def _list(self, student: Identity) -> list[File]:
        return list_files(self._uploads[student])


@contextmanager
def open_class(path: Path, ignore: Path | None = None) -> Iterator[Download]:
    """A folder for each student, or a platform's download, zipped or not. `ignore` is OUT, which may lie inside."""
    if ignore and ignore.resolve() == path.resolve():
        raise CudalabError(f"{path} holds the submissions: give the results a folder of their own")
    if not path.is_dir() and not (path.is_file() and zipfile.is_zipfile(path)):
        raise CudalabError(f"{path} is neither a folder nor a whole zip file")
    with ExitStack() as stack:
        try:
            if path.is_dir():
                top = disk_folder(path.resolve(), ignore=ignore and ignore.resolve())
            else:
                with reading(path.name):
                    top = zip_folder(stack.enter_context(zipfile.ZipFile(path)), path.name)
            download = Download(find_layout(top, is_zip=not path.is_dir()))
        except Refused as cause:
            raise CudalabError(f"{path}: {one_line(str(cause))}") from None
        if not download.students:
            why = f": {listed(download.strays, 3)}" if download.strays else ""
            raise CudalabError(f"{path} has no folder for each student, and is no platform's download{why}")
        yield download


def hand_in_from_folder(folder: Path, lab: Lab, labs: Sequence[Lab] = ()) -> HandIn:
    """From the files of one student."""
    student = Identity(folder.name)
    return Download(Layout({student: [Upload(replace(disk_folder(folder), name=""))]})).hand_in(student, lab, labs)


def hand_in_from_file(file: Path, lab: Lab) -> HandIn:
    """A file that staff chose, with the headers that it includes from its own folder and below."""
    file = file.parent.resolve() / file.name
    upload = Upload(disk_folder(file.parent))
    files = [File(file.name, disk_file(file), upload)]
    for name, content in read_sources(file).contents.items():
        header = Path(name)
        if content is not None and header != file and header.resolve() == header and file.parent in header.parents:
            files.append(File(str(header.relative_to(file.parent)), disk_file(header), upload))
    try:
        return HandIn(Headers(files).gather(files[0], lab.file), origin=files[0].node.name)
    except (Ambiguous, Refused) as cause:
        raise CudalabError(one_line(str(cause))) from None
