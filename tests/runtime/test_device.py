"""The device, its client and the Python API together, on scenarios.cu."""

import os
import platform
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from cudalab.base import paths
from cudalab.emulator import Device, DeviceError, Program
from cudalab.toolchain import BuildRequest, build_program

SOURCE = Path(__file__).with_name("scenarios.cu")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    build = build_program(BuildRequest([SOURCE], tmp_path_factory.mktemp("scenarios")))
    return Program(build.executable, build.sources, build.library_folders, build.registers, build.debug_twins)


@pytest.fixture
def device(program):
    with Device(paths.native(), program, trace_calls=True, trace_buffers=True, timeout=120) as device:
        yield device


@contextmanager
def started(device, program, *arguments):
    options = {"env": os.environ | device.client_environment, "pass_fds": [device.client_fd]}
    with subprocess.Popen([program.executable, *map(str, arguments)], stdout=subprocess.PIPE, **options) as process:
        device.client_started()
        try:
            yield process
        finally:
            process.kill()


def play(device, program, *arguments):
    with started(device, program, *arguments) as process:
        output = process.communicate(timeout=120)[0].decode()
    return process.returncode, output, device.finish(process.returncode)


def line_of(scenario):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {scenario}"))


only_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs single-stepping")


@pytest.mark.parametrize(
    ("scenario", "kind"),
    [
        pytest.param("readsBesideThenInside", "missing-sync", marks=only_x86),
        ("readsRegisteredEarly", "missing-sync"),
        ("savesEarly", "missing-sync"),
        ("trustsFlagWithoutFence", "missing-sync"),
        ("readsAtomicSumEarly", "missing-sync"),
        ("savesDevicePointer", "wrong-address-space"),
        ("copiesToWildHostPointer", "bad-copy"),
        ("abortsOnBadCopy", "bad-copy"),
        ("freesInAnotherStream", "use-after-free"),
        ("freesTwiceInTemplate", "bad-free"),
        ("usesDestroyedStream", "use-after-free"),
    ],
)
def test_one_mistake_is_one_finding_at_its_line(device, program, scenario, kind):
    status, _, report = play(device, program, scenario)
    assert [(found.kind, found.locations[0].line) for found in report.findings] == [(kind, line_of(scenario))]
    assert status != 3 or scenario == "abortsOnBadCopy"


@pytest.mark.parametrize(
    "scenario",
    [
        "readsFileWhileAnotherThreadLaunches",
        "isToldByHostFunction",
        "pollsFlags",
        "kernelUsesRegisteredMemory",
        "copiesPitchedRowsAcrossChunks",
    ],
)
def test_right_programs_have_no_finding(device, program, scenario):
    status, _, report = play(device, program, scenario)
    assert (status, report.findings, report.unsupported) == (0, [], [])


def test_a_handled_error_stays_handled_when_the_program_fails_later(device, program):
    status, _, report = play(device, program, "fallsBackThenFailsElsewhere")
    assert (status, report.findings, [found.kind for found in report.handled]) == (4, [], ["invalid-launch"])


def test_a_crash_has_a_line_and_no_leaks(device, program):
    status, _, report = play(device, program, "crashes")
    assert (status, report.findings, report.crash.line) == (-11, [], line_of("crashes"))


def test_a_missing_function_is_named(device, program):
    status, _, report = play(device, program, "callsWhatIsMissing")
    assert (status, report.unsupported) == (0, ["cudaIpcGetMemHandle"])


def test_an_instruction_limit_is_a_timeout_and_a_sticky_error(device, program):
    device.limit(total=100_000)
    status, _, report = play(device, program, "spins")
    assert (status, [found.kind for found in report.findings], report.sticky_error) == (3, ["timeout"], 702)


@pytest.mark.parametrize(("total", "limit"), [(10**9, "5000 launches"), (1000, "1000 warp instructions")])
def test_endless_launching_is_ended_and_blamed_on_the_host(device, program, total, limit):
    device.limit(total=total)
    *_, report = play(device, program, "launchesForEver")
    assert [(found.kind, found.locations[0].line) for found in report.findings] == [
        ("timeout", line_of("launchesForEver"))
    ]
    assert limit in report.findings[0].message


def test_a_launch_returns_at_once_and_can_be_cancelled(device, program):
    device.limit(block=2**62)
    with started(device, program, "spins") as process:
        assert process.stdout.readline() == b"launched\n"
        device.cancel()
        assert process.wait(120) == 3


def buffers(device):
    source, target = device.allocate("in", 128), device.allocate("out", 128, "managed")
    device.write(source, np.arange(32, dtype=np.int32).data)
    return source, target


def test_the_graders_buffers_and_the_trace(device, program):
    source, target = buffers(device)
    _, output, report = play(device, program, "doublesGradersBuffer", source.address, target.address)
    assert (output, report.findings) == ("0 6\n", [])
    assert np.frombuffer(device.read(target), np.int32).tolist() == list(range(0, 64, 2))
    [launch] = report.launches
    assert (launch.kernel, launch.reads, launch.writes, launch.host_visible_bytes) == ("twice", ["in"], ["out"], 0)
    assert launch.parameters == [source.address, target.address]
    assert [call.action for call in report.calls[launch.call :]] == ["launch", "error-check", "sync", *["free"] * 3]
    assert "twice<<<" in SOURCE.read_text().splitlines()[device.locate(report.calls[launch.call].stack).line - 1]


def test_poison_is_undefined(device, program):
    source, target = buffers(device)
    device.write(source, bytes(4), 8, defined=False)
    *_, report = play(device, program, "doublesGradersBuffer", source.address, target.address)
    assert [found.kind for found in report.findings] == ["uninitialized-read"]


@pytest.mark.parametrize(
    ("failure", "output", "fetched"), [({"action": "launch"}, "0 0\n", True), ({"name": "kernel"}, "719 0\n", False)]
)
def test_a_launch_fails_on_purpose(device, program, failure, output, fetched):
    source, target = buffers(device)
    device.fail(**failure)
    _, printed, report = play(device, program, "doublesGradersBuffer", source.address, target.address)
    assert (printed, report.findings) == (output, [])
    assert [(call.name, call.fetched) for call in report.calls if call.injected] == [("cudaLaunchKernel", fetched)]


def test_a_dry_launch_only_takes_time(device, program):
    source, target = buffers(device)
    device.dry_launches(0.25)
    _, output, report = play(device, program, "doublesGradersBuffer", source.address, target.address)
    assert (output, report.busy_seconds) == ("0 0\n", pytest.approx(0.25, abs=1e-4))


@pytest.mark.parametrize(
    ("devices", "output"),
    [
        ([], "100"),
        (
            [{}, {"name": "T4", "multiProcessorCount": 40, "totalGlobalMem": 16 << 30}],
            "0, cudalab emulator 108 4, T4 40 16",
        ),
    ],
)
def test_other_devices_can_be_presented(program, devices, output):
    with Device(paths.native(), program, devices=devices) as device:
        assert play(device, program, "listsDevices")[1] == output


def test_a_refused_command_leaves_the_device_working(device):
    buffer = device.allocate("small", 4)
    with pytest.raises(DeviceError, match="no live buffer"):
        device.write(buffer, bytes(100_000))
    device.write(buffer, b"abcd")
    assert device.read(buffer) == b"abcd"
