"""`cudalab check`, as users call it. The labs' own mistakes cover wrong answers: see test_course.py."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cudalab.base.paths import ROOT
from cudalab.curriculum.labs import find_lab

LAB = find_lab("vector-add")
STEPS = ["kernel", "launch", "timing", "validation", "report", "speed"]


def with_region(source, name, body):
    changed, count = re.subn(rf"// BEGIN {name}.*?// END {name}[^\n]*", lambda _: body, source, flags=re.S)
    assert count == 1
    return changed


def line_of(text, source):
    return source[: source.index(text)].count("\n") + 1


def test_a_finding_has_its_line_and_the_same_seed_gives_the_same_record(check, reference):
    source = reference.replace("if (i < n) c[i]", "if (i <= n) c[i]")
    first = check(source, "--seed", 7)
    summary = [first.record[key] for key in ("lab", "backend", "seed", "status", "score", "max_score")]
    assert summary == ["vector-add", "emulator", 7, "fail", 55, 100]
    assert (first.status, first.having("fail"), first.having("skipped")) == (1, ["kernel"], ["speed"])
    finding = first.record["findings"][0]
    assert (finding["kind"], finding["locations"][0]["line"]) == ("out-of-bounds", line_of("if (i <= n)", source))
    assert f"vector_add.cu:{line_of('if (i <= n)', source)}" in first.stdout
    assert "\x1b" not in first.stdout

    one_core = {min(os.sched_getaffinity(0))}
    assert (
        check(source, "--seed", 7, "--fresh", preexec_fn=lambda: os.sched_setaffinity(0, one_core)).record
        == first.record
    )


def test_a_file_as_windows_saves_it_with_its_own_header_and_an_awkward_name(check, reference, tmp_path):
    (tmp_path / "mine.h").write_text("#define THREADS 128\n")
    source = '\ufeff#include "mine.h"  // größe\n' + reference.replace("= 256", "= THREADS").rstrip()
    result = check(source.replace("\n", "\r\n"), name="vector add, é $HOME (1).cu")
    assert (result.status, result.record["score"], result.having("pass")) == (0, 100, STEPS)
    assert result["speed"]["measurement"]["method"] == "modelled"


def test_a_compile_error_is_nvccs_message_at_the_students_line(check, reference):
    source = reference.replace("blockIdx.x * blockDim.x", "blockIndex.x * blockDim.x")
    result = check(source)
    assert (result.status, result.record["score"], result.having("fail")) == (1, 0, STEPS)
    assert f"vector_add.cu:{line_of('blockIndex', source)}" in result["kernel"]["message"]
    assert result.stdout.count('identifier "blockIndex" is undefined') == 1


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("int x = 2 \u2212 1;", "U+2212 (minus sign)"),
        ("void f() {\n", "closing brace"),
        ("struct Last {}", 'expected a ";"'),
        ("PK\3\4\0\0\1", "is not text"),
        (f'#include "{LAB.reference}"', "from the solutions"),
        ('extern "C" cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }', "defines cudaEvent"),
        ("__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[p[1]]; }", "too much shared"),
        (" " * (2 << 20), "larger than 1 MiB"),
    ],
    ids=[
        "pasted",
        "open brace",
        "unfinished",
        "binary",
        "includes the solution",
        "patches the runtime",
        "ptxas",
        "huge",
    ],
)
def test_a_file_that_cannot_be_built_fails_and_says_why(check, source, says):
    result = check(source)
    assert (result.status, result.record["score"]) == (1, 0)
    assert says in result["kernel"]["message"]


def test_an_empty_file_misses_every_function(check):
    result = check("")
    assert (result.status, result.record["score"]) == (1, 0)
    assert {result[step]["cause"] for step in ("kernel", "launch", "validation", "report")} == {"missing-function"}


def test_a_missing_function_costs_only_its_own_step(check, reference):
    declared_only = re.sub(r"(bool validate\(.*?\)) \{.*?\n\}", r"\1;", reference, count=1, flags=re.S)
    result = check(declared_only.replace("report(", "tell("))
    assert result.having("pass") == ["kernel", "launch", "timing", "speed"]
    assert result["validation"]["cause"] == result["report"]["cause"] == "missing-function"


def test_a_missing_return_fails_on_any_compiler_and_common_names_are_the_students(check, reference):
    source = reference.replace("    return true;\n", "") + "int gridOf, blockOf;\n#define Shape 1\n#define Export\n"
    result = check(source)
    assert result.having("pass") == ["kernel", "launch", "timing", "report", "speed"]
    assert "must return a value" in result["validation"]["message"]


def test_an_empty_kernel_leaves_the_launch_and_the_timer_their_points(check, reference):
    assert check(with_region(reference, "kernel", "")).having("pass") == ["launch", "timing", "validation", "report"]


@pytest.mark.parametrize("body", ["", "__builtin_trap();"])
def test_a_launch_that_launches_nothing_leaves_the_timer_its_points(check, reference, body):
    assert check(with_region(reference, "launch", body)).having("pass") == ["kernel", "timing", "validation", "report"]


def test_exiting_before_main_scores_nothing(check, reference):
    result = check(reference + "static const int early = (exit(0), 0);")
    assert (result.status, result.record["score"], result["kernel"]["cause"]) == (1, 0, "early-exit")


def test_a_forged_reply_does_not_pass_for_work(check, reference):
    forgery = r'dprintf(atoi(getenv("CUDALAB_HARNESS_FD")), "junk\n[1]\n{\"value\": {}, \"stack\": 3}\n{}\n");'
    source = with_region(reference, "launch", forgery)
    for step, excuse in ("validation", "exports.cu has no validate"), ("report", "cudaErrorNoDevice"):
        refusal = rf'dprintf(atoi(getenv("CUDALAB_HARNESS_FD")), "{{\"error\": \"{excuse}\"}}\n"); return 0;'
        source = with_region(source, step, refusal)
    result = check(source)
    assert (result.status, result["kernel"]["status"]) == (1, "pass")
    assert result.having("fail") == ["launch", "validation", "report"]


def test_sleeping_forever_and_terminal_escapes_are_contained(check, reference):
    source = with_region("#include <unistd.h>\n" + reference, "validation", "for (;;) usleep(1000);")
    result = check(with_region(source, "report", r'puts("\033]0;gotcha\007"); return 0;'))
    assert result.having("fail") == ["validation", "report"]
    assert result["validation"]["cause"] == "timeout"
    assert "gotcha" in result.stdout
    assert "\x1b" not in result.stdout


def test_an_interrupt_leaves_no_process_and_no_file(command, reference, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    hang = 'FILE* f = fopen("pid", "w"); fprintf(f, "%d", getpid()); fclose(f); for (;;) pause();'
    (tmp_path / "vector_add.cu").write_text(with_region("#include <unistd.h>\n" + reference, "validation", hang))
    words = [*command, "check", "vector-add", "--backend", "emulator"]
    with subprocess.Popen(words, cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)}) as grader:
        while grader.poll() is None and not (pid := "".join(map(Path.read_text, scratch.glob("*/*/run-*/pid")))):
            time.sleep(0.05)
        grader.send_signal(signal.SIGTERM)
    assert grader.returncode == 130
    assert not Path("/proc", pid).exists()
    assert not list(scratch.iterdir())


def test_a_fault_in_the_labs_tests_is_an_error_with_no_score(check, reference, tmp_path):
    lab = shutil.copytree(LAB.folder, tmp_path / "labs" / LAB.folder.name)
    (lab / LAB.tests.name).write_text("def test_kernel(student):\n    1 / 0\n")
    result = check(reference, lab=lab)
    assert (result.status, result.record["status"], result.record["score"]) == (2, "error", None)
    assert "ZeroDivisionError" in result["kernel"]["message"]
    assert "ran no test" in result["launch"]["message"]


def test_plain_pytest_takes_the_same_path(reference, tmp_path):
    (tmp_path / "mine.cu").write_text(with_region(reference, "report", "return 0;"))
    options = ["-q", "-pno:cacheprovider", "--cudalab-backend=emulator", f"--cudalab-file={tmp_path / 'mine.cu'}"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", LAB.folder, *options], cwd=ROOT, capture_output=True, text=True
    )
    assert re.search(r"^1 failed, \d+ passed", done.stdout, re.M), done.stdout
    assert "wrong verdict" in done.stdout


def test_list_and_solution(cudalab, reference, tmp_path):
    assert "vector-add" in cudalab("list", "--json", "labs.json").stdout
    entry = {"id": "vector-add", "title": LAB.title, "file": "vector_add.cu"}
    assert entry in json.loads((tmp_path / "labs.json").read_text())
    assert cudalab("solution", "vector-add").stdout == reference


def test_the_lab_runs_as_a_program(cudalab):
    done = cudalab("run", "vector-add", "--solution", "--backend", "emulator", "--", 1000)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Results are VALID")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["check", "vector-sum"], "vector-add"),
        (["check", "vector-add", "nowhere.cu"], "nowhere.cu"),
        (["check", "vector-add", "--seed", "-1"], "--seed"),
        (["check", "vector-add", "--solution", "--backend", "gpu"], "GPU"),
        (["run", "nowhere.cu"], "nowhere.cu"),
    ],
)
def test_bad_usage_exits_with_2(cudalab, words, says):
    done = cudalab(*words, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.gpu
def test_speed_is_measured_on_a_gpu(check, reference):
    result = check(reference, backend="gpu")
    measurement = result["speed"]["measurement"]
    assert (result.status, result.record["backend"], measurement["method"]) == (0, "gpu", "measured")
    assert len(measurement["samples"]) >= 3
