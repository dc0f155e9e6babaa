import pytest

from cudalab.base import paths
from cudalab.curriculum.course import load_course
from cudalab.curriculum.labs import find_lab


def test_a_new_lab_verifies_at_once(course, run_in):
    assert course.file.read_text().startswith("# Mine.\n")
    assert "4 of 4 files" in run_in(course.file.parent, "author", "verify", "--backend", "emulator")


def test_a_variant_is_a_whole_copy_that_takes_the_bundled_labs_place(tmp_path, run_in):
    run_in(tmp_path, "author", "new", "--from", "scan")
    run_in(tmp_path, "author", "new", "my-sum", "--from", "reduction")
    scan, variant = load_course(tmp_path).labs
    assert (scan.folder, scan.digest()) == (tmp_path / "labs" / "scan", find_lab("scan").digest())
    assert variant.tests.read_bytes() == find_lab("reduction").tests.read_bytes()
    assert "cudalab check my-sum" in (variant.folder / "README.md").read_text()


@pytest.mark.parametrize(
    ("words", "says"),
    [(["stretch"], "there already"), (["../up"], "small letters"), (["a", "--in", paths.ROOT / "x"], "own folder")],
)
def test_a_lab_is_not_made_where_it_would_do_harm(course, run_in, words, says):
    assert says in run_in(course.file.parent, "author", "new", *words, status=2)
