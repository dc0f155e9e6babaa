"""What a confined process may reach and use."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cudalab.sandbox.calls import Role
from cudalab.sandbox.modes import Mode
from cudalab.sandbox.system import System


@dataclass(frozen=True)
class Limits:
    """0 is no limit. The launcher knows these by name."""

    # The kernel enforces these, on each process.
    cpu_seconds: int = 0
    address_space_bytes: int = 0
    file_bytes: int = 0
    open_files: int = 0
    # The warden enforces these. It looks at threads and disk only where memory has a limit.
    wall_seconds: int = 0
    memory_bytes: int = 0
    threads: int = 0
    disk_bytes: int = 0


LIMITS: dict[Role, Limits] = {
    "tool": Limits(cpu_seconds=60, address_space_bytes=4 << 30, file_bytes=256 << 20, wall_seconds=600, threads=512),
    "device": Limits(memory_bytes=8 << 30),
    "program": Limits(file_bytes=256 << 20, open_files=1024, memory_bytes=2 << 30, threads=512, disk_bytes=512 << 20),
}
LIMITS["gpu-program"] = LIMITS["program"]


@dataclass(frozen=True)
class Policy:
    role: Role
    mode: Mode
    system: System
    home: Path  # the folder of one submission, inside a scratch_folder(). Its processes can be told from others' by it
    scratch: Path | None = None  # inside `home`. The process starts there, and can write nowhere else
    readable: Sequence[Path] = ()  # inside `home`
    public: Sequence[Path] = ()  # files and small folders, from anywhere, that every submission may read

    @property
    def limits(self) -> Limits:
        return LIMITS[self.role]
