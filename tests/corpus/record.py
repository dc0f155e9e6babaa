"""Record what a real GPU gives for the correct programs and the counter cases. Needs nvcc, ncu and a card of sm_80 up.

    python tests/corpus/record.py [NAME...]

The results replace the `.out` and `.json` files beside the cases. Faulty programs are never run on a GPU.
"""

import csv
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import build_arguments, cases

METRICS = {
    "global_load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "shared_load_wavefronts": "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "shared_store_wavefronts": "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=folder, text=True, timeout=100)


def counters_of(program: Path) -> str:
    options = ["--csv", "--page=raw", "--print-units=base", "--clock-control=none", "--cache-control=none"]
    report = output_of("ncu", *options, "--metrics=" + ",".join(METRICS.values()), program)
    _units, *launches = csv.DictReader(line for line in report.splitlines() if line.startswith('"'))
    rows = []
    for launch in launches:
        counts = {name: int(launch[metric].replace(",", "")) for name, metric in METRICS.items()}
        rows.append(f'  "{launch["Kernel Name"]}": {json.dumps(counts)}')
    return "{\n" + ",\n".join(rows) + "\n}\n"


def build(case: Path, folder: Path) -> Path:
    # The card runs the same PTX as the emulator does.
    program = folder / case.stem
    target = ["-std=c++17", "-arch=compute_80", "-code=compute_80", "-lineinfo"]
    output_of("nvcc", *target, case.name, *build_arguments(case), "-o", program, folder=case.parent)
    return program


def record_output(case: Path, folder: Path) -> None:
    program = build(case, folder)
    output = output_of(program)
    if output != output_of(program):
        raise ValueError("two runs printed different things")
    case.with_suffix(".out").write_text(output)


def record_counters(selected: list[Path], folder: Path) -> None:
    for case in selected:
        case.with_suffix(".json").write_text(counters_of(build(case, folder)))


def main(names: list[str]) -> int:
    programs, counters = ([c for c in cases(s) if not names or c.stem in names] for s in ("programs", "counters"))
    with tempfile.TemporaryDirectory() as folder:
        with ThreadPoolExecutor() as pool:
            jobs = {case.stem: pool.submit(record_output, case, Path(folder)) for case in programs}
        failures = [f"{name}: {job.exception()}" for name, job in jobs.items() if job.exception()]
        print("\n".join(failures) or f"recorded {len(jobs)} programs")
        record_counters(counters, Path(folder))  # alone on the card, so that nothing else is counted
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
