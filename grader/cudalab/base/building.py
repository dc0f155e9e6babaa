"""Keeps a checkout's native parts up to date with their sources."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from cudalab.base.caching import fingerprint
from cudalab.base.errors import CudalabError
from cudalab.base.interrupts import ending_with_us
from cudalab.base.locks import locked
from cudalab.base.writing import write_whole

_BUILD = Path("build", "checkout")
_NATIVE_ONLY = ["-DBUILD_TESTING=OFF", "-DCUDALAB_BUILD_LABS=OFF"]


def build_native(root: Path) -> Path:
    """Costs a few milliseconds when nothing has changed."""
    folder, sources = root / _BUILD, _sources_fingerprint(root)
    stamp = folder / "sources.stamp"
    if not _is_built(stamp, sources):
        if not os.access(folder if folder.exists() else root, os.W_OK):
            raise CudalabError(f"the emulator must be built, and {root} is read-only. Its owner can: ./cudalab doctor")
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / "lock"):
            if not _is_built(stamp, sources):
                print("cudalab: building the emulator. The first time takes a few minutes.", file=sys.stderr)
                if first_time := not stamp.exists():  # a configuration that was cut short may hold wrong answers
                    (folder / "CMakeCache.txt").unlink(missing_ok=True)
                _build(root, "cudalab_native", _NATIVE_ONLY if first_time else [])
                write_whole(stamp, sources)
    return folder / "native"


def build_all(root: Path, options: list[str]) -> None:
    """In the same folder as the native parts, so that nothing is compiled twice. The options are CMake's."""
    with locked(root / _BUILD / "lock"):
        _build(root, "all", options)


def _is_built(stamp: Path, sources: str) -> bool:
    return stamp.exists() and stamp.read_text() == sources


def _sources_fingerprint(root: Path) -> str:
    files = [root / "CMakeLists.txt"]
    for top in "cmake", "emulator", "grader/harness", "grader/trimmer", "grader/launcher":
        for folder, children, names in os.walk(root / top):
            children[:] = set(children) - {"tests", "__pycache__"}
            files += (Path(folder, name) for name in names if name.endswith((".cpp", ".hpp", ".txt", ".cmake", ".map")))
    return fingerprint(*sorted(files))


def _build(root: Path, target: str, options: list[str]) -> None:
    """Configures first if there are options."""
    if not shutil.which(os.environ.get("CXX", "g++")):
        raise CudalabError("g++ is missing. On Debian and Ubuntu: sudo apt install g++")
    # The virtual environment's cmake and ninja come first.
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands = [["ninja", "-C", str(root / _BUILD), target, f"-j{len(os.sched_getaffinity(0))}"]]
    if options:
        options = [*options, f"-DPython_EXECUTABLE={sys.executable}"]
        commands.insert(
            0, ["cmake", "-S", str(root), "-B", str(root / _BUILD), "-GNinja", "--log-level=WARNING", *options]
        )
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
