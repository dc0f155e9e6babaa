"""Follows a page as its reader would: saves its files and types its commands."""

import os
import re
import site
import subprocess

from cudalab.base import paths

# What a command needs that a test lacks, by patterns for "PAGE: COMMAND". These are only parsed.
NEEDS = {
    "a terminal": [r"cudalab watch$"],
    "a cluster": [r" --slurm "],
    "the network": [r": python3 -m venv ~/cudalab-env$", r"/pip install \.$", r": \. ~/cudalab-env/bin/activate$"],
    "minutes": [r": \./run-tests", r": \.ci/", r"^docs/courses.md: cudalab handout$"],
    "a quiet machine": [r"^docs/performance.md: "],
}


def is_run(page, command):
    return not any(re.search(pattern, f"{page}: {command}") for group in NEEDS.values() for pattern in group)


class Reader:
    """Has a home of their own, with the command in it as in a clone, and on PATH as after an install."""

    def __init__(self, home):
        self.home = self.folder = home
        self.printed = {}  # by command
        (home / "cudalab").symlink_to(paths.ROOT / "cudalab")
        self._environment = os.environ | {
            "HOME": str(home),
            "PATH": f"{home}{os.pathsep}{os.environ['PATH']}",
            "CUDALAB_BACKEND": "emulator",
            # These would move with the home.
            "CUDALAB_CACHE": str(paths.cache_folder()),
            "PYTHONUSERBASE": site.getuserbase(),
        }

    def save(self, name, text):
        (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def type(self, command, status=0):
        done = subprocess.run(
            ["bash", "-c", f"{command} && pwd" if command.startswith("cd ") else command],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status, f"{command}\n{done.stdout}"
        assert "Traceback" not in done.stdout
        if command.startswith("cd "):
            self.folder = self.folder / done.stdout.strip()
        self.printed[command] = done.stdout

    def follow(self, page, *, failing=(), before=lambda command: None):
        """Commands must exit with 0, or with 1 if they start as one of `failing` does."""
        for block in page.blocks():
            if block.file:
                self.save(block.file, block.text)
            for command in block.commands:
                if is_run(page, command):
                    before(command)
                    self.type(command, status=int(command.startswith(failing)))
