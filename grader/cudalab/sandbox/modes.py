"""Which kind of isolation this machine gives, and whether this process insists on one."""

import ctypes
import os
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from cudalab.base.errors import CudalabError
from cudalab.sandbox.calls import filter_file

_LANDLOCK_CREATE_RULESET, _ASK_VERSION = 444, 1
_PR_GET_SECCOMP = 21
_CHOWN, _DAC_OVERRIDE, _FOWNER, _SETGID, _SETUID, _SETPCAP, _SYS_CHROOT = 0, 1, 3, 6, 7, 8, 18
_FEWEST_USERS = 1 << 16

_required = False


@dataclass(frozen=True)
class Mode:
    files: Literal["landlock", "chroot", "none"]  # what guards them
    landlock_version: int = 0
    users: range = range(0)  # ids that nobody has, if we may take them
    why_not: str = ""

    @property
    def name(self) -> str:
        return self.files + "+user" * bool(self.users)

    @property
    def guards_truncation(self) -> bool:
        return self.files == "chroot" or self.landlock_version >= 3

    def user_of(self, folder: Path) -> int:
        """Folders that exist at one time get different ids, with nothing to hand out or give back."""
        return self.users[folder.stat().st_ino % len(self.users)]


@cache
def machine_mode() -> Mode:
    libc = ctypes.CDLL(None)
    version = max(0, libc.syscall(_LANDLOCK_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_VERSION))
    if version:
        mode = Mode("landlock", version, _spare_users(_DAC_OVERRIDE, _FOWNER, _SETPCAP))
    elif users := _spare_users(_CHOWN, _DAC_OVERRIDE, _FOWNER, _SYS_CHROOT):
        mode = Mode("chroot", users=users)
    else:
        lacking = "root may not use chroot and other users here" if os.geteuid() == 0 else "you are not root"
        return Mode("none", why_not=f"the kernel offers no Landlock (Linux 5.13 and later can), and {lacking}")
    if libc.prctl(_PR_GET_SECCOMP) < 0:
        return Mode("none", why_not="the kernel has no seccomp")
    try:
        filter_file("tool", mode.guards_truncation)
    except OSError as error:
        return Mode("none", why_not=f"{error}. On Debian and Ubuntu: sudo apt install libseccomp2")
    return mode


def insist() -> None:
    global _required
    _required = True


def is_required() -> bool:
    return _required


def go_without(why: str) -> None:
    """Raises CudalabError if isolation is required."""
    if _required:
        raise CudalabError(f"student code cannot be isolated: {why}")
    _say_once(why)


@cache
def _say_once(why: str) -> None:
    print(f"cudalab: the code runs with your own rights, and not in a sandbox: {why}", file=sys.stderr)


def _spare_users(*capabilities: int) -> range:
    """The upper half of the ids that there are, if we have these capabilities and those to change user."""
    held = re.search(r"^CapEff:\s*(\w+)", Path("/proc/self/status").read_text(), re.M)
    if (
        os.geteuid() != 0
        or not held
        or not all(int(held[1], 16) >> bit & 1 for bit in (*capabilities, _SETGID, _SETUID))
    ):
        return range(0)
    end = 1 << 31
    for name in "uid_map", "gid_map":
        if (table := Path("/proc/self", name)).exists():  # a container's ids start at 0 and have no gap
            end = min(end, sum(map(int, table.read_text().split()[2::3])))
    return range(end // 2, end - 3) if end >= _FEWEST_USERS else range(0)  # the last are `nobody`
