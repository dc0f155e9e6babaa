"""Whose each file in a download is."""

import unicodedata

import pytest

from cudalab.base.errors import CudalabError
from cudalab.classroom.hand_in import Identity
from cudalab.classroom.intake import open_class

METADATA = b"""\
---
submission_11:
  :submitters:
  - :name: Ada One
    :sid: '007'
    :email: ada@example.edu
  - :name: "\\u674E\\u96F7"
    :sid:
    :email: li@example.edu
  :created_at: 2026-03-02 10:00:00.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    output: 'a control character \x01

'
  :history:
  - :submitters:
    - :name: Former Partner
...
submission_12:
  :submitters:
  - :name: Ada One
    :sid: '007'
    :email: ada@example.edu
  :created_at: 2026-03-01 10:00:00.000000000 Z
submission_13:
  :submitters:
  - :name: Lost Folder
    :sid: '9'
"""


def answers(hand_ins):
    return {
        student: hand_in.problem or hand_in.files["vector_add.cu"].decode() for student, hand_in in hand_ins.items()
    }


def strays(path):
    with open_class(path) as opened:
        return "\n".join(opened.strays)


@pytest.mark.parametrize("wrapper", ["", "submissions/", "class/hw1-submissions/"])
def test_nobody_in_a_folder_of_folders_is_dropped(download, hand_ins, zipped, wrapper):
    files = {"ada/vector_add.cu": "a", "empty/": "", "李雷/report.pdf": "", "build/hw/vector_add.cu": "b"}
    files |= {"zoe.zip": zipped({"vector_add.cu": "z"}), "loose.cu": "l", ".DS_Store": "", "__MACOSX/ada/._x": ""}
    path = download({wrapper + name: text for name, text in files.items()})
    found = hand_ins(path)
    assert answers(found) == {"ada": "a", "build": "b", "empty": "missing", "zoe": "z", "李雷": "missing"}
    assert "report.pdf" in found["李雷"].note
    assert strays(path) == f"{wrapper}loose.cu is in no student's folder"


@pytest.mark.parametrize(
    "files",
    [["vector_add.cu"], ["hw/vector_add.cu"], ["labs/02-vector-add/vector_add.cu", "labs/03-other/a.txt"]],
)
def test_the_only_student_is_no_wrapper(download, hand_ins, files):
    files = {f"ada/{name}": "a" for name in files}
    assert answers(hand_ins(download(files))) == {"ada": "a"}


@pytest.mark.parametrize("neighbour", [[".vscode/settings.json"], ["../x"], ["old/assignment.json", "old/records/a"]])
def test_what_lies_beside_the_class_does_not_make_it_one_student(tmp_path, hand_ins, zipped, neighbour):
    files = {f"submissions/{who}/vector_add.cu": who for who in ("ada", "bob")} | dict.fromkeys(neighbour, "")
    (tmp_path / "class.zip").write_bytes(zipped(files))
    assert answers(hand_ins(tmp_path / "class.zip")) == {"ada": "ada", "bob": "bob"}
    assert strays(tmp_path / "class.zip").startswith(neighbour[0].partition("/")[0])


def test_a_zip_may_have_an_entry_for_its_own_folder(download, hand_ins, zipped):
    files = {"ada.zip": zipped({"/": "", "vector_add.cu": "a"}), "bob.zip": zipped({"/vector_add.cu": "b"})}
    assert answers(hand_ins(download(files))) == {"ada": "a", "bob": "refused"}


def test_one_file_with_numbers_in_its_name_makes_no_canvas_download(download, hand_ins):
    files = {"ada/vector_add.cu": "a", "ada/log_2026_10_x.txt": "", "marks_2026_10_x.csv": ""}
    assert answers(hand_ins(download(files))) == {"ada": "a"}


def test_clones_are_found_under_a_folder_of_any_name(download, hand_ins):
    files = {f"hw/{who}/{name}": who for who in ("ada", "bob") for name in (".git/config", "vector_add.cu")}
    assert answers(hand_ins(download(files))) == {"ada": "ada", "bob": "bob"}


