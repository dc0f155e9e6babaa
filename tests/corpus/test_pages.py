"""Each page in docs/findings shows what the tool really prints for its example. UPDATE_PAGES=1 rewrites that part."""

import os
import re
import subprocess

import pytest
from cases import ROOT

PROJECT = ROOT.parents[1]
PAGES = sorted(page for page in (PROJECT / "docs/findings").glob("*.md") if page.stem != "README")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_example_gives_the_output_shown(page, tmp_path):
    text = page.read_text()
    (tmp_path / "example.cu").write_text(re.search(r"```cuda\n(.*?)```", text, re.DOTALL)[1])
    shown = re.search(r"```console\n\$ cudalab (.*?)\n(.*?)```", text, re.DOTALL)
    done = subprocess.run([PROJECT / "cudalab", *shown[1].split()], cwd=tmp_path, capture_output=True, text=True)
    printed = done.stderr.strip("\n") + "\n"
    assert page.stem in printed
    if os.environ.get("UPDATE_PAGES"):
        page.write_text(text[: shown.start(2)] + printed + text[shown.end(2) :])
    else:
        assert shown[2] == printed, "if the new output is right, run this test with UPDATE_PAGES=1"
