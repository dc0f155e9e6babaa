"""Turns a policy into the environment and the orders that the launcher, grader/launcher, carries out."""

import glob
import os
from collections.abc import Mapping
from dataclasses import asdict

from cudalab.sandbox import jail
from cudalab.sandbox.calls import OWN_PID, Role, filter_file
from cudalab.sandbox.policy import Policy
from cudalab.sandbox.system import NVCC_VARIABLES

Orders = list[tuple[str, object]]

_INHERITED: dict[Role, tuple[str, ...]] = {
    "tool": NVCC_VARIABLES,
    "gpu-program": ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"),
}
_READ_DEVICES = ["/dev/zero", "/dev/random", "/dev/urandom"]
_MACHINE_FACTS = ["/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/etc/localtime"]
_DRIVER_FACTS = [
    *("/proc/driver/nvidia", "/proc/devices", "/proc/modules", "/proc/filesystems", "/proc/sys/vm/mmap_min_addr"),
    *("/sys/devices", "/sys/bus/pci", "/sys/module", "/sys/kernel/mm"),
]


def environment_for(policy: Policy, given: Mapping[str, str]) -> dict[str, str]:
    variables = {name: os.environ[name] for name in _INHERITED.get(policy.role, ()) if name in os.environ}
    variables |= {"PATH": os.pathsep.join(policy.system.path), "CCACHE_DISABLE": "1", "CUDA_CACHE_DISABLE": "1"}
    libraries = list(policy.system.library_path)
    if policy.mode.files == "none":  # there is nothing to keep, and the toolchain may need what we left out
        variables |= os.environ if policy.role == "tool" else {}
        libraries = [os.environ.get("LD_LIBRARY_PATH", "")]
    if policy.scratch:
        variables["TMPDIR"] = str(policy.scratch)
    library_path = os.pathsep.join(filter(None, [given.get("LD_LIBRARY_PATH"), *libraries]))
    return {**variables, **given, "LD_LIBRARY_PATH": library_path}


def orders_for(policy: Policy) -> Orders:
    mode = policy.mode
    orders: Orders = [("folder", policy.scratch or "/"), *asdict(policy.limits).items()]
    if policy.scratch:
        orders.append(("scratch", policy.scratch))
    if mode.files == "none":
        return orders
    orders += [("filter", filter_file(policy.role, mode.guards_truncation)), ("own_pid", OWN_PID)]
    if mode.users:
        orders += [("user", mode.user_of(policy.scratch or policy.home)), ("group", mode.user_of(policy.home))]
    devices = [os.devnull]
    if policy.role == "gpu-program":
        devices += [*glob.glob("/dev/nvidia*"), "/dev/dxg"]
    if mode.files == "chroot":
        jail.admit(policy, [*devices, *_READ_DEVICES])
        return [*orders, ("root", jail.root())]

    readable = [*policy.system.granted, *policy.readable, *policy.public]
    writable = devices
    if policy.role != "tool":
        readable += [*_READ_DEVICES, *_MACHINE_FACTS]
    if policy.role == "gpu-program":
        readable += _DRIVER_FACTS
        writable += ["/proc/self/task"]  # the driver does not start unless it can name its threads
    orders.append(("landlock", mode.landlock_version))
    return orders + [("read", path) for path in readable] + [("write", path) for path in writable]
