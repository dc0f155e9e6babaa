"""The pytest plugin that makes a lab's tests into steps. `cudalab check` and a plain `pytest labs/...` share it."""

import zlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest

from cudalab.base.errors import CudalabError
from cudalab.curriculum.course import find_course
from cudalab.curriculum.labs import MANIFEST, Step, load_lab
from cudalab.grading import Grading
from cudalab.results.failure import WaitsFor
from cudalab.testing.speed import Speed
from cudalab.testing.student import Student
from cudalab.toolchain import select_gpu

GRADINGS = pytest.StashKey[dict[Path, Grading]]()  # by lab folder


@dataclass
class Steps:
    """Lets a test see how the earlier steps went, and say something about its own."""

    grading: Grading
    step: Step

    def passed(self, step_id: str) -> bool:
        return self.grading.status(step_id) in ("pass", None)

    def note(self, message: str) -> None:
        self.grading.note(self.step, message)


class _LabTests(pytest.Module):
    """A lab's tests. Its hidden ones are a module within."""

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        yield from super().collect()
        if (grading := _grading_of(self)) and grading.lab.hidden:
            yield _HiddenTests.from_parent(self, path=grading.lab.hidden, nodeid=f"{self.nodeid}::hidden")


class _HiddenTests(pytest.Module):
    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        if not (tests := list(super().collect())):
            raise self.CollectError(f"{self.path} has no test. Name each after its step, as in test_kernel_long.")
        yield from tests


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("cudalab")
    group.addoption("--cudalab-file", type=Path, help="the file to grade, in place of the lab's own")
    group.addoption("--cudalab-solution", action="store_true", help="grade the reference solution")
    group.addoption("--cudalab-backend", choices=["auto", "gpu", "emulator"], default="auto")
    group.addoption("--cudalab-seed", type=int)


def pytest_configure(config: pytest.Config) -> None:
    config.stash.setdefault(GRADINGS, {})
    config.addinivalue_line("markers", "gpu: needs an NVIDIA GPU, and is skipped without one")


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    return _LabTests.from_parent(parent, path=module_path) if module_path.with_name(MANIFEST).is_file() else None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A test that takes `student` runs on the emulator, and again on a GPU if there is one."""
    grading = _grading_of(metafunc.definition)
    if grading and "student" in metafunc.fixturenames:
        metafunc.parametrize("student", ["emulator", "gpu"] if grading.programs.gpu else ["emulator"], indirect=True)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    def position(item: pytest.Item) -> tuple[str, bool, int, bool]:
        if not (steps := _steps_of(item)):
            return "", False, 0, False
        lab = steps.grading.lab
        return str(lab.folder), _is_hidden(item), lab.steps.index(steps.step), _on_gpu(item)

    items.sort(key=position)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("gpu") and select_gpu("auto") is None:
        pytest.skip("needs a GPU")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    if not (steps := _steps_of(item)):
        return (yield)
    grading, step = steps.grading, steps.step
    if _is_hidden(item):
        grading.begin_hidden_tests()
    try:
        yield
    except Exception as error:
        result = grading.conclude(step, error, _on_gpu(item) or _is_measured(item, grading))
        if result.status == "error":
            raise
        if result.status == "skipped":
            pytest.skip(result.message)
        raise pytest.fail.Exception(f"{result.message}\n{result.hint}", pytrace=False) from None
    grading.conclude(step, None)
    return None


def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> None:
    """Comes before the test's own code, and ends a test that should not run."""
    if not (steps := _steps_of(pyfuncitem)):
        return
    grading, step = steps.grading, steps.step
    if not steps.passed(step.id):
        pytest.skip("the step is decided")
    grading.programs.submission(None).build  # noqa: B018 (raises CompileError, which fails every step)
    if unmet := [need for need in step.needs if not steps.passed(need)]:
        raise WaitsFor(*unmet)
    # Faulty code can hang a real card, and a test may call functions that belong to other steps.
    if _on_gpu(pyfuncitem) and not grading.all_passed():
        pytest.skip("the GPU runs only what has passed on the emulator")


@pytest.fixture
def steps(request: pytest.FixtureRequest) -> Steps:
    if found := _steps_of(request.node):
        return found
    raise CudalabError(f"this fixture is for tests in a folder that has a {MANIFEST}")


@pytest.fixture
def student(request: pytest.FixtureRequest, steps: Steps) -> Student:
    programs = steps.grading.programs
    return programs.student(programs.gpu if request.param == "gpu" else None)


@pytest.fixture
def emulated(steps: Steps) -> Student:
    """The student on the emulator alone, for tests that read its trace or counters, or make calls fail."""
    return steps.grading.programs.student(None)


@pytest.fixture
def rng(request: pytest.FixtureRequest, steps: Steps) -> np.random.Generator:
    """Depends on the check's seed and the test, so both back ends get the same cases."""
    parameters = {name: value for name, value in _parameters(request.node).items() if name != "student"}
    name = f"{'hidden ' * _is_hidden(request.node)}{request.node.originalname}{parameters}"
    return np.random.default_rng([steps.grading.seed, zlib.crc32(name.encode())])


@pytest.fixture
def public(request: pytest.FixtureRequest) -> ModuleType:
    """The lab's own test file, so that hidden tests can use its helpers."""
    module: ModuleType = request.node.getparent(_LabTests).obj
    return module


@pytest.fixture
def speed(request: pytest.FixtureRequest, steps: Steps, rng: np.random.Generator) -> Speed:
    programs, note = steps.grading.programs, partial(steps.grading.note, steps.step)
    gpu = programs.timing_gpu()
    student, submission = programs.student(gpu), programs.submission(gpu)
    return Speed(student, programs.student(None), programs.solution, submission, rng, note, request.node.name)


def _grading_of(node: pytest.Item | pytest.Collector) -> Grading | None:
    if not (tests := node.getparent(_LabTests)):
        return None
    folder, config = tests.path.parent.resolve(), node.config
    gradings = config.stash[GRADINGS]
    if folder not in gradings:
        course, option = find_course(), config.option
        lab = course.lab(str(folder)) if course else load_lab(folder)
        source = lab.solution() if option.cudalab_solution else option.cudalab_file or lab.skeleton
        gradings[folder] = Grading(lab, source, option.cudalab_backend, option.cudalab_seed)
        config.add_cleanup(gradings[folder].close)
    return gradings[folder]


def _steps_of(item: pytest.Item) -> Steps | None:
    if not isinstance(item, pytest.Function) or not (grading := _grading_of(item)):
        return None
    return Steps(grading, grading.lab.step_of_test(item.originalname))


def _parameters(item: pytest.Item) -> dict[str, Any]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def _is_hidden(item: pytest.Item) -> bool:
    return item.getparent(_HiddenTests) is not None


def _is_measured(item: pytest.Item, grading: Grading) -> bool:
    return bool(grading.programs.gpu) and "speed" in getattr(item, "fixturenames", ())


def _on_gpu(item: pytest.Item) -> bool:
    return _parameters(item).get("student") == "gpu"
