"""Single key presses from a terminal, without Enter."""

import os
import sys
import termios
import tty
from contextlib import suppress


class Keyboard:
    """Has no descriptors to wait on unless stdin is a terminal whose foreground we are in."""

    def __enter__(self) -> "Keyboard":
        self.descriptors: list[int] = []
        with suppress(OSError, termios.error):
            if os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp():
                self._settings = termios.tcgetattr(sys.stdin)
                self.descriptors = [sys.stdin.fileno()]
                tty.setcbreak(sys.stdin)
        return self

    def __exit__(self, *_: object) -> None:
        if self.descriptors:
            with suppress(termios.error):  # the terminal has gone
                termios.tcsetattr(sys.stdin, termios.TCSADRAIN, self._settings)

    def read(self) -> str:
        """An arrow's escape sequence comes whole, and so is no letter. The end of input quits."""
        pressed = os.read(self.descriptors[0], 64)
        return "q" if pressed in (b"", b"\x04") else pressed.decode(errors="replace").strip().lower()
