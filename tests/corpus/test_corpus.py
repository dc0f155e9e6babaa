"""Every case goes through `cudalab run` on the emulator, as a user's program would. README.md describes the cases."""

import json
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from cases import ROOT, build_arguments, cases

from cudalab.toolchain import find_nvcc

CUDALAB = ROOT.parents[1] / "cudalab"
# The counts were recorded from nvcc 13.0's code. A later nvcc gives these kernels other loads, which have no record.
COMPILED_OTHERWISE_AFTER_13_0 = ("global_same_word_twice.", "matmul_register_tiles.")


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    findings: list[dict]
    launches: list[dict]


def run(case):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [CUDALAB, "run", case.name, *build_arguments(case), "--backend", "emulator", "--json", report]
        done = subprocess.run(
            command, cwd=case.parent, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600
        )
        assert report.exists(), done.stderr
        record = json.loads(report.read_text())
    return Run(done.returncode, done.stdout, done.stderr, record["findings"], record["launches"])


def kind_of(fault):
    return re.match(r"#define BUG 1 +// ([a-z-]+):", fault.read_text())[1]


def run_twins(kind):
    """The corrected twins of one kind make one program, since building takes longer than running."""
    faults = [fault for fault in cases("faults") if kind_of(fault) == kind]
    includes, namespaces = [], []
    for fault in faults:
        source = fault.read_text().replace("#define BUG 1", "#define BUG 0").replace("int main()", "void run()")
        includes += re.findall(r"(?m)^#include.*", source)
        source = re.sub(r"(?m)^#include.*", "", source)
        namespaces.append(f'namespace {fault.stem}_twin {{\n#line 1 "{fault}"\n{source}}}')
    calls = [f"{fault.stem}_twin::run();" for fault in faults]
    with tempfile.TemporaryDirectory() as folder:
        twins = Path(folder, "twins.cu")
        twins.write_text("\n".join([*includes, *namespaces, "int main() {", *calls, "return cudaGetLastError(); }"]))
        return run(twins)


@pytest.fixture(scope="module")
def runs(request):
    """Starts the runs of all selected tests at once, to keep every core busy."""
    selected = (item.callspec.params for item in request.session.items if item.path == request.path)
    subjects = dict.fromkeys(parameters["subject"] for parameters in selected)
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    yield {subject: pool.submit(run if isinstance(subject, Path) else run_twins, subject) for subject in subjects}
    pool.shutdown(cancel_futures=True)


@pytest.fixture
def result(runs, subject):
    return runs[subject].result()


def assert_clean(result):
    assert (result.findings, result.status) == ([], 0), result.stderr


@pytest.mark.parametrize("subject", cases("programs"), ids=lambda case: case.stem)
def test_a_correct_program_prints_what_the_gpu_does(subject, result):
    assert_clean(result)
    assert result.stdout == subject.with_suffix(".out").read_text()


@pytest.mark.parametrize("subject", cases("faults"), ids=lambda case: case.stem)
def test_a_fault_is_found_on_its_line(subject, result):
    source, kind = subject.read_text(), kind_of(subject)
    marked = {number for number, line in enumerate(source.splitlines(), 1) if "// HERE" in line}
    found = [finding for finding in result.findings if finding["kind"] == kind]
    assert found, result.stderr
    assert result.status != 0
    assert len({finding["kind"] for finding in result.findings}) <= 2, f"one mistake is buried:\n{result.stderr}"
    for finding in found:
        lines = {place["line"] for place in finding["locations"] if Path(place["file"]).name == subject.name}
        assert lines & marked and len(lines) <= 3, result.stderr
        assert len(finding["locations"]) >= (2 if kind.endswith("-race") else 1), result.stderr
        assert finding["hint"]
    said = " ".join(f"{finding['message']} {finding['hint']}" for finding in found)
    for phrase in re.findall(r"(?m)^// says: (.*)", source):
        assert phrase.lower() in said.lower()


@pytest.mark.parametrize("subject", sorted({kind_of(fault) for fault in cases("faults")}))
def test_the_corrected_twins_are_clean(subject, result):
    assert_clean(result)


@pytest.mark.parametrize("subject", cases("counters"), ids=lambda case: case.stem)
def test_counters_equal_nsight_computes_but_for_the_known_differences(subject, result):
    assert_clean(result)
    counted = {launch["kernel"]: launch["counters"] for launch in result.launches}
    differences = {
        f"{kernel}.{name}": {"gpu": count, "emulator": counted[kernel][name]}
        for kernel, recorded in json.loads(subject.with_suffix(".json").read_text()).items()
        for name, count in recorded.items()
        if counted[kernel][name] != count
    }
    known = json.loads((ROOT / "known_differences.json").read_text()).get(subject.stem, {})
    if not find_nvcc().version.startswith("13.0."):
        differences, known = (
            {name: counts for name, counts in side.items() if not name.startswith(COMPILED_OTHERWISE_AFTER_13_0)}
            for side in (differences, known)
        )
    assert differences == known
