"""Finds an nvcc that will serve: the one on PATH, or else NVIDIA's wheels, which need no root."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from cudalab.base.errors import CudalabError
from cudalab.base.health import expect_no_shortage
from cudalab.base.locks import locked
from cudalab.base.memo import remembered
from cudalab.base.paths import cache_folder, temporary_folder
from cudalab.toolchain.diagnostics import expect_tool_not_killed

# The emulator's libcudart has the ABI of this major version.
CUDA_MAJOR = 13
_WHEELS = f"cuda-toolkit[nvcc,nvvm,crt,cudart,cccl]=={CUDA_MAJOR}.*"


@dataclass(frozen=True)
class Nvcc:
    path: str
    version: str  # "13.0.88"
    root: str  # of its toolkit
    library_folder: str  # holds NVIDIA's libcudart

    @property
    def major(self) -> int:
        return int(self.version.split(".")[0])


class _UnusableError(Exception):
    pass


@cache
def find_nvcc(oldest: int = CUDA_MAJOR, newest: int = CUDA_MAJOR) -> Nvcc:
    """An nvcc whose major version is in this range."""
    if not shutil.which("g++"):
        raise CudalabError("g++ is missing. On Debian and Ubuntu: sudo apt install g++")
    if on_path := shutil.which("nvcc"):
        try:
            if oldest <= (found := _inspect(Path(on_path))).major <= newest:
                return found
        except _UnusableError:
            pass
    if not oldest <= CUDA_MAJOR <= newest:
        raise CudalabError(f"the driver runs CUDA {newest} at most: update it, or put an nvcc {newest} on PATH")
    try:
        return _inspect(_install_wheels())
    except _UnusableError as error:
        raise CudalabError(f"nvcc cannot compile an empty file on this machine:\n{error}") from None


def _inspect(nvcc: Path) -> Nvcc:
    """Tries the compiler out, once for each pair of nvcc and g++."""
    key = ["nvcc", nvcc, Path(shutil.which("g++") or ""), os.path.realpath(nvcc), os.environ.get("NVCC_CCBIN")]
    known = Nvcc(**json.loads(remembered(key, lambda: json.dumps(asdict(_try_out(nvcc))).encode())))
    return known if Path(known.root).is_dir() else _try_out(nvcc)


def _try_out(nvcc: Path) -> Nvcc:
    with tempfile.TemporaryDirectory(dir=temporary_folder()) as folder:
        Path(folder, "empty.cu").touch()
        try:
            done = subprocess.run(
                [nvcc, "--verbose", "--ptx", "empty.cu"],
                cwd=folder,
                env=os.environ | {"TMPDIR": folder},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except OSError as error:
            raise _UnusableError(error) from None
    version = re.findall(r"-D__CUDACC_VER_(?:MAJOR|MINOR|BUILD)__=(\d+)", done.stderr)[:3]
    here = re.search(r"^#\$ _HERE_=(.*)", done.stderr, re.M)
    if done.returncode or not version or not here:
        expect_tool_not_killed("nvcc", done.returncode, done.stderr)
        expect_no_shortage(temporary_folder())
        raise _UnusableError(re.sub(r"(?m)^#\$.*\n", "", done.stderr)[-2000:])
    root = Path(here[1]).resolve().parent
    libraries = next((file.parent for file in sorted(root.glob("lib*/libcudart.so*"))), root)
    return Nvcc(str(nvcc), ".".join(version), str(root), str(libraries))


def _install_wheels() -> Path:
    folder = cache_folder() / f"cuda-{CUDA_MAJOR}"
    toolkit = Path("nvidia", f"cu{CUDA_MAJOR}")
    with locked(cache_folder() / "cuda.lock"):
        if not folder.exists():
            print(f"cudalab: no nvcc {CUDA_MAJOR} on PATH, so fetching NVIDIA's into {folder}", file=sys.stderr)
            draft = folder.with_suffix(".partial")
            shutil.rmtree(draft, ignore_errors=True)
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            done = subprocess.run(
                [*pip, "--target", str(draft), _WHEELS],
                cwd=cache_folder(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            if done.returncode:
                raise CudalabError(f"could not fetch nvcc. Is there a network?\n{done.stderr[-2000:]}")
            # The wheels leave out the links that the linker and CMake look for.
            for link, target in {"lib/libcudart.so": f"libcudart.so.{CUDA_MAJOR}", "lib64": "lib"}.items():
                if not (draft / toolkit / link).exists():
                    (draft / toolkit / link).symlink_to(target)
            draft.rename(folder)
    return folder / toolkit / "bin" / "nvcc"
