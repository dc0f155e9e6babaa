"""What a busy GPU does to a measurement, with samples that are given and not measured."""

from itertools import chain, cycle

import pytest

from cudalab.errors import CudalabError
from cudalab.testing.speed import measuring

NOISY = [1, 3, 5]


class Replayed(measuring.Timer):
    def __init__(self, first_round, later):
        self._times = chain(first_round * (15 // len(first_round)), cycle(later))

    def sample(self):
        return next(self._times)


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(measuring, "_PAUSE_SECONDS", 0)


def test_a_disturbed_round_is_taken_again():
    mine, theirs = Replayed(NOISY, [1.1]), Replayed([1], [1])
    measuring.take_undisturbed_samples(mine, theirs)
    assert mine.median == 1.1


def test_noise_in_the_reference_gives_no_marks_away():
    mine, theirs = Replayed([2], [2]), Replayed(NOISY, [1])
    measuring.take_undisturbed_samples(mine, theirs)
    assert mine.median / theirs.median == 2


def test_a_card_that_stays_busy_is_an_error():
    with pytest.raises(CudalabError, match="too busy"):
        measuring.take_undisturbed_samples(Replayed([4], [4]), Replayed(NOISY, NOISY))


def test_a_students_own_noise_counts():
    mine = Replayed(NOISY, NOISY)
    measuring.take_undisturbed_samples(mine, Replayed([1], [1]))
    assert mine.median == 3
