"""What a busy machine or a false timer does to a measurement, with times that are given and not measured."""

import contextvars
import threading
from itertools import chain, repeat

import pytest

from cudalab.base.errors import CudalabError
from cudalab.testing import turns
from cudalab.testing.speed import measuring
from cudalab.testing.speed.measuring import Round, Times
from cudalab.testing.turns import turn_on_the_card

NOISY = [1, 3, 5] * 3
BUSY = None  # a round in which another process had the card


def times(samples, hidden=(0,)):
    """Our clock sees 0.5 ms more than the events in any call, and `hidden` beyond that."""
    samples, hidden = (list(values) * (9 // len(values)) for values in (samples, hidden))
    overheads = [0.5 + more for more in hidden]
    return Times(samples, [sum(pair) for pair in zip(samples, overheads, strict=True)], overheads)


def settle(*rounds):
    """The last round repeats."""
    found = measuring.undisturbed(chain(rounds, repeat(rounds[-1])).__next__)
    return found.milliseconds / found.theirs.mean


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(measuring, "_PAUSE_SECONDS", 0)


@pytest.mark.parametrize("disturbed", [BUSY, Round(times(NOISY), times([1])), Round(times([1], NOISY), times([1]))])
def test_a_disturbed_round_is_taken_again(disturbed):
    assert settle(disturbed, Round(times([1.1]), times([1]))) == pytest.approx(1.1)


def test_noise_in_the_reference_gives_no_marks_away():
    assert settle(Round(times([2]), times(NOISY)), Round(times([2]), times([1]))) == 2


@pytest.mark.parametrize("busy", [BUSY, Round(times([4]), times(NOISY)), Round(times([1], [5]), times([1], [0, 2, 4]))])
def test_a_machine_that_stays_busy_is_an_error(busy):
    with pytest.raises(CudalabError, match="too busy"):
        settle(busy)


def test_a_students_own_noise_counts():
    assert settle(Round(times(NOISY), times([1]))) == 3


def test_a_students_noise_between_another_jobs_bursts_is_an_error():
    with pytest.raises(CudalabError, match="too busy"):
        settle(*[Round(times(NOISY), times([1])), BUSY] * 3)


def test_time_that_the_events_miss_counts():
    assert settle(Round(times([1.15], [0.25]), times([1]))) == pytest.approx(1.4)


def test_a_host_that_delays_the_reference_vouches_for_no_false_time():
    lying = times([0.1], [1.9])
    assert settle(Round(lying, times([1], [0, 2, 4])), Round(lying, times([1]))) == pytest.approx(2)


def test_overhead_that_both_share_in_a_turn_is_no_hidden_work():
    assert Round(times([1], [0.06, 0.03, 0.06]), times([1], [0.06, 0, 0.06])).is_conclusive


def test_a_host_that_is_slow_for_the_student_in_five_rounds_costs_nothing():
    assert settle(*[Round(times([1.1], [0.3]), times([1]))] * 5, Round(times([1.1]), times([1]))) == pytest.approx(1.1)


def test_a_kernel_with_two_times_gets_the_mean_and_an_outlier_is_dropped():
    assert Times([3.2] * 51 + [3.4] * 49 + [9]).mean == pytest.approx(3.298)
    assert not Round(Times([3.2, 3.4] * 50), times([1])).is_precise
    assert Round(Times([3.2, 3.4] * 500), times([1])).is_precise


def test_a_grader_that_was_often_kept_waiting_costs_nothing():
    assert settle(Round(times([1.1], [0, 3, 9]), times([1]))) == pytest.approx(1.1)


def test_calls_share_the_card_but_wait_for_a_timer(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def start(*, alone):
        def take_turn():
            with turn_on_the_card(alone=alone):
                pass

        (thread := threading.Thread(target=take_turn)).start()
        return thread

    with turn_on_the_card(alone=False):
        start(alone=False).join()
        (timer := start(alone=True)).join(0.1)
        assert timer.is_alive()
    timer.join()
    with turn_on_the_card(alone=True):
        (caller := start(alone=False)).join(0.1)
        assert caller.is_alive()
    caller.join()


def test_a_turn_that_never_comes_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(turns, "_LONGEST_WAIT_SECONDS", 0)
    with turn_on_the_card(alone=True), pytest.raises(CudalabError, match="held the GPU"):
        contextvars.Context().run(turn_on_the_card(alone=False).__enter__)
