"""Archives, links and other files that must cost one student alone."""

import io
import os
import random
import stat
import tarfile
import zipfile

import pytest

from cudalab.classroom.intake import listing

GOOD = {"vector_add.cu": b"mine"}


def tarred(files, mode="w:gz", links=()):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text))
        for name, kind, target in links:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    return content.getvalue()


@pytest.fixture
def beside_a_classmate(tmp_path, written, hand_ins):
    def read(files):
        found = hand_ins(written(tmp_path / "class", {"bob/vector_add.cu": "bob's", "ada/": "", **files}))
        assert found["bob"].files == {"vector_add.cu": b"bob's"}
        return found["ada"]

    return read


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "w"), ("a.tar-1.gz", "w:gz"), ("a.tar.bz2", "w:bz2")])
def test_tar(beside_a_classmate, name, mode):
    assert beside_a_classmate({f"ada/{name}": tarred({"./hw/vector_add.cu": b"mine"}, mode)}).files == GOOD


def test_each_kind_of_bad_archive_is_refused_with_its_cause(beside_a_classmate, zipped, monkeypatch):
    monkeypatch.setattr(listing, "MOST_UNPACKED_BYTES", 1 << 20)
    monkeypatch.setattr(listing, "MOST_ENTRIES", 50)
    nested = zipped(GOOD)
    for _ in range(4):
        nested = zipped({"again.zip": nested})
    encrypted = bytearray(zipped(GOOD))
    encrypted[encrypted.index(b"PK\x01\x02") + 8] |= 1
    half = zipped({"zeros": bytes(600_000)})
    cases = [
        *((zipped(GOOD | {name: ""}), "outside") for name in ("../a", "/a", "a/../../b", "..\\a", "C:\\a")),
        (tarred(GOOD | {"../a": b""}), "outside"),
        (zipped(GOOD | {"zeros": bytes(2 << 20)}), "more than 1 MiB"),
        (tarred(GOOD | {"zeros": bytes(2 << 20)}), "more than 1 MiB"),
        (zipped({"a.zip": half, "b.zip": half}), "more than 1 MiB"),
        (zipped(dict.fromkeys(map(str, range(51)), "")), "more than 50 files"),
        (tarred(dict.fromkeys(map(str, range(51)), b"")), "more than 50 files"),
        (zipped({"a/" * 2000 + "b": ""}), "levels of folders"),
        (nested, "inside 4 other archives"),
        (bytes(encrypted), "encrypted"),
        (zipped(GOOD, zipfile.ZIP_BZIP2), "other than deflate"),
        (zipped(GOOD)[:40], "damaged"),
        (b"", "damaged"),
    ]
    for content, cause in cases:
        hand_in = beside_a_classmate({"ada/hw.zip": content})
        assert (hand_in.problem, hand_in.files) == ("refused", {})
        assert cause in hand_in.note


def test_an_archive_with_any_bytes_changed_never_stops_the_class(beside_a_classmate, zipped):
    draw = random.Random(6)
    problems = set()
    for whole in (zipped(GOOD), tarred(GOOD), tarred(GOOD, "w")[:1024]) * 40:
        content = bytearray(whole)
        content[draw.randrange(len(content))] = draw.randrange(256)
        problems.add(beside_a_classmate({"ada/hw.zip": bytes(content)}).problem)
    assert problems >= {"", "refused"}


def test_an_entry_that_escapes_in_the_class_zip_reaches_no_classmate(tmp_path, zipped, hand_ins):
    files = {"ada/../bob/vector_add.cu": "ada's", "bob/vector_add.cu": "mine", "../a/vector_add.cu": "", "/b/c": ""}
    (tmp_path / "class.zip").write_bytes(zipped(files))
    found = hand_ins(tmp_path / "class.zip")
    assert (list(found), found["ada"].problem, found["bob"].files) == (["ada", "bob"], "refused", GOOD)


def test_a_name_that_is_in_a_zip_twice(beside_a_classmate, zipped):
    assert beside_a_classmate({"ada/a.zip": zipped([("vector_add.cu", t) for t in "ab"])}).problem == "ambiguous"


def test_a_source_past_the_limit(beside_a_classmate):
    assert "larger than 1 MiB" in beside_a_classmate({"ada/vector_add.cu": b"x" * (2 << 20)}).note


def test_links_lead_only_to_the_students_own_files(tmp_path, beside_a_classmate):
    assert beside_a_classmate({"ada/mine.txt": '#include "k.h"'}).problem == "missing"
    ada = tmp_path / "class" / "ada"
    (ada / "folder").symlink_to("../bob")
    (ada / "k.h").symlink_to("../bob/vector_add.cu")
    assert beside_a_classmate({}).problem == "missing"
    for target in "../bob/vector_add.cu", "folder/vector_add.cu", ada.with_name("bob") / "vector_add.cu":
        (ada / "vector_add.cu").symlink_to(target)
        assert "is a link" in beside_a_classmate({}).note
        (ada / "vector_add.cu").unlink()
    (ada / "vector_add.cu").symlink_to("mine.txt")
    assert beside_a_classmate({}).files == {"vector_add.cu": b'#include "k.h"'}


def test_a_students_folder_that_is_a_link(tmp_path, written, hand_ins):
    written(tmp_path, {"bob/vector_add.cu": "bob's"}).joinpath("ada").symlink_to("bob")
    assert hand_ins(tmp_path)["ada"].problem == "refused"


def test_links_in_archives(beside_a_classmate, zipped):
    link = zipfile.ZipInfo("vector_add.cu")
    link.external_attr = stat.S_IFLNK << 16
    target = "../../bob/vector_add.cu"
    tars = [tarred({}, links=[("vector_add.cu", kind, target)]) for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE)]
    for content in zipped([(link, target)]), *tars:
        assert "is a link" in beside_a_classmate({"ada/hw.zip": content}).note


def test_a_pipe_is_never_opened(tmp_path, beside_a_classmate):
    beside_a_classmate({})
    for name in "vector_add.cu", "hw.zip":
        os.mkfifo(tmp_path / "class" / "ada" / name)
    assert beside_a_classmate({}).note == "ada/vector_add.cu is not a file"
