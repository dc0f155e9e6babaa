"""Tells clangd how to read the labs. The flags name this machine's toolkit, so they stay out of git."""

import os
from pathlib import Path

from cudalab.base.writing import write_whole
from cudalab.toolchain import find_nvcc
from cudalab.workspace.layout import STATE, state_folder

FLAGS_FILE = Path(STATE, "editor", "compile_flags.txt")  # the workspace's .clangd points here

_STUBS = {
    # clang includes these unasked. CUDA 13 dropped the first, and NVIDIA's compiler wheels lack the second.
    "texture_fetch_functions.h": "",
    "curand_mtgp32_kernel.h": "",
    # A clang that cannot tell the toolkit's version turns <<<...>>> into a call of this. An old one lacks the rest.
    "prelude.h": """
extern "C" unsigned cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
template <typename T> __device__ T __reduce_add_sync(unsigned mask, T value);
template <typename T> __device__ T __reduce_min_sync(unsigned mask, T value);
template <typename T> __device__ T __reduce_max_sync(unsigned mask, T value);
""",
}


def set_up_editor(workspace: Path) -> None:
    toolkit = Path(find_nvcc().root)
    state_folder(workspace)
    folder = (workspace / FLAGS_FILE).parent
    folder.mkdir(exist_ok=True)
    for name, text in _STUBS.items():
        write_whole(folder / name, text)
    flags = [
        *("-xcuda", "-std=c++17", "--cuda-host-only", "--cuda-gpu-arch=sm_80", "-nocudalib"),
        *(f"--cuda-path={toolkit}", f"-isystem{toolkit / 'include' / 'cccl'}", "-Wno-unknown-cuda-version"),
        *(f"-I{os.path.relpath(workspace / 'common' / 'include', folder)}", "-idirafter.", "-includeprelude.h"),
        *("-Xclang", "-fcuda-allow-variadic-functions"),
    ]
    write_whole(workspace / FLAGS_FILE, os.fsencode("\n".join(flags) + "\n"))
