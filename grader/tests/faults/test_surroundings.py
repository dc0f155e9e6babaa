"""Full disks, low limits and awkward paths give an error or the right verdict."""

import errno
import json
import os
import resource
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from cudalab.base import paths
from cudalab.base.writing import whole_file, write_output
from cudalab.checking.check import check as check_here
from cudalab.curriculum.labs import find_lab

AWKWARD = """ä第 it's "5%", $x `y` \\z"""


def test_a_failure_on_a_full_disk_is_an_error(tmp_path, monkeypatch, reference):
    lab, real = find_lab("vector-add"), os.statvfs("/")
    monkeypatch.setattr(
        os, "statvfs", lambda _: SimpleNamespace(f_bavail=9, f_frsize=4096, f_blocks=real.f_blocks, f_flag=0)
    )
    for source in "#error", reference.replace("if (i < n) c[i]", "if (i > n) c[i]"):
        (tmp_path / lab.file).write_text(source)
        record = check_here(lab, tmp_path / lab.file, backend="emulator")
        assert (record.score, record.steps[0].status) == (None, "error")
        assert "Make room" in record.steps[0].message


def test_a_failure_under_a_low_limit_names_it(check, reference):
    result = check(reference, "--fresh", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 18,) * 2))
    assert (result.status, result.having("fail")) == (2, [])
    assert "ulimit -f" in result["kernel"]["message"]


def test_a_python_built_for_an_old_libc_will_do(check, reference, tmp_path):
    """As conda's is."""
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text(
        "import fcntl, os\n"
        "for name in 'memfd_create', 'pidfd_open', 'copy_file_range', 'getrandom', 'F_ADD_SEALS', 'F_GET_SEALS':\n"
        "    vars(os).pop(name, None), vars(fcntl).pop(name, None)\n"
    )
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    result = check(reference, env=os.environ | {"PYTHONPATH": path, "CUDALAB_CACHE": str(tmp_path / "cache")})
    assert result.record["score"] == 100


def test_an_output_is_whole_or_untouched_and_may_be_a_link(tmp_path):
    (real := tmp_path / "real.json").write_text("old")
    real.chmod(0o600)
    (link := tmp_path / "link.json").symlink_to(real)
    with pytest.raises(OSError, match=r"real\.json"), whole_file(real) as output:
        output.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert real.read_text() == "old"
    write_output(link, "new")
    assert (real.read_text(), real.stat().st_mode & 0o777, len(os.listdir(tmp_path))) == ("new", 0o600, 2)


def test_awkward_paths_everywhere_and_files_from_notepad(tmp_path, reference):
    top = tmp_path / AWKWARD
    for part in "grader/cudalab", "grader/harness/include", "common", "labs/02-vector-add", "solutions/02-vector-add":
        shutil.copytree(paths.ROOT / part, top / part)
    (top / "guard.h").write_text("#define\u00a0GUARD i <= n\n", "utf-16")
    source = '#include "guard.h"\n' + reference.replace("if (i < n) c[i]", "if (GUARD) c[i]")
    (file := top / f"{AWKWARD}.cu").write_text(source, "utf-16", newline="\r\n")
    place = {"file": str(file), "line": source[: source.index("if (GUARD)")].count("\n") + 1}
    variables = os.environ | {"TMPDIR": str(top), "LC_ALL": "C", "CUDALAB_NATIVE": str(paths.native())}
    options = "--backend=emulator", f"--json={top / 'out.json'}"
    for words in ["check", "vector-add", file, *options], ["run", file, *options]:
        command = [sys.executable, "-m", "cudalab", *words]
        done = subprocess.run(command, cwd=top / "grader", env=variables, capture_output=True, umask=0o077)
        assert done.returncode == 1, done.stderr
        assert b"if (GUARD) c[i]" in done.stdout + done.stderr
        assert json.loads((top / "out.json").read_text())["findings"][0]["locations"] == [place]


def test_a_package_that_only_some_commands_need_is_named_with_its_remedy(cudalab, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['yaml'] = None\n")
    done = cudalab("grade", ".", "--lab=vector-add", "--out=out", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "yaml" in done.stderr and "bootstrap.py" in done.stderr
