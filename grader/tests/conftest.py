import json
import re
import subprocess
import sys
from dataclasses import dataclass
from html.parser import HTMLParser

import pytest

from cudalab.base.paths import OWN_COMMAND, ROOT
from cudalab.curriculum.labs import find_lab

COMMAND = [sys.executable, ROOT / "grader" / "start.py"]


@dataclass
class Checked:
    status: int
    stdout: str
    record: dict

    def __getitem__(self, step):
        return next(found for found in self.record["steps"] if found["id"] == step)

    def having(self, status):
        return [step["id"] for step in self.record["steps"] if step["status"] == status]


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.source = file.read_text(encoding="utf-8")
        self.tags, self.links, self.ids, self._pieces = set(), [], [], []
        self.feed(re.sub(r"<style>.*?</style>", "", self.source, count=1, flags=re.S))
        self.text = " ".join(" ".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self._pieces.append(data)


@pytest.fixture
def read_page():
    return Page


@pytest.fixture
def command():
    return COMMAND


@pytest.fixture
def cudalab(tmp_path):
    def run(*arguments, **options):
        words = [*COMMAND, *map(str, arguments)]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=1200, **options)

    return run


@pytest.fixture(scope="session")
def run_in():
    """Runs a command that must end with this status, and returns all that it said."""

    def run(folder, *words, status=0, **options):
        done = subprocess.run([*OWN_COMMAND, *map(str, words)], cwd=folder, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        assert "\x1b" not in done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def reference():
    return find_lab("vector-add").reference.read_text()


@pytest.fixture
def check(cudalab, tmp_path):
    """Checks a source text as vector-add."""

    def run(source, *options, name="vector_add.cu", backend="emulator", lab="vector-add", **popen):
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        done = cudalab("check", lab, name, "--backend", backend, "--json", "record.json", *options, **popen)
        assert "Traceback" not in done.stderr
        return Checked(done.returncode, done.stdout, json.loads((tmp_path / "record.json").read_text()))

    return run
