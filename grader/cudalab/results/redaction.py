"""Takes out of a record what a student may not see.

Their code runs on the hidden inputs, and can put them into anything that it prints, returns, names or does. So what is
kept of a hidden test is listed here, and all else goes.
"""

import os
import re
from dataclasses import asdict, replace
from typing import Any

from cudalab.emulator.records import Finding, Location
from cudalab.results.record import Record, StepResult, rebuild

_MOST_PLACES = 2  # a race has two
_FOLDERS = re.compile(r"""(?<![^\s"'`‘(=,:])(?:/[^\s/"'`*()\[\]]+){1,40}/(?=[\w.])""")  # noqa: RUF001 (gcc's quote)


def for_student(record: Record) -> Record:
    """Without the seed, our paths, and anything that could reveal a hidden input."""
    hidden_steps = {step.id: _hidden_step(step, record) for step in record.steps if step.hidden}
    findings = [finding for finding in record.findings if not finding.details.get("hidden")]
    for step in hidden_steps.values():
        if any(finding.kind == step.cause and finding.details.get("hidden") for finding in record.findings):
            findings.append(Finding(step.cause, "In a hidden case.", step.hint, step.locations, {"hidden": 1}))
    steps = [hidden_steps.get(step.id, step) for step in record.steps]
    shown = replace(record, seed=None, steps=steps, findings=findings, sources={})

    # A class's records already name the student's files by their paths in the hand-in.
    first = next(iter(record.sources), "")
    own_folder = os.path.join(os.path.dirname(first), "") if os.path.isabs(first) and first.count("/") > 1 else ""
    cleaned: Record = rebuild(Record, _without_folders(asdict(shown), own_folder))
    sources = {_without_folders(name, own_folder): text for name, text in record.sources.items()}
    return replace(cleaned, file=os.path.basename(record.file), sources=sources)


def without_paths(text: str) -> str:
    """Leaves the last name of each absolute path."""
    return _FOLDERS.sub("", text) if "/" in text else text


def _hidden_step(step: StepResult, record: Record) -> StepResult:
    """The step, the kind of fault, the line, and the manifest's hint."""
    quotes = {place: quote for place in step.locations if (quote := _quote(place, record))}
    places = list(quotes)[:_MOST_PLACES]
    headline = {
        "pass": "",
        "fail": f"{step.cause}, in a hidden case",
        "skipped": "waits for an earlier step",
        "error": "a hidden case could not be judged",
    }[step.status]
    message = "\n".join([headline, *(quotes[place] for place in places)])
    return StepResult(
        step.id, step.status, step.score, step.max_score, message, step.cause, step.hint, places, hidden=True
    )


def _quote(place: Location, record: Record) -> str:
    """Empty unless it is a line of the student's own."""
    lines = record.sources.get(os.path.normpath(place.file), "").split("\n")
    text = lines[place.line - 1].strip()[:160] if 0 < place.line <= len(lines) else ""
    return text and f"{os.path.basename(place.file)}:{place.line}    {text}"


def _without_folders(value: Any, own_folder: str) -> Any:
    """The student's files go by their paths in the hand-in, and any others by their names."""
    if isinstance(value, str):
        return without_paths(value.replace(own_folder, "") if own_folder else value)
    if isinstance(value, dict):
        parts = {key: _without_folders(part, own_folder) for key, part in value.items()}
        file = value.get("file", "")
        is_ours = os.path.isabs(file) and not (own_folder and file.startswith(own_folder))
        return parts | {"file": os.path.basename(file)} if is_ours else parts
    return [_without_folders(item, own_folder) for item in value] if isinstance(value, list) else value
