"""`grade` and `regrade`, through the command line."""

import csv
import json
import os
import signal
import subprocess

import made_up
import pytest

from cudalab.base.errors import CudalabError
from cudalab.classroom import tasks
from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.regrade import labs_of
from cudalab.classroom.store import AssignedLab, Assignment, DamagedFile, Store
from cudalab.curriculum.labs import find_lab

GRADE = ["grade", "class", "--lab", "vector-add", "--out", "out", "--backend", "emulator"]
BROKEN = "this does not compile\n"


def stamps(tmp_path):
    return {file.name: file.stat().st_mtime_ns for file in (tmp_path / "out" / "records").glob("*/*.json")}


def test_a_canvas_class_survives_a_kill_and_reaches_the_import_file(cudalab, command, tmp_path, wait_for):
    kinds = ["resubmitted", "own header", "own tests", "slow", "leaves children", "includes the solution"]
    students = made_up.write_class(tmp_path, [*kinds, "ambiguous", "no answer"])
    arguments = ["grade", "submissions.zip", *GRADE[2:], "--jobs", "2"]
    with subprocess.Popen([*command, *arguments], cwd=tmp_path, start_new_session=True) as first:
        wait_for(lambda: len(stamps(tmp_path)) >= 3 or first.poll() is not None)
        os.killpg(first.pid, signal.SIGKILL)
    kept = stamps(tmp_path)
    assert 3 <= len(kept) < len(students)
    assert "partly graded" in cudalab("export", "junit", "out").stderr

    done = cudalab(*arguments)
    assert done.returncode == 2, done.stderr
    assert kept.items() <= stamps(tmp_path).items()
    assert cudalab("export", "canvas", "out", "roster.csv", "--to", "import.csv").returncode == 0
    with (tmp_path / "import.csv").open(encoding="utf-8-sig") as imported:
        marks = {row["ID"]: row["Vector addition (77)"] for row in csv.DictReader(imported) if row["ID"]}
    assert {int(key): float(mark) if mark else None for key, mark in marks.items()} == {
        student.id: student.score for student in students
    }


def test_a_second_run_checks_only_what_changed(cudalab, hand_in, results, tmp_path):
    hand_in("one", BROKEN)
    hand_in("two", BROKEN + "// too")
    (tmp_path / "out").mkdir(mode=0o755)
    assert cudalab(*GRADE).returncode == 0
    first, seed = stamps(tmp_path), results()["one"]["seed"]
    assert seed == results()["two"]["seed"]
    assert (tmp_path / "out").stat().st_mode & 0o077 == 0

    hand_in("one", BROKEN)
    hand_in("two", made_up.answer(guard="<="))
    (tmp_path / "out" / "overrides.csv").write_text("student,lab,score,reason\none,vector-add,40,appeal\n")
    done = cudalab(*GRADE)
    assert "1 checked, 1 unchanged" in done.stdout
    assert [name[:3] for name, stamp in stamps(tmp_path).items() if stamp != first[name]] == ["two"]
    record = results()["two"]
    assert (record["score"], record["seed"], list(record["sources"])) == (55, seed, ["vector_add.cu"])
    assert record["findings"][0]["locations"][0] == {"file": "vector_add.cu", "line": 5}
    assert "appeal" in (tmp_path / "out" / "gradebook.csv").read_text()
    (earlier,) = (tmp_path / "out" / "records").glob("*/earlier/*")
    assert json.loads(earlier.read_text())["record"]["score"] == 0

    assert "another seed" in cudalab(*GRADE, "--seed", seed + 1).stderr
    (tmp_path / "class" / "two").rename(tmp_path / "two")
    for _ in range(2):
        assert "two: was in an earlier download" in cudalab(*GRADE).stdout


