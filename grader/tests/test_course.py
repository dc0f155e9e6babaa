"""Every lab's skeleton, solutions and mistakes, on each back end."""

import re
from pathlib import Path

import pytest

from cudalab.curriculum.labs import bundled_labs

# It uses those parts of the testing API that vector-add does not.
SAMPLE_LAB = Path(__file__).parent / "course" / "labs" / "01-scale"


@pytest.mark.parametrize("backend", ["emulator", pytest.param("gpu", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("lab", [*(lab.id for lab in bundled_labs()), pytest.param(SAMPLE_LAB, id="sample")])
def test_lab_verifies(cudalab, lab, backend):
    done = cudalab("author", "verify", lab, "--backend", backend, "--seed", "7")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("lab", bundled_labs(), ids=lambda lab: lab.id)
def test_every_mistake_has_a_hint_about_its_own_cause(lab):
    hinted = {(step.id, cause) for step in lab.steps for cause in step.causes}
    for mistake in (lab.solutions / "mistakes").glob("*.cu"):
        assert hinted & set(re.findall(r"(?m)^// fails: ([\w-]+) \(([\w-]+)\)", mistake.read_text())), mistake.name
