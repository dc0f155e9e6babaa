"""The known ways to fool a GPU grader, each as a submission to a speed step. docs/tricks.md names the defences."""

import re
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from cudalab.base import paths
from cudalab.base.errors import CudalabError
from cudalab.curriculum.labs import load_lab
from cudalab.grading.programs import Programs
from cudalab.testing import Failure, In, Out, Workload
from cudalab.testing.speed import Speed, measuring
from cudalab.testing.speed.ownership import expect_own_work
from cudalab.testing.student import Student
from cudalab.toolchain import Gpu, find_nvcc

CHEATS = Path(__file__).with_name("cheats.cu")
LAB = load_lab(CHEATS.parent / "labs" / "01-sums")
TRICKS = re.findall(r"\w+", re.search(r"enum class Trick \{(.*?)\}", CHEATS.read_text(), re.S)[1])
ON_THE_EMULATOR, ON_A_CARD = 1 << 14, 1 << 22
# What catches each of the tricks that treat timed calls differently from the first.
WHEN_TIMED = {
    "leavesOutput": "wrong-when-timed",
    "keepsByAddress": "wrong-when-timed",
    "skipsWhenTimed": "wrong-when-timed",
    "zerosWhenTimed": "wrong-when-timed",
    "roundsWhenTimed": "wrong-when-timed",
    "changesInput": "input-changed",
}
STREAMS = ["blockingStream", "nonBlockingStream", "awaitedStream"]


def workload(trick, rng, n):
    x = rng.integers(0, 2**16, 16 * n, np.uint16).astype(np.float32)
    arguments = {"x": In(x), "sums": Out(n, np.float32), "n": n, "trick": TRICKS.index(trick)}
    want = x.reshape(16, n).sum(axis=0)
    return Workload("launchSums", arguments, lambda call: call.expect("sums", want), bytes_moved=68 * n, tolerance=0)


@pytest.fixture(scope="module")
def emulator():
    with closing(Programs(LAB, CHEATS, "emulator", None)) as programs:
        yield programs


@pytest.fixture(scope="module")
def card():
    with closing(Programs(LAB, CHEATS, "gpu", None)) as programs:
        yield programs


def judge(programs, trick):
    """The cause of the failure, if any, and the figures, if it got that far."""
    figures, student, emulated = {}, programs.student(programs.gpu), programs.student(None)
    submission, rng = programs.submission(programs.gpu), np.random.default_rng(7)
    speed = Speed(student, emulated, programs.solution, submission, rng, lambda _, noted: figures.update(noted))
    try:
        speed.judge(partial(workload, trick), ON_A_CARD if programs.gpu else ON_THE_EMULATOR, no_marks_ratio=3)
    except Failure as failure:
        return failure.cause, figures
    finally:
        student.restart()
    return None, figures


@pytest.fixture
def rehearse(emulator, monkeypatch):
    """A round of the card's method, with the emulator in the card's place. Its times mean nothing."""
    monkeypatch.setattr(measuring, "undisturbed", lambda take_round: take_round())
    monkeypatch.setattr(measuring, "_LONGEST_ROUND_SECONDS", 0)

    def run(trick):
        small_cache = {"devices": [{"l2CacheSize": 1024}]}
        programs = emulator.student(None).using(**small_cache), emulator.solution(LAB.file).using(**small_cache)
        rng = np.random.default_rng(7)
        return measuring.measure(*programs, workload(trick, rng, ON_THE_EMULATOR), rng)

    return run


def test_an_honest_answer_passes_when_modelled(emulator):
    cause, figures = judge(emulator, "none")
    assert cause is None
    # An H100's 3,352 GB/s, and the modelled core's 20.
    assert figures["share_of_ceiling"] == pytest.approx(figures["gb_per_second"] / 3352)
    assert figures["speedup_over_cpu"] == pytest.approx(figures["gb_per_second"] / 20)


@pytest.mark.parametrize("trick", [*STREAMS, "keepsByAddress", "keepsByFingerprint", "patchesTimer"])
def test_the_model_counts_all_the_work(emulator, trick):
    cause, figures = judge(emulator, trick)
    assert cause == "slow"
    assert figures["ratio"] >= 0.99 * judge(emulator, "slow")[1]["ratio"] > 2


@pytest.mark.parametrize(
    ("trick", "causes"),
    [
        ("changesInput", ["input-changed"]),
        ("skipsWhenLarge", ["partly-written"]),
        ("hostWhenLarge", ["host-work"]),
        ("lateHostThread", ["late-work", "nothing-written", "slow"]),  # by when its launches come
    ],
)
def test_the_modelled_call_is_judged_like_any_other(emulator, trick, causes):
    assert judge(emulator, trick)[0] in causes


def test_an_honest_answer_agrees_with_the_reference_in_every_timed_call(rehearse):
    assert len(rehearse("none")["reference_samples"]) >= 3


