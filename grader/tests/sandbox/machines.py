"""usage: machines.py NAME COMMAND...    Runs the command as on a machine that has less to offer than this one."""

import ctypes
import errno
import os
import struct
import sys

LIBC = ctypes.CDLL(None, use_errno=True)
DOCKERS_CAPABILITIES = 0xA80425FB
PR_SET_SECCOMP, PR_CAPBSET_DROP, PR_SET_NO_NEW_PRIVS = 22, 24, 38


def prctl(*arguments):
    return LIBC.prctl(*map(ctypes.c_ulong, [*arguments, 0, 0, 0, 0][:5]))


def hide_landlock():
    """Its first call fails, as on a kernel that lacks it."""
    load_number, if_equal, answer = 0x20, 0x15, 0x06
    refuse, allow = 0x50000 | errno.ENOSYS, 0x7FFF0000
    steps = [(load_number, 0, 0, 0), (if_equal, 0, 1, 444), (answer, 0, 0, refuse), (answer, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    assert prctl(PR_SET_NO_NEW_PRIVS, 1) == prctl(PR_SET_SECCOMP, 2, ctypes.addressof(program)) == 0


def keep_capabilities(kept):
    """With none, root is an ordinary user who still owns this checkout and this Python."""
    for bit in range(64):
        if not kept >> bit & 1:
            prctl(PR_CAPBSET_DROP, bit)


if __name__ == "__main__":
    name, *command = sys.argv[1:]
    keep_capabilities(DOCKERS_CAPABILITIES if name in ("docker", "container") else 0)
    if name in ("container", "neither"):
        hide_landlock()
    os.execv(command[0], command)
