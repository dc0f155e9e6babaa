"""Turns the device's host stacks into the student's own lines."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from cudalab.base.health import expect_not_killed
from cudalab.base.includes import real_names
from cudalab.emulator.records import Location
from cudalab.sandbox.policy import Policy
from cudalab.sandbox.process import spawn

_PLACE = re.compile(r"(.+):(\d+)(?: \(discriminator \d+\))?")
_GENERATED = re.compile(r"tmpxft_|\.cudafe1\.|\.stub\.c$|link\.stub$")


class HostLines:
    def __init__(self, executable: Path, library_folders: Iterable[Path], policy: Policy | None) -> None:
        self._policy = policy
        self._executable = executable
        folders = [*library_folders, Path("/usr/include"), Path("/usr/lib")]
        self._libraries = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
        self._places: dict[int, list[Location]] = {}

    def load(self, stacks: Iterable[Sequence[int]]) -> None:
        """Looks up many stacks with one run of addr2line."""
        offsets = sorted({offset for stack in stacks for offset in stack} - self._places.keys())
        if not offsets:
            return
        self._places.update({offset: [] for offset in offsets})
        command: list[str | Path] = ["addr2line", "--addresses", "--inlines", "--exe", self._executable]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with spawn(command, policy=self._policy, **pipes) as tool:
            listing = tool.communicate("\n".join(map(hex, offsets)).encode())[0]
        expect_not_killed("addr2line", tool.returncode)
        places: list[Location] = []
        for row in os.fsdecode(listing).splitlines():
            if re.fullmatch("0x[0-9a-f]+", row):
                places = self._places.get(int(row, 16), [])
            elif (match := _PLACE.fullmatch(row)) and int(match[2]):
                places.append(Location(os.path.normpath(real_names(match[1])), int(match[2])))

    def frames(self, stack: Sequence[int]) -> list[Location]:
        """Every frame with a line, innermost first, those of libraries too."""
        self.load([stack])
        return [place for offset in stack for place in self._places[offset]]

    def is_own(self, place: Location) -> bool:
        return not _GENERATED.search(place.file) and not os.path.realpath(place.file).startswith(self._libraries)

    def locate(self, stack: Sequence[int]) -> Location | None:
        return next(filter(self.is_own, self.frames(stack)), None)
