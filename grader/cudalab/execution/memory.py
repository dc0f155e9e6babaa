"""The places where a graded call's arrays live. Each is filled and read back by the grader."""

import ctypes
import hashlib
import mmap
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from cudalab.emulator import Buffer, Device

Bytes = NDArray[np.uint8]
Place = Literal["device", "managed", "pinned", "host"]
Ask = Callable[..., dict[str, Any]]

_ALIGNMENT = 256  # cudaMalloc's
_WINDOW_BYTES = 16 << 20


class Memory(Protocol):
    def allocate(self, name: str, size: int, place: Place) -> Buffer: ...
    def write(self, buffer: Buffer, data: Bytes) -> None: ...
    def poison(self, buffer: Buffer, byte: int) -> None: ...
    def read(self, buffer: Buffer) -> Bytes: ...
    def free(self, buffer: Buffer, place: Place) -> None: ...


@dataclass
class EmulatedMemory:
    """Nothing here passes through the student's process."""

    device: Device

    def allocate(self, name: str, size: int, place: Place) -> Buffer:
        assert place != "host"
        return self.device.allocate(name, size, place)

    def write(self, buffer: Buffer, data: Bytes) -> None:
        self.device.write(buffer, data.data)

    def poison(self, buffer: Buffer, byte: int) -> None:
        self.device.write(buffer, bytes([byte]) * buffer.size, defined=False)

    def read(self, buffer: Buffer) -> Bytes:
        return np.frombuffer(self.device.read(buffer), np.uint8)

    def free(self, buffer: Buffer, place: Place) -> None:
        self.device.free(buffer)


def _memory_file() -> int:
    """Through libc, since conda's Python has no os.memfd_create."""
    close_on_exec = 1
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"cudalab", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class HostMemory:
    """Pages of a file that the student's process maps. An array ends as near to a fenced page as its alignment lets it.

    We never map the file ourselves, so nothing that the process does to it can fault here.
    """

    def __init__(self, ask: Ask) -> None:
        self.descriptor = _memory_file()
        self._ask = ask
        self._size = 0
        self._offsets: dict[Buffer, int] = {}
        self._margins: dict[Buffer, bytes] = {}

    def allocate(self, name: str, size: int, place: Place) -> Buffer:
        padded = -(-size // _ALIGNMENT) * _ALIGNMENT
        mapped = max(1, -(-padded // mmap.PAGESIZE)) * mmap.PAGESIZE
        offset, self._size = self._size, self._size + mapped
        os.ftruncate(self.descriptor, self._size)
        start = mapped - padded
        buffer = Buffer(name, int(self._ask("map", offset=offset, bytes=mapped)["address"]) + start, size)
        self._offsets[buffer] = offset + start
        self._margins[buffer] = hashlib.shake_128(name.encode()).digest(padded - size)
        os.pwrite(self.descriptor, self._margins[buffer], offset + start + size)
        return buffer

    def write(self, buffer: Buffer, data: Bytes) -> None:
        os.pwrite(self.descriptor, data.data, self._offsets[buffer])

    def poison(self, buffer: Buffer, byte: int) -> None:
        self.write(buffer, np.full(buffer.size, byte, np.uint8))

    def read(self, buffer: Buffer) -> Bytes:
        return self.read_into(buffer, np.zeros(buffer.size, np.uint8))

    def read_into(self, buffer: Buffer, data: Bytes) -> Bytes:
        os.preadv(self.descriptor, [data.data], self._offsets[buffer])
        return data

    def was_overrun(self, buffer: Buffer) -> bool:
        margin = self._margins[buffer]
        return os.pread(self.descriptor, len(margin), self._offsets[buffer] + buffer.size) != margin

    def free(self, buffer: Buffer, place: Place) -> None:
        """The address stays taken, so that a pointer kept from an earlier call never meets new data."""
        del self._margins[buffer], self._offsets[buffer]
        if not self._offsets:
            os.ftruncate(self.descriptor, 0)

    def close(self) -> None:
        os.close(self.descriptor)


class GpuMemory:
    """The harness copies through a window of host memory."""

    def __init__(self, ask: Ask, host: HostMemory) -> None:
        self._ask = ask
        self._host = host
        self._window = host.allocate("window", _WINDOW_BYTES, "host")

    def allocate(self, name: str, size: int, place: Place) -> Buffer:
        return Buffer(name, int(self._ask("allocate", kind=place, bytes=max(size, 1))["address"]), size)

    def write(self, buffer: Buffer, data: Bytes) -> None:
        for start in range(0, data.size, _WINDOW_BYTES):
            piece = data[start : start + _WINDOW_BYTES]
            self._host.write(self._window, piece)
            self._ask("copy", to=buffer.address + start, source=self._window.address, bytes=piece.size)

    def poison(self, buffer: Buffer, byte: int) -> None:
        self._ask("fill", address=buffer.address, byte=byte, bytes=buffer.size)

    def read(self, buffer: Buffer) -> Bytes:
        data = np.zeros(buffer.size, np.uint8)
        for start in range(0, data.size, _WINDOW_BYTES):
            piece = data[start : start + _WINDOW_BYTES]
            self._ask("copy", to=self._window.address, source=buffer.address + start, bytes=piece.size)
            self._host.read_into(self._window, piece)
        return data

    def free(self, buffer: Buffer, place: Place) -> None:
        self._ask("free", address=buffer.address, kind=place)
