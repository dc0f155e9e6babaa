import pickle
from dataclasses import replace

import pytest

from cudalab import __version__
from cudalab.base.errors import CudalabError
from cudalab.curriculum.course import course_text, find_course, load_course
from cudalab.curriculum.labs import find_lab
from cudalab.curriculum.pins import Pins
from cudalab.toolchain import Gpu, Nvcc

ONE_LAB = '[[labs]]\nid = "vector-add"\n'


def course_with(folder, text):
    (folder / "course.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_course(folder)


def test_a_course_picks_labs_in_its_own_order_and_is_found_from_below(tmp_path, cudalab):
    (tmp_path / "secret.py").touch()
    text = '\ufefftitle = "Größe \\"1\\""\r\n[[labs]]\r\nid = "Radix_Sort"\r\nweight = 2.5\r\n'
    course = course_with(tmp_path, f'{text}{ONE_LAB}hidden = "secret.py"')
    assert list(course.weights.items()) == [("radix-sort", 2.5), ("vector-add", 1)]
    assert find_course(tmp_path / "a" / "b") == course == pickle.loads(pickle.dumps(course))
    assert tmp_path / "secret.py" in course.lab("vector-add").files()
    assert course.lab("vector-add").digest() != find_lab("vector-add").digest()

    assert "0 of 2 done" in cudalab("list").stdout
    assert "has no lab called scan" in cudalab("check", "scan").stderr
    copy = course_with(tmp_path, course_text(course, lambda lab: {"id": lab.id}))
    assert (copy.title, copy.weights) == ('Größe "1"', course.weights)


def test_a_workspace_made_from_a_course_follows_it_elsewhere(tmp_path, tmp_path_factory, cudalab):
    course_with(tmp_path, f'backend = "gpu"\n{ONE_LAB}')
    workspace = tmp_path_factory.mktemp("elsewhere")
    assert cudalab("init", workspace).returncode == 0
    assert [folder.name for folder in (workspace / "labs").iterdir()] == ["02-vector-add"]
    assert load_course(workspace).pins.backend == "gpu"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", r"one or more tables .* \[\[labs\]\]"),
        ('labs = ["vector-add"]', r"one or more tables .* \[\[labs\]\]"),
        ('[[lab]]\nid = "scan"', "Do you mean labs"),
        ('[[labs]]\nid = "vectoradd"', "Do you mean vector-add"),
        ("[[labs]]\nweight = 1", "give either an id"),
        ('[[labs]]\npath = "nowhere"', "nowhere has no lab.toml"),
        (ONE_LAB * 2, "twice"),
        (ONE_LAB + "wieght = 2", "Do you mean weight"),
        (ONE_LAB + 'weight = "2"', "weight must be a number"),
        (ONE_LAB + "weight = true", "weight must be a number"),
        (ONE_LAB + "weight = nan", "0 or more"),
        (ONE_LAB + "weight = 0", "above 0"),
        (ONE_LAB + 'hidden = "gone.py"', "gone.py is not one"),
        (ONE_LAB + f'hidden = "{find_lab("vector-add").tests}"', "which students get"),
        (ONE_LAB + 'backend = "gpu"', r"in \[\[labs\]\] 1: 'backend' is not a key here"),
        ('backend = "cpu"\n' + ONE_LAB, '"emulator" or "gpu"'),
        ('backend = "emulator"\ndevice = "H100"\n' + ONE_LAB, "names a card"),
        ("[versions]\nnvcc = 13.0\n" + ONE_LAB, "nvcc must be text in quotes"),
        ('[versions]\nnvcc = ">=13"\n' + ONE_LAB, "numbers with dots"),
        ('[versions]\ngcc = "12"\n' + ONE_LAB, r"keys are: cudalab, nvcc, g\+\+"),
        ("format = 2\nnew = 1", "needs a later cudalab"),
        ("title = \u201cA\u201d", "not a plain space or quote"),
        ("\n# caf\xe9".encode("latin-1"), "line 2: this is not UTF-8"),
    ],
)
def test_a_slip_is_named(tmp_path, text, says):
    with pytest.raises(CudalabError, match=says):
        course_with(tmp_path, text)


def test_each_difference_from_the_pins_is_named():
    card = Gpu("NVIDIA A100-SXM4-40GB", (8, 0), 1 << 30, Nvcc("nvcc", "13.10.2", "", ""))
    pins = Pins("gpu", "a100", {"nvcc": "13.10", "cudalab": __version__})
    assert pins.differences(card) == Pins("emulator").differences(None) == Pins().differences(card) == []
    assert replace(pins, device="A10", versions={"nvcc": "13.1"}).differences(card) == [
        "the course grades on the A10, and this is the NVIDIA A100-SXM4-40GB",
        "the course grades with nvcc 13.1, and this is 13.10.2",
    ]
    assert Pins("gpu").differences(None) == ["the course grades on a GPU, and this is the emulator"]
    assert len(Pins("emulator").differences(card)) == 1
    assert [Pins("emulator").backend_for(option) for option in ("auto", "gpu")] == ["emulator", "gpu"]
