"""The system calls that a confined process may make, as a seccomp filter that libseccomp compiles.

Any other call fails with ENOSYS, which makes libc fall back from a new call, such as clone3, to one that is listed.
"""

import ctypes
import errno
import fcntl
import mmap
import os
import signal
import socket
import tempfile
import termios
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from cudalab.base.errors import MachineFault
from cudalab.base.health import KILLING_SIGNALS
from cudalab.base.memo import file_of, remembered

# Only a tool may start processes, and only a program on a GPU may talk to its driver.
Role = Literal["tool", "device", "program", "gpu-program"]

OWN_PID = 0x7E57AB1E  # the launcher puts the process's id in its place

# These reach only the process itself, its descriptors, or paths that Landlock or the new root guards.
_HARMLESS = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile copy_file_range close
    close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate fadvise64 readahead creat
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir fchdir rename renameat unlink unlinkat rmdir link linkat
    inotify_init inotify_init1 inotify_add_watch inotify_rm_watch
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd eventfd2
    signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime
    sendto sendmsg recvfrom recvmsg shutdown getsockname getsockopt
    brk munmap mremap mprotect madvise msync mincore mlock munlock membarrier get_mempolicy set_mempolicy mbind
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack restart_syscall
    pause alarm setitimer getitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    getpid gettid getppid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups uname sysinfo getrandom
    execve wait4 waitid exit exit_group
