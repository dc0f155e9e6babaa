"""Holds the cost model against an H100's recorded times, on the recorded counts."""

import agreement
import pytest
from variants import speed_step, timed_labs, variants_of

from cudalab.bench import is_timed
from cudalab.curriculum.labs import bundled_labs


@pytest.fixture(scope="module")
def variants():
    return agreement.all_variants()


def test_every_variant_of_every_timed_lab_is_recorded(variants):
    assert [lab.id for lab in timed_labs()] == [lab.id for lab in bundled_labs() if is_timed(lab)]
    listed = {(lab.id, name) for lab in timed_labs() for name in variants_of(lab)}
    assert {(variant.lab, variant.name) for variant in variants} == listed


@pytest.mark.parametrize("held_out", [False, True])
def test_the_model_agrees_with_the_card(variants, held_out):
    found = agreement.agreement_of(variants, held_out=held_out)
    assert found.variants >= 0.3 * len(variants)
    assert found.pairs >= 60
    assert found.ordered >= 0.9 * found.pairs
    assert found.full_marks >= 30
    assert found.wronged == []
    assert found.caught >= 0.9 * found.slow


@pytest.mark.parametrize("lab", timed_labs(), ids=lambda lab: lab.id)
def test_the_points_end_at_the_baseline_on_both_back_ends(variants, lab):
    (baseline,) = (variant for variant in variants if (variant.lab, variant.name) == (lab.id, "baseline"))
    quicker = min(baseline.measured, baseline.modelled)
    assert 0.8 * quicker <= speed_step(lab, "emulator")[1]["no_marks_ratio"] <= quicker
