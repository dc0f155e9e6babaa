import csv
import re
import shlex
import shutil
import subprocess

import pytest

from cudalab import paths
from cudalab.course import load_course
from cudalab.labs import find_lab


def test_a_new_lab_verifies_at_once(course, run_in):
    assert course.file.read_text().startswith("# Mine.\n")
    assert "4 of 4 files" in run_in(course.file.parent, "author", "verify", "--backend", "emulator")


def test_a_variant_is_a_whole_copy_that_takes_the_bundled_labs_place(tmp_path, run_in):
    run_in(tmp_path, "author", "new", "--from", "scan")
    run_in(tmp_path, "author", "new", "my-sum", "--from", "reduction")
    scan, variant = load_course(tmp_path).labs
    assert (scan.folder, scan.digest()) == (tmp_path / "labs" / "scan", find_lab("scan").digest())
    assert variant.tests.read_bytes() == find_lab("reduction").tests.read_bytes()
    assert "cudalab check my-sum" in (variant.folder / "README.md").read_text()


@pytest.mark.parametrize(
    ("words", "says"),
    [(["stretch"], "there already"), (["../up"], "small letters"), (["a", "--in", paths.ROOT / "x"], "own folder")],
)
def test_a_lab_is_not_made_where_it_would_do_harm(course, run_in, words, says):
    assert says in run_in(course.file.parent, "author", "new", *words, status=2)


def test_the_guide_leads_from_an_exercise_to_a_gradebook(tmp_path, run_in, monkeypatch):
    monkeypatch.setenv("CUDALAB_BACKEND", "emulator")
    guide = (paths.ROOT / "docs" / "writing-a-lab.md").read_text().split("\n## ")[1]
    for language, block in re.findall(r"```(\w+)\n(.*?)```", guide, re.S):
        if language != "sh":
            (tmp_path / block.split()[1]).write_text(block)
            continue
        if "cudalab grade" in block:
            for student, folder in ("ada", "solutions/squares"), ("bob", "handout/labs/squares"):
                shutil.copytree(tmp_path / folder, tmp_path / "submissions" / student)
        for line in block.splitlines():
            if line.startswith("cudalab "):
                run_in(tmp_path, *shlex.split(line)[1:])
            else:
                subprocess.run(line, shell=True, cwd=tmp_path, check=True)
    rows = list(csv.DictReader((tmp_path / "grades" / "gradebook.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["squares"]) for row in rows] == [100, 0]
