"""Prints the path of a Python that can run this checkout, after making .venv if need be.

usage: bootstrap.py [GROUP...], where each GROUP is one of pyproject.toml's dependency groups.
It runs before anything is installed, so it uses the standard library alone.
"""

import fcntl
import importlib.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
READY = VENV / "ready"  # lists what is installed
OLDEST_PYTHON = (3, 10)


def requirements(key: str) -> set[str]:
    """One of pyproject.toml's lists. Python 3.10 has no TOML parser."""
    listing = re.search(rf"^{key} = \[(.*?)\]$", (ROOT / "pyproject.toml").read_text(), re.M | re.S)
    return set(re.findall(r'"([^"]+)"', listing[1] if listing else ""))


def this_python_will_do() -> bool:
    """A machine that has everything needs no network."""
    toml = "tomllib" if sys.version_info >= (3, 11) else "tomli"
    modules = ["click", "jinja2", "numpy", "pygments", "pytest", "nlohmann_json", toml]
    return all(map(importlib.util.find_spec, modules)) and all(map(shutil.which, ["cmake", "ninja", "nvcc"]))


def make_venv() -> None:
    import urllib.request  # slow to load, and a machine that needs no .venv runs this file for every command
    import venv

    has_pip = importlib.util.find_spec("ensurepip") is not None
    venv.create(VENV, clear=True, symlinks=True, with_pip=has_pip)
    if not has_pip:  # Debian and Ubuntu keep ensurepip in a package that only root can add
        pip, _ = urllib.request.urlretrieve("https://bootstrap.pypa.io/pip/pip.pyz")
        subprocess.run([PYTHON, pip, "install", "--quiet", "pip"], check=True, stdout=sys.stderr)


def install(wanted: set[str]) -> None:
    usable = READY.exists() and PYTHON.exists()
    installed = set(READY.read_text().splitlines()) if usable else set()
    if not wanted <= installed:
        print(f"cudalab: installing Python packages into {VENV}", file=sys.stderr)
        if not usable:
            make_venv()
        command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *sorted(wanted)]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=sys.stderr, cwd=VENV)
    READY.write_text("\n".join(sorted(installed | wanted)))


def main(groups: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"cudalab: needs Python 3.10 or later, and python3 is {sys.version.split()[0]}")
    if not groups and not READY.exists() and this_python_will_do():
        print(sys.executable)
        return
    try:
        with open(__file__) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            install(set().union(*map(requirements, ["requires", "dependencies", "native", *groups])))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cudalab: could not set up {VENV}. The first run needs a network and a writable checkout.\n{error}")
    print(PYTHON)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
