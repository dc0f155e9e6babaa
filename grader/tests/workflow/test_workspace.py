"""init, reset, list, hint, ci and completion, as a student calls them."""

import json
import os
import re
import resource
import shutil
import subprocess

import pytest

from cudalab.base import paths
from cudalab.curriculum.labs import bundled_labs, find_lab
from cudalab.workspace.create import git_source

LAB = find_lab("vector-add")


def test_init_gives_every_lab_and_no_answer(workspace):
    for lab in bundled_labs():
        folder = workspace.root / "labs" / lab.folder.name
        assert "TODO" in (folder / lab.file).read_text()
        assert (folder / "README.md").exists()
        assert not (folder / lab.tests.name).exists()
    for name in ".clangd", ".github/workflows/cudalab.yml", "CMakeLists.txt", "common/include/cudalab/check.cuh":
        assert (workspace.root / name).is_file()
    assert os.access(workspace.root / "cudalab", os.X_OK)
    assert f"0 of {len(bundled_labs())} done" in workspace("list")


def test_init_again_restores_what_is_missing_and_replaces_nothing(workspace):
    workspace.file.write_text("mine")
    (workspace.root / "README.md").write_text("my notes")
    (workspace.root / ".clangd").unlink()
    assert "Files added: 1." in workspace("init", ".")
    assert (workspace.file.read_text(), (workspace.root / "README.md").read_text()) == ("mine", "my notes")


def test_a_lab_keeps_its_folder_when_it_is_renumbered(workspace):
    old = workspace.file.parent.rename(workspace.root / "labs" / "77-vector-add")
    (old / LAB.file).write_text("mine")
    assert "Files added: 0." in workspace("init", ".")
    assert re.search(r"~ vector-add +edited", workspace("list", cwd=workspace.root / "common"))


def test_a_later_format_is_refused_and_left_alone(workspace):
    progress = workspace.root / ".cudalab" / "progress" / "vector-add.json"
    workspace("hint", "vector-add")
    progress.write_text('{"format": 2}')
    assert "later cudalab" in workspace("hint", "vector-add", status=2)
    assert progress.read_text() == '{"format": 2}'
    progress.write_text('{"form')
    assert "Hint 1 of" in workspace("hint", "vector-add")
    (workspace.root / "cudalab.toml").write_text("format = 2")
    assert "later cudalab" in workspace("init", ".", status=2)


def test_no_reset_loses_a_version(workspace):
    skeleton = workspace.file.read_bytes()
    for version in b"first \xff\r\n", None, b"second":
        if version:
            workspace.file.write_bytes(version)
        workspace("reset", "vector-add")
        assert workspace.file.read_bytes() == skeleton
    backups = sorted(workspace.file.parent.glob("*.backup-*"))
    assert [backup.read_bytes() for backup in backups] == [b"first \xff\r\n", b"second"]

    workspace.file.unlink()
    assert "reset vector-add" in workspace("check", "vector-add", status=2)
    workspace("reset", "vector-add")
    assert workspace.file.read_bytes() == skeleton


def test_a_reset_that_cannot_keep_a_backup_changes_nothing(workspace):
    workspace.file.write_text("x" * 100_000)
    full_disk = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))}
    workspace("reset", "vector-add", status=2, **full_disk)
    assert workspace.file.read_text() == "x" * 100_000
    assert not list(workspace.file.parent.glob("*.backup-*"))


def test_a_forgotten_output_name_does_not_replace_the_source(workspace):
    workspace.file.write_text("mine")
    assert "source file" in workspace("check", "vector-add", "--html", workspace.file, status=2)
    assert workspace.file.read_text() == "mine"


def test_two_checks_at_once_then_progress_and_hints(workspace, faulty):
    workspace.file.write_text(faulty)
    words = [*paths.OWN_COMMAND, "check", "vector-add"]
    checks = [subprocess.Popen(words, cwd=workspace.root, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [check.wait() for check in checks] == [1, 1]
    assert re.search(r"✗ vector-add +55 / 100", workspace("list"))

    # The check has shown the first, and those about the cause come before the step's own.
    about_cause, general = LAB.steps[0].causes["out-of-bounds"], LAB.steps[0].hints
    second = workspace("hint")
    assert about_cause[1] in second
    assert general[0] not in second
    last = [workspace("hint") for _ in range(len(general) + 1)][-1]
    assert general[-1] in last
    assert "no more hints" in last

    moved = workspace.root.rename(workspace.root.with_name("moved"))
    assert re.search(r"✗ vector-add +55 / 100", workspace("list", cwd=moved))


def test_hints_are_right_where_progress_cannot_be_saved(workspace):
    (workspace.root / ".cudalab" / "progress").touch()
    workspace.file.write_text("int missing_semicolon")
    assert "does not compile" in workspace("hint")


def test_a_machine_without_a_compiler_gets_an_error_and_no_score(workspace):
    workspace("check", "vector-add", "--json", "record.json", status=2, env=os.environ | {"PATH": "/nowhere"})
    assert json.loads((workspace.root / "record.json").read_text())["score"] is None


def test_ci_annotates_the_line_and_writes_a_summary(workspace, faulty, tmp_path):
    workspace.file.write_text(faulty)
    summary = tmp_path / "summary.md"
    variables = {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_WORKSPACE": str(workspace.root)}
    log = workspace("ci", status=1, env=os.environ | variables)
    line = faulty[: faulty.index("if (i <= n)")].count("\n") + 1
    assert f"\n::error file=labs/02-vector-add/vector_add.cu,line={line},title=vector-add%2C kernel%3A out-of" in log
    assert "| vector-add | 55 / 100 |" in summary.read_text()


@pytest.mark.parametrize(
    ("remote", "source"),
    [
        ("https://me:secret@example.org/a/b.git", "git+https://example.org/a/b.git@abc"),
        ("git@example.org:a/b.git", "git+https://example.org/a/b.git@abc"),
        ("ssh://git@example.org:2222/a/b", "git+https://example.org/a/b@abc"),
        ("/srv/b.git", None),
    ],
)
def test_the_source_of_cudalab_is_public_and_holds_no_secret(remote, source):
    assert git_source(remote, "abc") == source


def test_both_dev_containers_are_the_same_machine(workspace):
    ours, theirs = (
        json.loads((root / ".devcontainer/devcontainer.json").read_text()) for root in (paths.ROOT, workspace.root)
    )
    assert {key for key in ours | theirs if ours[key] != theirs[key]} == {"name", "postCreateCommand"}


@pytest.mark.skipif(not shutil.which("clangd"), reason="needs clangd")
def test_clangd_finds_the_one_real_error(workspace, reference):
    workspace.file.write_text(reference + "__global__ void broken(int* p) { *p = typo; }\n")
    log = subprocess.run(["clangd", f"--check={workspace.file}", "--check-lines=1"], capture_output=True, text=True)
    errors = re.findall(r"^E\[.*?\] (.*)", log.stderr, re.M)
    assert len(errors) == 1, errors
    assert "'typo'" in errors[0]


def test_bash_completes_commands_and_labs(workspace):
    script = workspace("completion", "bash")
    ask = 'COMP_WORDS=({}); COMP_CWORD={}; COMPREPLY=(); _cudalab_completion ./cudalab; echo "${{COMPREPLY[@]}}"\n'
    script += ask.format("cudalab wa", 1) + ask.format("cudalab hint vec", 2)
    done = subprocess.run(["bash", "-c", script], cwd=workspace.root, capture_output=True, text=True)
    assert done.stdout.split() == ["watch", "vector-add"]
