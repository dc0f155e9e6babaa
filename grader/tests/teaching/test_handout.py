import gzip
import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from cudalab.base.errors import CudalabError
from cudalab.curriculum.course import load_course
from cudalab.curriculum.labs import bundled_labs
from cudalab.curriculum.prebuilt import read_prebuilt
from cudalab.curriculum.regions import answer_lines, whole_source
from cudalab.execution.submission import Submission
from cudalab.publishing.handout import write_handout
from cudalab.publishing.machine_code import without_quotes_of
from cudalab.publishing.own_source import own_source_archive
from cudalab.sandbox import scratch_folder
from cudalab.toolchain import Gpu, find_nvcc

# What a handout must not give away, in each way that a compiler keeps text.
PLANTED = """
    const int privateName = 1;  // my own remark
    assert(privateName + 4711 > 0);
    CUDA_CHECK(cudaSetDevice(4711 - 4711));
#define MY_CHECK(call) if (call) std::puts("Line: " #call " failed")
    MY_CHECK(cudaSetDevice(  // on two lines
        4712 - 4712));
    const int blockSize"""
# Lines that any CUDA program has.
IDIOM = re.compile(
    rb"CUDA_CHECK_LAUNCH\(\);|(const )?[\w*]+ \w+( = \w+(\(\))?)?;|(if \(error != cudaSuccess\) )?return \w+;"
)


@pytest.fixture(scope="module")
def private(course, tmp_path_factory):
    top = shutil.copytree(course.file.parent, tmp_path_factory.mktemp("private") / "my cöurse")
    lab = load_course(top).labs[0]
    text = "#include <cassert>\n" + lab.reference.read_text().replace("\n    const int blockSize", PLANTED)
    for file in lab.reference, lab.skeleton, lab.skeleton.with_suffix(".cu.backup-1"):
        file.write_text(text)
    return load_course(top)


@pytest.fixture(scope="module")
def handout(private, tmp_path_factory, run_in):
    run_in(private.file.parent, "handout")
    return (private.file.parent / "handout").rename(tmp_path_factory.mktemp("student") / "läbs")


def test_no_byte_gives_away_a_solution_or_a_hidden_case(private, handout):
    secrets = [
        *answer_lines(private.labs[0].reference),
        b"privateName",
        b"my own remark",
        b"4711 - 4711",
        b"4712 - 4712",
    ]
    secrets += [b"blockSize = 16", b"test_launch_in_secret", b"secret.py", bytes(private.file.parent)]
    files = [file for file in handout.rglob("*") if not file.is_dir()]
    assert {"stretch.o", "baseline.o", "test_stretch.py"} <= {file.name for file in files}
    assert [file.parent.parent.name for file in files if file.name == "stretch.cu"] == ["labs"]
    for file in files:
        assert not file.is_symlink()
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        assert not [secret for secret in secrets if secret in content and not IDIOM.fullmatch(secret)], file
        if file.suffix == ".o":
            assert not re.search(rb"\.debug_(info|line|str)|\.nv_debug|\.entry |\.target sm_", content)


def test_no_bundled_answer_is_in_a_hint_a_test_or_our_own_sources():
    ours = gzip.decompress(own_source_archive())
    for lab in bundled_labs():
        published = ours + b"".join(file.read_bytes() for file in lab.published_files())
        assert not [line for line in answer_lines(lab.reference) if line in published and not IDIOM.fullmatch(line)]


def test_only_quoted_code_is_blanked():
    source = b'CHECK(copy(table, "a+b/c=(0123456789)", n * sizeof(longNameOfAKernel)));'
    kept = b"\0a+b/c=(0123456789)\0longNameOfAKernel\0_Z17longNameOfAKernelPf\0"
    quote = b"n * sizeof(longNameOfAKernel))"
    assert without_quotes_of(source, kept + quote) == kept + b" " * len(quote)


def test_the_carried_sources_are_whole(tmp_path):
    with tarfile.open(fileobj=io.BytesIO(own_source_archive())) as archive:
        for entry in archive:
            (file := tmp_path / entry.name.partition("/")[2]).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(archive.extractfile(entry).read())
    cmake = shutil.which("cmake", path=Path(sys.executable).parent) or "cmake"
    options = ["-DBUILD_TESTING=OFF", "-DCUDALAB_BUILD_LABS=OFF", f"-DPython_EXECUTABLE={sys.executable}"]
    subprocess.run([cmake, "-S", tmp_path, "-B", tmp_path / "build", *options], check=True, capture_output=True)
    done = subprocess.run([sys.executable, "grader/start.py", "list"], cwd=tmp_path, capture_output=True, text=True)
    assert "no labs of its own" in done.stderr


@pytest.mark.parametrize("backend", ["emulator", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_it_scores_speed(private, handout, run_in, tmp_path, backend):
    lab = private.labs[0]
    slow = whole_source(lab, lab.solutions / "baseline.cu", tmp_path)
    said = run_in(handout, "check", "stretch", slow, "--backend", backend, "--json", tmp_path / "r.json", status=1)
    speed = json.loads((tmp_path / "r.json").read_text())["steps"][-1]
    assert (speed["cause"], speed["measurement"]["method"]) == ("slow", "measured" if backend == "gpu" else "modelled")
    assert speed["measurement"]["ratio"] > 3
    assert speed["measurement"]["speedup_over_baseline"] == pytest.approx(1, rel=0.1)
    assert "This score is an estimate" in said


def test_its_reference_links_for_every_card(handout, tmp_path):
    lab = load_course(handout).labs[0]
    prebuilt, card = read_prebuilt(lab), Gpu("T4", (7, 5), 1 << 30, find_nvcc())
    assert all(prebuilt.runs_on(replace(card, capability=one)) for one in [(7, 5), (8, 6), (9, 0), (10, 0), (12, 1)])
    assert not prebuilt.runs_on(replace(card, nvcc=replace(card.nvcc, version="12.8.1")))
    with scratch_folder() as folder, closing(Submission(lab, lab.prebuilt / "stretch.o", card, folder / "b")) as linked:
        assert linked.build.executable.is_file()


def test_a_student_can_begin_again_and_finds_no_solution(handout, run_in):
    for words in ["solution", "stretch"], ["check", "stretch", "--solution"], ["run", "stretch", "--solution"]:
        assert "has no solution here: a handout holds none" in run_in(handout, *words, status=2)
    file = Path(handout, "labs/stretch/stretch.cu")
    skeleton = file.read_text()
    file.write_text("mine")
    run_in(handout, "reset", "stretch")
    assert file.read_text() == skeleton and "TODO(launch)" in skeleton


def test_a_damaged_handout_says_so(handout, run_in, tmp_path):
    copy = shutil.copytree(handout, tmp_path / "copy")
    (copy / "course/stretch/prebuilt/index.json").write_text("{")
    assert run_in(copy, "check", "stretch", status=2).endswith("is damaged: copy it again from the handout\n")


def test_what_would_leak_an_answer_is_refused(course, tmp_path):
    top = shutil.copytree(course.file.parent, tmp_path / "course")
    lab = load_course(top).labs[0]
    shutil.copy(lab.reference, lab.folder / "old.cu")
    with pytest.raises(CudalabError, match=r"old\.cu holds most of the answer"):
        write_handout(load_course(top), tmp_path / "out", None, print)
    lab.reference.write_text("int main() {}\n")
    with pytest.raises(CudalabError, match="has no gap"):
        write_handout(load_course(top), tmp_path / "out", None, print)
    with pytest.raises(CudalabError, match="is not empty"):
        write_handout(course, top, None, print)
