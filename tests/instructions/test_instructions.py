"""Runs each program on the emulator, and holds every case to the GPU's result or to its documented bound."""

import json
import subprocess
from pathlib import Path

import pytest

from .program import digest
from .suite import PROGRAMS, RECORDS

CUDALAB = Path(__file__).parents[2] / "cudalab"


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_emulator_gives_the_gpus_results(name, tmp_path):
    program = PROGRAMS[name]()
    source, inputs, outputs = program.write(tmp_path)
    command = [CUDALAB, "run", source, "--backend", "emulator", "--", inputs, outputs]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr

    results = program.results(outputs.read_bytes())
    digests = {case.name: digest(result) for case, result in results if not case.check}
    assert digests == json.loads((RECORDS / f"{name}.json").read_text())
    for case, result in results:
        if case.check:
            case.check(result)
