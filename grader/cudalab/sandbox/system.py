"""Finds the files that the toolchain needs, by asking it, so that it may be installed anywhere."""

import ctypes
import glob
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from cudalab.base import paths
from cudalab.base.errors import MachineFault
from cudalab.base.memo import remembered

NVCC_VARIABLES = ("NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")  # they choose its host compiler
_HOST_TOOLS = ("gcc", "g++", "as", "ld", "nm", "addr2line", "bash")
_CUDA_TOOLS = ("nvcc", "nvcc.profile", "cicc", "cudafe++", "ptxas", "fatbinary", "nvlink", "crt")
_LINKED = ("c", "c_nonshared", "m", "mvec", "dl", "rt", "pthread", "gcc_s", "stdc++", "gomp", "cudart", "cudadevrt")
_LOADER_CACHE = "/etc/ld.so.cache"


@dataclass(frozen=True)
class System:
    """The part of the machine that compiling and running need. It holds no secret."""

    needed: tuple[str, ...] = ()  # files and whole folders, by the names that they are asked for
    granted: tuple[str, ...] = ()  # few real paths that cover those, since each rule costs time at each start
    library_folders: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    library_path: tuple[str, ...] = ()

    def including(self, names: Iterable[str], *, generously: Iterable[str] = ()) -> "System":
        pieces = [piece for name in _existing(names) for piece in _without_secrets(name)]
        roomy = [folder for folder in _existing(generously) if not _holds_secrets(folder)]
        granted: list[str] = []
        for real in sorted({f"{os.path.realpath(name)}/" for name in (*self.granted, *pieces, *roomy)}):
            if not granted or not real.startswith(f"{granted[-1]}/"):
                granted.append(real[:-1])
        return replace(self, needed=tuple(dict.fromkeys([*self.needed, *pieces])), granted=tuple(granted))


@cache
def system_for(nvcc: str, toolkit: str) -> System:
    tools = map(Path, _existing([nvcc, shutil.which("g++") or "", _LOADER_CACHE]))
    settings = [os.environ.get(name) for name in (*NVCC_VARIABLES, "LD_LIBRARY_PATH")]
    key = [Path(__file__), *tools, *settings, str(paths.ROOT)]
    fact = remembered(key, lambda: json.dumps(asdict(_discover(nvcc, toolkit))).encode())
    return System(**{name: tuple(names) for name, names in json.loads(fact).items()})


@cache
def with_libraries(system: System, *names: str) -> System:
    """Adds what -lNAME links, and what that loads."""
    if not names:
        return system
    files = _matching(system.library_folders, *(f"lib{name}.*" for name in names))
    return system.including([*files, *_loaded_by(files)])


@cache
def with_driver(system: System) -> System:
    """Adds the GPU's driver, from wherever the loader finds it."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return system
    loaded = re.findall(r"(/.*)/libcuda\.so[.\d]*$", Path("/proc/self/maps").read_text(), re.M)
    named = [folder for folder in _library_path() if os.path.exists(f"{folder}/libcuda.so.1")]
    folders = sorted({*named, *loaded})
    files = _matching(
        folders, "libcuda.so*", *(f"libnvidia-{part}.*" for part in ("ptxjitcompiler", "gpucomp", "nvvm"))
    )
    system = system.including([*files, "/usr/lib/wsl"], generously=folders)
    return replace(system, library_path=(*named, *system.library_path))


def _discover(nvcc: str, toolkit: str) -> System:
    plan = _output(nvcc, "--dryrun", "--cuda", "empty.cu")
    host = next((shlex.split(row)[0] for row in re.findall(r"^#\$ (.* -E .*)", plan, re.M)), "g++")

    def ask_host(option: str, *names: str) -> list[str]:
        return _existing(_output(host, f"-print-{option}-name={name}").strip() for name in names)

    # Every one on PATH, since the first may be a wrapper such as ccache.
    path = [folder for folder in _existing(os.get_exec_path()) if _matching([folder], *_HOST_TOOLS, "ptxas")]
    programs = [nvcc, "/bin/sh", "/usr/bin/env", shutil.which(host) or host, *ask_host("prog", "cc1plus", "as", "ld")]
    programs += _matching([*path, f"{toolkit}/bin"], *_HOST_TOOLS, *_CUDA_TOOLS)

    libraries = _loaded_by([*programs, *map(str, paths.native().iterdir())])
    linked = [*libraries, *ask_host("file", "libc.so", "libstdc++.so", "libgcc_s.so.1")]
    folders = [os.path.dirname(name) for file in linked for name in (file, os.path.realpath(file))]
    folders = _existing([*folders, *_matching([toolkit], "lib", "lib64"), *re.findall(r'"-L([^"]+)"', plan)])
    libraries += _matching(folders, "*crt[1in].o", "ld-*.so*", *(f"lib{name}.*" for name in _LINKED))

    listing = _output(host, "-E", "-v", "-xc++", os.devnull).partition("<...> search starts here:")[2]
    headers = re.findall(r"^ (/.*)", listing.partition("End of search")[0], re.M)
    headers += re.findall(r'"(?:-I|-isystem" ")([^"]+)"', plan)
    private = [*map(os.path.dirname, ask_host("prog", "cc1plus") + ask_host("file", "libgcc.a")), f"{toolkit}/nvvm"]
    private += re.findall(r"^#\$ NVVMIR_LIBRARY_DIR=(.*)", plan, re.M)

    real_folders = set(map(os.path.realpath, folders))
    library_path = [folder for folder in _library_path() if os.path.realpath(folder) in real_folders]
    return System(library_folders=tuple(folders), path=tuple(path), library_path=tuple(library_path)).including(
        [*programs, *libraries, *headers, *private, _LOADER_CACHE], generously=[*folders, "/usr/bin", "/bin"]
    )


def _output(*command: str) -> str:
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH", *NVCC_VARIABLES) if name in os.environ}
    kept["TMPDIR"] = str(paths.temporary_folder())
    done = subprocess.run(command, env=kept, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode < 0 or (done.returncode and command[0] != "ldd"):  # half an answer must not be remembered
        said = os.fsdecode(done.stdout).strip()[-300:]
        raise MachineFault(f"{Path(command[0]).name} ended with status {done.returncode}. {said}".strip())
    return os.fsdecode(done.stdout)


def _loaded_by(files: list[str]) -> list[str]:
    return re.findall(r"(/.*) \(0x", _output("ldd", *files))


def _library_path() -> list[str]:
    return _existing(os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))


def _matching(folders: Iterable[str], *patterns: str) -> list[str]:
    return [file for folder in folders for name in patterns for file in glob.glob(f"{glob.escape(folder)}/{name}")]


def _existing(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if os.path.isabs(name) and os.path.exists(name)]


def _secrets() -> list[Path]:
    places: tuple[str | Path, ...] = paths.ROOT, paths.PACKAGE, paths.cache_folder(), os.path.expanduser("~")
    places += (tempfile.gettempdir(), paths.temporary_folder())
    return [Path(place).resolve() for place in places]


def _holds_secrets(name: str) -> bool:
    """Python's packages count, since any of them may be a cudalab."""
    if not os.path.isdir(name):
        return False
    folder = Path(name).resolve()
    return any(folder.glob("python*/*-packages")) or any(secret.is_relative_to(folder) for secret in _secrets())


def _without_secrets(name: str) -> Iterator[str]:
    if not _holds_secrets(name):
        yield name
    elif Path(name).resolve() not in _secrets():
        for child in os.listdir(name):
            if not child.startswith("python"):
                yield from _without_secrets(os.path.join(name, child))
