"""Which of a student's files is taken, and which headers come with it."""

import random
import shutil
from dataclasses import replace

import pytest

from cudalab.base.paths import COMMON_INCLUDE
from cudalab.classroom.intake import hand_in_from_file, hand_in_from_folder
from cudalab.curriculum.labs import find_lab
from cudalab.curriculum.regions import blank

LAB = find_lab("vector-add")
SKELETON = blank(LAB)
ANSWER = SKELETON + b"// mine\n"
OTHER = SKELETON + b"// another\n"
SPELLINGS = [
    *("vector_add.cu", "Vector_Add.CU", "vector_add (1).cu", "vector_add(2).cu", "vector_add-1.cu", "vectorAdd.cu"),
    *("vector_add.cu.txt", "vector_add - Copy.cu", "vector-add.cu", "ada_vector_add_final.cu", "vector_add.cpp"),
    *("vector_add.txt", "vector_add.cu.cu", "main.cu", "scanlon.cu", "ответ.cu"),
]
CLUTTER = [
    *("__MACOSX/._vector_add.cu", "._vector_add.cu", "vector_add.cu~", "#vector_add.cu#", ".vector_add.cu.swp"),
    *("vector_add.cu.bak", "vector_add.cu.backup-1", ".ipynb_checkpoints/vector_add-checkpoint.cu", "exports.cu"),
    *("test_vector_add.py", "lab.toml", "conftest.py", "grid_stride.cu", "solutions/02-vector-add/vector_add.cu"),
    *("vector_add.pdf", "vector_add", ".git/vector_add.cu"),
]


@pytest.fixture
def taken(tmp_path, written):
    return lambda files: hand_in_from_folder(written(tmp_path, files), LAB)


@pytest.mark.parametrize("name", SPELLINGS)
def test_an_answer_is_found_under_another_name(taken, name):
    hand_in = taken({f"hw/{name}": ANSWER, "untouched/vector_add.cu": SKELETON.replace(b"\n", b"\r\n")})
    assert (hand_in.files, hand_in.origin) == ({"vector_add.cu": ANSWER}, f"hw/{name}")
    assert (name in hand_in.note) == (name != "vector_add.cu")


def test_packing_and_clutter_never_change_the_answer(tmp_path, written, zipped, hand_ins):
    draw = random.Random(6)
    files = []
    for student in range(60):
        own = {draw.choice(SPELLINGS): ANSWER + b"// %d" % student} | dict.fromkeys(draw.sample(CLUTTER, 5), OTHER)
        for _ in range(draw.randrange(4)):
            wrapper = draw.choice(["hw 1/", "作业/", "hw.zip", "HW (1).ZIP"])
            packed = {wrapper + name: text for name, text in own.items()}
            own = packed if wrapper.endswith("/") else {wrapper: zipped(own)}
        files += [(f"{student}/{name}", text) for name, text in own.items()]
    draw.shuffle(files)
    found = hand_ins(written(tmp_path, {"class.zip": zipped(files)}) / "class.zip")
    assert {student: hand_in.files for student, hand_in in found.items()} == {
        str(student): {"vector_add.cu": ANSWER + b"// %d" % student} for student in range(60)
    }


@pytest.mark.parametrize(
    "names",
    [
        ("vector_add.cu", "vector_add (1).cu"),
        ("vector_add.cu", "vector_add-1.cu"),
        ("vector_add.cu", "VECTOR_ADD.cu"),
        ("v1/vector_add.cu", "v2/vector_add.cu"),
        ("vector_add_a.cu", "vector_add_b.cu"),
        ("one.cu", "two.cu"),
    ],
)
def test_two_answers_are_named_and_neither_is_taken_unless_they_are_the_same(taken, names):
    hand_in = taken(dict(zip(names, (ANSWER, OTHER), strict=True)))
    assert (hand_in.problem, hand_in.files) == ("ambiguous", {})
    assert all(name in hand_in.note for name in names)
    assert not taken(dict(zip(names, (ANSWER, ANSWER.replace(b"\n", b"\r\n")), strict=True))).problem


