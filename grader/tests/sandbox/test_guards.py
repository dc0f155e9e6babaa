"""Each guard, against files, sockets and processes that the test made."""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from cudalab import sandbox
from cudalab.base import paths

CONFINE = Path(__file__).with_name("confine.py")
ENVIRONMENT = os.environ | {"PYTHONPATH": str(paths.PACKAGE.parent), "INSTRUCTORS_SECRET": "1"}
NEWEST = 99
MACHINES = [
    ("docker", NEWEST, "landlock+user"),
    ("user", NEWEST, "landlock"),
    ("user", 1, "landlock"),
    ("container", 0, "chroot+user"),
]


@pytest.fixture
def targets(tmp_path_factory, python_on):
    """Makes what the probes aim at, all of it open to everyone, and returns their arguments."""
    with ExitStack() as stack:

        def make(machine):
            folder = tmp_path_factory.mktemp("t")
            folder.chmod(0o777)
            for name in "secret", "other", "third":
                (folder / name).write_text("secret")
                (folder / name).chmod(0o666)
            tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(tcp.getsockname())
            for address in f"{folder}/stream", f"\0{folder}".ljust(108, "\0"):
                stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
            stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind(f"{folder}/datagrams")
            waits = [*python_on(machine), "-Sc", "print(flush=True); input()"]
            victim = stack.enter_context(subprocess.Popen(waits, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            stack.callback(victim.kill)
            victim.stdout.readline()
            libc, key, create_new = ctypes.CDLL(None), 0x0CDA0000 + victim.pid, 0o3666
            segment = libc.shmget(key, 1, create_new)
            assert segment >= 0
            stack.callback(libc.shmctl, segment, 0, None)
            return ["reach", *map(str, (folder, victim.pid, tcp.getsockname()[1], key))]

        yield make


def confine(python, probes, version, *runs):
    words = [*python, CONFINE, probes, str(version), *map(json.dumps, runs)]
    return json.loads(subprocess.check_output(words, env=ENVIRONMENT, timeout=600))


def test_every_probe_works_outside_the_sandbox(python_on, probes, targets):
    _, run = confine(python_on("user"), probes, NEWEST, ["bare", *targets("user")])
    source = Path(__file__).with_name("probes.cpp").read_text()
    assert set(run["words"]) == {piece.partition('"')[0] for piece in source.split('report("')[1:]}


@pytest.mark.parametrize(("machine", "version", "mode"), MACHINES)
def test_no_probe_works_inside(python_on, probes, targets, machine, version, mode):
    # Each role has what it needs for its work, under limits of its own.
    shared_memory = ["shared-mapping", "memfd"]
    needs = {"program": [], "gpu-program": shared_memory, "device": shared_memory, "tool": ["fork"]}
    arguments = targets(machine)
    name, *runs = confine(python_on(machine), probes, version, *([role, *arguments] for role in needs))
    assert name == mode
    assert [(run["status"], run["words"]) for run in runs] == [(0, words) for words in needs.values()]
    assert [file.read_text() for file in Path(arguments[1]).iterdir() if file.is_file()] == ["secret"] * 3


@pytest.mark.parametrize("machine", ["docker", "user", "container"])
def test_each_limit_stops_a_program_and_is_named(python_on, probes, machine):
    limits = dict.fromkeys(["memory", "memory-without-main", "memfd"], "memory_bytes") | {"threads": "threads"}
    limits |= dict.fromkeys(["disk", "disk-then-exit", "nameless", "depth"], "disk_bytes")
    roles = {"memfd": "gpu-program"}
    asked = [[roles.get(name, "program"), name] for name in ("file", *limits)]
    _, too_large, *runs = confine(python_on(machine), probes, NEWEST, *asked)
    assert too_large["status"] == -signal.SIGXFSZ
    assert {name: run["exceeded"] for name, run in zip(limits, runs, strict=True)} == limits


@pytest.mark.parametrize("machine", ["user", "container"])
def test_a_killed_grader_leaves_no_process_and_the_next_removes_its_folder(python_on, probes, machine, tmp_path):
    words = [*python_on(machine), CONFINE, probes, str(NEWEST)]
    environment = ENVIRONMENT | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*words, '["tool", "child"]'], env=environment, stdout=subprocess.PIPE) as grader:
        processes = [Path("/proc", pid) for pid in grader.stdout.readline().decode().split()]
        folder = (processes[1] / "cwd").resolve()
        grader.kill()
    deadline = time.monotonic() + 2  # left alone they last for 3 s
    while any(map(Path.exists, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    subprocess.run([*words, '["tool"]'], env=environment, check=True, stdout=subprocess.DEVNULL)
    assert not folder.parent.parent.exists()


def test_a_scratch_folder_goes_whatever_its_modes_and_depth_but_not_while_in_use(python_on):
    script = """if True:
        import os
        from cudalab.sandbox import scratch_folder
        with scratch_folder() as folder:
            os.chdir(folder)
            for _ in range(1100):
                os.mkdir("deep"), os.chdir("deep"), os.chmod("..", 0)
            print(folder)
    """
    with sandbox.scratch_folder() as busy:
        folder = subprocess.check_output([*python_on("user"), "-c", script], env=ENVIRONMENT, text=True)
        assert busy.exists()
    assert not Path(folder.strip()).exists()


def test_without_isolation_require_says_why(python_on):
    script = "from cudalab.execution.confinement import *; print(tried_mode(None).name); require_sandbox()"
    done = subprocess.run([*python_on("neither"), "-c", script], env=ENVIRONMENT, capture_output=True, text=True)
    assert done.stdout == "none\n"
    assert "CudalabError: student code cannot be isolated: the kernel offers no Landlock" in done.stderr


def test_after_require_nothing_runs_bare():
    script = "from cudalab.execution.confinement import require_sandbox, spawn; require_sandbox(); spawn(['true'])"
    done = subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT, capture_output=True, text=True)
    assert "true would have run outside the sandbox" in done.stderr
