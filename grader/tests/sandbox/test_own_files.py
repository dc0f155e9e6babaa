"""Which files the compiler is given, and what the grader makes of code that reaches for others."""

import errno
import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from cudalab.base import paths
from cudalab.curriculum.labs import find_lab
from cudalab.execution.blame import failure_behind
from cudalab.execution.own_files import OwnFiles
from cudalab.sandbox.system import System
from cudalab.toolchain import CompileError

LAB = find_lab("vector-add")
SECRET = "the secret is 4711"


@pytest.fixture
def course(tmp_path):
    for name in (
        *("class/week/ann/my.cuh", "class/week/ann/kernels/add.cu", "class/week/ann/test_vector_add.py"),
        *("class/week/shared/x.cuh", "class/week/bob/vector_add.cu", "class/week/bob/include/helper.cuh"),
        *("class/week/loose.cu", "class/solutions/02-vector-add/tuned.cuh", "far.h"),
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"// {name}\n")
    (tmp_path / "class/week/ann/link.h").symlink_to(tmp_path / "far.h")
    (tmp_path / "class/week/ann/out").symlink_to(tmp_path)
    (tmp_path / "class/week/ann/alias.h").symlink_to("test_vector_add.py")
    os.mkfifo(tmp_path / "class/week/ann/fifo.h")
    return tmp_path / "class"


def gathered(course, name, boundary=None):
    source = course / "week/ann/vector_add.cu"
    source.write_text(f'#define HEADER "{name}"\n#include HEADER\n')
    files = OwnFiles(replace(LAB, folder=course / "labs" / LAB.folder.name), source, boundary)
    files.gather()
    return files


@pytest.mark.parametrize("name", ["my.cuh", "./my.cuh", "kernels/add.cu", "../shared/x.cuh", "../ann/my.cuh"])
def test_own_headers_are_taken(course, name):
    assert len(gathered(course, name).texts) == 2


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("test_vector_add.py", "not a header"),
        ("alias.h", "not a header"),
        ("link.h", "a link"),
        ("out/far.h", "a link"),
        ("../../../far.h", "levels up"),
        ("../loose.cu", "only headers"),
        ("../bob/vector_add.cu", "only headers"),
        ("../bob/include/helper.cuh", "another answer"),
        ("../../solutions/02-vector-add/tuned.cuh", "solutions"),
        (str(LAB.reference), "solutions"),
        ("fifo.h", "No such file"),
    ],
)
def test_other_files_are_not_and_the_message_says_why(course, name, why):
    files = gathered(course, name)
    assert len(files.texts) == 1
    assert why in files.explain(CompileError(f"a.cu:2:10: fatal error: {name}: No such file or directory")).output


def test_an_own_header_named_by_its_whole_path_is_read_from_its_copy(course, tmp_path):
    (source := course / "week/ann/a.cu").write_text(f'#include "{source.with_name("my.cuh")}"\n__FILE__ __LINE__')
    (files := OwnFiles(LAB, source)).gather()
    source.with_name("my.cuh").unlink()
    text = subprocess.check_output(["g++", "-E", "-xc++", files.copy_to(tmp_path / "copies")], text=True)
    assert text.splitlines()[-1] == f'"{source}" 2'


def test_a_hand_in_reaches_only_its_own_folder(course):
    assert len(gathered(course, "../shared/x.cuh", course / "week").texts) == 2
    assert len(gathered(course, "../shared/x.cuh", course / "week/ann").texts) == 1


def test_a_library_folder_that_holds_cudalab_is_not_granted_whole(tmp_path, monkeypatch):
    for name in "lib/libc.so", "lib/cudalab/solution.cu", "other/python3/site-packages/cudalab/solution.cu":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(paths, "PACKAGE", tmp_path / "lib/cudalab")
    system = System().including([str(tmp_path)], generously=[str(tmp_path / "lib"), str(tmp_path / "other")])
    assert system.needed == system.granted == (str(tmp_path / "lib/libc.so"),)


def test_a_file_that_the_program_spoiled_is_its_failure_and_other_trouble_is_not(tmp_path):
    def blamed(number, name):
        return failure_behind(OSError(number, os.strerror(number), str(tmp_path / name)), tmp_path)

    assert blamed(errno.EISDIR, "submission0/run-1/out.txt").detail == "out.txt: Is a directory."
    assert blamed(errno.ENOSPC, "submission0/run-1/out.txt") is None
    assert blamed(errno.ENOENT, "submission0/build/program") is None