@pytest.mark.parametrize(
    ("files", "problem", "said"),
    [
        ({"vector_add.cu": ANSWER, "vector_add_old.cu": OTHER}, "", "and not vector_add_old.cu"),
        ({"vector_add.cu": SKELETON, "scratch.cu": "int x;"}, "", "and not scratch.cu"),
        ({"vector_add.c": "int onTheCpu;", "main.cu": ANSWER}, "ambiguous", "main.cu, vector_add.c"),
        ({"ada_vector_add.cu": ANSWER, "main.cu": OTHER}, "", "took ada_vector_add.cu"),
        ({"vector_add.cu": ""}, "", "vector_add.cu is empty"),
        ({"lab2.cu": "int x;"}, "", "took lab2.cu"),
        ({"hw/pyvenv.cfg": "", "hw/vector_add.cu": ANSWER, "hw/lib/vector_add.cu": OTHER}, "", ""),
        ({"vector_add.cu~": ANSWER}, "ambiguous", "backup"),
        ({"hw.rar": ""}, "refused", "unpack hw.rar"),
        ({"grid_stride.cu": ANSWER}, "ambiguous", "another lab's name: grid_stride.cu"),
        ({"grid_stride.cu": "int x;"}, "missing", "only grid_stride.cu"),
        ({"vector_add.txt": "my report"}, "missing", "only vector_add.txt"),
        (
            {f"{at}/{n}": t for at in "ab" for n, t in (("vector_add.cu", '#include "k.h"'), ("k.h", at))},
            "ambiguous",
            "",
        ),
    ],
)
def test_doubtful_hand_ins(taken, files, problem, said):
    hand_in = taken(files)
    assert hand_in.problem == problem
    assert said in hand_in.note


@pytest.mark.parametrize("name", ["b/vector_add.cu", "k.cuh", "hw.rar", "vector_add.cu~", "report.pdf", "scan.cu"])
def test_staffs_choice_lapses_with_any_change_to_what_they_chose_from(tmp_path, written, hand_ins, name):
    def candidates(top, changes):
        files = {"a/vector_add.cu": ANSWER, "b/vector_add.cu": OTHER, name: "one"} | changes
        written(tmp_path / top / "ada" / f"{top} work", files)
        return hand_ins(tmp_path / top, "vector-add", "scan")["ada"].candidates

    before = candidates("zipped", {})
    assert candidates("unzipped", {}) == before
    assert (candidates("zipped", {name: "two"}) == before) == (name in ("report.pdf", "scan.cu"))


def test_two_labs_with_one_file_name_are_told_apart_by_their_folders(tmp_path, written):
    variant = replace(LAB, folder=shutil.copytree(LAB.folder, tmp_path / "labs" / "my-add"))
    folder = written(tmp_path / "ada", {"vector-add/vector_add.cu": ANSWER, "my_add/vector_add.cu": OTHER})
    taken = [hand_in_from_folder(folder, lab, [LAB, variant]).files for lab in (LAB, variant)]
    assert taken == [{"vector_add.cu": ANSWER}, {"vector_add.cu": OTHER}]


def test_a_file_of_any_name_goes_to_the_lab_whose_functions_it_has(tmp_path, written, hand_ins):
    written(tmp_path, {"ada/a.cu": ANSWER, "ada/b.cu": "int x;", "bob/b.cu": "int x;"})
    assert [one.origin for one in hand_ins(tmp_path, "vector-add", "scan").values()] == ["ada/a.cu", ""]
    assert [one.problem for one in hand_ins(tmp_path, "scan", "vector-add").values()] == ["missing", "missing"]


@pytest.mark.parametrize("own", [ANSWER, SKELETON, None])
def test_a_fork_is_graded_by_its_lab_and_never_by_its_solutions(taken, own):
    copies = ["solutions/02-vector-add", "build/labs", "tests/corpus", "grader/tests", ".venv/lib", "env/lib"]
    files = {f"{folder}/vector_add.cu": OTHER for folder in copies} | {"env/pyvenv.cfg": ""}
    files |= {"labs/02-vector-add/exports.cu": OTHER, "labs/04-grid-stride/mine.cu": OTHER}
    hand_in = taken(files | ({"labs/02-vector-add/vector_add.cu": own} if own else {}))
    assert hand_in.files.get("vector_add.cu") == own


def test_in_a_workspace_the_file_that_check_takes_is_taken(taken):
    hand_in = taken({"labs/02-vector-add/vector_add.cu": ANSWER, "old/vector_add.cu": OTHER})
    assert hand_in.files == {"vector_add.cu": ANSWER}
    assert "not old/vector_add.cu" in hand_in.note


@pytest.mark.parametrize(
    ("spelling", "place", "names"),
    [
        ("k.cuh", "hw/src/k.cuh", ["vector_add.cu", "k.cuh"]),
        ("K.cuh", "hw/src/k.CUH", ["vector_add.cu", "K.cuh"]),
        ("inc\\k.cuh", "hw/src/inc/k.cuh", ["vector_add.cu", "inc\\k.cuh"]),
        ("inc/k.cuh", "k (1).cuh", ["vector_add.cu", "inc/k.cuh"]),
        ("../inc/k.cuh", "hw/inc/k.cuh", ["src/vector_add.cu", "inc/k.cuh"]),
        ("check.cuh", "hw/src/check.cuh", ["vector_add.cu", "check.cuh"]),
    ],
)
def test_a_header_comes_under_the_name_that_includes_it(taken, spelling, place, names):
    source = f'#include "{spelling}"\n'.encode()
    hand_in = taken({"hw/src/vector_add.cu": source, place: "mine", "unused.h": ""})
    assert list(hand_in.files.items()) == list(zip(names, (source, b"mine"), strict=True))


