"""watch, on a terminal of its own."""

import os
import pty
import select
import signal
import subprocess
import termios
import time

import pytest

from cudalab.base import paths
from cudalab.curriculum.labs import bundled_labs, find_lab


class Terminal:
    def __init__(self, workspace, scratch):
        self.keys, self.screen = pty.openpty()
        self.scratch = scratch
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *paths.OWN_COMMAND, "watch", "vector-add"],
            cwd=workspace.root,
            env=os.environ | {"TERM": "xterm", "COLUMNS": "200", "NO_COLOR": "", "TMPDIR": str(scratch)},
            stdin=self.screen,
            stdout=self.screen,
            stderr=self.screen,
        )

    def until(self, text):
        seen, deadline = b"", time.monotonic() + 120
        while text.encode() not in seen:
            assert time.monotonic() < deadline and self.process.poll() is None, seen.decode()
            if select.select([self.keys], [], [], 0.2)[0]:
                seen += os.read(self.keys, 1 << 16)
        return seen.decode()


@pytest.fixture
def terminal(workspace, tmp_path):
    (tmp_path / "scratch").mkdir()
    terminal = Terminal(workspace, tmp_path / "scratch")
    terminal.until("q quit")
    yield terminal
    terminal.process.terminate()
    terminal.process.wait()
    os.close(terminal.keys)
    os.close(terminal.screen)


def test_each_kind_of_save_is_checked_and_a_pass_moves_on(workspace, terminal, faulty, reference):
    draft = workspace.file.with_name(".swap")
    draft.write_text(faulty)
    draft.replace(workspace.file)
    assert "\x1b[31m✗ kernel" in terminal.until("q quit")
    os.write(terminal.keys, b"h")
    assert "Hint 2 of" in terminal.until("q quit")

    # A save in the middle of a check takes its place.
    workspace.file.write_text("does not compile")
    terminal.until("compiling")
    workspace.file.rename(draft)
    workspace.file.write_text(reference)
    screen = terminal.until("q quit")
    following = bundled_labs()[(bundled_labs().index(find_lab("vector-add")) + 1) % len(bundled_labs())]
    assert "vector-add is done" in screen
    assert following.title in screen
    assert "✓ vector-add" in workspace("list")

    os.write(terminal.keys, b"q")
    assert terminal.process.wait(60) == 0


def test_ctrl_c_in_a_check_leaves_nothing_behind(workspace, terminal, faulty):
    workspace.file.write_text(faulty)
    terminal.until("compiling")
    os.write(terminal.keys, b"\x03")
    assert terminal.process.wait(60) == 128 + signal.SIGINT
    assert not list(terminal.scratch.iterdir())
    assert workspace.file.read_text() == faulty
    assert termios.tcgetattr(terminal.screen)[3] & termios.ECHO
    with pytest.raises(ProcessLookupError):
        os.killpg(terminal.process.pid, 0)
