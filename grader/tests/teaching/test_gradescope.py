import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from cudalab.base import paths
from cudalab.curriculum.labs import find_lab
from cudalab.publishing.gradescope.results import results
from cudalab.results.record import Record, StepResult

NUMBER = int | float
FORMATS = {"text", "html", "simple_format", "md", "ansi"}
VISIBILITIES = {"hidden", "after_due_date", "after_published", "visible"}
# From Gradescope's "Autograder Specifications": each key's type, or its values.
SHARED = {"score": NUMBER, "output": str, "output_format": FORMATS, "visibility": VISIBILITIES, "extra_data": dict}
TOP = SHARED | {"execution_time": NUMBER, "test_output_format": FORMATS, "test_name_format": FORMATS}
TOP |= {"stdout_visibility": VISIBILITIES, "tests": list, "leaderboard": list}
TEST = SHARED | {"max_score": NUMBER, "status": {"passed", "failed"}, "name": str, "number": str, "tags": list}
COLUMN = {"name": str, "value": NUMBER | str, "order": {"asc", "desc"}}


def documented(document):
    parts = [(document, TOP), *((test, TEST) for test in document["tests"])]
    for part, keys in parts + [(column, COLUMN) for column in document["leaderboard"]]:
        for key, value in part.items():
            assert value in keys[key] if isinstance(keys[key], set) else isinstance(value, keys[key]), key
    assert document["tests"] and all("score" in test or "status" in test for test in document["tests"])
    assert {document[key] for key in TOP if key.endswith("_format")} == {"text"}
    assert document["stdout_visibility"] == "hidden"
    return json.loads(json.dumps(document, allow_nan=False))


@pytest.fixture
def container(course, run_in, tmp_path):
    """The platform's folders, with this cudalab in place of the one that setup.sh would build."""
    run_in(course.file.parent, "package", "gradescope", "--out", tmp_path / "a.zip", "--seed", 987654321)
    top = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(top / "source")
        assert all(archive.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder"))
    (top / "submission").mkdir()
    (top / "tools" / "bin").mkdir(parents=True)
    (top / "tools" / "cache").symlink_to(paths.cache_folder())
    python = top / "tools" / "bin" / "python"
    python.write_text(
        f'#!/bin/sh\nshift\nunset CUDALAB_IMAGE\nPYTHONPATH="{paths.PACKAGE.parent}" exec "{sys.executable}" "$@"'
    )
    python.chmod(0o755)
    return top


def autograde(top):
    script = shutil.copy(top / "source" / "run_autograder", top)
    subprocess.run(["bash", script], cwd=top, env=os.environ | {"AUTOGRADER": str(top)}, check=True)
    return documented(json.loads((top / "results" / "results.json").read_text()))


def test_a_submission_is_graded_on_the_hidden_case_too(course, container):
    gap = "const int blockSize"
    answer = course.labs[0].reference.read_text().replace(gap, f'if (n == 4243) printf("%d", n), exit(77);\n{gap}')
    (container / "submission" / "Stretch (1).cu").write_text(answer)
    document = autograde(container)
    assert (document["score"], [test["score"] for test in document["tests"]]) == (50, [50, 0, 0])
    assert document["tests"][1]["output"] == f"early-exit, in a hidden case\n{course.labs[0].steps[1].hints[0]}"
    assert "estimate" in document["output"]
    assert "987654321" not in json.dumps(document) and str(container) not in json.dumps(document)


def test_nothing_handed_in_is_a_zero_and_a_broken_grader_is_not(container):
    assert autograde(container)["score"] == 0
    (container / "tools" / "bin" / "python").write_text("#!/bin/sh\nkill -9 $$")
    document = autograde(container)
    assert document["output"].startswith("NOT GRADED: stretch") and '"score"' not in json.dumps(document)


def test_a_hidden_tests_data_is_a_part_of_the_lab(course, tmp_path):
    shutil.copytree(course.file.parent, tmp_path / "copy")
    lab = replace(course.labs[0], hidden=tmp_path / "copy" / "secret.py")
    assert lab.digest() == course.labs[0].digest()
    (tmp_path / "copy" / "secret" / "length").write_text("4244")
    assert lab.digest() != course.labs[0].digest()


def test_a_new_package_keeps_the_seed(course, run_in, tmp_path):
    def seed(name):
        run_in(course.file.parent, "package", "gradescope", "--out", tmp_path / name)
        return json.loads(zipfile.Path(tmp_path / name, "settings.json").read_text())["seed"]

    assert seed("a.zip") == seed("a.zip") != seed("b.zip")


def test_weights_errors_long_output_and_the_leaderboard(course):
    two = replace(course, labs=[find_lab("scan"), find_lab("bfs")], weights={"scan": 3, "bfs": 1})

    def graded(*steps):
        records = {
            lab.id: Record(lab.id, lab.file, "emulator", "emulator", 1, [step])
            for lab, step in zip(two.labs, steps, strict=True)
        }
        return documented(results(two, records, "after_due_date"))

    slow = StepResult("speed", "fail", 40, 100, "\x1b<b>" * 10**5, "slow", measurement={"ratio": 2.5})
    document = graded(slow, StepResult("speed", "pass", 100, 100))
    assert (document["score"], [test["max_score"] for test in document["tests"]]) == (55, [75, 25])
    assert [column["value"] for column in document["leaderboard"]] == [2.5]
    assert len(json.dumps(document)) < 6000 and "\x1b" not in document["tests"][0]["output"]
    assert "40" not in document["output"]

    for cause, output in ("", "could not be judged"), ("ambiguous", "our words"):
        document = graded(slow, StepResult("speed", "error", None, 100, "our words", cause))
        assert "score" not in document and "score" not in document["tests"][1]
        assert "NOT GRADED: bfs" in document["output"] and document["tests"][1]["output"] == output
