import re
from dataclasses import replace
from urllib.parse import unquote

import pytest

from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.pages import leaderboard, write_pages
from cudalab.emulator import Finding, Location
from cudalab.reports.html.colours import coloured_lines
from cudalab.results.record import Record, StepResult
from cudalab.toolchain import Diagnostic

SEED = 8_364_519_027_461
ODD = '<script>alert(1)</script>"><img src=x> {{ 7*7 }} \u202egpj.exe\u2066\x1b[2J'
LINE = Location("vector_add.cu", 2)


def answer(kernel=None, ratio=1.0, source="int one;\nint two;\n", hand_in=None, **record):
    figures = {"method": "modelled", "milliseconds": ratio, "reference_milliseconds": 1, "ratio": ratio}
    speed = StepResult("speed", "pass", 40, 40, measurement=figures)
    if ratio > 1.2:
        speed = replace(speed, status="fail", score=10, cause="slow", message="slow")
    steps = [kernel or StepResult("kernel", "pass", 60, 60), speed]
    made = Record("vector-add", LINE.file, "emulator", "emulator", SEED, steps, sources={LINE.file: source}, **record)
    return hand_in or HandIn({LINE.file: source.encode()}, origin="week 1/vector_add (1).cu"), made


def failure(cause, message="it failed", **fields):
    return StepResult("kernel", "fail", 0, 60, message, cause, locations=[LINE], **fields)


def error(message):
    return StepResult("kernel", "error", None, 60, message)


def feedback(store, who):
    return store.folder / "feedback" / f"{Identity(who).file_name}.html"


@pytest.fixture
def mixed(make_store):
    overrun = Finding("out-of-bounds", "One past the end.", "", [LINE])
    broken = failure("compile-error", "does not compile\nsee /home/teacher/labs/exports.cu")
    no_build = answer(broken, compile_errors=[Diagnostic("expected a ;", LINE.file, 2)])
    no_build[1].steps[1] = replace(broken, id="speed", max_score=40)
    missing = answer(failure("missing"), hand_in=HandIn(problem="missing", note="no vector_add.cu"))
    missing[1].steps[1] = replace(failure("missing"), id="speed", max_score=40)
    answers = {
        "quickest": answer(ratio=0.9),
        "slowish": answer(ratio=3, hand_in=HandIn(late=True, note="took Add.cu")),
        "overrunner": answer(failure("out-of-bounds"), ratio=0.1, findings=[overrun]),
        "secretive": answer(failure("out-of-bounds", "with n = 31337", hidden=True)),
        "unbuilt": no_build,
        "unlucky": answer(error("the grader failed: KeyError: 31337")),
        "twofold": answer(error("a or b"), hand_in=HandIn(problem="ambiguous", note="a.cu or /home/teacher/b.cu")),
        "absentee": missing,
    }
    store = make_store(answers, strays=["notes.pdf: in no student's folder"])
    write_pages(store)
    return store


def test_feedback_has_the_students_own_results(mixed, read_page):
    page = read_page(feedback(mixed, "overrunner"))
    for phrase in "40 / 100", "week 1/vector_add (1).cu", "2 int two; out-of-bounds One past the end.":
        assert phrase in page.text
    slow = read_page(feedback(mixed, "slowish"))
    assert "svg" in slow.tags
    assert "Handed in late" in slow.text
    assert "Handed in late" not in page.text
    for who in "unlucky", "twofold":
        assert "no score yet" in read_page(feedback(mixed, who)).text


def test_feedback_holds_no_secret_and_nothing_of_classmates(mixed):
    students = mixed.assignment().students
    names = leaderboard.pseudonyms(students, SEED)
    for student in students:
        text = feedback(mixed, student.id).read_text()
        others = [word for pair in names.items() if pair[0] != student.id for word in pair]
        assert names[student.id] in text
        assert not [word for word in (*others, str(SEED), "31337", "teacher", str(mixed.folder)) if word in text]


def test_the_class_page_counts_and_lists(mixed, read_page):
    text = read_page(mixed.folder / "class.html").text
    assert "0+ 2 10+ 20+ 30+ 40+ 2 50+ 60+ 70+ 1 80+ 90+ 100 1" in text  # errors are no zeros
    assert "2 kernel out-of-bounds it failed from overrunner overrunner secretive" in text
    assert "1 all compile-error" in text
    for phrase in (
        "31337 unlucky",
        "b.cu twofold",
        "expected a ; unbuilt",
        ".cu absentee",
        "Add.cu slowish",
        "notes.pdf",
    ):
        assert phrase in text


