import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cudalab.base import memo, paths


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "cache_folder", lambda: tmp_path)


def test_askers_at_once_find_a_fact_once():
    found = []

    def find():
        found.append(time.sleep(0.05))
        return b"fact"

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: memo.remembered(["key"], find), range(4))) == [b"fact"] * 4
    assert len(found) == 1


def test_a_changed_file_or_a_failure_is_found_again(tmp_path):
    (file := tmp_path / "tool").write_bytes(b"old")
    assert memo.remembered([file], file.read_bytes) == b"old"
    file.write_bytes(b"newer")
    with pytest.raises(FileNotFoundError):
        memo.remembered([file], (tmp_path / "missing").read_bytes)
    assert memo.remembered([file], file.read_bytes) == b"newer"


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "facts").touch()
    assert memo.remembered(["key"], lambda: b"fact") == b"fact"


def test_the_cache_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(memo, "_MOST_FILES", 6)
    for number in range(20):
        memo.remembered([number], lambda: b"fact")
    assert len(list((tmp_path / "facts").iterdir())) == 6
