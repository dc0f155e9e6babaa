"""Times a class's pages, for students who each have the given record with variables of their own.

usage: PYTHONPATH=grader python benchmarks/class_pages.py RECORD.json   (from `cudalab check vector-add --json`)
"""

import json
import re
import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.pages import write_pages
from cudalab.classroom.store import Answer, AssignedLab, Assignment, Store
from cudalab.results.record import Record

VARIABLES = re.compile(r"\b(i|blocks|threadsPerBlock|start|stop|milliseconds)\b")


def measure(record, size, store):
    students = [Identity(f"student{number}") for number in range(size)]
    lab = AssignedLab(record.lab, record.title, record.max_score, "")
    store.save_assignment(Assignment(record.seed, record.backend, record.device, [lab], students))
    for number, student in enumerate(students):
        sources = {file: VARIABLES.sub(rf"\g<0>{size}_{number}", text) for file, text in record.sources.items()}
        hand_in = HandIn({file: text.encode() for file, text in sources.items()})
        store.save_answer(student, lab.id, Answer(hand_in, replace(record, sources=sources)))
    for run in "first", "second":
        start = time.process_time()
        write_pages(store)
        each = 1000 * (time.process_time() - start) / size
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"{size} students, {run} run: {each:.1f} ms of CPU time each, and {peak} MiB at the peak")


if __name__ == "__main__":
    for students in 100, 1000:
        with tempfile.TemporaryDirectory() as folder:
            measure(Record.from_json(json.loads(Path(sys.argv[1]).read_text())), students, Store(Path(folder)))
