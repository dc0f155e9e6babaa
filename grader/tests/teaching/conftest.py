import pytest

from cudalab.curriculum.course import load_course

# 4243 and 7.25 stand for what must stay secret.
HIDDEN = """
from pathlib import Path

def test_launch_in_secret(student, rng, public):
    arguments, _ = public.problem(rng, int((Path(__file__).parent / "secret" / "length").read_text()))
    want = 7.25 * arguments["x"].values
    student.call("launchScale", **arguments | {"factor": 7.25}).expect("x", want, rtol=1e-6)
"""


@pytest.fixture(scope="session")
def course(tmp_path_factory, run_in):
    """One private lab, as `author new` makes it, with a hidden case. It counts on a card that nobody has."""
    top = tmp_path_factory.mktemp("the cöurse")
    (top / "course.toml").write_text('# Mine.\ndevice = "Z9000"')
    run_in(top, "author", "new", "stretch")
    (top / "secret.py").write_text(HIDDEN)
    (top / "secret").mkdir()
    (top / "secret" / "length").write_text("4243")
    with (top / "course.toml").open("a") as file:
        file.write('hidden = "secret.py"\n')
    return load_course(top)
