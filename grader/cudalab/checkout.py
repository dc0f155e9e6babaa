"""Keeps a checkout's native parts up to date with their sources."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from cudalab.errors import CudalabError
from cudalab.interrupts import ending_with_us
from cudalab.locks import locked
from cudalab.paths import ROOT, fingerprint, write_whole

BUILD = ROOT / "build" / "checkout"
_STAMP = BUILD / "sources.stamp"


def build_native() -> Path:
    """Costs a few milliseconds when nothing has changed."""
    sources = _sources_fingerprint()
    if not _is_built(sources):
        if not os.access(BUILD if BUILD.exists() else ROOT, os.W_OK):
            raise CudalabError(f"the emulator must be built, and {ROOT} is read-only. Its owner can: ./cudalab doctor")
        BUILD.mkdir(parents=True, exist_ok=True)
        with locked(BUILD / "lock"):
            if not _is_built(sources):
                print("cudalab: building the emulator. The first time takes a few minutes.", file=sys.stderr)
                if first_time := not _STAMP.exists():  # a configuration that was cut short may hold wrong answers
                    (BUILD / "CMakeCache.txt").unlink(missing_ok=True)
                _build("cudalab_native", ["-DBUILD_TESTING=OFF", "-DCUDALAB_BUILD_LABS=OFF"] if first_time else [])
                write_whole(_STAMP, sources)
    return BUILD / "native"


def build_everything() -> None:
    """Adds the tests, in the same folder, so that nothing is compiled twice."""
    from cudalab.toolchain import find_nvcc

    build_native()
    print("cudalab: building the tests", file=sys.stderr)
    with locked(BUILD / "lock"):
        # One lab shows that CMake can build them. The tests build every lab through the grader.
        labs = ["-DCUDALAB_BUILD_LABS=ON", "-DCUDALAB_LABS=*-vector-add", f"-DCMAKE_CUDA_COMPILER={find_nvcc().path}"]
        _build("all", ["-DBUILD_TESTING=ON", *labs])


def _is_built(sources: str) -> bool:
    return _STAMP.exists() and _STAMP.read_text() == sources


def _sources_fingerprint() -> str:
    files = [ROOT / "CMakeLists.txt"]
    for top in "cmake", "emulator", "grader/harness", "grader/trimmer", "grader/launcher":
        for folder, children, names in os.walk(ROOT / top):
            children[:] = set(children) - {"tests", "__pycache__"}
            files += (Path(folder, name) for name in names if name.endswith((".cpp", ".hpp", ".txt", ".cmake", ".map")))
    return fingerprint(*sorted(files))


def _build(target: str, options: list[str]) -> None:
    """Configures first if there are options."""
    if not shutil.which(os.environ.get("CXX", "g++")):
        raise CudalabError("g++ is missing. On Debian and Ubuntu: sudo apt install g++")
    # The virtual environment's cmake and ninja come first.
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands = [["ninja", "-C", str(BUILD), target, f"-j{len(os.sched_getaffinity(0))}"]]
    if options:
        options = [*options, f"-DPython_EXECUTABLE={sys.executable}"]
        commands.insert(0, ["cmake", "-S", str(ROOT), "-B", str(BUILD), "-GNinja", "--log-level=WARNING", *options])
    for command in commands:
        # A terminal gets ninja's one line of progress.
        output = sys.stderr.fileno() if sys.stderr.isatty() else subprocess.PIPE
        with subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            preexec_fn=ending_with_us(signal.SIGTERM),
        ) as tool:
            try:
                said = tool.communicate()[0] or b""
            finally:
                tool.terminate()  # ninja then stops its compilers, and removes what they half wrote
                tool.wait()
        if tool.returncode:
            raise CudalabError(f"the build failed\n{said[-6000:].decode(errors='replace')}")


if __name__ == "__main__":
    try:
        build_everything()
    except CudalabError as error:
        sys.exit(f"cudalab: {error}")
