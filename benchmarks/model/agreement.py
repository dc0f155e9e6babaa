"""Holds the cost model, on the stored counts, against the stored times of a card. It compiles nothing."""

import argparse
import itertools
import json
import math
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from variants import COUNTED, MEASURED, REFERENCE, is_held_out

from cudalab.base import paths
from cudalab.emulator import Device, Program
from cudalab.testing.speed.modelling import timing_of
from cudalab.testing.speed.projection import Plan
from cudalab.testing.speed.workload import FULL_MARKS_RATIO, MODELLED_FULL_MARKS_RATIO

CLEARLY_APART = 1.5


@dataclass(frozen=True)
class Variant:
    lab: str
    name: str
    measured: float  # times the reference's time, like `modelled`
    modelled: float

    @property
    def is_held_out(self) -> bool:
        return is_held_out(self.lab, self.name)


@dataclass(frozen=True)
class Agreement:
    variants: int
    pairs: int  # of one lab, and clearly apart on the card
    ordered: int
    full_marks: int  # variants that have them on the card
    wronged: list[Variant]  # those of them that lose points by the model
    slow: int  # variants that are clearly slower than the reference on the card
    caught: int  # those of them that lose points by the model
    errors: list[float]  # the factor between each variant's two ratios, in rising order


def idle_device() -> Device:
    return Device(paths.native(), Program(Path(sys.executable)))


def modelled_ms() -> dict[tuple[str, str], float]:
    entries = map(json.loads, COUNTED.read_text().splitlines())
    with idle_device() as device:
        return {
            (each["lab"], each["variant"]): timing_of(Plan.from_json(each), device).milliseconds for each in entries
        }


def all_variants() -> list[Variant]:
    modelled = modelled_ms()
    return [
        Variant(lab, name, milliseconds / times[REFERENCE], modelled[lab, name] / modelled[lab, REFERENCE])
        for lab, times in json.loads(MEASURED.read_text())["milliseconds"].items()
        for name, milliseconds in times.items()
    ]


def agreement_of(variants: Sequence[Variant], *, held_out: bool) -> Agreement:
    """A held-out pair has two held-out variants, or one and the reference."""
    chosen = [each for each in variants if each.is_held_out == held_out or each.name == REFERENCE]
    pairs = [
        (quick, slow)
        for quick, slow in itertools.permutations(chosen, 2)
        if quick.lab == slow.lab and slow.measured >= CLEARLY_APART * quick.measured
    ]
    judged = [each for each in chosen if each.name != REFERENCE]
    full_marks = [each for each in judged if each.measured <= FULL_MARKS_RATIO]
    slow = [each for each in judged if each.measured >= CLEARLY_APART]
    return Agreement(
        len(judged),
        len(pairs),
        sum(slow.modelled > quick.modelled for quick, slow in pairs),
        len(full_marks),
        [each for each in full_marks if each.modelled > MODELLED_FULL_MARKS_RATIO],
        len(slow),
        sum(each.modelled > MODELLED_FULL_MARKS_RATIO for each in slow),
        sorted(math.exp(abs(math.log(each.modelled / each.measured))) for each in judged),
    )


def rows_of(found: Agreement) -> dict[str, str]:
    return {
        "Variants": f"{found.variants}",
        "Pairs 1.5× or more apart, ordered rightly": f"{found.ordered:,} of {found.pairs:,}",
        "Full marks on the card, and points lost by the model": f"{len(found.wronged)} of {found.full_marks}",
        "1.5× the reference or slower on the card, and points lost by the model": f"{found.caught} of {found.slow}",
        "Factor between modelled and measured ratio: median": f"{statistics.median(found.errors):.2f}",
        "The same: 90th percentile": f"{statistics.quantiles(found.errors, n=10)[-1]:.2f}",
        "The same: worst": f"{found.errors[-1]:.2f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="list each variant's two ratios")
    listed = parser.parse_args().all
    variants = all_variants()
    for each in variants if listed else []:
        print(f"{each.lab:14}{each.name:32}{each.measured:8.2f}{each.modelled:8.2f}", "held out" * each.is_held_out)
    fitted, held_out = (rows_of(agreement_of(variants, held_out=choice)) for choice in (False, True))
    print("| | Calibration | Held out |\n|---|---|---|")
    for label in fitted:
        print(f"| {label} | {fitted[label]} | {held_out[label]} |")


if __name__ == "__main__":
    main()
