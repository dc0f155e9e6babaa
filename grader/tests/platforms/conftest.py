from functools import cache

import made_up
import pytest

from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.intake import choice, open_class
from cudalab.classroom.store import Answer, AssignedLab, Assignment, Store
from cudalab.curriculum.labs import bundled_labs, find_lab
from cudalab.results.record import Record, StepResult

_bundled_labs = cache(bundled_labs)
_find_lab = cache(find_lab)


@pytest.fixture(autouse=True)
def manifests_are_read_once(monkeypatch):
    monkeypatch.setattr(choice, "bundled_labs", _bundled_labs)


def _written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (folder / name).mkdir(exist_ok=True)
        else:
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.fixture
def zipped():
    return made_up.zipped


@pytest.fixture
def written():
    return _written


@pytest.fixture(params=["folder", "zip"])
def download(request, tmp_path):
    """Makes a class's download, once zipped and once not."""

    def make(files):
        if request.param == "folder":
            return _written(tmp_path / "class", files)
        return _written(tmp_path, {"class.zip": made_up.zipped(files)}) / "class.zip"

    return make


@pytest.fixture
def hand_ins():
    """Each student's hand-in for the first lab, by id."""

    def read(path, *names):
        labs = [_find_lab(name) for name in names or ["vector-add"]]
        with open_class(path) as opened:
            return {student.id: opened.hand_in(student, labs[0], labs) for student in opened.students}

    return read


@pytest.fixture
def graded(tmp_path):
    """Makes OUT from each student's scores. None is an error."""

    def make(scores, labs=(("vector-add", 100, 1),), late=(), message="wrong"):
        store = Store(tmp_path / "out")
        assigned = [AssignedLab(lab, lab, most, f"labs/02-{lab}", weight) for lab, most, weight in labs]
        students = [Identity(student) if isinstance(student, str) else student for student in scores]
        store.save_assignment(Assignment(7, "emulator", "emulator", assigned, students))
        for student, row in zip(students, scores.values(), strict=True):
            for lab, score in zip(assigned, row if isinstance(row, list) else [row], strict=True):
                status = "error" if score is None else "pass" if score == lab.max_score else "fail"
                step = StepResult("kernel", status, score, lab.max_score, "" if status == "pass" else message)
                record = Record(lab.id, "a.cu", "emulator", "emulator", 7, [step])
                store.save_answer(student, lab.id, Answer(HandIn({"a.cu": b""}, late=student.id in late), record))
        return store

    return make
