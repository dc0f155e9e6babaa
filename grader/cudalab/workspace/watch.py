"""Checks a lab whenever its file is saved, and moves on when it passes.

It looks at the files' metadata several times a second. Unlike the kernel's notices, that also sees a save by rename, a
folder shared with a container, and a Windows drive under WSL.
"""

import multiprocessing
import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

import click

from cudalab.base import paths
from cudalab.base.errors import CudalabError
from cudalab.base.includes import read_sources
from cudalab.base.interrupts import STOP_SIGNALS, ending_with_us, stop_signals_blocked, unwinding_on_stop_signals
from cudalab.checking.check import load_tests_runner
from cudalab.curriculum.labs import Lab
from cudalab.reports.terminal import render
from cudalab.reports.text import printable
from cudalab.results.record import Record
from cudalab.toolchain import find_nvcc
from cudalab.workspace.attempt import attempt
from cudalab.workspace.hints import next_hint
from cudalab.workspace.keyboard import Keyboard
from cudalab.workspace.layout import editable_file, existing_file, is_started
from cudalab.workspace.overview import introduction, overview
from cudalab.workspace.progress import current_lab, next_lab

_LOOK_SECONDS = 0.1
_SETTLE_SECONDS = 0.03  # a save can be several writes, or a rename and then a write
_KEYS = "h hint   l list   n next lab   c check again   q quit"


class _Saves:
    """Notices saves of a file and of the headers that it includes."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._take_stock()

    def happened(self) -> bool:
        if self._look() == self._last or not self.file.exists():
            return False
        while self._look() != self._last:
            self._take_stock()
            time.sleep(_SETTLE_SECONDS)
        return True

    def _take_stock(self) -> None:
        self._files = list(read_sources(self.file).contents)
        self._last = self._look()

    def _look(self) -> dict[str, tuple[int, ...]]:
        stamps: dict[str, tuple[int, ...]] = {}
        for file in self._files:
            with suppress(OSError):
                status = os.stat(file)
                stamps[file] = status.st_ino, status.st_size, status.st_mtime_ns
        return stamps


class Watcher:
    def __init__(self, labs: list[Lab], backend: str) -> None:
        self._labs = labs
        self._backend = backend
        self._saves = {lab.id: _Saves(editable_file(lab)) for lab in labs}
        self._lab = labs[0]
        self._checking: tuple[BaseProcess, Connection] | None = None

    def run(self, first: Lab | None) -> None:
        """Until q or Ctrl-C."""
        # Each check is a fork of this process, and finds the slow work done.
        paths.native()
        find_nvcc()
        load_tests_runner()
        with Keyboard() as self._keyboard:
            try:
                self._clear()
                self._turn_to(first or current_lab(self._labs))
                while self._step():
                    pass
            finally:
                self._cancel()

    def _step(self) -> bool:
        results = [self._checking[1]] if self._checking else []
        ready = wait([*self._keyboard.descriptors, *results], _LOOK_SECONDS)
        # Saves come first, so that no verdict is shown on a file that has changed since.
        if saved := [lab for lab in self._labs if self._saves[lab.id].happened()]:
            self._check(self._lab if self._lab in saved else saved[0])
        elif results and results[0] in ready:
            self._show_result(results[0])
        elif ready:
            return self._obey(self._keyboard.read())
        return True

    def _obey(self, key: str) -> bool:
        if key == "c":
            self._check(self._lab, fresh=True)
        elif key == "n":
            self._cancel()
            self._clear()
            self._turn_to(self._labs[(self._labs.index(self._lab) + 1) % len(self._labs)])
        elif key == "l" and not self._checking:
            self._say(overview(self._labs))
        elif key == "h" and not self._checking:
            try:
                self._say(next_hint(self._lab, existing_file(self._lab), self._backend))
            except CudalabError as error:
                self._say(str(error))
        return key != "q"

    def _turn_to(self, lab: Lab | None) -> None:
        if lab is None:
            self._say(f"{overview(self._labs)}\n\nEvery lab passes. Save any of them to check it again.")
        elif is_started(lab, self._saves[lab.id].file):
            self._check(lab, clears=False)
        else:
            self._lab = lab
            self._say(f"{introduction(lab)}\n\nEach save is checked here.")

    def _check(self, lab: Lab, *, fresh: bool = False, clears: bool = True) -> None:
        """In a process of its own, which the next save can stop."""
        self._cancel()
        if clears:
            self._clear()
        self._lab = lab
        ours, theirs = multiprocessing.Pipe(duplex=False)
        process = multiprocessing.get_context("fork").Process(target=self._check_and_send, args=(fresh, ours, theirs))
        with stop_signals_blocked():
            process.start()
            self._checking = process, ours
        theirs.close()

    def _check_and_send(self, fresh: bool, watchers_end: Connection, results: Connection) -> None:
        watchers_end.close()
        ending_with_us(signal.SIGTERM)()
        with suppress(KeyboardInterrupt, BrokenPipeError), unwinding_on_stop_signals():
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
            result: Record | str
            try:
                result = attempt(self._lab, self._saves[self._lab.id].file, backend=self._backend, fresh=fresh)
            except (CudalabError, OSError) as error:
                result = str(error)
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            results.send(result)

    def _show_result(self, results: Connection) -> None:
        try:
            result = results.recv()
        except EOFError:
            result = "the check ended without a verdict"
        self._cancel()
        if not isinstance(result, Record):
            self._say(f"cudalab: {printable(result)}")
        elif result.status != "pass":
            # The first failure must not scroll out of sight.
            too_tall = sys.stdout.isatty() and render(result).count("\n") + 5 > shutil.get_terminal_size().lines
            self._say(render(result, brief=too_tall))
        else:
            click.echo(f"{render(result)}\n\n{click.style(f'{result.lab} is done.', fg='green', bold=True)}\n")
            following = next_lab(self._labs, self._lab)
            if following == self._lab:  # its progress could not be saved
                following = None
            self._turn_to(following)

    def _cancel(self) -> None:
        if self._checking:
            (process, results), self._checking = self._checking, None
            process.terminate()
            results.close()
            process.join()

    def _clear(self) -> None:
        if sys.stdout.isatty():
            click.clear()

    def _say(self, text: str) -> None:
        keys = f"\n{click.style(_KEYS, dim=True)}\n" if self._keyboard.descriptors else ""
        click.echo(f"{text}\n{keys}")