def test_regrade_settles_an_ambiguous_hand_in_and_shows_what_changed(cudalab, hand_in, results, tmp_path):
    hand_in("one/first", made_up.answer(first=1))
    hand_in("one/second", BROKEN)
    assert "No score until" in cudalab(*GRADE).stdout
    (tmp_path / "out" / "overrides.csv").write_text("student,lab,score,reason\none,vector-add,40,by eye\n")
    done = cudalab(*GRADE)
    assert (done.returncode, "No score until" in done.stdout, "median 40" in done.stdout) == (2, False, True)
    done = cudalab("regrade", "ONE", "--out", "out", "--file", "class/one/first/vector_add.cu")
    assert "no score -> 90" in done.stdout, done.stderr
    assert "1 unchanged" in cudalab(*GRADE).stdout
    assert results()["one"]["score"] == 90

    (file,) = (tmp_path / "out" / "records").glob("*/*.json")
    stored = json.loads(file.read_text())
    stored["record"]["steps"][0] |= {"status": "fail", "score": 0}
    stored["record"]["versions"]["nvcc"] = "12.0"
    file.write_text(json.dumps(stored))
    (tmp_path / "class").rename(tmp_path / "gone")
    changes = cudalab("regrade", "one", "--out", "out", "--dry-run").stdout.split("60 -> 90. Not saved.\n")[1]
    assert [line.split(" -> ")[0] for line in changes.splitlines()] == ["  nvcc: 12.0", "  kernel: fail, 0 of 30"]
    assert json.loads(file.read_text()) == stored
    assert "no student" in cudalab("regrade", "nobody", "--out", "out").stderr

    (tmp_path / "gone").rename(tmp_path / "class")
    hand_in("one/first", made_up.answer())
    cudalab(*GRADE)
    assert results()["one"]["hand_in"]["problem"] == "ambiguous"


def test_names_in_any_script_are_graded_in_any_locale(cudalab, hand_in, monkeypatch):
    hand_in("李雷", "", "essay.pdf")
    with monkeypatch.context() as ascii_only:
        for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
            ascii_only.setenv(name, value)
        assert cudalab(*GRADE).returncode == 0
    assert cudalab("export", "junit", "out").returncode == 0


def test_a_class_keeps_its_course_when_it_is_graded_from_another_folder(cudalab, hand_in, tmp_path):
    hand_in("one", "", "essay.pdf")
    course = tmp_path / "course" / "course.toml"
    course.parent.mkdir()
    course.write_text('[[labs]]\nid = "vector-add"\nweight = 3')
    for options in ["--course", course], []:
        assert cudalab(*GRADE, *options).returncode == 0
        assert [lab.weight for lab in Store(tmp_path / "out").assignment().labs] == [3]
    course.unlink()
    assert "course.toml, which is gone" in cudalab(*GRADE).stderr


@pytest.mark.parametrize(("deaths", "score"), [(1, 0), (2, None)])
def test_a_check_that_is_killed_is_tried_again_and_is_then_an_error(monkeypatch, tmp_path, deaths, score):
    def dying(*arguments, mark=tasks.mark):
        if len(list(tmp_path.iterdir())) < deaths:
            (tmp_path / str(os.getpid())).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return mark(*arguments)

    monkeypatch.setattr(tasks, "mark", dying)
    task = tasks.Task(Identity("one"), find_lab("vector-add"), HandIn(problem="missing"), "")
    records = []
    tasks.check_all([task], Assignment(7, "emulator", "emulator"), 1, lambda _, record: records.append(record))
    assert [record.score for record in records] == [score]


def test_regrade_finds_a_lab_that_was_graded_beside_the_course_by_its_path(tmp_path):
    (tmp_path / "secret.py").touch()
    (tmp_path / "course.toml").write_text('[[labs]]\nid = "scan"\nhidden = "secret.py"')
    labs = [AssignedLab(lab.id, lab.title, 100, str(lab.folder)) for lab in map(find_lab, ("scan", "bfs"))]
    store = Store(tmp_path)
    store.save_assignment(Assignment(7, "emulator", "emulator", labs, course=str(tmp_path / "course.toml")))
    assert [(lab.id, bool(lab.hidden)) for lab in labs_of(store, [])] == [("scan", True), ("bfs", False)]


def test_regrade_puts_no_mark_on_another_scale(tmp_path):
    store = Store(tmp_path)
    store.save_assignment(Assignment(7, "emulator", "emulator", [AssignedLab("scan", "", 80, "moved")]))
    with pytest.raises(CudalabError, match="out of 80 for scan, which now has 100"):
        labs_of(store, [])


@pytest.mark.parametrize("content", ['{"form', "{}", "[]"])
def test_a_damaged_file_of_the_output_is_named(tmp_path, content):
    (tmp_path / "assignment.json").write_text(content)
    with pytest.raises(DamagedFile, match=r"assignment\.json is damaged"):
        Store(tmp_path).assignment()
