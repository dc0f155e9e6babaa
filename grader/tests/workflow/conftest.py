import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from cudalab import paths
from cudalab.toolchain import find_nvcc

WRONG_GUARD = "if (i < n) c[i]", "if (i <= n) c[i]"


@dataclass
class Workspace:
    root: Path

    @property
    def file(self):
        return self.root / "labs" / "02-vector-add" / "vector_add.cu"

    def __call__(self, *words, status=0, cwd=None, **options):
        done = subprocess.run(
            [*paths.OWN_COMMAND, *map(str, words)], cwd=cwd or self.root, capture_output=True, text=True, **options
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        assert "\x1b" not in done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """A new one, in a folder with an awkward name, and on the emulator."""
    paths.native()
    find_nvcc()
    monkeypatch.setenv("CUDALAB_BACKEND", "emulator")
    made = Workspace(tmp_path / "my läbs, 第1")
    made("init", made.root, cwd=tmp_path)
    return made


@pytest.fixture
def faulty(reference):
    """The reference, with a guard that lets one thread too many through."""
    assert WRONG_GUARD[0] in reference
    return reference.replace(*WRONG_GUARD)
