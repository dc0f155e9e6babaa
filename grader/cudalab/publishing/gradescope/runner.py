"""What setup.sh and run_autograder call in Gradescope's container: `prepare TOP` and `grade TOP`."""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

import click

from cudalab.base.errors import CudalabError
from cudalab.base.writing import write_whole
from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.intake import hand_in_from_folder
from cudalab.classroom.marking import mark
from cudalab.classroom.store import Assignment
from cudalab.classroom.tasks import Task, check_all
from cudalab.curriculum.course import load_course
from cudalab.execution.confinement import require_sandbox
from cudalab.publishing.gradescope.package import SETTINGS
from cudalab.publishing.gradescope.results import results
from cudalab.reports.terminal import render
from cudalab.results.record import Record

_CPU_SHARE = 0.5  # Gradescope's default


def prepare(top: Path) -> None:
    """Fills the caches, and fails the image's build unless each reference gets full marks."""
    settings = json.loads((top / "source" / SETTINGS).read_bytes())
    started = sum(os.times()[:4])
    for lab in load_course(top / "source").labs:
        own = [file for file in lab.files() if file.parent == lab.solutions and file != lab.reference]
        hand_in = HandIn({file.name: file.read_bytes() for file in (lab.reference, *own)})
        record = mark(lab, hand_in, "emulator", settings["seed"])
        click.echo(f"{render(record)}\n")
        if record.status != "pass":
            raise CudalabError(f"the reference of {lab.id} does not get full marks here")
    minutes = (sum(os.times()[:4]) - started) / _CPU_SHARE / 60
    click.echo(f"At half a CPU, right answers take at most {minutes:.1f} of the {settings['minutes']} minutes.")


def grade(top: Path) -> None:
    """Writes the results after each lab, so that a limit that ends us loses only the labs that are left."""
    started = time.monotonic()
    settings = json.loads((top / "source" / SETTINGS).read_bytes())
    course = load_course(top / "source")
    # The container shows all of its host's cores. More threads would cost memory, and gain nothing on half a CPU.
    os.sched_setaffinity(0, [random.choice(sorted(os.sched_getaffinity(0)))])
    records: dict[str, Record] = {}

    def save(task: Task, record: Record) -> None:
        records[task.lab.id] = record
        click.echo(f"{render(record)}\n")
        document = results(course, records, settings["visibility"])
        document["execution_time"] = round(time.monotonic() - started)
        write_whole(top / "results" / "results.json", json.dumps(document))

    hand_ins = ((lab, hand_in_from_folder(top / "submission", lab, course.labs)) for lab in course.labs)
    tasks = (Task(Identity(""), lab, hand_in, "") for lab, hand_in in hand_ins)
    check_all(tasks, Assignment(settings["seed"], "emulator", "emulator"), 1, save)


def main(action: str, top: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        require_sandbox()
        {"prepare": prepare, "grade": grade}[action](Path(top))
    except CudalabError as error:
        sys.exit(f"cudalab: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
