"""doctor, the advice on removed APIs, and the notebook."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from cudalab.base import paths
from cudalab.toolchain import find_nvcc

# Each line, and what its error must recommend.
REMOVED = {
    "texture<float, 1> t;": "cudaCreateTextureObject",
    "surface<void, 2> s;": "cudaCreateSurfaceObject",
    "void a() { cudaThreadSynchronize(); }": "cudaDeviceSynchronize",
    "void b() { cudaThreadExit(); }": "cudaDeviceReset",
    "int c(cudaDeviceProp p) { return p.clockRate; }": "cudaDevAttrClockRate",
    "int d(cudaDeviceProp p) { return p.deviceOverlap; }": "asyncEngineCount",
    "int e(cudaPointerAttributes p) { return p.isManaged; }": "cudaMemoryTypeManaged",
    "void f(float* p) { cudaMemPrefetchAsync(p, 4, 0, 0); }": "cudaMemLocationTypeDevice",
    "void g() { cudaConfigureCall(1, 1); }": "cudaLaunchKernel",
}
# The compiler comes to these only once the host's side is right.
REMOVED_FROM_KERNELS = {
    "__global__ void h(int* p) { *p = __shfl_down(*p, 1); }": "__shfl_down_sync",
    "__global__ void i(int* p) { *p = ceil(*p / 32); }": "Convert before you divide",
    "__global__ void j(int* p) { *p = std::min(*p, 32); }": "with no std::",
}


def test_doctor_runs_a_kernel(workspace):
    said = workspace("doctor", env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    for phrase in find_nvcc().version, "✓ emulator", "✓ editor", "speed is modelled", "ready":
        assert phrase in said


def test_doctor_says_how_to_get_a_missing_compiler(workspace):
    assert "apt install g++" in workspace("doctor", status=1, env=os.environ | {"PATH": "/nowhere"})


@pytest.mark.parametrize("removed", [REMOVED, REMOVED_FROM_KERNELS], ids=["host", "device"])
def test_a_removed_api_comes_with_its_replacement(check, removed):
    result = check("\n".join(removed))
    for line, advice in enumerate(removed.values(), 1):
        assert any(advice in error["replacement"] for error in result.record["compile_errors"] if error["line"] == line)
    assert next(iter(removed.values())) in result.stdout


def test_the_notebooks_cells_do_what_it_says(workspace, faulty):
    pytest.importorskip("IPython")
    notebook = json.loads((paths.ROOT / "notebooks" / "cudalab.ipynb").read_text())
    _install, *cells = ("".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code")
    cells = [cell.replace("%cudalab doctor", "") for cell in cells]
    cells.insert(-1, f"%%cudalab vector-add\n{faulty}")
    script = """
import json, sys
from IPython import InteractiveShell
shell = InteractiveShell.instance()
shell.set_next_input = print
for cell in json.load(sys.stdin):
    shell.run_cell(cell).raise_error()
"""
    shutil.rmtree(workspace.root)
    folder = workspace.root.parent
    variables = os.environ | {"PYTHONPATH": str(paths.PACKAGE.parent), "IPYTHONDIR": str(folder)}
    said = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps(cells), cwd=folder, env=variables, text=True
    )
    line = faulty[: faulty.index("if (i <= n)")].count("\n") + 2
    for phrase in "cell.cu:6", "%%cudalab vector-add\n// Adds", f"vector_add.cu:{line}", "55 / 100", "Hint 2 of":
        assert phrase in said