def test_a_header_under_two_names_is_still_one_file(taken):
    files = {"vector_add.cu": '#include "a.h"\n#include "inc/b.h"', "a.h": "#pragma once", "inc/b.h": '#include "A.h"'}
    assert taken(files).files["inc/A.h"] == b'#include "../a.h"\n'


def test_a_header_named_by_a_macro(taken):
    assert taken({"vector_add.cu": '#define K "k.h"\n#include K', "k.h": "mine"}).files["k.h"] == b"mine"


def test_two_headers_that_could_be_meant(taken):
    hand_in = taken({"vector_add.cu": '#include "k.h"', "a/k.h": "a", "b/k.h": "b"})
    assert hand_in.problem == "ambiguous"
    assert "a/k.h, b/k.h" in hand_in.note


def test_canvas_renames_headers_too(tmp_path, written, hand_ins):
    source = '#include "k.h"\n#include "part.h"\n#include "part-2.h"'
    files = {"1_k.h": "old", "2_vector_add-1.cu": source, "3_k-1.h": "new", "4_part.h": "one", "5_part-2.h": "two"}
    written(tmp_path, {f"ada_7_{name}": text for name, text in files.items()})
    assert list(hand_ins(tmp_path)["ada_7"].files.values())[1:] == [b"new", b"one", b"two"]


@pytest.mark.parametrize(
    ("spelling", "place"),
    [
        ("cudalab/check.cuh", "cudalab/check.cuh"),
        ("./cudalab/check.cuh", "cudalab/check.cuh"),
        ("../../common/include/cudalab/check.cuh", "common/include/cudalab/check.cuh"),
        ("CudaLab\\Check.cuh", "cudalab/check.cuh"),
        ("check.cuh", "check-1.cuh"),
    ],
)
def test_a_copy_of_common_gives_way_to_ours(taken, spelling, place):
    changed = (COMMON_INCLUDE / "cudalab" / "check.cuh").read_bytes() + b"#error changed"
    _, *headers = taken({"vector_add.cu": f'#include "{spelling}"', place: changed}).files.values()
    assert headers == ([] if spelling == "cudalab/check.cuh" else [b"#include <cudalab/check.cuh>\n"])


def test_whatever_is_included_the_files_can_be_written_inside_one_folder(tmp_path, written):
    draw = random.Random(6)
    parts = ["..", "..", ".", "", "k.h", "K.H", "src", "vector_add.cu", "x" * 300, "\udcff", "a\\k.h"]
    for turn in range(40):
        texts = [
            "".join(f'#include "{"/".join(draw.choices(parts, k=draw.randrange(12)))}/k.h"\n' for _ in range(6))
            for _ in range(2)
        ]
        files = dict(zip(("vector_add.cu", "k.h"), (t.encode(errors="surrogateescape") for t in texts), strict=True))
        hand_in = hand_in_from_folder(written(tmp_path / "in", files), LAB)
        assert next(iter(hand_in.files.values())) == files["vector_add.cu"]
        assert all({"", ".", ".."}.isdisjoint(name.split("/")) for name in hand_in.files)
        written(tmp_path / str(turn), hand_in.files)


def test_no_source_makes_the_search_for_includes_slow(taken):
    source = b"\n" * 400_000 + b"include<" * 50_000
    assert taken({"vector_add.cu": source}).files == {"vector_add.cu": source}
    assert "500 includes" in taken({"vector_add.cu": "".join(f'#include "{n}.h"\n' for n in range(501))}).note


def test_a_file_that_staff_chose_brings_headers_from_its_own_folder_alone(tmp_path, written):
    source = b'#include "inc/k.h"\n#include "../bob/b.h"\n#include "link.h"'
    written(tmp_path, {"ada/any.txt": source, "ada/inc/k.h": "mine", "ada/vector_add.cu": "", "bob/b.h": "bob's"})
    (tmp_path / "ada" / "link.h").symlink_to("../bob/b.h")
    assert hand_in_from_file(tmp_path / "ada" / "any.txt", LAB).files == {"vector_add.cu": source, "inc/k.h": b"mine"}
