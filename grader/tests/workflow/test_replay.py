"""What makes a stored record stale, and what is never stored."""

import json
import os
import shutil

import pytest

from cudalab.base.caching import prune
from cudalab.checking.replay import Replay
from cudalab.curriculum.labs import find_lab, load_lab
from cudalab.results.record import Record, StepResult
from cudalab.toolchain import Diagnostic


@pytest.fixture
def lab(tmp_path):
    original = find_lab("vector-add")
    shutil.copytree(original.solutions, tmp_path / "solutions" / original.folder.name)
    return load_lab(shutil.copytree(original.folder, tmp_path / "labs" / original.folder.name))


@pytest.fixture
def source(tmp_path):
    (tmp_path / "mine.h").write_text('#include "deeper.h"\n')
    (tmp_path / "deeper.h").write_text("int x = 1;")
    (tmp_path / "a.cu").write_text('\ufeff# include "mine.h"\r\n#include "cudalab/check.cuh"\n')
    return tmp_path / "a.cu"


def record_of(source, status="pass", **fields):
    return Record("vector-add", str(source), "emulator", "emulator", 1, [StepResult("kernel", status, 1, 1)], **fields)


def rewrite_keeping_size_and_time(file):
    before = file.stat()
    file.write_text(file.read_text().replace("1", "2"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def shadow_a_common_header(folder):
    (folder / "cudalab").mkdir()
    (folder / "cudalab" / "check.cuh").touch()


@pytest.mark.parametrize(
    "change",
    [
        lambda lab, source, _: source.write_text("int y;"),
        lambda lab, source, _: rewrite_keeping_size_and_time(source.with_name("deeper.h")),
        lambda lab, source, _: shadow_a_common_header(source.parent),
        lambda lab, source, _: lab.tests.write_text(""),
        lambda lab, source, _: lab.reference.write_text(""),
        lambda lab, source, patch: patch.setenv("NVCC_APPEND_FLAGS", "-DFAST"),
    ],
    ids=["source", "nested header", "new header", "tests", "reference", "variable"],
)
def test_any_input_makes_the_record_stale(lab, source, monkeypatch, change):
    Replay(lab, source, "emulator", None).store(record_of(source))
    source.touch()
    assert Replay(lab, source, "emulator", None).load() == record_of(source)
    assert Replay(lab, source, "emulator", 5).load() is None
    change(lab, source, monkeypatch)
    assert Replay(lab, source, "emulator", None).load() is None


def test_what_might_end_otherwise_is_not_stored(lab, source):
    def is_stored(record, meanwhile=lambda: None):
        replay = Replay(lab, source, "emulator", None)
        meanwhile()
        replay.store(record)
        return replay.load() is not None

    assert not is_stored(record_of(source, "error"))
    assert not is_stored(record_of(source, "fail", compile_errors=[Diagnostic("cicc was stopped")]))
    assert not is_stored(record_of(source, sources={"/elsewhere/found-by-a-flag.h": ""}))
    assert not is_stored(record_of(source), lambda: source.write_text("int saved_during_the_check;"))
    assert is_stored(record_of(source))
    source.write_text('#define NAME "mine.h"\n#include NAME\n')
    assert not is_stored(record_of(source))


def test_the_oldest_entries_go_first(tmp_path):
    for age in range(6):
        (tmp_path / str(age)).write_bytes(b"x" * 10)
        os.utime(tmp_path / str(age), (100 - age, 100 - age))
    prune(tmp_path, most_files=4)
    assert sorted(os.listdir(tmp_path)) == ["0", "1", "2", "3"]
    prune(tmp_path, most_bytes=25)
    assert sorted(os.listdir(tmp_path)) == ["0", "1"]


def test_an_unchanged_file_is_replayed_without_pytest_or_numpy(workspace, faulty):
    workspace.file.write_text(faulty)
    first = workspace("check", "vector-add", "--json", "first.json", status=1)
    assert workspace("check", "vector-add", "--json", "second.json", status=1) == first
    records = [json.loads((workspace.root / name).read_text()) for name in ("first.json", "second.json")]
    assert records[0] == records[1]
    for words, status in (["check", "vector-add"], 1), (["list"], 0), (["hint"], 0), (["--help"], 0):
        said = workspace(*words, status=status, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
        assert "click" in imported
        assert not imported & {"numpy", "pytest", "jinja2"}
