"""What the first release wrote, in first_release/, opens whole."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

from cudalab.curriculum.labs import find_lab
from cudalab.reports import html, terminal
from cudalab.results.record import Record
from cudalab.workspace import progress

STORED = Path(__file__).with_name("first_release")
RECORD = json.loads((STORED / "record.json").read_text())


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    return len(old) == len(new) and all(map(is_within, old, new)) if isinstance(old, list) else old == new


def test_a_record():
    record = Record.from_json(RECORD)
    assert is_within(RECORD, record.to_json())
    assert "55 / 100" in terminal.render(record)
    assert "one element past the end" in html.render(record)


def test_a_workspace_with_its_progress(tmp_path, monkeypatch):
    lab = find_lab("vector-add")
    file, stored = tmp_path / "labs" / "02-vector-add" / lab.file, tmp_path / ".cudalab" / "progress"
    for folder in file.parent, stored:
        folder.mkdir(parents=True)
    file.write_text(next(iter(RECORD["sources"].values())))
    shutil.copy(STORED / "marker.toml", tmp_path / "cudalab.toml")
    shutil.copy(STORED / "progress.json", stored / "vector-add.json")
    monkeypatch.chdir(tmp_path)
    standing, known = progress.standing(lab)
    assert standing == "failing"
    assert is_within(json.loads((STORED / "progress.json").read_text()), {"format": 1, **asdict(known)})
