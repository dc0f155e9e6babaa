"""With a driver of our own making: `auto` goes on with the emulator and says why, and `gpu` is an error."""

import os
import subprocess
import sys

import pytest

from cudalab.base import paths

DRIVER = """
#include <stdlib.h>
#include <string.h>
static int given(const char* name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }
int cuInit() { return given("INIT", 0); }
int cuDriverGetVersion(int* version) { *version = given("VERSION", 13000); return 0; }
int cuDeviceGetName(char* name) { strcpy(name, "Made-up card"); return 0; }
int cuDeviceTotalMem_v2(long* bytes) { *bytes = 1L << 33; return 0; }
int cuDeviceGetAttribute(int* value, int which) {
    *value = which == 75 ? given("MAJOR", 8) : which == 20 ? given("MODE", 0) : 0;
    return 0;
}
int cuDevicePrimaryCtxRetain() { return given("CONTEXT", 0); }
int cuDevicePrimaryCtxRelease_v2() { return 0; }
int cuCtxSetCurrent() { return 0; }
int cuMemAlloc_v2() { return given("ALLOCATION", 0); }
"""


@pytest.fixture(scope="module")
def with_driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    build = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "libcuda.so.1"]
    subprocess.run(build, input=DRIVER, text=True, check=True)

    def run(script, **state):
        variables = os.environ | {"LD_LIBRARY_PATH": str(folder), **state}
        command = [sys.executable, "-c", script]
        return subprocess.run(command, cwd=paths.PACKAGE.parent, env=variables, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("state", "says"),
    [
        ({"VERSION": "11080"}, "runs CUDA 11 at most"),
        ({"INIT": "803"}, "does not start"),
        ({"CONTEXT": "46"}, "busy or unavailable"),
        ({"ALLOCATION": "2"}, "memory is taken"),
        ({"MODE": "3"}, "exclusive mode"),
        ({"MAJOR": "99"}, "Unsupported gpu architecture"),
    ],
)
def test_it_is_passed_over_or_refused(with_driver, state, says):
    script = "from cudalab.execution.confinement import gpu_for_checks as pick; print(pick('auto')); pick('gpu')"
    done = with_driver(script, **state)
    assert done.stdout == "None\n"
    note, *_, error = done.stderr.splitlines()
    assert "using the emulator" in note and says in note
    assert "CudalabError" in error and says in error


def test_one_that_fills_up_during_a_check_is_noticed(with_driver):
    script = "from cudalab.toolchain.gpu import expect_card_still_works as ask; ask()"
    assert with_driver(script).returncode == 0
    assert "MachineFault: the GPU has stopped working" in with_driver(script, ALLOCATION="2").stderr


@pytest.mark.parametrize(
    ("state", "says"),
    [
        ({}, "Made-up card, compute capability 8.0, 8 GiB"),
        ({"INIT": "803"}, "Restart"),
        ({"INIT": "100", "CUDA_VISIBLE_DEVICES": "-1"}, "unset it"),
        ({"VERSION": "11080"}, "update it"),
        ({"MAJOR": "6"}, "older than compute capability 7.5"),
    ],
)
def test_doctor_tells_the_faults_apart(with_driver, state, says):
    assert says in with_driver("from cudalab.doctor.graphics import examine_gpu; print(*examine_gpu())", **state).stdout