@pytest.mark.parametrize("wrapper", ["", "any name/"])
def test_canvas(download, hand_ins, zipped, wrapper):
    files = {
        "leeann_11_900_vector_add.cu": "first",
        "leeann_11_1000_vector_add-1.cu": "second",
        "leeann_12_901_02_3_vector_add.cu": "namesake",
        "late_13_902_vector_add.cu": "called Late",
        "o_neil_LATE_14_903_hw.zip": zipped({"vector_add.cu": "old"}),
        "o_neil_LATE_14_904_hw-1.zip": zipped({"hw/vector_add.cu": "new"}),
        "李雷_15_link.html": "",
        "LATE_anon_x7Kp2_905_vector_add.cu": "anonymous",
        "two_16_906_vector_add.cu": "one",
        "two_16_907_vector_add (1).cu": "another",
        "roster.csv": "",
    }
    path = download({wrapper + name: text for name, text in files.items()})
    found = hand_ins(path)
    assert answers(found) == {
        "anon_x7Kp2": "anonymous",
        "late_13": "called Late",
        "leeann_11": "second",
        "leeann_12": "namesake",
        "o_neil_14": "new",
        "two_16": "ambiguous",
        "李雷_15": "missing",
    }
    assert [student for student in found if found[student].late] == ["anon_x7Kp2", "o_neil_14"]
    assert found["o_neil_14"].origin == f"{wrapper}o_neil_LATE_14_904_hw-1.zip/hw/vector_add.cu"
    assert "roster.csv" in strays(path)
    with open_class(path) as opened:
        assert Identity("leeann_12", "leeann", "canvas", "12") in opened.students


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_in_its_new_old_and_flat_forms(download, hand_ins, joint):
    files = {
        f"{unicodedata.normalize('NFD', 'Zoë Ng')}_31_assignsubmission_file{joint}vector_add.cu": "z",
        f"Zoë Ng_31_assignsubmission_onlinetext{joint}onlinetext.html": "",
        f"Zoë Ng_32_assignsubmission_file{joint}Vector_Add.CU": "namesake",
        f"Иван Петров_33_assignsubmission_onlinetext{joint}onlinetext.html": "",
        f"Default group_assignsubmission_file{joint}vector_add.cu": "d",
    }
    assert answers(hand_ins(download(files))) == {
        "Default group": "d",
        "Zoë Ng_31": "z",
        "Zoë Ng_32": "namesake",
        "Иван Петров_33": "missing",
    }


def test_gradescope_gives_a_group_one_answer_and_each_student_their_latest(download, hand_ins):
    files = {f"submission_{number}/vector_add.cu": str(number) for number in (11, 12, 14)}
    files["submission_metadata.yml"] = METADATA
    path = download({f"assignment_5_export/{name}": text for name, text in files.items()})
    assert answers(hand_ins(path)) == {"9": "refused", "ada@example.edu": "11", "li@example.edu": "11"}
    assert "submission_14 is not in submission_metadata.yml" in strays(path)
    with open_class(path) as opened:
        assert [(one.name, one.platform_id) for one in opened.students[1:]] == [("Ada One", "007"), ("李雷", "")]
        assert [one.team for one in opened.students] == ["", "submission_11", "submission_11"]


def test_utf8_names_in_a_zip_that_does_not_say_so(tmp_path, hand_ins, zipped):
    content = zipped({"XXXXXX/vector_add.cu": "a", "bob\\vector_add.cu": "b"}).replace(b"XXXXXX", "李雷".encode())
    (tmp_path / "class.zip").write_bytes(content)
    assert answers(hand_ins(tmp_path / "class.zip")) == {"bob": "b", "李雷": "a"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"vector_add.cu": "a"}, "vector_add.cu is in no student's folder"),
        ({"submission_metadata.yml": "a: [b"}, "not valid YAML"),
        ({"submission_metadata.yml": "- a"}, "does not list submissions"),
        ({"submission_metadata.yml": "a: !!python/name:os.getcwd"}, "not valid YAML"),
    ],
)
def test_what_is_no_class_is_refused(download, files, cause):
    with pytest.raises(CudalabError, match=cause):
        strays(download(files))


def test_a_download_that_was_cut_short_is_refused(tmp_path, zipped):
    (tmp_path / "class.zip").write_bytes(zipped({"ada/vector_add.cu": "a"})[:-30])
    with pytest.raises(CudalabError, match="nor a whole zip file"):
        strays(tmp_path / "class.zip")


def test_the_results_may_lie_among_the_students(tmp_path, written):
    written(tmp_path, {"ada/vector_add.cu": "a", "out/.lock": "", "old/assignment.json": "", "old/records/": ""})
    with open_class(tmp_path, ignore=tmp_path / "out") as opened:
        assert (opened.students, opened.strays) == ([Identity("ada")], ["old is the output of `cudalab grade`"])
