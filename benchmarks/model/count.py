"""Runs the variants on the emulator, checks their results, and stores what they ask of a GPU in counted.jsonl."""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from variants import COUNTED, build_together, exported_name, speed_step, timed_labs, variants_of

from cudalab.curriculum.labs import Lab
from cudalab.testing.speed.modelling import Scale, plan_of
from cudalab.testing.speed.projection import Plan
from cudalab.testing.student import Student

VARIANTS_IN_A_PROGRAM = 16


@contextmanager
def emulated(lab: Lab, names: list[str]) -> Iterator[tuple[Student, dict[str, Plan]]]:
    """A program with these variants, and the plan of each."""
    texts = variants_of(lab)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(build_together(lab, {name: texts[name] for name in names}, None, Path(folder))) as submission,
    ):
        make, options = speed_step(lab, "emulator")
        workload, scale = make(), Scale(options["full_size"], options.get("growth", 0))

        def plan(name: str) -> Plan:
            function = exported_name(name, workload.function)
            call = replace(workload, function=function)
            return plan_of(student, call, scale, lambda factor: replace(make(factor), function=function))

        student = Student(submission)
        try:
            plans = {name: plan(name) for name in names}
            for batch in (batch for plan in plans.values() for batch in plan.batches):
                batch.kernel = re.sub(r"\w+_variant::", "", batch.kernel)
            yield student, plans
        finally:
            student.restart()


def lines_for(lab: Lab, names: list[str]) -> str:
    with emulated(lab, names) as (_, plans):
        entries = [json.dumps({"lab": lab.id, "variant": name, **plan.to_json()}) for name, plan in plans.items()]
    rounded = (json.loads(entry, parse_float=_to_four_digits) for entry in entries)
    return "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in rounded)


def _to_four_digits(text: str) -> float:
    number = float(f"{float(text):.4g}")
    return int(number) if number.is_integer() else number


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=COUNTED)
    out = parser.parse_args().out
    with ProcessPoolExecutor() as pool:
        jobs = [
            pool.submit(lines_for, lab, names[first : first + VARIANTS_IN_A_PROGRAM])
            for lab in timed_labs()
            for names in [list(variants_of(lab))]
            for first in range(0, len(names), VARIANTS_IN_A_PROGRAM)
        ]
        out.write_text("".join(job.result() for job in jobs))


if __name__ == "__main__":
    main()
