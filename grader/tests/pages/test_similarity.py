import json
import random
import re
import shutil
from functools import cache

import pytest
from click.testing import CliRunner
from disguises import DISGUISES, copy_of, independent, regions_of, source_of

from cudalab import similarity
from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.cli import cli
from cudalab.curriculum.labs import find_lab
from cudalab.results.record import Record
from cudalab.similarity import matching
from cudalab.similarity.gathering import published
from cudalab.similarity.given import Given
from cudalab.similarity.matching import Work, compare

SCAN = find_lab("scan")
ANSWERS = {f"own{number}": text for number, text in enumerate(independent("scan"))}
given_in = cache(lambda lab_id: Given(find_lab(lab_id)))


def files_of(source):
    files = source if isinstance(source, dict) else {"scan.cu": source}
    return {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}


def compared(sources, lab="scan"):
    works = [Work("class", who, who, files_of(source).copy) for who, source in sources.items()]
    return compare([*published(find_lab(lab)), *works], given_in(lab))


def pairs(sources, lab="scan"):
    return {tuple(sorted((lead.first.id, lead.second.id))) for lead in compared(sources, lab).leads}


@pytest.fixture
def graded(make_store):
    def make(sources, **options):
        record = Record("scan", "scan.cu", "emulator", "emulator", 1, [])
        answers = {who: (HandIn(files_of(source)), record) for who, source in sources.items()}
        return make_store(answers, **{"labs": ["scan"], **options})

    return make


def run(*arguments):
    return CliRunner().invoke(cli, ["similarity", *map(str, arguments)])


@pytest.mark.parametrize("lab", ["matmul", "reduction", "scan"])
def test_disguised_copies_are_found_and_independent_answers_are_not(lab):
    answers = independent(lab)
    sources = {f"{at}": answer for at, answer in enumerate(answers)}
    copies = {f"{at} {name}": copy_of(answers[at], name, at) for at, name in enumerate(DISGUISES)}
    assert pairs(sources, lab) == set()
    assert pairs(sources | copies, lab) == {(copy[0], copy) for copy in copies}


@pytest.mark.parametrize(("ring", "others"), [(2, 0), (4, 1), (10, 3)])
def test_a_ring_that_is_most_of_a_small_class_is_not_common(ring, others):
    copies = {f"ring{seed}": copy_of(ANSWERS["own7"], seed=seed) for seed in range(ring)}
    assert set().union(*pairs(copies | dict(list(ANSWERS.items())[:others]))) == set(copies)


def test_the_reference_never_becomes_common():
    copies = {f"copier{seed}": copy_of(SCAN.reference.read_text(), seed=seed) for seed in range(14)}
    assert pairs(copies | {"own": ANSWERS["own0"]}) >= {(who, "scan.cu") for who in copies}
    assert pairs({"copier": copy_of((SCAN.solutions / "tuned.cu").read_text())}) == {("copier", "tuned.cu")}


def test_a_skeleton_that_the_instructor_has_filled_in_hides_no_copy(tmp_path):
    for folder in SCAN.folder, SCAN.solutions:
        shutil.copytree(folder, tmp_path / folder.parent.name / folder.name)
    lab = find_lab(str(tmp_path / "labs" / SCAN.folder.name))
    lab.skeleton.write_text(ANSWERS["own7"])
    works = [Work("class", who, who, files_of(ANSWERS["own7"]).copy) for who in "ab"]
    assert len(compare(works, Given(lab)).leads) == 1


def test_what_most_of_the_class_wrote_is_discounted():
    lecture = independent("matmul")[8].partition("// The rest")[0]
    assert pairs({who: text + lecture for who, text in ANSWERS.items()}) == set()
    found = compared({f"s{number}": ANSWERS["own1"] for number in range(12)} | {"own": ANSWERS["own0"]})
    assert (found.leads, len(found.crowd)) == ([], 12)


def test_a_copy_is_found_where_each_part_has_more_holders_than_the_index_keeps(monkeypatch):
    monkeypatch.setattr(matching, "_MOST_HOLDERS", 2)
    regions, rng = regions_of("scan"), random.Random(1)
    mixed = [source_of("scan", {name: rng.choice(regions)[name] for name in regions[0]}) for _ in range(50)]
    sources = {f"s{number}": text for number, text in enumerate(mixed)}
    assert ("copier", "s49") in pairs(sources | {"copier": copy_of(mixed[-1])})


def test_short_answers_and_skeletons_are_too_short_to_judge():
    lab, answer = find_lab("vector-add"), independent("vector-add")[0]
    sources = {"a": answer, "b": copy_of(answer, "renamed"), "c": copy_of(lab.reference.read_text(), "renamed")}
    sources |= {"d": lab.skeleton.read_text(), "e": lab.skeleton.read_text(), "f": ""}
    found = compared(sources | {"absent": {}}, lab.id)
    assert (found.leads, [work.id for work in found.too_short]) == ([], list(sources))
    assert [work.id for work in found.no_file] == ["absent"]


def test_one_copied_function_is_a_lead():
    regions = regions_of("scan")
    longest = max(regions[1].keys() - {"top"}, key=lambda name: len(regions[1][name]))
    copier = copy_of(source_of("scan", regions[0] | {longest: regions[1][longest]}))
    [lead] = compared(ANSWERS | {"own0": copier}).leads
    assert ({lead.first.id, lead.second.id}, lead.kind) == ({"own0", "own1"}, "function")


