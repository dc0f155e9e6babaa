"""A signal from outside is never held against the student, and one that they raise always is."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from cudalab.base import interrupts, paths
from cudalab.base.errors import MachineFault
from cudalab.execution import supervisor
from cudalab.toolchain import CompileError
from cudalab.toolchain.stages import Tools

SUICIDAL = r"""
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
float timeVecAdd(const unsigned*, const unsigned*, unsigned*, int) { return raise(SIGSTOP); }
bool validate(const unsigned*, const unsigned*, const unsigned*, int) { return kill(getpid(), SIGKILL); }
int report(bool, float, float) {
    const rlimit second{1, 1};
    sigevent death{};
    death.sigev_signo = SIGKILL;
    timer_t timer;
    if (setrlimit(RLIMIT_CPU, &second) == 0 || timer_create(CLOCK_MONOTONIC, &death, &timer) == 0) return 0;
    signal(SIGUSR1, [](int) { raise(SIGTERM); });
    return raise(SIGUSR1);
}
"""


def descendants(pid):
    """By id, each with its name."""
    found = {}
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                found |= {child: Path(f"/proc/{child}/comm").read_text().strip(), **descendants(child)}
    return found


def is_alive(pid):
    with suppress(OSError):
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    return False


@pytest.fixture
def check_until(tmp_path, reference):
    """Starts a check, and returns it with its processes once one of them has this name."""
    paths.native()
    (tmp_path / "answer.cu").write_text(reference)
    (tmp_path / "scratch").mkdir()

    def start(name):
        words = "check", "vector-add", "answer.cu", "--backend=emulator", "--fresh", "--json=record.json"
        variables = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
        grader = subprocess.Popen([*paths.OWN_COMMAND, *words], cwd=tmp_path, env=variables, stderr=subprocess.PIPE)
        while name not in (tree := descendants(grader.pid)).values():
            assert grader.poll() is None
            time.sleep(0.002)
        return grader, tree

    return start


@pytest.mark.parametrize(("name", "number"), [("cicc", signal.SIGKILL), ("program", signal.SIGTERM)])
def test_a_process_that_is_killed_from_outside_is_an_error(tmp_path, check_until, name, number):
    grader, tree = check_until(name)
    while grader.poll() is None:
        for pid in (pid for pid, found in tree.items() if found == name):
            with suppress(ProcessLookupError):
                os.kill(pid, number)
        time.sleep(0.002)
        tree = descendants(grader.pid)
    assert (grader.communicate()[1], grader.returncode) == (b"", 2)
    steps = json.loads((tmp_path / "record.json").read_text())["steps"]
    assert "fail" not in [step["status"] for step in steps]
    assert any(f"from outside, by {number.name}" in step["message"] for step in steps)


def test_repeated_interrupts_leave_nothing_behind_and_keep_the_old_result(tmp_path, check_until):
    (tmp_path / "record.json").write_text("old")
    grader, tree = check_until("cicc")
    while grader.poll() is None:
        grader.send_signal(signal.SIGINT)
        time.sleep(0.002)
    assert grader.communicate()[1] == b""
    assert grader.returncode in (130, -signal.SIGINT)
    assert not any(map(is_alive, tree))
    assert (os.listdir(tmp_path / "scratch"), (tmp_path / "record.json").read_text()) == ([], "old")


def test_a_student_who_raises_such_a_signal_fails(check, reference):
    names = "timeVecAdd", "validate", "report"
    hidden = "".join(f"#define {name} unused_{name}\n" for name in names)
    result = check(hidden + reference + "".join(f"#undef {name}\n" for name in names) + SUICIDAL)
    assert (result.status, result.having("fail")) == (1, ["timing", "validation", "report"])
    assert all("sent itself a signal" in result[step]["message"] for step in result.having("fail"))


@pytest.mark.parametrize(
    ("script", "raised"),
    [
        ("kill -KILL $$", MachineFault),
        ("echo 'gcc: fatal error: Killed signal terminated program cc1plus'; exit 1", MachineFault),
        ("echo 'collect2: fatal error: ld terminated with signal 15 [Terminated]'; exit 1", MachineFault),
        ("echo 'Compilation terminated.'; exit 4", MachineFault),
        ("kill -XCPU $$", CompileError),
        ("echo 'gcc: internal compiler error: CPU time limit exceeded signal terminated'; exit 4", CompileError),
        ("echo 'a.cu(1): error: static assertion failed'; echo Killed; exit 1", CompileError),
    ],
)
def test_whose_fault_a_tools_end_is(tmp_path, script, raised):
    with pytest.raises(raised):
        Tools(tmp_path, None).run(["sh", "-c", script])


def test_a_stop_waits_for_tidying_and_nohup_holds(monkeypatch):
    monkeypatch.setattr(interrupts, "_deaf_until", 0)
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    done = []
    with pytest.raises(KeyboardInterrupt), interrupts.unwinding_on_stop_signals():
        signal.raise_signal(signal.SIGHUP)
        with interrupts.uninterrupted():
            signal.raise_signal(signal.SIGTERM)
            done.append("tidied")
        done.append("went on")
    signal.signal(signal.SIGHUP, before)
    assert done == ["tidied"]


def test_a_suspended_program_is_not_idle():
    watched = supervisor.Supervisor(["sleep", "60"], None, os.environ, [], None)
    try:
        os.kill(watched._process.pid, signal.SIGSTOP)
        watched.begin(supervisor.Allowance(idle_seconds=0.1))
        deadline = time.monotonic() + 0.6
        watched.wait_until(lambda: time.monotonic() > deadline)
        os.kill(watched._process.pid, signal.SIGCONT)
        with pytest.raises(supervisor.Ended) as ended:
            watched.wait_until(lambda: False)
        assert ended.value.limit == "idle_seconds"
    finally:
        watched.close()
