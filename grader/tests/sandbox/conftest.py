import os
import subprocess
import sys
from pathlib import Path

import pytest

from cudalab.sandbox.modes import machine_mode

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def probes(tmp_path_factory):
    program = tmp_path_factory.mktemp("probes") / "probes"
    subprocess.run(["g++", "-std=c++20", "-pthread", HERE / "probes.cpp", "-o", program], check=True)
    return program


@pytest.fixture
def python_on():
    """The words that start Python on one of the machines of machines.py."""

    def words(machine):
        if machine in ("docker", "container") and os.geteuid() != 0:
            pytest.skip("needs root")
        if machine in ("docker", "user") and machine_mode().files != "landlock":
            pytest.skip("needs Landlock")
        return [sys.executable, HERE / "machines.py", machine, sys.executable]

    return words
