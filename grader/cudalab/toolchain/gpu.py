"""Asks the driver which card is present."""

import ctypes
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from cudalab.base.errors import CudalabError, MachineFault
from cudalab.base.paths import PACKAGE
from cudalab.toolchain.nvcc import Nvcc, find_nvcc

_OLDEST_CAPABILITY = (7, 5)
_OLDEST_CUDA = 12
_NO_DEVICE = {34, 100}  # CUDA_ERROR_STUB_LIBRARY, CUDA_ERROR_NO_DEVICE
_CAPABILITY_ATTRIBUTES = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR
_COMPUTE_MODE_ATTRIBUTE, _EXCLUSIVE_MODE = 20, 3
_LEAST_FREE_BYTES = 512 << 20
_CONTEXT_FAULTS = {2: "its memory is taken", 46: "it is busy or unavailable", 214: "its memory has an ECC fault"}


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: tuple[int, int]
    memory_bytes: int
    nvcc: Nvcc  # one whose programs this driver runs
    is_exclusive: bool = False  # it serves one process at a time

    @property
    def architecture(self) -> str:
        return "".join(map(str, self.capability))


def select_gpu(backend: str, vet: Callable[[Gpu], None] = lambda _: None) -> Gpu | None:
    """The card to use for a --backend option. None means the emulator. `vet` may turn it down, by CudalabError."""
    if backend == "emulator":
        return None
    try:
        if gpu := _first_gpu():
            vet(gpu)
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
    major, minor, mode = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    driver.cuDeviceGetName(name, len(name), 0)
    driver.cuDeviceTotalMem_v2(ctypes.byref(memory), 0)
    driver.cuDriverGetVersion(ctypes.byref(version))
    for value, attribute in zip((major, minor, mode), (*_CAPABILITY_ATTRIBUTES, _COMPUTE_MODE_ATTRIBUTE), strict=True):
        driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, 0)
    capability = (major.value, minor.value)
    if capability < _OLDEST_CAPABILITY:
        raise CudalabError(f"the {name.value.decode()} is older than compute capability 7.5")
    nvcc = find_nvcc(_OLDEST_CUDA, version.value // 1000)
    if fault := _try_card():
        raise CudalabError(f"the {name.value.decode()} cannot be used: {fault}")
    return Gpu(name.value.decode(), capability, memory.value, nvcc, mode.value == _EXCLUSIVE_MODE)


def expect_card_still_works() -> None:
    """Another job may have filled it since. A new process asks, because the driver does not work in a fork."""
    script = "from cudalab.toolchain.gpu import _try_card; print(_try_card())"
    done = subprocess.run([sys.executable, "-c", script], cwd=PACKAGE.parent, capture_output=True, text=True)
    if done.returncode or done.stdout.strip():
        raise MachineFault(f"the GPU has stopped working: {done.stdout.strip() or 'its driver crashed'}")


def _try_card() -> str:
    """What keeps a program from getting a context and some memory, if anything."""
    driver = ctypes.CDLL("libcuda.so.1")
    if not hasattr(driver, "cuDevicePrimaryCtxRelease_v2"):
        return "its driver's library is incomplete"
    context, address = ctypes.c_void_p(), ctypes.c_uint64()
    status = driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    if not status:
        driver.cuCtxSetCurrent(context)
        status = driver.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(_LEAST_FREE_BYTES))
        driver.cuDevicePrimaryCtxRelease_v2(0)  # and with it the memory
    return f"{_CONTEXT_FAULTS.get(status, 'it does not answer')} (CUDA error {status})" if status else ""
