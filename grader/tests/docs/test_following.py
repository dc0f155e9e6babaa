"""Runs the commands that the manual shows. tests/corpus/test_pages.py does so for the findings' pages."""

import csv
import re
import shutil
import zipfile

import made_up
import manual
from reader import NEEDS, is_run

FOLLOWED = ["README", "students", "instructors", "platforms", "similarity", "courses", "writing-a-lab", "profiler"]


def column(file, title):
    return [row[title] for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())]


def test_no_page_with_a_command_to_run_is_left_out():
    pages = [page for page in manual.MANUAL if page.path.parent.name != "findings"]
    with_commands = [page.path.stem for page in pages if any(is_run(page, command) for command in page.commands)]
    assert sorted(with_commands) == sorted(FOLLOWED)


def test_every_excuse_is_in_use():
    shown = [f"{page}: {command}" for page in manual.MANUAL for command in page.commands]
    for patterns in NEEDS.values():
        assert [pattern for pattern in patterns if not any(re.search(pattern, line) for line in shown)] == []


def test_the_readme_shows_a_real_finding(newcomer):
    (sample,) = manual.page("README.md").blocks("console")
    assert newcomer.printed[sample.commands[0]] == sample.output


def test_students(reader):
    on_the_skeleton = "./cudalab check", "./cudalab run"
    reader.follow(manual.page("docs/students.md"), failing=on_the_skeleton)
    assert reader.folder == reader.home / "labs"
    assert " 0 / 100" in reader.printed["./cudalab check vector-add"]
    assert (reader.folder / "result.html").is_file()
    for row in manual.page("docs/students.md").table("Path"):
        assert all((reader.folder / name).exists() for name in manual.spans_in(row.split("|")[1])), row


def test_the_profiler_prints_what_its_page_shows(reader):
    def wording(text):
        """The counts and times vary with the compiler's version."""
        return re.sub(r"(?<![:\w])\d[\d,.]*", "N", text).split()

    (sample,) = (page := manual.page("docs/profiler.md")).blocks("console")
    reader.follow(page)
    assert wording(reader.printed[sample.commands[0]]) == wording(sample.output)


def test_instructors(instructor):
    out = instructor.home / "graded"
    assert column(out / "canvas-import.csv", "Vector addition (77)")[1:] == ["100", "55", "0"]
    for row in manual.page("docs/instructors.md").table("In `graded/`"):
        assert all((out / name).exists() for name in manual.spans_in(row.split("|")[1])), row


def test_platforms(graded):
    graded.save("worksheet.csv", "Identifier,Full name,Grade,Maximum grade\nParticipant 5,studentno0,,10.00\n")
    graded.follow(manual.page("docs/platforms.md"))
    assert column(graded.home / "graded" / "moodle-import.csv", "Grade") == ["10"]
    assert (graded.home / "graded" / "junit.xml").read_text().count("<testsuite ") == 3


def test_similarity(graded):
    shutil.copytree(graded.home / "graded", graded.home.parent / "2025" / "graded")
    made_up.write_class(graded.home.parent / "2024", ["right"])
    graded.follow(manual.page("docs/similarity.md"))
    assert (graded.home / "graded" / "similarity" / "index.html").is_file()


def test_courses(reader):
    reader.follow(manual.page("docs/courses.md"))
    assert "estimate" not in reader.printed["cudalab check vector-add --solution"], "it must pin this release"
    assert [folder.name for folder in (reader.home / "week-2" / "labs").iterdir()] == ["04-grid-stride"]
    assert "hidden/vector-add/test_vector_add.py" in zipfile.ZipFile(reader.home / "autograder.zip").namelist()


def test_the_guide_leads_from_an_exercise_to_a_gradebook(reader):
    def hand_in(command):
        if command.startswith("cudalab grade"):
            for student, folder in ("ada", "solutions/squares"), ("bob", "handout/labs/squares"):
                shutil.copytree(reader.home / folder, reader.home / "submissions" / student)

    reader.follow(manual.page("docs/writing-a-lab.md"), before=hand_in)
    assert column(reader.home / "grades" / "gradebook.csv", "squares") == ["100", "0"]
