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
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from cudalab import paths
from cudalab.sandbox.policy import System

# They choose nvcc's host compiler.
NVCC_VARIABLES = ("NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
_TOOLS = ("gcc", "g++", "as", "ld", "nm", "addr2line", "sh")
_LOADER_FILES = ("/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d")
_DRIVER_TREES = ("/usr/lib/wsl",)


@cache
def system_for(nvcc: str, toolkit: str) -> System:
    tools = [Path(file) for file in (nvcc, shutil.which("g++"), _LOADER_FILES[0]) if file and os.path.exists(file)]
    settings = [os.environ.get(name) for name in (*NVCC_VARIABLES, "LD_LIBRARY_PATH")]
    key = paths.fingerprint(Path(__file__), *tools, *settings, str(paths.ROOT), str(paths.cache_folder()))
    memo = paths.cache_folder() / f"system-{key}.json"
    if not memo.exists():
        paths.write_whole(memo, json.dumps(asdict(_discover(nvcc, toolkit))))
    return System(**{name: tuple(v) if isinstance(v, list) else v for name, v in json.loads(memo.read_text()).items()})


@cache
def with_driver(system: System) -> System:
    """Adds the GPU's driver, from wherever the loader finds it."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return system
    loaded = re.findall(r"(/.*)/libcuda\.so[.\d]*$", Path("/proc/self/maps").read_text(), re.M)
    named = [folder for folder in _library_path() if os.path.exists(f"{folder}/libcuda.so.1")]
    folders = list(dict.fromkeys([*named, *loaded]))
    files = [
        file for folder in folders for name in ("libcuda*", "libnvidia-*") for file in glob.glob(f"{folder}/{name}")
    ]
    return replace(
        system,
        trees=(*system.trees, *_DRIVER_TREES, *(file for file in files if not _is_within(file, system.shelves))),
        library_path=os.pathsep.join(filter(None, [*named, system.library_path])),
    )


def _discover(nvcc: str, toolkit: str) -> System:
    plan = _output(nvcc, "--dryrun", "--cuda", "empty.cu")
    host = next((shlex.split(row)[0] for row in re.findall(r"^#\$ (.* -E .*)", plan, re.M)), "g++")
    found = [shutil.which(name) for name in (host, *_TOOLS)]
    path = [
        folder for folder in os.get_exec_path() if any(file and Path(file).parent == Path(folder) for file in found)
    ]
    helpers = [_output(host, f"-print-prog-name={name}").strip() for name in ("cc1plus", "as", "ld")]
    programs = [nvcc, "/bin/sh", *filter(None, found), *filter(os.path.isabs, helpers)]
    programs += glob.glob(f"{glob.escape(toolkit)}/nvvm/bin/*")

    libraries = re.findall(r"(/\S+) \(0x", _output("ldd", *programs, *map(str, paths.native().iterdir())))
    linked = [
        _output(host, f"-print-file-name={name}").strip() for name in ("libc.so", "libstdc++.so", "libgcc_s.so.1")
    ]
    libraries += [file for file in linked if os.path.isabs(file)]
    shelves = ["/usr/bin", "/bin", *(os.path.dirname(os.path.realpath(file)) for file in libraries)]
    shelves += [*map(os.path.dirname, libraries), *glob.glob(f"{glob.escape(toolkit)}/lib*/"), f"{toolkit}/bin"]
    shelves += re.findall(r'"-L([^"]+)"', plan)

    headers = _output(host, "-E", "-v", "-xc++", os.devnull).partition("<...> search starts here:")[2]
    trees = [*programs, *_LOADER_FILES, *re.findall(r"^ (/.*)", headers.partition("End of search")[0], re.M)]
    trees += [os.path.dirname(helpers[0]), os.path.dirname(_output(host, "-print-libgcc-file-name").strip())]
    trees += [f"{toolkit}/nvvm", f"{toolkit}/bin/crt", *re.findall(r"^#\$ NVVMIR_LIBRARY_DIR=(.*)", plan, re.M)]
    trees += re.findall(r'"(?:-I|-isystem" ")([^"]+)"', plan)

    shelves, trees = _existing(shelves), _existing(trees)
    library_path = [folder for folder in _library_path() if os.path.realpath(folder) in map(os.path.realpath, shelves)]
    whole = [shelf for shelf in shelves if not _holds_secrets(shelf)]
    # A folder that has secrets beneath it is taken piece by piece.
    trees += [file for shelf in shelves if shelf not in whole for file in _loadable_files(shelf)]
    trees = [piece for tree in trees for piece in _without_secrets(tree)]
    return System(
        trees, whole, os.pathsep.join(dict.fromkeys([*path, "/usr/bin", "/bin"])), os.pathsep.join(library_path)
    )


def _output(*command: str) -> str:
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH", *NVCC_VARIABLES) if name in os.environ}
    done = subprocess.run(command, env=kept, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return os.fsdecode(done.stdout)


def _library_path() -> list[str]:
    return [folder for folder in os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep) if os.path.isabs(folder)]


def _existing(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if os.path.isabs(name) and os.path.exists(name)]


def _is_within(name: str, folders: Iterable[str]) -> bool:
    return any(Path(name).resolve().is_relative_to(os.path.realpath(folder)) for folder in folders)


def _secrets() -> list[str]:
    places = paths.ROOT, paths.PACKAGE, paths.cache_folder(), os.path.expanduser("~"), tempfile.gettempdir()
    return list(map(os.path.realpath, places))


def _holds_secrets(folder: str) -> bool:
    """Python's packages count, since any of them may be a cudalab."""
    has_packages = glob.glob(f"{glob.escape(folder)}/python*/*-packages")
    return bool(has_packages) or any(_is_within(secret, [folder]) for secret in _secrets())


def _without_secrets(tree: str) -> Iterator[str]:
    if not _holds_secrets(tree):
        yield tree
    elif os.path.realpath(tree) not in _secrets():
        for name in os.listdir(tree):
            if not name.startswith("python"):
                yield from _without_secrets(os.path.join(tree, name))


def _loadable_files(folder: str) -> list[str]:
    return [
        entry.path for entry in os.scandir(folder) if re.search(r"\.(so[.\d]*|a|o)$", entry.name) and entry.is_file()
    ]
