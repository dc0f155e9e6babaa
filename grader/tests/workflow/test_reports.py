"""The page, the annotations and the pictures, each made from a record alone."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from cudalab.curriculum.labs import bundled_labs
from cudalab.emulator import Finding, Location
from cudalab.reports import github, html
from cudalab.results.record import Record, StepResult
from cudalab.testing import Failure, expect_array
from cudalab.toolchain import Diagnostic

ODD = '<script>alert(1)</script>"><img src=x> {{ 7*7 }} | [a](b) 100%\x1b[2J\n::error::forged'


def picture_of(got, want, **options):
    with pytest.raises(Failure) as caught:
        expect_array("c", got, want, **options)
    return caught.value.picture


@pytest.fixture
def odd_record():
    place = Location("/repo/a,b:<i>.cu", 1)
    picture = picture_of(np.eye(3), np.ones((3, 3)))
    steps = [StepResult("kernel", "fail", 0, 1, ODD, "crash", ODD, [place], picture=picture)]
    findings, errors = [Finding("leak", ODD, ODD, [place])], [Diagnostic(ODD, place.file, 2)]
    return Record("vector-add", place.file, "emulator", "emulator", 1, steps, findings, errors, ODD, {place.file: ODD})


def test_a_record_survives_json(odd_record):
    assert Record.from_json(json.loads(json.dumps(odd_record.to_json()))) == odd_record


def test_users_text_stays_text_on_the_page(odd_record, read_page, tmp_path):
    (file := tmp_path / "page.html").write_text(html.render(odd_record, student=ODD), encoding="utf-8")
    page = read_page(file)
    assert not page.tags & {"script", "img", "i", "link"}
    assert all(link.startswith("#") for link in page.links)
    assert '<script>alert(1)</script>"><img src=x> {{ 7*7 }}' in page.text


def test_users_text_stays_text_on_github(odd_record):
    commands = list(github.annotations(odd_record, Path("/repo")))
    assert [command.partition(",title")[0] for command in commands] == [
        f"::error file=a%2Cb%3A<i>.cu,line={line}" for line in (2, 1)
    ]
    assert "100%25?[2J%0A::error::forged" in commands[0]
    assert not any("\n" in command for command in commands)
    row = next(
        row for row in github.summary(bundled_labs(), {"vector-add": odd_record}).splitlines() if "script" in row
    )
    assert (row.count("|"), set(row) & set("<>[]")) == (5, set())
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*\n::\1::", github.quoted(ODD), re.S)


def test_one_wrong_element_in_a_million_shows():
    got = np.zeros(1_000_000, np.float32)
    got[777_777] = 1
    got[-3:] = np.frombuffer(b"\xff" * 4, np.float32)
    picture = picture_of(got, np.zeros_like(got), poison_byte=0xFF)
    cells = "".join(picture.cells)
    assert (cells.index("x"), cells.count("x"), cells[-1]) == (777_777 // picture.cell[1], 1, "?")
    assert len(cells) <= 2048


def test_an_image_is_shown_beside_the_right_one():
    want = np.full((2, 3, 3), [1, 2, 3], np.uint8)
    got = want.copy()
    got[1, 2, 0] = 255
    picture = picture_of(got, want)
    assert (picture.cells, picture.got[1], picture.wanted[1]) == (["...", "..x"], "010203010203ff0203", "010203" * 3)


def test_the_plot_has_one_scale_for_times_samples_and_the_limit():
    # The axis goes from 1 to 10,000.
    times = {"milliseconds": 100, "samples": [1000, 1e6], "reference_milliseconds": 10 / 1.2}
    times |= {"ceiling_milliseconds": 1.5, "cpu_milliseconds": 10_000 / 1.5}
    step = StepResult(
        "speed", "fail", 1, 2, "slow", measurement={**times, "method": "measured", "full_marks_ratio": 1.2}
    )
    text = html.render(Record("vector-add", "a.cu", "gpu", "a card", 1, [step]))
    assert re.findall(r'<circle class="time" cx="(.*?)%', text) == ["4.4", "23.02", "50.0", "95.6"]
    assert re.findall(r'<circle cx="(.*?)%', text) == ["75.0", "100"]
    assert set(re.findall(r'<rect [^>]*width="(.*?)%', text)) == {"25.0"}
    assert re.findall(r'<text x="(.*?)%[^>]*>(.*?)<', text)[:3] == [("25.0", "10"), ("50.0", "100"), ("75.0", "1000")]


def test_the_page_of_a_real_check_needs_only_its_record(workspace, reference, read_page):
    slow = re.sub(r"\b256\b", "16", reference).replace("if (i < n) c[i]", "if (i < n /* <b> */) c[i]")
    workspace.file.write_text(slow)
    workspace("check", "vector-add", "--html", "page.html", "--json", "record.json", status=1)
    workspace.file.unlink()
    page = read_page(workspace.root / "page.html")
    assert html.render(Record.from_json(json.loads((workspace.root / "record.json").read_text()))) == page.source
    for phrase in "if (i < n /* <b> */) c[i]", "MB global", "Only 16 of a warp's 32 lanes", "GB/s", "Modelled":
        assert phrase.replace(" ", "") in page.text.replace(" ", "")  # highlighting splits the code
    assert "svg" in page.tags


@pytest.mark.gpu
def test_a_measured_time_is_plotted_with_its_samples_and_replayed(workspace, reference):
    workspace.file.write_text(reference)
    first = workspace("check", "vector-add", "--backend", "gpu", "--html", "page.html")
    text = (workspace.root / "page.html").read_text()
    assert "Measured on the GPU" in text
    assert text.count("<circle") >= 6
    assert workspace("check", "vector-add", "--backend", "gpu") == first
