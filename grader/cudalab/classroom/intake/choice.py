"""Decides which of a student's files is their answer to a lab, or says why none is."""

import hashlib
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cudalab.base.caching import fingerprint
from cudalab.base.decoding import plain_source
from cudalab.classroom.hand_in import HandIn
from cudalab.classroom.intake.headers import Ambiguous, Headers, plain
from cudalab.classroom.intake.listing import MOST_SOURCE_BYTES, File, latest
from cudalab.classroom.intake.names import BACKUP, CLOSED_ARCHIVE, has_words, letters, listed
from cudalab.classroom.intake.tree import Refused
from cudalab.curriculum.labs import Lab, bundled_labs, id_of, plain_name
from cudalab.curriculum.regions import blank
from cudalab.execution.own_files import HEADER_ENDINGS

_MOST_CANDIDATES = 30
_OTHER_ENDINGS = (".cpp", ".cc", ".c", ".cuda", ".cu.cu", ".txt")


class Chooser:
    """For one lab, among the labs that are being graded."""

    def __init__(self, lab: Lab, labs: Sequence[Lab]) -> None:
        self._lab = lab
        self._stem = _stem(lab.file)
        self._is_alone = all(other.id == lab.id for other in labs)
        others = [other for other in (*labs, *bundled_labs()) if other.id != lab.id]
        self._other_ids = {other.id for other in others}
        self._twin_ids = {other.id for other in labs if _stem(other.file) == self._stem} - {lab.id}  # as of a variant
        self._graded_stems = {_stem(other.file) for other in labs} - {self._stem}
        self._other_stems = {_stem(other.file) for other in others} - {self._stem}
        self._skeleton = blank(lab).split()

    def choose(self, files: list[File]) -> HandIn:
        """Raises Ambiguous or Refused."""
        sources = list(filter(self._may_be_an_answer, files))
        eligible = [file for file in sources if not self._is_named_after(self._other_stems, file)]
        untouched: list[File] = []
        rules = [self._is_in_place, self._has_name, self._is_named_alike, self._has_functions]
        for rule in rules:
            candidates = _few(list(filter(rule, eligible)))
            untouched += filter(self._is_untouched, candidates)
            if started := [file for file in candidates if file not in untouched]:
                if rule == self._is_named_alike and not any(map(self._mentions_functions, started)):
                    started = _few([*started, *(file for file in self._started(eligible) if file not in started)])
                return self._one_of(started, files, list(filter(self._is_named_alike, eligible)), untouched)
        if closed := [file.origin for file in files if CLOSED_ARCHIVE.search(file.name)]:
            raise Refused(f"only zip and tar archives are opened: unpack {listed(closed)}")
        unclaimed = list(filter(_is_cuda, eligible)) if self._is_alone else []
        if untouched:
            hand_in = self._one_of(untouched[:1], files, unclaimed, untouched)
            remark = f"{untouched[0].name} is empty, or is the untouched skeleton"
            return replace(hand_in, note="; ".join(filter(None, (remark, hand_in.note))))
        if unclaimed:
            return self._one_of(_few(unclaimed), files, [], [])
        if misnamed := self._started([file for file in sources if not self._is_named_after(self._graded_stems, file)]):
            names = listed([file.origin for file in misnamed])
            raise Ambiguous(f"there is no {self._lab.file}, only its functions under another lab's name: {names}")
        if backups := [file.origin for file in eligible if self._is_backup(file)]:
            raise Ambiguous(f"there is no {self._lab.file}, only what may be a backup of it: {listed(backups)}")
        held = f"only {listed([file.place for file in files])}" if files else "nor any other file of the student's own"
        return HandIn(problem="missing", note=f"there is no {self._lab.file}, {held}")

    def digest(self, files: list[File]) -> str:
        """Changes with any file that staff could choose, or that it could include."""
        own = (
            file
            for file in files
            if (self._may_be_an_answer(file) or _is_header(file) or CLOSED_ARCHIVE.search(file.name))
            and not self._is_named_after(self._graded_stems, file)
        )
        return fingerprint(*sorted(map(_content_digest, own)))

    def _started(self, files: list[File]) -> list[File]:
        """The CUDA files that have the lab's functions, and more than its skeleton."""
        return [
            file for file in files if _is_cuda(file) and self._mentions_functions(file) and not self._is_untouched(file)
        ]

    def _one_of(self, candidates: list[File], files: list[File], alike: list[File], untouched: list[File]) -> HandIn:
        chosen, *rivals = sorted(latest(candidates), key=lambda file: (file.name != self._lab.file, len(file.place)))
        headers = Headers(files)
        sources = headers.gather(chosen, self._lab.file)
        answer = list(map(plain, sources.values()))
        if any(list(map(plain, headers.gather(rival, self._lab.file).values())) != answer for rival in rivals):
            paths = sorted(file.origin for file in (chosen, *rivals))
            raise Ambiguous(f"{self._lab.file} could be any of these, which differ: {listed(paths)}")
        note = "" if chosen.name == self._lab.file else f"took {chosen.name} for {self._lab.file}"
        included = set(map(posixpath.basename, list(sources)[1:]))
        others = [file for file in alike if file not in (chosen, *rivals, *untouched)]
        if passed_over := [file.origin for file in others if file.name not in included]:
            note = f"took {chosen.origin}, and not {listed(passed_over)}"
        return HandIn(sources, note=note, origin=chosen.origin)

    def _may_be_an_answer(self, file: File) -> bool:
        """A source that is no part of the grader, and not in another lab's folder."""
        if not any(name.endswith((".cu", *_OTHER_ENDINGS)) for name in file.names) and not self._is_backup(file):
            return False
        is_of_another_lab = _folder_id(file) in (self._other_ids if _is_in_workspace(file) else self._twin_ids)
        return _stem(file.names[-1]) != "exports" and not is_of_another_lab

    def _is_named_after(self, other_stems: set[str], file: File) -> bool:
        others = [other for other in other_stems if has_words(file.name, other)]
        if has_words(file.name, self._stem):
            return any(self._stem in other for other in others)  # scan_blocks.cu is no answer to `scan`
        return bool(others)

    def _is_in_place(self, file: File) -> bool:
        """Where `cudalab check` looks, in a workspace."""
        return file.name == self._lab.file and _is_in_workspace(file) and _folder_id(file) == self._lab.id

    def _has_name(self, file: File) -> bool:
        return any(name.endswith(".cu") and letters(name) == letters(self._lab.file) for name in file.names)

    def _is_named_alike(self, file: File) -> bool:
        if file.names[0].endswith(_OTHER_ENDINGS) and _stem(file.names[-1]) == self._stem:
            return not file.names[0].endswith(".txt") or _is_cuda(file) or self._mentions_functions(file)
        return _is_cuda(file) and has_words(file.name, self._stem) and not file.names[0].startswith("test")

    def _has_functions(self, file: File) -> bool:
        return _is_cuda(file) and (_folder_id(file) == self._lab.id or self._mentions_functions(file))

    def _mentions_functions(self, file: File) -> bool:
        if file.node.kind != "file" or file.node.size > MOST_SOURCE_BYTES:
            return False
        words = re.findall(rb"\w+", plain_source(file.read()))
        return 2 * len(self._functions.intersection(words)) > len(self._functions)

    @cached_property
    def _functions(self) -> set[bytes]:
        return {name.encode() for name, _ in self._lab.exported()}

    def _is_untouched(self, file: File) -> bool:
        return b"\n".join(plain(file.read())).split() in ([], self._skeleton)

    def _is_backup(self, file: File) -> bool:
        return bool(BACKUP.search(file.name)) and _stem(file.name) == self._stem


def _few(candidates: list[File]) -> list[File]:
    if len(candidates) > _MOST_CANDIDATES:
        raise Ambiguous(f"too many files could be meant: {listed([file.origin for file in candidates])}")
    return candidates


def _is_header(file: File) -> bool:
    return file.name.lower().endswith(HEADER_ENDINGS)


def _content_digest(file: File) -> str:
    try:
        return hashlib.sha256(file.read()).hexdigest()
    except Refused:  # which counts against the student only if the file is chosen
        return str(file.node.size)


def _stem(name: str) -> str:
    return letters(name.partition(".")[0])


def _is_cuda(file: File) -> bool:
    return file.names[-1].endswith(".cu")


def _is_in_workspace(file: File) -> bool:
    return file.place.split("/")[-3:-2] == ["labs"]


def _folder_id(file: File) -> str:
    return plain_name(id_of(Path(file.place).parent))
