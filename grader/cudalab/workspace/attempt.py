"""A student's own check: replayed if nothing has changed, and noted in their progress."""

from contextlib import suppress
from pathlib import Path

from cudalab.base.errors import CudalabError
from cudalab.base.includes import read_sources
from cudalab.checking.replay import Replay
from cudalab.curriculum.labs import Lab
from cudalab.reports.activity import activity_line
from cudalab.results.record import Record
from cudalab.workspace import progress


def attempt(
    lab: Lab, source: Path, *, backend: str, seed: int | None = None, fresh: bool = False, is_shown: bool = True
) -> Record:
    """`is_shown` says that the student will read the record, and with it each failure's first hint."""
    if not source.is_file():
        raise CudalabError(f"there is no file {source}")
    backend = lab.pins.backend_for(backend)
    digest = read_sources(source).digest
    replay = None
    with suppress(CudalabError):  # a machine without its tools gets a record too, whose steps say so
        replay = Replay(lab, source, backend, seed)
    record = replay.load() if replay and not fresh else None
    if record is None:
        from cudalab.checking.check import check

        with activity_line(lab.id) as show:
            record = check(lab, source, backend=backend, seed=seed, on_progress=show)
        if replay:
            replay.store(record)
    # A slow check must not overwrite what a later one said about a later save.
    with progress.updating(lab, source) as known:
        if record.status != "error" and read_sources(source).digest == digest:
            known.take(record, digest)
            if is_shown:
                known.seen += [step.hint for step in record.steps if step.hint and step.hint not in known.seen]
    return record
