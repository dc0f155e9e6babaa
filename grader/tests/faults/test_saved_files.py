"""A file as an editor saves it is the same file."""

import codecs

import pytest

from cudalab.base.decoding import plain_source
from cudalab.classroom.intake import open_class
from cudalab.classroom.sheets import read_sheet
from cudalab.curriculum.labs import find_lab
from cudalab.curriculum.manifest import read_toml
from cudalab.curriculum.regions import blank
from cudalab.toolchain.diagnostics import look_alike_in
from cudalab.workspace.layout import is_started

SAVES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "notepad": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "lone-cr": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("saved", SAVES.values(), ids=SAVES)
def test_every_reader_takes_it(tmp_path, saved):
    lab, file = find_lab("vector-add"), tmp_path / "file"
    file.write_bytes(saved('# note\ntitle = "Zoë"\n'))
    assert read_toml(file) == {"title": "Zoë"}
    file.write_bytes(saved("name\tid\nZoë\t7\n"))
    assert [row.cells for row in read_sheet(file, lambda cells: "id" in cells, "ids").rows] == [["Zoë", "7"]]
    file.write_bytes(saved(blank(lab).decode()))
    assert not is_started(lab, file)

    (folder := tmp_path / "class" / "zoe").mkdir(parents=True)
    files = {lab.file: saved('// Zoë\n#include "mine.h"\n'), "mine.h": saved("int x;\n")}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    with open_class(folder.parent) as download:
        assert download.hand_in(download.students[0], lab, [lab]).files == files
    assert plain_source(files[lab.file]).decode() == '// Zoë\n#include "mine.h"\n'


@pytest.mark.parametrize(("comment", "encoding"), [("café", "latin-1"), ("向量加法", "gbk")])
def test_a_comment_in_an_older_encoding_leaves_the_code_alone(comment, encoding):
    assert plain_source(f"/*{comment}*/ int x; // {comment}\nint y;".encode(encoding)).endswith(b"\nint y;")
    assert b"*/ int x;" in plain_source(f"/*{comment}*/ int x;".encode(encoding))


def test_only_a_look_alike_in_code_is_named():
    assert "U+201C (left double quotation mark)" in look_alike_in("puts(\u201chi\u201d);")
    assert "ligature fi" in look_alike_in("int \ufb01rst;")
    assert not look_alike_in('größe = puts("\u201chi\u201d") // \u2014')