TESTS = f"""def test_run(student):  # {SECRET}
    with student.start() as running:
        (running.folder / "draft").write_text("x")
        (running.folder / "draft").rename(running.folder / "late")
        running.finish().expect_success()
"""


@pytest.fixture
def checked(python_on, tmp_path):
    """Checks a text as a lab whose only test runs the program, with the skeleton's place in the lab's own folder."""
    lab = tmp_path / "labs" / LAB.folder.name
    lab.mkdir(parents=True)
    shutil.copy(LAB.exports, lab)
    (lab / "lab.toml").write_text('title = "t"\nfile = "vector_add.cu"\n[[steps]]\nid = "run"\npoints = 1\n')
    (lab / LAB.tests.name).write_text(TESTS)

    def check(machine, text):
        (lab / LAB.file).write_text(text.replace("TESTS", str(lab / LAB.tests.name)))
        words = [paths.ROOT / "grader/start.py", "check", lab, lab / LAB.file, "--backend=emulator", "--json=out"]
        done = subprocess.run([*python_on(machine), *words], cwd=tmp_path, capture_output=True, text=True, umask=0o77)
        record = (tmp_path / "out").read_text()
        return json.loads(record), done.stdout + done.stderr + record

    return check


@pytest.mark.parametrize(
    ("machine", "text"),
    [
        ("docker", '#line 1 "TESTS"\n#error here'),
        ("docker", "#include </dev/stdout>"),
        ("docker", "#include <TESTS>"),
        ("container", "#include <TESTS>"),
    ],
)
def test_the_compiler_cannot_read_the_tests_and_no_line_makes_the_grader_quote_them(checked, machine, text):
    record, said = checked(machine, text)
    assert (record["status"], record["steps"][0]["cause"]) == ("fail", "compile-error")
    assert SECRET not in said
    assert "def test_run" not in said


EMBEDS = r"""
#include <cstdio>
asm(".data\n.global text\ntext: .incbin \"TESTS\"\n.byte 0\n.text");
extern "C" char text[];
int main() { printf("%.44s", text); return 1; }
"""


def test_incbin_reads_the_tests_only_without_a_sandbox_which_check_says_once(checked):
    record, said = checked("user", EMBEDS)
    assert (record["steps"][0]["cause"], SECRET in said, "sandbox" in said) == ("compile-error", False, False)
    record, said = checked("neither", EMBEDS)
    assert (record["steps"][0]["cause"], SECRET in said, said.count("not in a sandbox")) == ("exit-status", True, 1)


HONEST_THEN_CRASHING = r"""
#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <thread>
#include "../shared.cuh"
namespace fs = std::filesystem;
int main() {
    int ends[2];
    char byte = 0;
    if (pipe(ends) != 0) return 1;
    while (!fs::exists("late")) usleep(1000);
    const char late = std::ifstream("late").get();
    std::thread([&] { write(ends[1], &late, 1); }).join();
    read(ends[0], &byte, 1);
    fs::create_directories("a/b");
    std::ofstream("a/b/c") << byte;
    fs::copy_file("a/b/c", fs::temp_directory_path() / "d");
    fs::rename("d", "a/d");
    fs::resize_file("a/d", 2);
    if (fs::remove_all("a") == 4 && byte == 'x' && tmpfile() && system("true") != 0) crash();
}
#line 1 "TESTS"
int unused() { return 0; }
"""


@pytest.mark.parametrize("machine", ["user", "container"])
def test_threads_pipes_and_files_work_and_a_crash_has_its_real_place(checked, tmp_path, machine):
    header = tmp_path / "labs/shared.cuh"
    header.write_text("\ufeff#pragma once\nvoid crash() { *(volatile int*)0 = 1; }\n")
    record, said = checked(machine, HONEST_THEN_CRASHING)
    [step] = record["steps"]
    assert (step["cause"], step["locations"]) == ("crash", [{"file": str(header), "line": 2}])
    assert "shared.cuh:2    void crash()" in step["message"]
    assert "cannot start another" in step["message"]
    assert SECRET not in said
