"""Finds nvcc and the GPU, and builds CUDA programs for the GPU or for the emulator."""

from cudalab.toolchain.build import Build, BuildRequest, build_program
from cudalab.toolchain.diagnostics import CompileError, Diagnostic
from cudalab.toolchain.gpu import Gpu, select_gpu
from cudalab.toolchain.nvcc import Nvcc, find_nvcc

__all__ = [
    "Build",
    "BuildRequest",
    "CompileError",
    "Diagnostic",
    "Gpu",
    "Nvcc",
    "build_program",
    "find_nvcc",
    "select_gpu",
]
