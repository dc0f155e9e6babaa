"""`cudalab export`."""

import csv
import html
import random
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from cudalab.classroom.hand_in import Identity
from cudalab.cli import cli

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (7),Lab 2: Vector Add (8),Labs (9),Current Score (2026)
,,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,"1,000.00",(read only)
"Lee, Ann",11,007,ann@example.edu,A,4.00,,,80
"Lee, Ann",12,008,alee,A,3.00,3.00,,60
"Ng, Zoë",13,009,zng,A,,12.00,,
"=1+1, Bob",14,010,bob,A,,EX,,
"Roe, Eve",15,011,eve,A,,,,
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Group,Grade,"Maximum grade","Grade can be changed",\
"Last modified (grade)","Feedback comments"
"Participant 31","Ann Lee",ann@example.edu,Submitted,"Team_A",,10.00,Yes,-,
"Participant 32","Ann Lee",alee@example.edu,Submitted,"Team_A",,10.00,Yes,-,"Well done."
"Participant 33","Zoë Ng",zng@example.edu,Submitted,B,4.00,10.00,No,-,
"Participant 34",=1+1,bob@example.edu,"No submission",C,,10.00,Yes,-,"- see me"
"""


def on(platform, name, number):
    return Identity(f"{name}_{number}", name, platform, str(number))


@pytest.fixture
def export(tmp_path):
    """Returns the rows that were written, if any, and what was said."""

    def run(platform, roster, *options):
        (tmp_path / "roster.csv").write_bytes(roster.encode())
        target = tmp_path / "out" / f"{platform}-import.csv"
        target.unlink(missing_ok=True)
        words = ["export", platform, tmp_path / "out", tmp_path / "roster.csv", *options]
        done = CliRunner().invoke(cli, list(map(str, words)))
        assert "Traceback" not in done.output
        assert (tmp_path / "roster.csv").read_bytes() == roster.encode()
        assert done.exit_code == (0 if target.exists() else 2)
        return target.exists() and list(csv.reader(target.read_text("utf-8-sig").splitlines())), done.output

    return run


def test_canvas_gets_one_column_scaled_and_nothing_else(graded, export):
    scores = {11: 55, 12: 100, 13: None, 14: 100, 99: 100}
    store = graded({on("canvas", "x", number): score for number, score in scores.items()})
    rows, said = export("canvas", CANVAS)
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab 2: Vector Add (8)"],
        ["    Points Possible", "", "", "", "", "20.00"],
        ["Lee, Ann", "11", "007", "ann@example.edu", "A", "11"],
        ["Lee, Ann", "12", "008", "alee", "A", "20"],
        ["Ng, Zoë", "13", "009", "zng", "A", "12.00"],
        ["'=1+1, Bob", "14", "010", "bob", "A", "EX"],
        ["Roe, Eve", "15", "011", "eve", "A", ""],
    ]
    for remark in "roster:\n  x_99", "row:\n  Roe, Eve", "mark):\n  Ng, Zoë", "excused:\n  =1+1", "3.00 becomes 20":
        assert remark in said
    (store.folder / "overrides.csv").write_text("student,lab,score,reason\n13,vector-add,0,copied")
    assert export("canvas", CANVAS)[0][4][-1] == "0"


def test_a_canvas_export_in_another_locale_or_with_split_names(graded, export):
    graded({"Zoë Ng": 55})
    roster = "LastName;FirstName;ID;SIS Login ID;Section;HW (8)\r\n Points Possible;;;;;12,50\r\nNg;Zoë;13;z;A;\r\n"
    assert export("canvas", roster)[0][2] == ["Ng", "Zoë", "13", "z", "A", "6.88"]


def test_canvas_column_and_labs_are_chosen_and_never_guessed(graded, export):
    graded({"zng": [50, 10]}, labs=[("vector-add", 100, 1), ("scan", 10, 0)])
    rows, said = export("canvas", CANVAS)
    assert not rows
    assert [line.strip() for line in said.splitlines()[1:]] == [
        f'--column "{title}"' for title in ("Essay (7)", "Lab 2: Vector Add (8)", "Labs (9)")
    ]
    for options, mark in (["labs"], "500"), (["9", "--lab", "scan"], "1000"), (["Essay (7)"], "2.5"):
        assert export("canvas", CANVAS, "--column", *options)[0][4][-1] == mark
    assert "no column is called" in export("canvas", CANVAS, "--column", "Lab")[1]
    assert 'no lab "bfs"' in export("canvas", CANVAS, "--lab", "bfs")[1]
    assert not export("canvas", "Student,ID,Section,Essay (7)\nPoints Possible,,,5\nzng,1,A,4")[0]


def test_a_column_may_have_the_labs_title_without_its_subtitle(graded, export):
    store = graded({"zng": 50})
    assignment = store.assignment()
    store.save_assignment(replace(assignment, labs=[replace(assignment.labs[0], title="Essay: a first kernel")]))
    assert export("canvas", CANVAS.replace("Vector Add", "Other"))[0][0][-1] == "Essay (7)"


def test_labs_that_weigh_nothing_still_have_marks_of_their_own(graded, export):
    graded({"zng": [50, 10]}, labs=[("vector-add", 100, 0), ("scan", 10, 0)])
    assert export("canvas", CANVAS, "--column", "9")[0][4][-1] == "750"


def test_each_member_of_a_team_gets_its_mark(graded, export, tmp_path):
    graded({"hw-team": 50, on("canvas", "anon", "x7K"): 25})
    rows = ["student,identifier", "hw-team,007", "hw-team,alee", "hw-team,008", "hw-team,gone", "anon_x7K,eve"]
    (tmp_path / "teams.csv").write_text("\n".join(rows))
    rows, said = export("canvas", CANVAS, "--aliases", tmp_path / "teams.csv")
    assert [row[-1] for row in rows[2:]] == ["10", "10", "12.00", "EX", "5"]
    assert "not in the roster:\n  hw-team, as gone" in said


def test_folders_match_exactly_or_not_at_all(graded, export, tmp_path):
    from_gradescope = Identity("other@example.edu", "A. Lee", "gradescope", "008")
    graded({"ANN@example.edu": 10, from_gradescope: 20, "Ann Lee": 30, "zng": 40, "009": 50, "hw-eve": 60, "15": 70})
    rows, said = export("canvas", CANVAS)
    assert [row[-1] for row in rows[2:]] == ["2", "4", "12.00", "EX", ""]
    for remark in "more than one row:\n  Ann Lee", "each of zng, 009 matches", "roster:\n  hw-eve\n  15":
        assert remark in said
    (tmp_path / "github.csv").write_text("github_username,roster_identifier,student_repository_name\ne,011,hw-eve")
    assert export("canvas", CANVAS, "--aliases", tmp_path / "github.csv")[0][-1][-1] == "12"


@pytest.mark.parametrize(
    ("platform", "roster", "said"),
    [
        ("canvas", MOODLE, "Student, ID and Section"),
        ("canvas", CANVAS.replace("20.00", "0.00"), "needs points possible"),
        ("canvas", CANVAS.replace("Points Possible", ""), '"Points Possible" is missing'),
        ("canvas", CANVAS.replace(",12,", ",11,"), "line 5: line 4 has the same id"),
        ("canvas", CANVAS.replace("zng", "z"), "no row matches any graded student"),
        ("moodle", CANVAS, 'a column "Grade"'),
        ("moodle", MOODLE.replace("10.00", '"Poor\nGood"'), "needs a maximum grade"),
    ],
)
def test_a_roster_that_cannot_serve(graded, export, platform, roster, said):
    graded({"zng": 50})
    assert said in export(platform, roster)[1]


def test_no_input_is_overwritten(graded, export, tmp_path):
    store = graded({"zng": 50})
    (tmp_path / "link.csv").symlink_to("roster.csv")
    for target in tmp_path / "roster.csv", tmp_path / "link.csv", store.folder / "assignment.json":
        assert "would replace" in export("canvas", CANVAS, "--to", target)[1]


def test_moodle_gets_grades_and_feedback_beside_the_instructors_own(graded, export, tmp_path):
    message = "<b>a[3];=1\x00</b>"
    store = graded({on("moodle", "Ann Lee", 32): 55, on("moodle", "Zoë Ng", 33): 100}, message=f"{message}\nmore")
    rows, said = export("moodle", MOODLE)
    assert [(row[5], row[8]) for row in rows[1:]] == [("", "-"), ("5.5", "-"), ("4.00", "-"), ("", "-")]
    assert html.unescape(rows[2][9]) == "Well done. [Autograder: vector-add 55 / 100<br>kernel: <b>a[3];=1 </b>]"
    assert "<b>" not in rows[2][9]
    assert (rows[4][1], rows[4][9]) == ("'=1+1", "- see me")
    assert "locked:\n  Zoë Ng" in said

    (store.folder / "overrides.csv").write_text("student,lab,score,reason\n32,vector-add,70,private")
    again = export("moodle", (store.folder / "moodle-import.csv").read_text())[0][2]
    assert (again[5], again[9]) == ("7", rows[2][9].replace("55 / 100", "70 / 100, set by staff"))


def test_a_moodle_group_is_not_taken_for_the_participant_of_its_number(graded, export):
    graded({on("moodle", "Team A", 34): 80})
    assert [row[5] for row in export("moodle", MOODLE)[0][1:]] == ["8", "8", "4.00", ""]
    graded({on("moodle", "Renamed", 34): 80, on("moodle", "Team A-Ann Lee", 31): 70})
    rows, said = export("moodle", MOODLE)
    assert [row[5] for row in rows[1:]] == ["7", "", "4.00", ""]
    assert "not in the roster:\n  Renamed_34" in said


def test_moodle_in_another_language(graded, export):
    graded({"zng@example.edu": 100})
    roster = "ID;Name;E-Mail-Adresse;Bewertung;Bestwertung;Kommentar\nTeilnehmer/in33;Zoë Ng;zng@example.edu;;12,50;"
    rows, _ = export("moodle", roster, "--column", "Bewertung", "--feedback-column", "Kommentar")
    assert rows[1][3:] == ["12.5", "12,50", "[Autograder: vector-add 100 / 100]"]


def test_junit_is_valid_whatever_was_printed(graded):
    noise = "".join(random.Random(6).choices("\x00\x08\x1b\ud800\ufffe\uffff<&\"'\r\n李", k=200))
    store = graded({"ada": 100, "\x01<b>": 0, "eve": None}, message=f"wrong]]>\n{noise}")
    (store.folder / "overrides.csv").write_text("student,lab,score,reason\neve,vector-add,70,asked")
    assert CliRunner().invoke(cli, ["export", "junit", str(store.folder)]).exit_code == 0
    suites = ElementTree.parse(store.folder / "junit.xml").getroot()
    assert [(one.get("name"), one.get("failures"), one.get("errors")) for one in suites] == [
        ("ada.vector-add", "0", "0"),
        ("?<b>.vector-add", "1", "0"),
        ("eve.vector-add", "0", "1"),
    ]
    assert suites.find("*/testcase/failure").get("message") == "wrong]]>"
    assert [mark.get("value") for mark in suites.findall(".//property[@name='mark']")] == ["100", "0", "70"]
