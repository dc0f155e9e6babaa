"""Classes made of fabricated records, which need no compiler."""

import pytest

from cudalab.classroom.hand_in import Identity
from cudalab.classroom.store import Answer, AssignedLab, Assignment, Store
from cudalab.curriculum.labs import find_lab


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
