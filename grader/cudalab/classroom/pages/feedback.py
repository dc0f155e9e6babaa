"""A student's own page. All that it shows of a record comes through `as_feedback`."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from cudalab.base.caching import fingerprint
from cudalab.base.paths import PACKAGE
from cudalab.base.writing import write_whole
from cudalab.classroom.hand_in import Identity
from cudalab.classroom.marking import as_feedback
from cudalab.classroom.marks import StudentMarks
from cudalab.classroom.store import Answer
from cudalab.reports import html
from cudalab.results.redaction import without_paths

_MADE_BY = ("classroom/**/*.py", "reports/**/*.py", "reports/html/templates/**/*.*", "results/redaction.py")
_OUR_PAGE = re.compile(r".+-[0-9a-f]{8}\.html")


class FeedbackFolder:
    def __init__(self, folder: Path, students: list[Identity]) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._students = students
        self._version = fingerprint(*sorted(file for pattern in _MADE_BY for file in PACKAGE.glob(pattern)))
        self._bearers: dict[str, set[str]] = defaultdict(set)  # the ids of those who have a word in their name or id
        for student in students:
            for word in _words(f"{student.name} {student.id}"):
                if len(word) > 2 or not word.isascii():
                    self._bearers[word].add(student.id)

    def write(self, marks: StudentMarks, answers: dict[str, Answer], pseudonym: str) -> None:
        """A page ends with a digest of all that it was made from, so that an unchanged one is not made again."""
        file = marks.student.file_in(self._folder, ".html")
        reasons = {
            lab: mark.override.reason
            for lab, mark in marks.labs.items()
            if mark.override and not self.names_a_classmate(mark.override.reason, marks.student)
        }
        stamp = f"\n<!-- {fingerprint(self._version, marks, answers, pseudonym, reasons)} -->\n"
        with suppress(FileNotFoundError):
            if file.read_bytes().endswith(stamp.encode()):
                return
        labs = [
            (mark, replace(answer.hand_in, note=without_paths(answer.hand_in.note)), as_feedback(answer.record))
            for mark, answer in zip(marks.labs.values(), answers.values(), strict=True)
        ]
        values = {"student": marks.student, "total": marks.total, "pseudonym": pseudonym, "reasons": reasons}
        write_whole(file, html.page("classroom/feedback.html", labs=labs, **values) + stamp)

    def names_a_classmate(self, reason: str, student: Identity) -> bool:
        words = _words(reason)
        # Canvas writes a name as lastfirst, and some scripts have no spaces.
        words += [last + first for first, last in pairwise(words)]
        if not reason.isascii():
            words += [word for word in self._bearers if not word.isascii() and word in "".join(words)]
        return any(student.id not in self._bearers[word] for word in words if word in self._bearers)

    def remove_leavers(self) -> None:
        # Some file systems give names back in another normal form.
        kept = {unicodedata.normalize("NFC", student.file_in(self._folder, ".html").name) for student in self._students}
        for file in self._folder.iterdir():
            if _OUR_PAGE.fullmatch(file.name) and unicodedata.normalize("NFC", file.name) not in kept:
                file.unlink()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold())
