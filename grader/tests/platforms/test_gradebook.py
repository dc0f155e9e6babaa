"""overrides.csv, gradebook.csv and results.json."""

import csv
import json
import random

import pytest

from cudalab.base.errors import CudalabError
from cudalab.classroom.gradebook import write_gradebook
from cudalab.classroom.hand_in import Identity
from cudalab.classroom.marks import marked_answers
from cudalab.classroom.overrides import Override, Students
from cudalab.classroom.sheets import parse_number

HEADER = "student,lab,score,reason\n"
NAMESAKES = {Identity(f"lee_{number}", "Ann Lee", "moodle", str(number)): 50 for number in (1, 2)}


def gradebook(store, delimiter=","):
    write_gradebook(store)
    with (store.folder / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_an_error_is_a_blank_until_an_override_fills_it(graded):
    labs = [("vector-add", 100, 1), ("scan", 50, 3)]
    store = graded({"ada": [60, 50], "bob": [None, 25], "eve": [0, 0]}, labs, late=["ada"], message="no device\nmore")
    assert gradebook(store) == [
        ["student", "name", "vector-add", "scan", "total", "late", "notes"],
        ["ada", "", "60", "50", "90", "late", ""],
        ["bob", "", "", "25", "", "", "vector-add: error: no device"],
        ["eve", "", "0", "0", "0", "", ""],
    ]
    with (store.folder / "overrides.csv").open("a") as file:
        file.write("bob,vector-add,0,asked twice\n")
    typed = (store.folder / "overrides.csv").read_bytes()
    assert gradebook(store)[2] == ["bob", "", "0", "25", "37.5", "", "vector-add: overridden: asked twice"]
    assert (store.folder / "overrides.csv").read_bytes() == typed
    bob = json.loads((store.folder / "results.json").read_text())["students"][1]
    assert (bob["id"], bob["total"]) == ("bob", 37.5)
    assert [(lab["lab"], lab["status"], lab["score"], lab["mark"]) for lab in bob["labs"]] == [
        ("vector-add", "error", None, 0),
        ("scan", "fail", 25, 25),
    ]


def test_no_name_or_output_becomes_a_formula(graded):
    draw = random.Random(6)
    texts = {"".join(draw.choices('=+-@\t\r\n ,;"\x1ba李', k=5)) for _ in range(60)}
    store = graded({Identity(text, text): None for text in texts}, message="a;=1+1")
    for delimiter in ",;":
        rows = gradebook(store, delimiter)
        assert not [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@")) or "\x1b" in cell]
    assert len(gradebook(store)) == len(texts) + 1
    assert (store.folder / "gradebook.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "Zoë,vector-add,7.5,ill",
        "\ufeffStudent;Lab;Score;Reason\r\nZoë;vector-add;7,5;ill\r\n;;;\r\n",
        'My marks\n\nreason, score, lab, student, by\n ill , "7,50", Vector_Add, ZOE\u0308\xa0\n\n',
        "sep=\t\rstudent\tlab\tscore\treason\t\rZoë\t02-vector-add\t7.5\till\t\t\r",
    ],
)
def test_overrides_as_people_save_them(graded, text):
    store = graded({"Zoë": 50})
    (store.folder / "overrides.csv").write_bytes(text.encode())
    [(marks, _)] = marked_answers(store)
    assert marks.labs["vector-add"].override == Override(7.5, "ill")


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("lee_3,vector-add,5,ill", 'line 2: there is no student "lee_3"'),
        ("Ann Lee,vector-add,5,ill", "could be lee_1 or lee_2"),
        ("lee_1,scan,5,ill", 'line 2: no lab "scan"'),
        ('lee_1,vector-add,5,"two\nlines"\n1,vector-add,6,ill', "line 4: line 2 already sets"),
        ("lee_1,vector-add,5", "needs a reason"),
        ("lee_1,vector-add,7,5", "needs a reason"),
        ("lee_1,vector-add,7,5,ill", "line 2: more cells than titles"),
        ('lee_1,vector-add,5,"ill\nlee_2,vector-add,5,ill', "line 2: a quote is not closed"),
        *((f"lee_1,vector-add,{score},ill", "from 0 to 100") for score in ("", "nan", "-1", "101", "50%", "1e1")),
        ("lee_1,vector-add,5,très malade", "not UTF-8"),
    ],
)
def test_a_wrong_override_is_named_and_the_gradebook_is_kept(graded, lines, said):
    store = graded(NAMESAKES)
    write_gradebook(store)
    (store.folder / "overrides.csv").write_bytes((HEADER + lines).encode("cp1252"))
    before = {file: file.read_bytes() for file in store.folder.glob("*.*")}
    with pytest.raises(CudalabError, match=said):
        write_gradebook(store)
    assert {file: file.read_bytes() for file in store.folder.glob("*.*")} == before


def test_overrides_outlive_a_student_a_name_and_a_lab(graded):
    store = graded({Identity("new_1", "new", "canvas", "1"): [50, 50]}, [("vector-add", 100, 1), ("scan", 100, 1)])
    assignment = store.assignment()
    assignment.absent = [Identity("old_1", "old", "canvas", "1"), Identity("gone_2", "gone", "canvas", "2")]
    assignment.labs.pop()
    store.save_assignment(assignment)
    (store.folder / "overrides.csv").write_text(HEADER + "old_1,vector-add,9,a\ngone_2,vector-add,8,b\n1,scan,7,c")
    assert {marks.student.id: marks.total for marks, _ in marked_answers(store)} == {"new_1": 9}


@pytest.mark.parametrize("name", ["Ann Lee", "student1"])
def test_an_id_cannot_steer_the_terminal(name):
    with pytest.raises(CudalabError, match=r"student\?1"):
        Students([Identity(f"student\x1b{number}", "Ann Lee") for number in (1, 2)]).called(name)


def test_numbers():
    texts = ["7", "7,25", "0,125", "1,000.00", "1.000,50", "1\xa0000,5", "1,000", "1.000.000", "1.2.3"]
    assert list(map(parse_number, texts)) == [7, 7.25, 0.125, 1000, 1000.5, 1000.5, None, None, None]
