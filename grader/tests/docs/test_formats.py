"""Every field of JSON that the manual names is in real output."""

import json
from types import SimpleNamespace

import manual
import pytest
from click.testing import CliRunner

from cudalab import bench, toolchain
from cudalab.cli import cli
from cudalab.curriculum.labs import find_lab
from cudalab.reports.timing import RATES

COMMANDS = manual.page("docs/commands.md")


def fields(data, within=()):
    """The path of keys to each value. A list stands for all of its items."""
    if isinstance(data, list):
        return {within}.union(*(fields(item, within) for item in data))
    if isinstance(data, dict):
        return {within}.union(*(fields(value, (*within, key)) for key, value in data.items()))
    return {within}


def expect_example(page, marker, real):
    """`marker` is a key that tells the example from the page's others."""
    (example,) = [block.text for block in page.blocks("json") if f'"{marker}":' in block.text]
    assert fields(json.loads(example)) - fields(real) == set()


def expect_table(heading, real):
    """A row's first cell names fields of `real`, and its second may name those and any below them."""
    paths = fields(real)
    for row in COMMANDS.table(heading):
        own, others = map(manual.spans_in, row.split("|")[1:3])
        assert own and {(name,) for name in own} <= paths, row
        assert set(others) <= {key for path in paths for key in path}, row


def written(reader, command, status=0):
    reader.type(f"{command} --json out.json", status)
    return json.loads((reader.folder / "out.json").read_text())


def records_of(out):
    return [student["labs"][0] for student in json.loads((out / "results.json").read_text())["students"]]


def test_a_checks_record(instructor, newcomer):
    own = written(newcomer, "./cudalab check vector-add --seed 7", status=1)
    expect_example(COMMANDS, "max_score", own)

    records = [own, *records_of(instructor.home / "graded")]
    steps = [step for record in records for step in record["steps"]]
    expect_table("Field of the record", records)
    expect_table("Field of a step", steps)
    (measurement,) = [step["measurement"] for step in steps if step["measurement"]]
    assert measurement.keys() & RATES.keys() == {"gb_per_second"}  # the other needs a lab that counts its arithmetic
    expect_table("Field of a measurement", measurement | RATES)


@pytest.mark.gpu
def test_a_measurement_on_a_card(reader):
    record = written(reader, "cudalab check vector-add --solution --backend gpu")
    expect_table("Only on a GPU", record["steps"][-1]["measurement"])


def test_a_run(reader):
    (example,) = manual.page("docs/findings/shared-race.md").blocks("cuda")
    reader.save("racing.cu", example.text)
    reader.save("broken.cu", "#error broken\n")
    racing, broken = (written(reader, f"cudalab run {name}.cu", status=1) for name in ("racing", "broken"))
    expect_example(COMMANDS, "exit_code", racing)
    expect_table("Field of a run", [racing, broken])
    named = [manual.spans_in(row.split("|")[1]) for row in manual.page("docs/profiler.md").table("Counter")]
    assert {name for names in named for name in names} == racing["launches"][0]["counters"].keys()


def test_a_list(reader):
    labs = written(reader, "cudalab list")
    assert json.loads(COMMANDS.blocks("json")[-1].text)[0] in labs


def test_a_bench(tmp_path, monkeypatch):
    """Only the card and its times are made up."""
    rung = bench.Rung("tuned", 0.2, 0.003, [0.2], 2684.4, None, 1.0)
    monkeypatch.setattr(toolchain, "select_gpu", lambda _: SimpleNamespace(name="a card"))
    monkeypatch.setattr(bench, "ladders_of", lambda _: [bench.Ladder("reduction", "n = 1", "CUB", [rung])])
    done = CliRunner().invoke(cli, ["bench", "reduction", "--json", str(tmp_path / "out.json")])
    assert done.exit_code == 0, done.output
    expect_example(COMMANDS, "ladders", json.loads((tmp_path / "out.json").read_text()))


def test_a_class(graded):
    page = manual.page("docs/platforms.md")
    (overrides,) = page.blocks("csv")
    graded.save("graded/overrides.csv", overrides.text.replace("leeann_11", "1002"))
    graded.type("cudalab grade submissions.zip --lab vector-add --out graded")
    expect_example(page, "students", json.loads((graded.home / "graded" / "results.json").read_text()))


def test_leads(reader):
    long_answer = f"#error this spares the build\n{find_lab('scan').reference.read_text()}"
    for student in "ada", "bob":
        reader.save(f"class/{student}/vector_add.cu", long_answer)
    reader.type("cudalab grade class --lab vector-add --out graded && cudalab similarity graded")
    leads = json.loads((reader.home / "graded" / "similarity" / "leads.json").read_text())
    expect_example(manual.page("docs/similarity.md"), "leads", leads)
