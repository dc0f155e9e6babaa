"""Times the variants on a GPU, at the sizes of the labs' speed steps, and stores the medians in measured.json."""

import argparse
import json
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from pathlib import Path

from variants import MEASURED, REFERENCE, build_together, exported_name, speed_step, timed_labs, variants_of

from cudalab.curriculum.labs import Lab
from cudalab.results.failure import Failure
from cudalab.testing.arguments import Staged
from cudalab.testing.outcome import Call
from cudalab.testing.student import Student
from cudalab.toolchain import Gpu, select_gpu

SAMPLES = 7


class Bench:
    """One lab's variants, built, with the inputs in place."""

    def __init__(self, lab: Lab, gpu: Gpu | None, resources: ExitStack) -> None:
        self.lab = lab
        self.variants = variants_of(lab)
        folder = Path(resources.enter_context(tempfile.TemporaryDirectory()))
        self._student = Student(resources.enter_context(closing(build_together(lab, self.variants, gpu, folder))))
        resources.callback(self._student.restart)
        make, options = speed_step(lab, "gpu")
        self._workload = make()
        for name, size in options["full_size"].items():
            assert self._workload.arguments[name] == size, f"full_size has another {name} than the GPU"
        self._staged: Staged | None = None
        self.samples(REFERENCE, 1)

    def samples(self, variant: str, count: int) -> list[float]:
        call = Call(variant, function=exported_name(variant, self._workload.function))
        staged, self._staged = self._staged, None  # a failure ends the process, and its arrays with it
        with self._student.attending(call) as session:
            staged = staged or Staged(session, self._workload.arguments)
            batch = [{"before": [], "after": []}] * count
            reply = self._student.invoke(call, staged, batch=batch, queued_ahead=True)
        self._staged = staged
        return reply["milliseconds"]

    def medians(self) -> dict[str, float]:
        medians = {}
        for name in self.variants:
            try:
                samples = self.samples(name, 1 + SAMPLES)[1:]  # the first loads the code
            except Failure as failure:
                print(f"{self.lab.id}/{name} failed: {failure}", flush=True)
                continue
            medians[name] = round(statistics.median(samples), 4)
            print(f"{self.lab.id}/{name}: {medians[name]} ms ({min(samples):.4f} to {max(samples):.4f})", flush=True)
        return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MEASURED)
    out = parser.parse_args().out
    gpu = select_gpu("gpu")
    record = {"device": gpu.name, "milliseconds": {}}
    # A program ends with the thread that started it, so the threads outlast the timing.
    with ThreadPoolExecutor(len(timed_labs())) as threads, ExitStack() as resources:
        starting = {lab.id: threads.submit(Bench, lab, gpu, resources) for lab in timed_labs()}
        wait(starting.values())
        for lab_id, start in starting.items():
            if start.exception():
                print(f"{lab_id} failed: {start.exception()}", flush=True)
                continue
            record["milliseconds"][lab_id] = start.result().medians()
            out.write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    main()
