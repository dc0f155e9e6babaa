"""Classes made of fabricated records, which need no compiler."""

from html.parser import HTMLParser

import pytest

from cudalab.classroom.hand_in import Identity
from cudalab.classroom.store import Answer, AssignedLab, Assignment, Store
from cudalab.curriculum.labs import find_lab


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.source = file.read_text(encoding="utf-8")
        self.tags, self.links, self.ids, self._pieces = set(), [], [], []
        self.feed(self.source.partition("</style>")[2])
        self.text = " ".join(" ".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self._pieces.append(data)


@pytest.fixture
def read_page():
    return Page


@pytest.fixture
def make_store(tmp_path):
    """`answers` has a hand-in and a record for each student, which serve for each of the labs."""

    def make(answers, labs=("vector-add",), seed=8_364_519_027_461, strays=(), name="out"):
        store = Store(tmp_path / name)
        students = [Identity(who) if isinstance(who, str) else who for who in answers]
        assigned = [AssignedLab(lab.id, lab.title, 100, str(lab.folder)) for lab in map(find_lab, labs)]
        store.save_assignment(Assignment(seed, "emulator", "emulator", assigned, students, list(strays)))
        for student, answer in zip(students, answers.values(), strict=True):
            for lab in labs:
                store.save_answer(student, lab, Answer(*answer))
        return store

    return make
