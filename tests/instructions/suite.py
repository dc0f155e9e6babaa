"""The programs and their records. On a machine with a GPU, `python -m tests.instructions.suite` records them anew."""

import argparse
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .approximate import approximations
from .cooperative import cooperation
from .expressions import expressions
from .matrices import matrices
from .program import digest
from .scalar import floats, integers
from .textures import textures

PROGRAMS = {
    make.__name__: make for make in [integers, floats, approximations, cooperation, matrices, textures, expressions]
}
RECORDS = Path(__file__).parent / "records"


def run_on_gpu(name, folder):
    folder.mkdir(parents=True, exist_ok=True)
    source, inputs, outputs = PROGRAMS[name]().write(folder)
    subprocess.run(["nvcc", "-arch=compute_80", "-code=compute_80", source, "-o", folder / "program"], check=True)
    subprocess.run([folder / "program", inputs, outputs], check=True)
    return outputs.read_bytes()


def record(name, outputs):
    """Keeps a digest of each exact result, and makes sure that the GPU itself meets the bounds on the others."""
    results = PROGRAMS[name]().results(outputs)
    digests = {case.name: digest(result) for case, result in results if not case.check}
    RECORDS.mkdir(exist_ok=True)
    (RECORDS / f"{name}.json").write_text(json.dumps(digests, indent=0) + "\n")
    for case, result in results:
        if case.check:
            case.check(result)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the programs and their full results")
    keep = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: record(name, run_on_gpu(name, (keep or Path(scratch)) / name)), PROGRAMS))


if __name__ == "__main__":
    main()
