"""The arguments of a graded call: scalars, and arrays that the grader places and reads back."""

import struct
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cudalab.emulator import Buffer
from cudalab.execution.memory import Bytes, Place
from cudalab.execution.session import Session

Array = NDArray[Any]


@dataclass
class InOut:
    """An array that the call may change."""

    values: Array
    on: Place = "device"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def dtype(self) -> DTypeLike:
        return self.values.dtype


class In(InOut):
    """An array that the call must leave as it was."""


@dataclass
class Out:
    """An array for the call to fill. It starts as poison, which is NaN for floats."""

    shape: int | tuple[int, ...]
    dtype: DTypeLike
    on: Place = "device"

    @property
    def poison_byte(self) -> int:
        return 0xFF if np.dtype(self.dtype).kind == "f" else 0xCD

    @property
    def size_in_bytes(self) -> int:
        return int(np.prod(self.shape)) * np.dtype(self.dtype).itemsize


def bytes_of(values: ArrayLike) -> Bytes:
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8)


def describe(arguments: Mapping[str, Any]) -> str:
    """The scalars, as in "n = 1000, scale = 0.5"."""

    def spell(value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return str(value).lower()
        return f"{value:g}" if isinstance(value, float | np.floating) else str(value)

    scalars = (bool, int, float, np.bool_, np.number)
    return ", ".join(f"{name} = {spell(value)}" for name, value in arguments.items() if isinstance(value, scalars))


def decode(value: Any) -> Any:
    """A function's result, from the harness's reply."""
    try:
        if isinstance(value, dict):
            return struct.unpack("d", struct.pack("Q", value["real"]))[0]
        return bytes(value) if isinstance(value, list) else value if isinstance(value, int) else None
    except (KeyError, TypeError, ValueError, struct.error):
        return None


class Staged:
    """Arguments whose arrays have a place in a session's memory."""

    def __init__(self, session: Session, arguments: Mapping[str, Any], *, filled: bool = True) -> None:
        self._session = session
        self.arguments = arguments
        self.buffers: dict[str, Buffer] = {}
        for name, array in arguments.items():
            if isinstance(array, InOut | Out):
                size = array.size_in_bytes if isinstance(array, Out) else array.values.nbytes
                self.buffers[name] = session.memory(array.on).allocate(name, size, array.on)
        if filled:
            self.load(arguments)

    def load(self, arguments: Mapping[str, Any]) -> None:
        """Puts other arrays of the same sizes at the same addresses."""
        self.arguments = arguments
        for name, buffer in self.buffers.items():
            array = self.arguments[name]
            if isinstance(array, Out):
                self._session.memory(array.on).poison(buffer, array.poison_byte)
            else:
                self._session.memory(array.on).write(buffer, bytes_of(array.values))

    def encoded(self) -> list[Any]:
        return [
            self.buffers[name].address if name in self.buffers else _encode(value)
            for name, value in self.arguments.items()
        ]

    def read(self, leaving: Collection[str] = ()) -> dict[str, Array]:
        arrays = {}
        for name, buffer in self.buffers.items():
            if name not in leaving:
                array = self.arguments[name]
                arrays[name] = self._session.memory(array.on).read(buffer).view(array.dtype).reshape(array.shape)
        return arrays

    def overrun(self) -> list[str]:
        """The host arrays just past whose end something was written."""
        on_host = (name for name in self.buffers if self.arguments[name].on == "host")
        return [name for name in on_host if self._session.host.was_overrun(self.buffers[name])]

    def free(self) -> None:
        for name, buffer in self.buffers.items():
            self._session.memory(self.arguments[name].on).free(buffer, self.arguments[name].on)


def _encode(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return {"real": struct.unpack("Q", struct.pack("d", value))[0]}
    if isinstance(value, bytes | np.void):
        return list(value if isinstance(value, bytes) else value.tobytes())
    return int(value or 0)
