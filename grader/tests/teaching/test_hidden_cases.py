import json
import re

import pytest

from cudalab import __version__
from cudalab.checking.check import check
from cudalab.emulator.records import Location
from cudalab.reports import html, terminal
from cudalab.results.record import Picture, Record, StepResult
from cudalab.results.redaction import for_student

SEED = 987_654_321


def test_feedback_names_the_fault_and_nothing_of_the_case(course, tmp_path):
    leak, cause = "scale<<<1, 1>>>(x + n, factor, 1);", "out-of-bounds"
    lab, source = course.labs[0], tmp_path / "stretch.cu"
    gap = "const int blockSize"
    source.write_text(lab.reference.read_text().replace(gap, f"if (n > 4000 && n < 5000) {leak}\n{gap}"))
    record = check(lab, source, backend="emulator", seed=SEED)
    assert [(step.status, step.cause) for step in record.steps] == [("pass", ""), ("fail", cause), ("skipped", "")]
    assert "n = 4243" in record.steps[1].message
    assert record.versions.keys() == {"cudalab", "nvcc", "g++", "lab"} and record.versions["cudalab"] == __version__

    shown = for_student(Record.from_json(record.to_json()))
    assert (shown.score, shown.steps[1].cause) == (50, cause)
    assert "stretch.cu:11    if (element < n)" in shown.steps[1].message
    for view in json.dumps(shown.to_json()), terminal.render(shown), html.render(shown):
        assert not re.search(rf"\b4,?243\b|\b7\.25\b|{SEED}|{tmp_path}|/tmp/", view)
        assert "grades on the Z9000, and this is the emulator" in view


@pytest.mark.parametrize("folder", ["/home/a teacher/work/", ""])
@pytest.mark.parametrize("status", ["pass", "fail", "skipped", "error"])
def test_only_the_listed_parts_of_a_hidden_step_are_kept(folder, status):
    file = f"{folder}a.cu"
    places = [Location(f"{folder}SECRET.cu", 1), Location(file, 4243), Location(file, 2)]
    picture = Picture("SECRET", [1], [1], ["x"])
    hidden = StepResult("a", status, 0, 1, "SECRET", "crash", "A hint.", places, {"size": 4243}, picture, hidden=True)
    ours = [Location("/opt/my labs/check.cuh", 3)]
    public = StepResult("b", "error", None, 1, "cannot read '/opt/labs/test.py': a / b", locations=ours)
    record = Record("lab", file, "emulator", "emulator", SEED, [hidden, public], sources={file: "one\nx = a /b/ c;"})
    shown = for_student(record)
    assert not re.search(f"SECRET|4243|{SEED}|/home|/opt", json.dumps(shown.to_json()))
    assert (shown.steps[0].locations, shown.steps[1].locations) == ([Location("a.cu", 2)], [Location("check.cuh", 3)])
    assert shown.steps[1].message == "cannot read 'test.py': a / b"
    assert shown.sources == {"a.cu": "one\nx = a /b/ c;"}


def test_a_record_without_the_later_fields_opens():
    step = {"id": "a", "status": "pass", "score": 1, "max_score": 1}
    old = {"format": 1, "lab": "l", "file": "a.cu", "backend": "gpu", "device": "d", "seed": 7, "steps": [step]}
    assert for_student(Record.from_json(old)).score == 1
