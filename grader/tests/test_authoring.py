import pytest

from cudalab.authoring import verification
from cudalab.authoring.verification import mistake_problems
from cudalab.base.errors import CudalabError
from cudalab.curriculum.labs import find_lab, load_lab
from cudalab.curriculum.regions import skeleton_of, whole_source
from cudalab.results.record import Record, StepResult


def test_a_skeleton_keeps_the_task_and_the_stub_and_drops_the_answer(tmp_path):
    reference = tmp_path / "a.cu"
    reference.write_text("int f() {\n  // BEGIN f: count.\n  return 42;\n  // END f, stub: return 0;\n}\n")
    assert skeleton_of(reference) == "int f() {\n  // TODO(f): count.\n  return 0;\n}\n"


def test_a_stub_may_have_several_lines(tmp_path):
    reference = tmp_path / "a.cu"
    reference.write_text("  // BEGIN f: mend it.\n  good();\n  // END f, stub:\n  // | if (a)\n  // |   bad();\n}\n")
    assert skeleton_of(reference) == "  // TODO(f): mend it.\n  if (a)\n    bad();\n}\n"


def test_an_unclosed_region_is_refused_so_that_no_answer_leaks(tmp_path):
    reference = tmp_path / "a.cu"
    reference.write_text("// BEGIN f: count.\nreturn 42;\n// END g\n")
    with pytest.raises(CudalabError, match="no partner"):
        skeleton_of(reference)


@pytest.mark.parametrize(
    ("steps", "says"),
    [
        ("", "one or more tables"),
        ("[[steps]]\nid = 'a'\npionts = 1", "pionts"),
        ("[[steps]]\nid = 'a'\npoints = 1\nneeds = ['b']", "earlier steps"),
        ("[[steps]\n", "line 3"),
    ],
)
def test_a_bad_manifest_names_its_fault(tmp_path, steps, says):
    (tmp_path / "lab.toml").write_text(f"title = 'T'\nfile = 'a.cu'\n{steps}")
    with pytest.raises(CudalabError, match=says):
        load_lab(tmp_path)


@pytest.mark.parametrize(
    ("header", "problems"),
    [
        ("// fails: a (crash)\n// says: boom", 0),
        ("// fails: a (timeout)", 1),
        ("// fails: b (crash)", 2),
        ("// fails: a (crash)\n// passes: b", 1),
        ("// fails: a (crash)\n// says: bang", 1),
        ("", 2),
    ],
)
def test_a_mistake_must_fail_just_as_it_says(header, problems):
    steps = [StepResult("a", "fail", 0, 1, "boom", "crash"), StepResult("b", "skipped", 0, 1)]
    assert len(list(mistake_problems(header, Record("lab", "a.cu", "emulator", "emulator", 0, steps)))) == problems


def test_a_patch_replaces_text_that_the_reference_has_once(tmp_path):
    (tmp_path / "labs/01-a").mkdir(parents=True)
    (tmp_path / "labs/01-a/lab.toml").write_text("title = 'T'\nfile = 'a.cu'\n[[steps]]\nid = 'a'\npoints = 1")
    lab = load_lab(tmp_path / "labs/01-a")
    lab.solutions.mkdir(parents=True)
    lab.reference.write_text("if (i < n) x[i] = 0;\n")
    patch = lab.solutions / "slip.cu"
    patch.write_text("// Patch on the reference\n// replace: i < n\n// with: i <= n\n")
    assert whole_source(lab, patch, tmp_path).read_text().endswith("\nif (i <= n) x[i] = 0;\n")
    patch.write_text("// Patch on the reference\n// replace: i\n// with: j\n")
    with pytest.raises(CudalabError, match="exactly once"):
        whole_source(lab, patch, tmp_path)


def test_many_seeds_share_one_build_and_stop_at_the_first_problem(monkeypatch):
    lab, seen = find_lab("vector-add"), []

    def run_tests(grading):
        seen.append((grading.seed, grading.programs.submission(None)))
        for step in lab.steps:
            grading.conclude(step, AssertionError("unlucky") if len(seen) == 3 else None)

    monkeypatch.setattr(verification, "run_tests", run_tests)
    record, problems = verification.verify(verification.Case(lab, lab.reference), "emulator", seed=7, seeds=20)
    seeds, builds = zip(*seen, strict=True)
    assert (seeds[0], len(set(seeds)), len(set(builds))) == (7, 3, 1)
    assert (record.seed, problems[0]) == (seeds[2], "kernel should pass")
