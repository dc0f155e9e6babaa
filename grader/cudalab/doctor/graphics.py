"""Tells apart the ways in which a GPU can be missing or unusable. None of them stops the labs."""

import ctypes
import os
import platform
from collections.abc import Iterator
from pathlib import Path

from cudalab.base.errors import CudalabError
from cudalab.doctor.result import Result
from cudalab.toolchain import select_gpu

_WITHOUT = "Labs run on the emulator, and their speed is modelled."
_NO_DEVICE = 100
# By the CUresult of cuInit.
_DRIVER_FAULTS = {
    34: ("the libcuda that loads is the toolkit's stub", "Take the folder `stubs` out of LD_LIBRARY_PATH."),
    46: ("the card is busy or unavailable", "nvidia-smi shows whether another job holds it."),
    802: ("the system is not ready", "On a machine with NVSwitch, start the service nvidia-fabricmanager."),
    803: ("the driver's library and kernel module differ in version", "Restart: an update of the driver needs that."),
    804: ("this card cannot use the cuda-compat library that loads", "Remove cuda-compat, or update the driver."),
}


def examine_gpu() -> Iterator[Result]:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        yield _without_driver()
        return
    if (status := driver.cuInit(0)) == _NO_DEVICE:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        remedy = "See what nvidia-smi says. On a cluster, ask for a GPU: srun --gpus=1."
        remedy = remedy if visible is None else f'CUDA_VISIBLE_DEVICES is "{visible}": unset it.'
        yield Result("GPU", "note", f"the driver sees no card. {_WITHOUT}", remedy)
        return
    if status:
        fault, remedy = _DRIVER_FAULTS.get(status, ("it does not start", "Restart, and see what nvidia-smi says."))
        yield Result("driver", "note", f"{fault} (CUDA error {status}). {_WITHOUT}", remedy)
        return

    version = ctypes.c_int()
    driver.cuDriverGetVersion(ctypes.byref(version))
    yield Result("driver", "good", f"runs programs up to CUDA {version.value // 1000}.{version.value % 1000 // 10}")
    try:
        gpu = select_gpu("gpu")
    except CudalabError as error:
        yield Result("GPU", "note", f"not used: {error}. {_WITHOUT}")
        return
    assert gpu
    card = f"{gpu.name}, compute capability {gpu.capability[0]}.{gpu.capability[1]}, {gpu.memory_bytes / 2**30:.0f} GiB"
    yield Result("GPU", "good", f"{card}, with nvcc {gpu.nvcc.version}")


def _without_driver() -> Result:
    if "microsoft" in platform.release().lower():
        remedy = "If you have an NVIDIA card, install its driver in Windows, and none inside WSL."
    elif any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv"))):
        remedy = "If the host has an NVIDIA card, start the container with --gpus all."
    elif any(file.read_text().strip() == "0x10de" for file in Path("/sys/bus/pci/devices").glob("*/vendor")):
        remedy = "There is an NVIDIA card. To use it, install its driver. On Ubuntu: sudo ubuntu-drivers install"
    else:
        remedy = ""
    return Result("GPU", "note", f"no NVIDIA driver. {_WITHOUT}", remedy)
