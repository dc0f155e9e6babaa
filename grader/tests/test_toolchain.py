import os
import subprocess
import sys
from contextlib import closing

import pytest

from cudalab.base.paths import ROOT
from cudalab.curriculum.labs import find_lab
from cudalab.execution import confinement
from cudalab.execution.submission import Submission
from cudalab.sandbox import scratch_folder
from cudalab.sandbox.modes import machine_mode
from cudalab.toolchain import BuildRequest, Diagnostic, Gpu, build_program, find_nvcc
from cudalab.toolchain.diagnostics import parse_errors


@pytest.mark.parametrize(
    ("output", "want"),
    [
        ('/a b/x.cu(3): error: expected a ";"\n  int error: x\n', Diagnostic('expected a ";"', "/a b/x.cu", 3)),
        ("/x.cu:1:10: fatal error: y.h: No such file\n", Diagnostic("y.h: No such file", "/x.cu", 1)),
        (
            "/x.cu:2: undefined reference to `f()'\ncollect2: error: ld returned 1 exit status\n",
            Diagnostic("undefined reference to `f()'", "/x.cu", 2),
        ),
        (
            "/x.cu(1): warning #177-D: unused\nptxas error   : too much shared data\n",
            Diagnostic("too much shared data"),
        ),
    ],
)
def test_each_tools_errors_become_data(output, want):
    assert parse_errors(output) == [want]


def test_several_files_share_device_code_and_private_kernels_match_their_twins(tmp_path):
    (tmp_path / "one.h").write_text("__device__ int one();\n")
    (tmp_path / "one.cu").write_text("__device__ int one() { return ONE; }\n")
    (tmp_path / "main.cu").write_text(
        '#include "one.h"\nnamespace { __global__ void k(int* p) { *p = one(); } }\nint main() { k<<<1, 1>>>(0); }\n'
    )
    sources = [tmp_path / "main.cu", tmp_path / "one.cu"]
    build = build_program(BuildRequest(sources, tmp_path / "build", flags=["-DONE=1", "-arch", "sm_50"]))
    assert sorted(file.name for file in build.sources) == ["main.cu", "one.cu", "one.h"]
    [(kernel, registers)] = build.registers.items()
    assert 0 < registers < 256
    assert any(kernel in twin and "debug" in twin for twin in build.debug_twins)


def test_an_nvcc_that_will_not_serve_is_passed_over_for_the_wheels(tmp_path):
    def fake_nvcc(path, major):
        path.parent.mkdir(parents=True)
        versions = f"-D__CUDACC_VER_MAJOR__={major} -D__CUDACC_VER_MINOR__=1 -D__CUDACC_VER_BUILD__=2"
        path.write_text(f"#!/bin/sh\necho '#$ _HERE_={path.parent}\n#$ gcc {versions}' >&2\n")
        path.chmod(0o755)

    fake_nvcc(tmp_path / "old" / "nvcc", 12)
    fake_nvcc(tmp_path / "cache" / "cuda-13" / "nvidia" / "cu13" / "bin" / "nvcc", 13)
    environment = {"PATH": f"{tmp_path / 'old'}:{os.environ['PATH']}", "CUDALAB_CACHE": str(tmp_path / "cache")}
    script = "from cudalab.toolchain import find_nvcc; print(find_nvcc().version, find_nvcc(12, 12).version)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "grader", env=os.environ | environment)
    assert output.split() == [b"13.1.2", b"12.1.2"]


def test_a_check_built_for_a_gpu_loads_nvidias_runtime(monkeypatch):
    monkeypatch.setattr(confinement, "tried_mode", lambda _: machine_mode())  # there is no card to try
    lab, card = find_lab("vector-add"), Gpu("any", (8, 0), 1 << 30, find_nvcc())
    with scratch_folder() as folder, closing(Submission(lab, lab.skeleton, card, folder / "build")) as submission:
        loaded = subprocess.check_output(["ldd", submission.build.executable], env={}, text=True)
    assert f"{card.nvcc.library_folder}/libcudart.so" in loaded
