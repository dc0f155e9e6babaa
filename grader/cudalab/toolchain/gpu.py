"""Asks the driver which card is present."""

import ctypes
import sys
from dataclasses import dataclass
from functools import cache

from cudalab.errors import CudalabError
from cudalab.toolchain.nvcc import Nvcc, find_nvcc

_OLDEST_CAPABILITY = (7, 5)
_OLDEST_CUDA = 12
_NO_DEVICE = {34, 100}  # CUDA_ERROR_STUB_LIBRARY, CUDA_ERROR_NO_DEVICE
_CAPABILITY_ATTRIBUTES = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: tuple[int, int]
    memory_bytes: int
    nvcc: Nvcc  # one whose programs this driver runs

    @property
    def architecture(self) -> str:
        return "".join(map(str, self.capability))


def select_gpu(backend: str) -> Gpu | None:
    """The card to use for a --backend option. None means the emulator."""
    if backend == "emulator":
        return None
    try:
        gpu = _first_gpu()
    except CudalabError as error:
        if backend == "gpu":
            raise
        print(f"cudalab: using the emulator, because {error}", file=sys.stderr)
        return None
    if gpu is None and backend == "gpu":
        raise CudalabError("this machine has no NVIDIA GPU, or no driver for it. Try --backend emulator.")
    return gpu


@cache
def _first_gpu() -> Gpu | None:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    if (status := driver.cuInit(0)) in _NO_DEVICE:
        return None
    if status:
        raise CudalabError(f"the GPU's driver does not start (CUDA error {status})")

    name, memory, version = ctypes.create_string_buffer(256), ctypes.c_size_t(), ctypes.c_int()
    major, minor = ctypes.c_int(), ctypes.c_int()
    driver.cuDeviceGetName(name, len(name), 0)
    driver.cuDeviceTotalMem_v2(ctypes.byref(memory), 0)
    driver.cuDriverGetVersion(ctypes.byref(version))
    for value, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
        driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, 0)
    capability = (major.value, minor.value)
    if capability < _OLDEST_CAPABILITY:
        raise CudalabError(f"the {name.value.decode()} is older than compute capability 7.5")
    return Gpu(name.value.decode(), capability, memory.value, find_nvcc(_OLDEST_CUDA, version.value // 1000))
