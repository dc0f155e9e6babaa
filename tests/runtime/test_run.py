"""`cudalab run`, as a user calls it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from cudalab.base import paths
from cudalab.emulator import Location
from cudalab.emulator.causes import result_is_unused
from cudalab.toolchain.nvcc import find_nvcc

HERE = Path(__file__).parent
ECHO = """#include <cstdio>
#include <cstdlib>
__global__ void stride(float* out) {
    __shared__ float tile[32][32];
    tile[threadIdx.x][0] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x * 32] = tile[0][0];
}
int main(int, char** argv) {
    float* out;
    cudaMalloc(&out, 4096);
    stride<<<1, 32>>>(out);
    std::printf("%s %c %d %d\\n", argv[1], std::getchar(), NUMBER, std::fopen("my program.cu", "r") != nullptr);
    cudaFree(out);
    return 7;
}
"""


@pytest.fixture
def run(tmp_path):
    def run(source, *words, backend="emulator", stdin=""):
        command = [sys.executable, paths.ROOT / "grader" / "start.py", "run", source, "--backend", backend]
        command += ["--json", "out.json", *words]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=600)
        return done, json.loads((tmp_path / "out.json").read_text())

    return run


def test_it_is_like_running_by_hand_and_the_profile_explains_lines(run, tmp_path):
    (tmp_path / "my program.cu").write_text(ECHO)
    done, record = run("my program.cu", "-DNUMBER=5", "--profile", "--", "--json", stdin="x")
    assert (done.returncode, done.stdout, record["exit_code"], record["findings"]) == (7, "--json x 5 1\n", 7, [])
    assert record["launches"][0]["counters"]["global_store_sectors"] == 32
    assert re.search(r"my program.cu:7 .*\n +32 sectors a request where 4 would do", done.stderr)
    assert re.search(r"my program.cu:5 .*\n +Bank conflicts make shared memory take 32 passes", done.stderr)


@pytest.mark.gpu
def test_it_runs_on_a_gpu(run, tmp_path):
    (tmp_path / "my program.cu").write_text(ECHO)
    done, record = run("my program.cu", "-DNUMBER=5", "--", "a", backend="gpu", stdin="x")
    assert (done.returncode, done.stdout, record["backend"]) == (7, "a x 5 1\n", "gpu")


def test_a_compile_error_is_nvccs_own(run, tmp_path):
    (tmp_path / "a.cu").write_text("int main() {\n    return missing;\n}\n")
    done, record = run("a.cu")
    assert (done.returncode, record["exit_code"], record["compile_errors"][0]["line"]) == (1, None, 2)
    assert '"missing" is undefined' in done.stderr


def test_per_thread_default_streams_can_race(run, tmp_path):
    (tmp_path / "a.cu").write_text("""#include <thread>
__device__ int total;
__global__ void add() { ++total; }
int main() {
    add<<<1, 1>>>();
    std::thread([] { add<<<1, 1>>>(); }).join();
    cudaDeviceSynchronize();
}""")
    done, record = run("a.cu", "--default-stream", "per-thread")
    assert (done.returncode, record["exit_code"]) == (1, 0)
    assert [found["kind"] for found in record["findings"]] == ["global-race"]


def test_errors_are_those_of_a_gpu(run):
    done, _ = run(HERE / "api_errors.cu")
    assert done.stdout == (HERE / "api_errors.out").read_text()


def test_every_symbol_of_nvidias_runtime_is_there():
    def symbols(folder):
        listing = subprocess.check_output(["nm", "-D", "--defined-only", Path(folder, "libcudart.so.13")], text=True)
        return set(re.findall(r"\w+@@libcudart\.so\.13", listing))

    theirs = symbols(find_nvcc().library_folder)
    assert len(theirs) > 300
    assert theirs - symbols(paths.native()) == set()


@pytest.mark.parametrize(
    ("code", "unused"),
    [
        ("cudaFree(p);", True),
        ("if (f(x)) cudaFree(p); else ::cudaFree(q);", True),
        ("(void)cudaFree(p);", True),
        ("case 1: cudaFree(p);", True),
        ("cudaError_t e = cudaFree(p);  // e", True),
        ("cudaError_t e = cudaFree(p); if (e) return;", False),
        ("if (a) e = cudaFree(p); else e = f(); check(e);", False),
        ("CHECK(cudaFree(p));", False),
        ("return cudaFree(p);", False),
        ("int n = (int)cudaFree(p); print(n);", False),
        ('printf("%d", (int)cudaFree(p));', False),
        ("cudaError_t e{cudaFree(p)};", False),
        ("return a ? cudaSuccess : cudaFree(p);", False),
        ("FREE(p);", False),
    ],
)
def test_the_source_shows_whether_a_result_is_dropped(tmp_path, code, unused):
    source = tmp_path / "a.cu"
    source.write_text(f"\ufeffvoid f() {{\r\n    {code}\r\n}}\r\n")
    assert result_is_unused(source, Location("a.cu", 2), "cudaFree") is unused
