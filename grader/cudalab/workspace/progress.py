"""What the last check of a student's file said, and which hints they have seen. Each lab has a file of its own."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from cudalab.base import paths
from cudalab.base.caching import fingerprint, prune
from cudalab.base.errors import expect_known_format
from cudalab.base.includes import read_sources
from cudalab.base.locks import locked
from cudalab.base.writing import write_whole
from cudalab.curriculum.labs import Lab
from cudalab.workspace.layout import (
    STATE,
    find_workspace,
    is_started,
    lab_folder,
    lab_here,
    state_folder,
    working_file,
)

if TYPE_CHECKING:
    from cudalab.results.record import Record

FORMAT = 1

Standing = Literal["new", "edited", "failing", "done"]


@dataclass
class Progress:
    digest: str = ""  # of the sources that were checked
    score: int = 0
    max_score: int = 0
    # The first step that failed, if one did.
    step: str = ""
    cause: str = ""
    message: str = ""
    hints: list[str] = field(default_factory=list)  # that the failure itself gave
    seen: list[str] = field(default_factory=list)

    def is_about(self, file: Path) -> bool:
        return bool(self.digest) and self.digest == read_sources(file).digest

    def take(self, record: "Record", digest: str) -> None:
        self.digest, self.score, self.max_score = digest, record.score or 0, record.max_score
        self.step, self.cause, self.message, self.hints = "", "", "", []
        if failed := record.first_problem:
            self.step, self.cause, self.message = failed.id, failed.cause, failed.message
            of_finding = [finding.hint for finding in record.findings if finding.kind == failed.cause][:1]
            self.hints = list(filter(None, [failed.hint, *of_finding]))


def standing(lab: Lab) -> tuple[Standing, Progress]:
    file = working_file(lab)
    progress = load(lab, file)
    if not is_started(lab, file):
        return "new", progress
    if not progress.is_about(file):
        return "edited", progress
    return "failing" if progress.step else "done", progress


def next_lab(labs: list[Lab], after: Lab | None = None) -> Lab | None:
    """The first that is not done. Those that come before `after` go last."""
    start = labs.index(after) + 1 if after in labs else 0
    return next((lab for lab in labs[start:] + labs[:start] if standing(lab)[0] != "done"), None)


def current_lab(labs: list[Lab]) -> Lab | None:
    """The one whose folder this is. Elsewhere in a workspace, the one that was saved last, or the next after it."""
    if here := lab_here(labs):
        return here
    if not find_workspace():
        return None
    started = [lab for lab in labs if is_started(lab, working_file(lab))]
    latest = max(started, key=lambda lab: working_file(lab).stat().st_mtime_ns, default=None)
    return latest if latest and standing(latest)[0] != "done" else next_lab(labs, latest) or latest


def load(lab: Lab, source: Path) -> Progress:
    file = _file(lab, source)
    try:
        fields = json.loads(file.read_bytes())
        expect_known_format(fields.pop("format"), FORMAT, file)
        return Progress(**fields)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return Progress()  # the next check makes it again


@contextmanager
def updating(lab: Lab, source: Path) -> Iterator[Progress]:
    """Progress that cannot be saved, as in a read-only folder, never stands in the way of a verdict."""
    file = _file(lab, source)
    with ExitStack() as lock:
        with suppress(OSError):
            if workspace := _workspace_of(lab, source):
                state_folder(workspace)
            file.parent.mkdir(exist_ok=True)
            lock.enter_context(locked(file.parent.with_suffix(".lock")))
        progress = load(lab, source)
        before = asdict(progress)
        yield progress
        with suppress(OSError):
            if asdict(progress) != before:
                write_whole(file, json.dumps({"format": FORMAT, **asdict(progress)}))
                if not _workspace_of(lab, source):
                    prune(file.parent)


def _workspace_of(lab: Lab, source: Path) -> Path | None:
    workspace = find_workspace(source.parent)
    return workspace if workspace and lab_folder(workspace, lab) / lab.file == Path(os.path.abspath(source)) else None


def _file(lab: Lab, source: Path) -> Path:
    if workspace := _workspace_of(lab, source):
        return workspace / STATE / "progress" / f"{lab.id}.json"
    return paths.cache_folder() / "progress" / f"{fingerprint(lab.id, os.path.abspath(source))}.json"
