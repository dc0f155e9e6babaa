from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from cudalab.base import paths
from cudalab.toolchain import find_nvcc

WRONG_GUARD = "if (i < n) c[i]", "if (i <= n) c[i]"


@dataclass
class Workspace:
    root: Path
    run_in: Callable

    @property
    def file(self):
        return self.root / "labs" / "02-vector-add" / "vector_add.cu"

    def __call__(self, *words, cwd=None, **options):
        return self.run_in(cwd or self.root, *words, **options)


@pytest.fixture
def workspace(tmp_path, monkeypatch, run_in):
    """A new one, in a folder with an awkward name, and on the emulator."""
    paths.native()
    find_nvcc()
    monkeypatch.setenv("CUDALAB_BACKEND", "emulator")
    made = Workspace(tmp_path / "my läbs, 第1", run_in)
    made("init", made.root, cwd=tmp_path)
    return made


@pytest.fixture
def faulty(reference):
    """The reference, with a guard that lets one thread too many through."""
    assert WRONG_GUARD[0] in reference
    return reference.replace(*WRONG_GUARD)
