import re
import struct

import pytest

from cudalab.testing import WaitsFor

INSUFFICIENT_DRIVER = 35
NO_DEVICE = "No CUDA device found"
# DeviceInfo's numbers, and where cudaDeviceProp keeps them.
LIMITS = {
    "multiprocessors": "multiProcessorCount",
    "blocksPerMultiprocessor": "maxBlocksPerMultiProcessor",
    "threadsPerMultiprocessor": "maxThreadsPerMultiProcessor",
    "threadsPerBlock": "maxThreadsPerBlock",
}


def machine(rng, count):
    """Devices that differ in everything, so that neither a constant nor the wrong device's figure is right."""
    return [
        {
            "name": f"Imaginary GPU {rng.integers(100, 1000)}{'ABCDEFGH'[number]}",
            "multiProcessorCount": int(rng.integers(40, 60)) + 20 * number,
            "maxBlocksPerMultiProcessor": [24, 16, 32][number % 3],
            "maxThreadsPerMultiProcessor": [1536, 1024, 2048][number % 3],
            "maxThreadsPerBlock": [1024, 512, 768][number % 3],
            "totalGlobalMem": int(rng.integers(9 << 30, 16 << 30)) + (number << 33),
            "freeMemory": int(rng.integers(5 << 30, 8 << 30)),
        }
        for number in range(count)
    ]


def fields_of(call, *names):
    """The struct that the call returned, as exports.cu flattens it."""
    *numbers, text = struct.unpack("4q256s", call.value)
    return dict(zip(names, numbers, strict=False)) | {"name": text.partition(b"\0")[0].decode(errors="replace")}


def expect_fields(call, want, cause_of):
    got = fields_of(call, *(field for field in want if field != "name"))
    for field, value in want.items():
        if got[field] != value:
            detail = f"{field} is {got[field]!r}, and should be {value!r}."
            raise call.wrong("wrong result", detail, cause=cause_of(field, got[field]) if got[field] else "unset")


def test_count(emulated, rng):
    for count in 1, int(rng.integers(2, 8)), 0:
        case = {0: "no device", 1: "one device"}.get(count, f"{count} devices")
        expect_count(emulated.using(devices=machine(rng, count), case=case), count)
    no_driver = {"name": "cudaGetDeviceCount", "error": INSUFFICIENT_DRIVER}
    expect_count(emulated.using(fail=no_driver, case="no driver"), 0)


def expect_count(emulated, count):
    call = emulated.using(may_give_up=count == 0).call("countDevices")
    if call.gave_up:
        detail = f"It should return 0.{call.last_words}"
        raise call.wrong("countDevices stopped the program", detail, cause="gave-up")
    if call.value != count:
        raise call.wrong("wrong count", f"It returned {call.value}, and should return {count}.")


def test_properties(emulated, rng):
    devices = machine(rng, 3)
    wanted = [{field: device[source] for field, source in (LIMITS | {"name": "name"}).items()} for device in devices]
    for number in 0, 2, 1:
        call = emulated.using(devices=devices).call("queryDevice", device=number)
        expect_fields(
            call, wanted[number], lambda field, got: "wrong-device" if got == wanted[0][field] else "wrong-field"
        )


def test_memory(emulated, rng):
    devices = machine(rng, 3)
    wanted = [{"freeBytes": device["freeMemory"], "totalBytes": device["totalGlobalMem"]} for device in devices]

    def cause_of(field, got):
        return "wrong-device" if any(got == other[field] for other in wanted) else "wrong-field"

    for number in 0, 2, 1, 0:
        expect_fields(emulated.using(devices=devices).call("queryMemory", device=number), wanted[number], cause_of)


def test_shape(emulated, rng):
    for limits in (108, 32, 2048, 1024), (int(rng.integers(20, 140)), 24, 1536, 1024), (7, 16, 1024, 512):
        multiprocessors, most_blocks, most_threads, largest_block = limits
        for wanted in 256, 32, 1024, 320, 2048, 32 * int(rng.integers(1, 33)):
            threads = min(wanted, largest_block)
            blocks = multiprocessors * min(most_blocks, most_threads // threads)
            call = emulated.call("fillDevice", **dict(zip(LIMITS, limits, strict=True)), wantedThreads=wanted)
            got = fields_of(call, "blocks", "threadsPerBlock")
            if not got["threadsPerBlock"]:
                cause = "unset"
            elif got["threadsPerBlock"] != threads:
                cause = "wrong-block-size"
            elif got["blocks"] != blocks:
                cause = "too-many-blocks" if got["blocks"] > blocks else "too-few-blocks"
            else:
                continue
            detail = f"It returned {got['blocks']} blocks of {got['threadsPerBlock']}, not {blocks} of {threads}."
            raise call.wrong("wrong shape", detail, cause=cause)


def test_report_of_no_device(emulated):
    call = emulated.using(devices=[]).call("report", count=0)
    if NO_DEVICE not in call.output:
        detail = f'It should print "{NO_DEVICE}".{call.last_words or " It printed nothing."}'
        raise call.wrong("no clear message", detail, cause="silent")
    # A shell sees only the low byte of an exit status.
    if not isinstance(call.value, int) or call.value % 256 == 0:
        raise call.wrong("wrong exit status", f"It returned {call.value}.", cause="wrong-status")


@pytest.mark.parametrize("count", [1, 3])
def test_report(emulated, steps, rng, count):
    call = emulated.using(devices=machine(rng, count)).tolerant.call("report", count=count)
    if call.failure:
        faulty = [step for step in ("properties", "memory", "shape") if not steps.passed(step)]
        raise WaitsFor(*faulty) if faulty else call.failure
    listed = [int(number) for number in re.findall(r"^Device (-?\d+):", call.output, re.M)]
    if listed != list(range(count)) or NO_DEVICE in call.output:
        detail = f"It should list devices {list(range(count))}, and listed {listed}.{call.last_words}"
        raise call.wrong("wrong list of devices", detail, cause="wrong-list")
    if call.value != 0:
        raise call.wrong("wrong exit status", f"It returned {call.value}.", cause="wrong-status")


def test_report_on_this_machine(student, steps):
    """A real card's figures are not known here, but the functions must work together on it."""
    if all(map(steps.passed, ["count", "properties", "memory", "shape"])):
        call = student.call("report", count=student.call("countDevices").value)
        if call.value != 0 or "Device 0:" not in call.output:
            raise call.wrong("wrong list of devices", f"Device 0 is not listed.{call.last_words}", cause="wrong-list")
