"""The grader's handle on the emulated device. docs/device-protocol.md describes what passes between them."""

from cudalab.emulator.device import Buffer, Device, DeviceError, Program
from cudalab.emulator.records import Call, Cost, Finding, KernelProfile, Launch, LineProfile, Location, Report

__all__ = [
    "Buffer",
    "Call",
    "Cost",
    "Device",
    "DeviceError",
    "Finding",
    "KernelProfile",
    "Launch",
    "LineProfile",
    "Location",
    "Program",
    "Report",
]