"""
_ALLOW = 0x7FFF0000
_TRAP = 0x00030000  # SIGSYS
_ERRNO = 0x00050000
_MASKED_EQUAL = 7
_OPTIMIZE, _AS_A_TREE = 8, 2
_INT = 0xFFFFFFFF  # the kernel ignores the rest of the register
_POINTER = (1 << 64) - 1
# A program that sends itself one of these crashes instead. So whichever it gets is from outside, and no fault of its.
_OUTSIDE_SIGNALS = (*KILLING_SIGNALS, signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)
_CLONE_THREAD = 0x00010000 | 0x400  # with CLONE_FILES, so that the warden sees every open file
_CLONE_NAMESPACES = 0x7E020000
_FCNTL_SEALS = (1033, 1034)  # F_ADD_SEALS and F_GET_SEALS, which conda's Python lacks
_PRCTL_NAMES = (15, 16)  # PR_SET_NAME, PR_GET_NAME
_DRIVER_IOCTL_TYPES = (0x46, 0x47, 0x00, 0x07)  # NVIDIA's, WSL's, and two of unified memory

Condition = tuple[int, int, int]  # an argument's position, a mask, and what it must leave
Rule = tuple[str, Sequence[Condition]]


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("position", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def filter_file(role: Role, may_truncate: bool) -> Path:
    """Raises OSError if the machine has no libseccomp. Asking at each start keeps the file in the cache."""
    key = [Path(__file__), os.uname().machine, role, may_truncate]
    remembered(key, lambda: _compile(role, may_truncate))
    if not (file := file_of(key)).exists():
        raise MachineFault(f"cannot write to {file.parent}. Make room there, or set CUDALAB_CACHE to another folder.")
    return file


def _one_of(call: str, position: int, *values: int, mask: int = _INT) -> list[Rule]:
    return [(call, [(position, mask, value)]) for value in values]


def _signalling_itself(*numbers: int, mask: int = _INT) -> list[Rule]:
    calls = ("kill", 1), ("tgkill", 2), ("rt_sigqueueinfo", 1)
    return [(call, [(0, _INT, OWN_PID), (position, mask, number)]) for call, position in calls for number in numbers]


def _allowed(role: Role, may_truncate: bool) -> Iterator[Rule]:
    yield from ((call, []) for call in _HARMLESS.split() + ["truncate"] * may_truncate)
    for call, flags in ("open", 1), ("openat", 2):
        # Landlock's first versions let O_TRUNC empty a file that is opened for reading.
        yield from _one_of(call, flags, os.O_WRONLY, os.O_RDWR, mask=os.O_ACCMODE)
        yield from _one_of(call, flags, os.O_RDONLY, mask=os.O_ACCMODE | os.O_TRUNC)
    # No folder may be closed to the warden.
    yield from _one_of("mkdir", 1, 0o700, mask=0o700) + _one_of("mkdirat", 2, 0o700, mask=0o700)
    yield from _one_of("umask", 0, 0, mask=0o700)
    yield from _one_of("renameat2", 4, 0, 1, 2)  # not RENAME_WHITEOUT, which makes a device

    if role == "tool":
        yield from _one_of("kill", 0, OWN_PID) + _one_of("tgkill", 0, OWN_PID)
    else:
        yield from _signalling_itself(*(number for number in range(32) if number not in _OUTSIDE_SIGNALS))
        yield from _signalling_itself(32, mask=32)
    # Nor may it have the kernel send one: so no timer_create, and no limit on CPU time.
    for process in 0, OWN_PID:
        yield "sched_setaffinity", [(0, _INT, process)]
        yield "prlimit64", [(0, _INT, process), (2, _POINTER, 0)]
        yield from (("prlimit64", [(0, _INT, process), (1, bit, bit)]) for bit in (1, 2, 4, 8))  # RLIMIT_CPU is 0
    yield from _one_of("prctl", 0, *_PRCTL_NAMES)
    # Not F_SETOWN, FIOSETOWN or leases, by which the kernel would signal or stall another process.
    descriptors = fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL
    locks = fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW, fcntl.F_OFD_GETLK, fcntl.F_OFD_SETLK, fcntl.F_OFD_SETLKW
    yield from _one_of("fcntl", 1, *descriptors, *locks, *_FCNTL_SEALS)
    yield from _one_of("ioctl", 1, termios.TCGETS, termios.TIOCGWINSZ, termios.FIONREAD, termios.FIONBIO)
    # A datagram socket could send to any address.
    local = [[(0, _INT, socket.AF_UNIX), (1, 0xF, kind)] for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)]
    yield from (("socketpair", conditions) for conditions in local)

    if role == "tool":
        yield from [("fork", []), ("vfork", []), ("clone", [(0, _CLONE_NAMESPACES, 0)])]
    else:
        yield "clone", [(0, _CLONE_NAMESPACES | _CLONE_THREAD, _CLONE_THREAD)]
    if role in ("device", "gpu-program"):
        yield from [("mmap", []), ("memfd_create", [])]
    else:
        # Shared memory stays allocated when it is unmapped, where the warden cannot see it.
        yield from _one_of("mmap", 3, 0, mask=mmap.MAP_SHARED) + _one_of("mmap", 3, 0, mask=mmap.MAP_ANONYMOUS)
    if role == "gpu-program":
        # The driver listens on a socket of its own. With neither connect nor accept, nothing passes through it.
        yield from (("socket", conditions) for conditions in local)
        yield from [("bind", []), ("listen", []), ("setsockopt", [])]
        yield from _one_of("ioctl", 1, *(kind << 8 for kind in _DRIVER_IOCTL_TYPES), mask=0xFF00)


def _answered() -> dict[str, int]:
    """Calls that do nothing, with an errno that their callers can go on from."""
    # Landlock does not guard modes and times. std::filesystem::copy_file gives up if fchmod fails.
    refused = "chmod", "fchmodat", "utimensat", "symlink", "symlinkat", "mknod", "mknodat", "connect"
    return dict.fromkeys(refused, errno.EPERM) | {"fchmod": 0, "fallocate": errno.EOPNOTSUPP}


def _compile(role: Role, may_truncate: bool) -> bytes:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ERRNO | errno.ENOSYS))

    def check(result: int) -> None:
        if result < 0:
            raise OSError(-result, f"libseccomp: {os.strerror(-result)}")

    def add(action: int, call: str, conditions: Sequence[Condition]) -> None:
        fields = [_Comparison(position, _MASKED_EQUAL, mask, value) for position, mask, value in conditions]
        comparisons = (_Comparison * len(fields))(*fields)
        if (number := library.seccomp_syscall_resolve_name(call.encode())) >= 0:  # this architecture has it
            check(library.seccomp_rule_add_array(context, action, number, len(conditions), comparisons))

    try:
        library.seccomp_attr_set(context, _OPTIMIZE, _AS_A_TREE)
        for call, conditions in _allowed(role, may_truncate):
            add(_ALLOW, call, conditions)
        for call, conditions in _signalling_itself(*_OUTSIDE_SIGNALS) if role != "tool" else ():
            add(_TRAP, call, conditions)
        for call, error in _answered().items():
            add(_ERRNO | error, call, [])
        with tempfile.TemporaryFile() as file:
            check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)
