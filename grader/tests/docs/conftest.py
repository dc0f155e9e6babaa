import shutil

import made_up
import manual
import pytest
from reader import Reader

from cudalab.curriculum.labs import find_lab


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


@pytest.fixture(scope="session")
def instructor(tmp_path_factory):
    """Has followed the instructor's guide, and in it graded a wrong file for student 1001."""
    reader = Reader(tmp_path_factory.mktemp("instructor"))
    made_up.write_class(reader.home, ["right", "no answer", "does not compile"])
    reader.save("theirs/vector_add.cu", made_up.answer(guard="< 100 && index0 <"))
    reader.follow(manual.page("docs/instructors.md"))
    return reader


@pytest.fixture
def graded(instructor, tmp_path):
    """A reader who starts where the instructor's guide ends."""
    shutil.copytree(instructor.home, home := tmp_path / "term", ignore=shutil.ignore_patterns("cudalab"))
    return Reader(home)


@pytest.fixture(scope="session")
def newcomer(tmp_path_factory):
    """Has followed the README, and filled in the skeleton with a guard that lets one thread too many through."""
    reader = Reader(tmp_path_factory.mktemp("newcomer"))
    lines = find_lab("vector-add").reference.read_text().replace("if (i < n)", "if (i <= n)").splitlines(keepends=True)
    answer = "".join(line for line in lines if not line.lstrip().startswith(("// BEGIN", "// END")))
    reader.save("labs/02-vector-add/vector_add.cu", answer)
    reader.follow(manual.page("README.md"), failing="./cudalab check vector-add --seed")
    return reader
