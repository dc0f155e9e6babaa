import json
import os
import shutil

import pytest

from cudalab.base.errors import CudalabError
from cudalab.bench import ladders_of
from cudalab.curriculum.labs import find_lab, load_lab
from cudalab.reports import ladder as table


def test_a_ladder_has_each_rung_and_its_share_of_the_library():
    """The emulator's events give modelled times, which is enough to try everything but the card."""
    (ladder,) = ladders_of([find_lab("vector-add")], "emulator")
    assert [rung.name for rung in ladder.rungs] == ["baseline", "reference", "tuned", "library"]
    baseline, reference, _, library = ladder.rungs
    assert baseline.milliseconds > 3 * reference.milliseconds
    assert reference.gb_per_second == pytest.approx(12 * 2**21 / reference.milliseconds / 1e6)
    assert reference.speed_over_library == pytest.approx(library.milliseconds / reference.milliseconds)
    lines = f"{table.heading(markdown=True)}\n{table.rows(ladder, markdown=True)}".splitlines()
    assert [line.count("|") for line in lines] == [7] * 6
    assert [cell.strip() for cell in lines[-1].split("|")[2::4]] == ["device copy", "1.00"]


def test_a_wrong_rung_is_an_error_and_a_missing_library_a_warning(tmp_path, capsys):
    original = find_lab("vector-add")
    lab = load_lab(shutil.copytree(original.folder, tmp_path / "labs" / original.folder.name))
    lab.solutions.mkdir(parents=True)
    shutil.copy(original.reference, lab.solutions)
    (lab.solutions / "baseline.cu").write_text("// Patch on the reference\n// BEGIN launch\n// END launch\n")
    (lab.solutions / "library.cu").write_text("// Patch on the reference\n#include <absent.h>\n")
    with pytest.raises(CudalabError, match="the baseline rung failed: wrong result"):
        list(ladders_of([lab], "emulator"))
    assert "the library rung does not build: absent.h" in capsys.readouterr().err


@pytest.mark.parametrize(("lab", "says"), [("reduction", "needs an NVIDIA GPU"), ("device-query", "times no kernel")])
def test_bench_says_why_it_cannot_start(cudalab, lab, says):
    done = cudalab("bench", lab, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr


@pytest.mark.gpu
def test_bench_on_a_card(cudalab, tmp_path):
    done = cudalab("bench", "reduction", "--json", "out.json")
    assert done.returncode == 0, done.stderr
    (ladder,) = json.loads((tmp_path / "out.json").read_text())["ladders"]
    assert [rung["name"] for rung in ladder["rungs"]] == ["baseline", "reference", "tuned", "library"]
    assert "| CUB " in done.stdout
