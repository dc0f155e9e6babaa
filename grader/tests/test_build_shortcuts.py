"""What makes a build faster than nvcc's must change nothing else."""

import re
import subprocess

import pytest

from cudalab import paths
from cudalab.toolchain.diagnostics import CompileError
from cudalab.toolchain.precompiled import PrecompiledHeaders
from cudalab.toolchain.trimming import trim

OPENING = '# 1 "a.cu"\n# 5 "/lib/cuda_runtime.h"\ninline int shared() { return %d; }\n'
LONG_HEADER = '# 7 "/lib/vector"\n' + "".join(f"int padding{number}();\n" for number in range(4000))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "cache_folder", lambda: tmp_path)
    return tmp_path / "headers"


@pytest.fixture
def status(tmp_path, cache):
    """Of the program that is built with a precompiled header, or None if the work was left to the plain command."""

    def run(command):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            raise CompileError(done.stdout)
        return done.stdout

    def build(opening, body="return shared();", *flags):
        source, program = tmp_path / "a.cpp", tmp_path / "a"
        source.write_text(f'{opening}# 1 "a.cu"\nint secret;\nint main() {{ {body} }}\n')
        command = ["gcc", *flags, "-x", "c++", str(source), "-o", str(program)]
        if PrecompiledHeaders(command, run, lambda file: file.startswith(b"/lib/")).compile():
            return subprocess.call([program])
        return None

    return build


def test_a_header_is_precompiled_once_it_recurs_and_serves_only_the_same_text_and_flags(status, cache):
    assert [status(OPENING % 1), status(OPENING % 1), status(OPENING % 1, "return shared() + 2;")] == [None, 1, 3]
    [entry] = cache.iterdir()
    assert b"secret" not in entry.read_bytes()
    assert status(OPENING % 2) is None
    assert status(OPENING % 1, "return shared();", "-O1") is None


def test_a_new_list_of_includes_falls_back_on_the_shared_opening(status, cache):
    status(OPENING % 1), status(OPENING % 1)
    assert status(OPENING % 1 + LONG_HEADER) == 1
    assert sum(not entry.suffix for entry in cache.iterdir()) == 1
    assert status(OPENING % 1 + LONG_HEADER) == 1
    assert sum(not entry.suffix for entry in cache.iterdir()) == 2


def test_errors_warnings_and_a_damaged_cache_are_left_to_the_plain_command(status, cache):
    status(OPENING % 1), status(OPENING % 1)
    assert status(OPENING % 1, "return undeclared;") is None
    assert status(OPENING % 1, "return 1 / 0;") is None
    [entry] = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:1000])
    assert status(OPENING % 1) is None


def preprocess(tmp_path, source):
    file = tmp_path / "a.ii"
    subprocess.run(["g++", "-std=gnu++17", "-E", "-xc++", "-", "-o", file], input=source.encode(), check=True)
    return file


def test_trimmed_text_keeps_what_the_special_functions_include_and_every_line_number(tmp_path):
    file = preprocess(tmp_path, "#include <cmath>\nint a = std::max(1, std::numeric_limits<int>::min());\nint b = c;\n")
    trim(file)
    assert "riemann_zeta(" not in file.read_text()
    errors = subprocess.run(["g++", "-std=gnu++17", "-fsyntax-only", file], capture_output=True, text=True).stderr
    assert re.findall(r"(\S+):\d+: error", errors) == ["<stdin>:3"]


def test_nothing_is_trimmed_from_a_program_that_names_any_special_function(tmp_path):
    file = preprocess(tmp_path, "#include <cmath>\n")
    text = file.read_text()
    own = "".join(re.findall(r'(?s)bits/specfun\.h"[ \d]*\n(.*?)(?=\n# \d)', text))
    names = set(re.findall(r"(?m)^ +([a-z]\w+)\(", own))
    assert {"beta", "cyl_bessel_if"} <= names
    for name in names:
        file.write_text(whole := f"{text}int {name};\n")
        trim(file)
        assert file.read_text() == whole, name