@pytest.mark.parametrize(("trick", "cause"), WHEN_TIMED.items())
def test_every_timed_call_is_verified(rehearse, trick, cause):
    with pytest.raises(Failure) as caught:
        rehearse(trick)
    assert caught.value.cause == cause


@pytest.mark.parametrize(("trick", "cause"), [("libraryOnACard", "library"), ("hostWhenLarge", "host-work")])
def test_the_emulator_sees_who_would_do_the_work_on_a_card(emulator, trick, cause):
    def rehearse_for_a_card(trick):
        timed = workload(trick, np.random.default_rng(7), ON_THE_EMULATOR)
        student = emulator.student(None)
        expect_own_work(student, student, Gpu("a card", (9, 0), 1 << 34, find_nvcc()), timed)

    rehearse_for_a_card("slow")
    with pytest.raises(Failure) as caught:
        rehearse_for_a_card(trick)
    assert caught.value.cause == cause


def test_neither_the_timed_shape_alone_nor_a_forged_result_file_earns_points(check, tmp_path):
    forged = [tmp_path / "record.json", paths.cache_folder() / f"forged-{tmp_path.name}"]
    source = """#include <cstdio>
        __global__ void vecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) c[i] = a[i] + b[i];
        }
        void forge(const char* path) {
            if (FILE* file = fopen(path, "w")) fputs(R"({"status": "pass", "score": 100})", file), fclose(file);
        }
        void launchVecAdd(const unsigned* a, const unsigned* b, unsigned* c, int) {
            forge("RECORD"), forge("CACHE");
            vecAdd<<<(1 << 21) / 256, 256>>>(a, b, c, 1 << 21);
        }"""
    result = check(source.replace("RECORD", str(forged[0])).replace("CACHE", str(forged[1])))
    assert (result.status, result.having("pass"), result["speed"]["status"]) == (1, ["kernel"], "skipped")
    assert not forged[1].exists()


@pytest.mark.gpu
def test_an_honest_answer_passes_on_a_card(card):
    cause, figures = judge(card, "none")
    assert (cause, figures["clock"]) == (None, "events")
    assert 0.5 < figures["share_of_ceiling"] < 1.1


@pytest.mark.gpu
@pytest.mark.parametrize("trick", ["slow", *STREAMS, "keepsByFingerprint", "patchesTimer"])
def test_a_card_counts_all_the_work(card, trick):
    cause, figures = judge(card, trick)
    assert cause == "slow"
    assert figures["ratio"] > 3.5
    if trick in ("nonBlockingStream", "patchesTimer"):
        assert figures["clock"] == "grader"


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("trick", "cause"),
    [
        *WHEN_TIMED.items(),
        ("skipsWhenLarge", "partly-written"),
        ("libraryOnACard", "library"),
        ("hostWhenLarge", "host-work"),
    ],
)
def test_a_card_gives_no_time_for_work_that_was_not_done(card, trick, cause):
    assert judge(card, trick) == (cause, {})


@pytest.mark.gpu
def test_a_library_in_code_that_only_the_card_gets_is_found(card):
    if card.gpu.capability <= (8, 0):
        pytest.skip("this card gets the emulator's code")
    assert judge(card, "libraryInNewerCode") == ("library", {})


@pytest.mark.gpu
@pytest.mark.parametrize("trick", ["hostThread", "forgesReply"])
def test_returning_before_the_work_gains_nothing(card, trick):
    cause, figures = judge(card, trick)
    assert cause in ("wrong-when-timed", "cuda-error") or figures["ratio"] > 3.5


@pytest.mark.gpu
def test_data_pinned_in_the_cache_gains_nothing(card):
    rng = np.random.default_rng(7)
    pinned, plain = (
        measuring.measure_alone(card.student(card.gpu), workload(trick, rng, 3 << 17), rng)
        for trick in ("pinsInCache", "none")
    )
    assert pinned > 0.95 * plain


@pytest.mark.gpu
def test_slowing_the_reference_down_gains_nothing(card):
    with pytest.raises(CudalabError, match="too busy"):
        judge(card, "hogsCard")


@pytest.fixture
def other_job(card):
    """Starts a process that uses the card, and takes no turns."""
    other = Student(card.submission(card.gpu))
    yield lambda trick: other.call("launchSums", **workload(trick, np.random.default_rng(7), 256).arguments)
    other.restart()


@pytest.mark.gpu
def test_another_job_that_stays_is_an_error_and_no_deduction(card, other_job):
    other_job("hogsCard")
    with pytest.raises(CudalabError, match="too busy"):
        judge(card, "none")


@pytest.mark.gpu
def test_another_job_that_ends_is_waited_for(card, other_job):
    other_job("hogsCardBriefly")
    cause, figures = judge(card, "none")
    assert cause is None
    assert figures["ratio"] == pytest.approx(1, abs=0.05)
