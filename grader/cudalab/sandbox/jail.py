"""For root without Landlock: a folder to be the root of confined processes, with nothing in it but what they need.

Public files are linked or copied to the paths that they have outside. Scratch folders lie in the jail, and have one
path on both sides of its wall, because the jail's own path leads to its root from within. Users and groups keep
submissions apart.
"""

import os
import shutil
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path

from cudalab.base import paths
from cudalab.base.caching import fingerprint
from cudalab.base.locks import locked
from cudalab.sandbox.policy import Policy
from cudalab.sandbox.system import System

_MOST_LINKS = 40
_DRIVER_READS = "driver/nvidia/params", "devices", "modules", "sys/vm/mmap_min_addr", "cpuinfo", "meminfo"


@cache
def root() -> Path:
    home = paths.cache_folder()
    folder = (home if paths.suits_builds(home) else paths.private_folder(paths.temporary_folder())) / "jail"
    _make_folder(folder)
    inner = folder / folder.relative_to("/")
    _make_folder(inner.parent)
    with suppress(FileExistsError):
        inner.symlink_to(os.path.relpath("/", folder.parent))
    return folder


def scratch_area() -> Path:
    _make_folder(root() / "scratch", 0o711)
    return root() / "scratch"


def admit(policy: Policy, devices: list[str]) -> None:
    """Puts in the jail what the policy lets a process read, and gives the process its folders."""
    _furnish(policy.system)
    _add_all(*map(str, policy.public), *devices)
    if policy.role == "gpu-program":
        _stand_in_for_proc()
    group = policy.mode.user_of(policy.home)
    for folder in policy.home.relative_to(scratch_area()).parents[:-1]:
        (scratch_area() / folder).chmod(0o711)
    os.chown(policy.home, 0, group)
    policy.home.chmod(0o710)
    if policy.scratch:
        _give(policy.scratch, policy.mode.user_of(policy.scratch), group)
        policy.scratch.chmod(0o750)


def _give(folder: Path, user: int, group: int) -> None:
    os.chown(folder, user, group)
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in folders + files):
            with suppress(FileNotFoundError):  # another stage of the compiler has removed it
                status = os.lstat(path)
                # A file with a second name may be anyone's.
                if status.st_uid == 0 and (stat.S_ISDIR(status.st_mode) or status.st_nlink == 1):
                    os.lchown(path, user, group)


@cache
def _stand_in_for_proc() -> None:
    """Gives a GPU's driver the little that it needs of /proc, which cannot be mounted here."""
    sources = (Path("/proc", name) for name in _DRIVER_READS)
    files = {str(source): source.read_bytes() for source in sources if source.exists()}
    files |= dict.fromkeys(["/proc/self/maps", "/proc/self/cmdline", "/proc/self/status"], b"")
    files["/thread-names.so"] = (paths.native() / "libcudalab-thread-names.so").read_bytes()
    files["/etc/ld.so.preload"] = b"/thread-names.so\n"
    with locked(root().with_suffix(".lock")):
        for name, content in files.items():
            draft = Path(f"{root()}{name}.draft")
            _make_folder(draft.parent)
            draft.write_bytes(content)
            draft.chmod(0o644)
            draft.replace(f"{root()}{name}")


@cache
def _furnish(system: System) -> None:
    # Installing a package changes the loader's cache, or the folder that it goes to.
    key = fingerprint(*(Path(name) for name in system.needed if os.path.exists(name)))
    if not (done := scratch_area() / f"furnished-{key}").exists():
        _add_all(*system.needed)
        done.touch()


@cache
def _add_all(*names: str) -> None:
    with locked(root().with_suffix(".lock")):
        for name in names:
            _add(name)


def _add(name: str) -> None:
    """A file, or a folder with all beneath it. Links to files are followed."""
    if os.path.exists(name):
        _add_real(_add_way_to(name))


def _add_real(path: str) -> None:
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        _make_folder(Path(f"{root()}{path}"))
        for name in os.listdir(path):
            _add_real(os.path.join(path, name))
    elif stat.S_ISLNK(status.st_mode):
        if os.path.isfile(path):
            _add(path)
        else:
            _place(path, status)
    else:
        _place(path, status)


def _add_way_to(name: str, links: int = 0) -> str:
    """Makes each folder and link that the name passes through, and returns the real path."""
    real = "/"
    for part in Path(name).parts[1:]:
        real = os.path.normpath(os.path.join(real, part))
        if os.path.islink(real) and links < _MOST_LINKS:
            _place(real, os.lstat(real))
            real = _add_way_to(os.path.join(os.path.dirname(real), os.readlink(real)), links + 1)
        elif os.path.isdir(real):
            _make_folder(Path(f"{root()}{real}"))
    return real


def _place(path: str, status: os.stat_result) -> None:
    """One entry that is no folder. Other checks may be using the one that it replaces."""
    inner = f"{root()}{path}"
    draft = f"{inner}.draft"
    with suppress(FileNotFoundError):
        old = os.lstat(inner)
        if (old.st_size, old.st_mtime_ns, old.st_rdev) == (status.st_size, status.st_mtime_ns, status.st_rdev):
            return
    with suppress(FileNotFoundError):
        os.unlink(draft)
    if stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(path), draft)
    elif stat.S_ISCHR(status.st_mode):
        try:
            os.mknod(draft, status.st_mode, status.st_rdev)
        except PermissionError:
            return
        os.chmod(draft, 0o666)
    elif not stat.S_ISREG(status.st_mode):
        return
    elif _link(path, draft, status):
        os.replace(draft, inner)
        return
    else:
        shutil.copyfile(path, draft)
        os.chmod(draft, 0o755)
    os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)
    os.replace(draft, inner)


def _link(path: str, draft: str, status: os.stat_result) -> bool:
    """A link shares the file's mode, so strangers must be able to read and run it as its owner can, and not write."""
    if status.st_mode & 0o7 != status.st_mode >> 6 & 0o5:
        return False
    try:
        os.link(path, draft)
    except OSError:
        return False
    return True


def _make_folder(folder: Path, mode: int = 0o755) -> None:
    """Whatever the umask is."""
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(mode)