def test_a_short_answer_is_a_lead_if_it_is_another_word_for_word():
    lab, answers = find_lab("vector-add"), independent("vector-add")
    own = {f"own{number}": text for number, text in enumerate(answers)}
    reference = copy_of(copy_of(lab.reference.read_text(), "recommented"), "reformatted")
    found = compared(own | {"copier": copy_of(answers[0], "reordered"), "public": reference}, lab.id)
    assert {(lead.first.id, lead.second.id, lead.kind) for lead in found.leads} == {
        ("copier", "own0", "verbatim"),
        ("public", lab.file, "verbatim"),
    }
    assert {"copier", "own0", "public"}.isdisjoint(work.id for work in found.too_short)


def test_short_answers_with_nothing_of_their_own_may_meet_by_chance():
    first, second = regions_of("vector-add")[:2]
    mixed = source_of("vector-add", first | {"report": second["report"]})
    own = {f"own{number}": text for number, text in enumerate(independent("vector-add"))}
    assert pairs(own | {"a": mixed, "b": mixed}, "vector-add") == set()


def test_a_team_is_no_lead_but_its_copier_is(graded):
    team = {Identity(who, team="submission_1"): ANSWERS["own0"] for who in "ab"}
    [report] = similarity.write_report(graded(team | {"c": copy_of(ANSWERS["own0"])}))
    assert {"".join(sorted(lead.first.id + lead.second.id)) for lead in report.comparison.leads} == {"ac", "bc"}


def test_own_headers_count_and_the_courses_do_not():
    hidden = {"scan.cu": '#include "mine/all.cuh"', "mine/all.cuh": copy_of(ANSWERS["own3"])}
    assert pairs(ANSWERS | {"hider": hidden}) == {("hider", "own3")}
    common = {file.name: file.read_bytes() for file in (SCAN.folder / "../../common/include/cudalab").glob("*.cuh")}
    assert pairs({who: {"scan.cu": ANSWERS[who], **common} for who in ("own0", "own1")}) == set()


def test_odd_files_are_read():
    text = ANSWERS["own2"]
    sources = {
        "plain": text,
        "windows": b"\xef\xbb\xbf// \xe9\r\n" + text.replace("\n", "\r\n").encode(),
        "broken": text.replace("__syncthreads();", "__syncthreads(", 1),
        "deep": "void f() " + "{ if (a) " * 3000 + "}" * 3000,
        "binary": bytes(range(256)) * 8,
    }
    assert set().union(*pairs(sources)) == {"plain", "windows", "broken"}


def test_the_report_shows_pairs_side_by_side_with_past_terms(graded, read_page, tmp_path):
    odd = "<img src=x>\u202e"
    copy = copy_of(ANSWERS["own4"], "reordered") + f"\nint f(int v) {{ return v; }} // {odd}"
    store = graded({"own4": ANSWERS["own4"], Identity("copier", odd): copy, "a": ANSWERS["own5"], "b": ANSWERS["own6"]})
    old = graded({"senior": copy_of(ANSWERS["own5"])}, name="old")
    (tmp_path / "download" / "elder").mkdir(parents=True)
    (tmp_path / "download" / "elder" / "scan.cu").write_text(copy_of(ANSWERS["own6"]))
    done = run(store.folder, "--past", old.folder, "--past", tmp_path / "download")
    assert (done.exit_code, done.output.splitlines()[0]) == (0, "scan: 4 students in a lead")

    folder = store.folder / "similarity"
    leads = json.loads((folder / "leads.json").read_text())["labs"][0]["leads"]
    pages = {tuple(side["id"] for side in lead["pair"]): lead["page"] for lead in leads}
    assert set(pages) == {("own4", "copier"), ("a", "senior"), ("b", "elder")}
    assert sorted(read_page(folder / "index.html").links) == sorted(pages.values())
    page = read_page(folder / pages["own4", "copier"])
    assert "img" not in page.tags
    assert "\u202e" not in page.source
    assert "scanRandomValues" not in page.text  # it is all skeleton
    row = next(row for row in page.source.split('class="sides"') if "scanTiles(" in row)
    marked = re.findall(r'class="same"><td class="number"><code>(\d+) .*element \+= partial', row)
    assert list(map(int, marked)) == [
        text[: text.index("element += partial")].count("\n") + 1 for text in (ANSWERS["own4"], copy)
    ]

    assert run(store.folder).exit_code == 0
    assert len(list(folder.glob("*pair*"))) == 1


def test_a_large_group_leaves_pages_for_the_others(graded, monkeypatch):
    monkeypatch.setattr(similarity, "_MOST_PAGES", 3)
    ring = {f"ring{number}": ANSWERS["own6"] for number in range(6)}
    store = graded(ring | {"a": ANSWERS["own0"], "b": copy_of(ANSWERS["own0"], "retouched")})
    [report] = similarity.write_report(store)
    assert [len(group.members) for group in report.groups] == [6, 2]
    assert [lead.first.id[0] for lead in report.pages] == ["r", "a", "r"]


def test_a_wrong_folder_is_refused(graded, tmp_path):
    store, other = graded({"a": ANSWERS["own0"]}), graded({"a": ""}, labs=["matmul"], name="other")
    for arguments, cause in (
        ([tmp_path], "not the output"),
        ([store.folder, "--past", store.folder], "is this class"),
        ([store.folder, "--past", other.folder], "no answer to scan"),
    ):
        done = run(*arguments)
        assert (done.exit_code, cause in done.output) == (2, True)