def test_every_link_leads_somewhere(make_store, read_page):
    answers = {who: answer(failure("crash")) for who in ("李 明", "a#b?c%", ODD)} | {"plain": answer()}
    store = make_store(answers, labs=("vector-add", "scan"))
    write_pages(store)
    for file in store.folder.rglob("*.html"):
        page = read_page(file)
        assert len(page.ids) == len(set(page.ids))
        for link in page.links:
            path, _, anchor = map(unquote, link.partition("#"))
            assert anchor in ["", *read_page(file.parent / path if path else file).ids]


def test_the_leaderboard_ranks_right_answers_and_names_nobody(mixed, read_page):
    page = read_page(mixed.folder / "leaderboard.html")
    names = leaderboard.pseudonyms(mixed.assignment().students, SEED)
    assert re.findall(r"(\d) (\w+-\w+-\w+)", page.text) == [("1", names["quickest"]), ("2", names["slowish"])]
    assert not [word for word in (*names, str(SEED)) if word in page.source]
    assert not page.links


def test_ties_share_a_rank_and_do_not_follow_the_roster(make_store, read_page):
    store = make_store({f"s{number}": answer() for number in range(10)})
    write_pages(store)
    ranks, names = zip(
        *re.findall(r"(\d+) (\w+-\w+-\w+)", read_page(store.folder / "leaderboard.html").text), strict=True
    )
    assert (ranks, list(names)) == (("1",) * 10, sorted(names))


def test_pseudonyms_are_stable_secret_and_unique(monkeypatch):
    students = [Identity(str(number)) for number in range(2000)]
    names = leaderboard.pseudonyms(students, SEED)
    assert leaderboard.pseudonyms(students[9::-1], SEED).items() <= names.items()
    assert not leaderboard.pseudonyms(students, SEED + 1).items() & names.items()
    monkeypatch.setattr(leaderboard, "_TAG_LETTERS", 1)  # so that many meet
    assert len(set(leaderboard.pseudonyms(students, SEED).values())) == 2000


def test_a_second_run_redoes_only_what_changed(mixed, read_page):
    before = {file: file.stat().st_ino for file in (mixed.folder / "feedback").iterdir()}
    assignment = mixed.assignment()
    mixed.save_assignment(replace(assignment, students=assignment.students[:-1]))
    (mixed.folder / "feedback" / "index.html").write_text("the instructor's own")
    (mixed.folder / "overrides.csv").write_text("student,lab,score,reason\nunlucky,vector-add,87.5,Read by hand\n")
    write_pages(mixed)
    changed = {file for file, inode in before.items() if not file.exists() or file.stat().st_ino != inode}
    assert changed == {feedback(mixed, "unlucky"), feedback(mixed, "absentee")}
    assert not feedback(mixed, "absentee").exists()
    assert (mixed.folder / "feedback" / "index.html").exists()
    assert re.search("87.5 / 100.*Read by hand", read_page(feedback(mixed, "unlucky")).text)


@pytest.mark.parametrize("reason", ["Same as ZOË's", "copied from Bob Smith", "和李明一样", "see 4471"])
def test_a_reason_that_names_a_classmate_is_for_staff(make_store, read_page, reason):
    others = [Identity("z", "Zoë Ng"), Identity("4471", "smithbob"), Identity("l", "李明")]
    store = make_store({who: answer() for who in ["ann", *others]})
    (store.folder / "overrides.csv").write_text(f"student,lab,score,reason\nann,vector-add,0,{reason}\n", "utf-8")
    write_pages(store)
    assert "0 / 100" in read_page(feedback(store, "ann")).text
    assert reason not in read_page(feedback(store, "ann")).text
    assert reason in read_page(store.folder / "class.html").text


def test_users_text_stays_text(make_store, read_page):
    persian = "علی\u200cزید"
    odd = answer(failure(ODD, ODD), source=ODD, hand_in=HandIn(note=ODD, origin=ODD + "\udcff"))
    store = make_store({Identity(ODD, ODD + "!"): odd, persian: answer()}, strays=[ODD])
    write_pages(store)
    for file in feedback(store, ODD), store.folder / "class.html":
        page = read_page(file)
        assert not page.tags & {"script", "img"}
        assert not set(page.source) & set("\u202e\u2066\x1b")
        assert '<script>alert(1)</script>"><img src=x> {{ 7*7 }}' in page.text
    assert persian in page.text


def test_colours_keep_each_line_in_its_place():
    source = 'a = "/*";\n/* one\n\n two */ int b; // "\n#define C \\\n  1\nchar d = \'"\';\n\n/* open\n'
    lines = coloured_lines(source)
    assert [line.striptags() for line in lines] == [" ".join(line.split()) for line in source.splitlines()]
    assert lines[3].startswith('<span class="c"> two */</span> <span class="k">int</span>')
