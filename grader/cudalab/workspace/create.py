"""Makes a workspace, or adds what an existing one lacks. No file of the student's is ever replaced."""

import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from cudalab.base import paths
from cudalab.base.errors import CudalabError
from cudalab.base.writing import write_whole
from cudalab.curriculum.course import COURSE_FILE, Course, course_text
from cudalab.curriculum.labs import MANIFEST, Lab, files_under
from cudalab.curriculum.regions import blank
from cudalab.workspace.layout import FORMAT, MARKER, find_workspace, lab_folder

REQUIREMENTS = "requirements.txt"
_TEMPLATE = Path(__file__).parent / "template"


def create(workspace: Path, labs: list[Lab], source: str) -> tuple[list[Path], list[Path]]:
    """Returns the files that were added, and those that were there already with other content."""
    if workspace.resolve() == paths.ROOT:
        raise CudalabError("this is cudalab's own folder, where you can work as it is. For a copy, name another.")
    find_workspace(workspace)  # refuses one from a later release
    files = add_files(workspace, labs, source)
    _link_command(workspace / "cudalab")
    return files


def add_files(workspace: Path, labs: list[Lab], source: str) -> tuple[list[Path], list[Path]]:
    """All of a workspace that is the same on every machine."""
    added, kept = [], []
    for file, content, is_program in _contents(workspace, labs, source):
        if not os.path.lexists(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, content)
            if is_program:
                file.chmod(file.stat().st_mode | 0o111)
            added.append(file)
        elif not file.is_file() or file.read_bytes() != content:
            kept.append(file)
    return added, kept


def follow_course(workspace: Path, course: Course) -> None:
    """Gives a workspace that lies outside the course's folder the same labs and pins."""
    text = course_text(
        course, lambda lab: {"id": lab.id} if lab.folder.parent == paths.LABS else {"path": str(lab.folder)}
    )
    write_whole(workspace / COURSE_FILE, text)


def _contents(workspace: Path, labs: list[Lab], source: str) -> Iterator[tuple[Path, bytes, bool]]:
    marker = f"# This folder is a cudalab workspace.\nformat = {FORMAT}\n"
    yield workspace / MARKER, marker.encode(), False
    requirements = f"# Where GitHub Actions and the dev container get cudalab from.\ncudalab @ {source}\n"
    yield workspace / REQUIREMENTS, requirements.encode(), False
    for file, name in _files(_TEMPLATE):
        # Under their real names, the dot files would act on cudalab's own tree.
        yield workspace / re.sub("^dot-", ".", str(name)), file.read_bytes(), False
    for file, name in _files(paths.COMMON_INCLUDE):
        yield workspace / "common" / "include" / name, file.read_bytes(), False
    for lab in labs:
        folder = lab_folder(workspace, lab)
        yield folder / lab.file, blank(lab), False
        for file in lab.published_files():
            if file.name not in (MANIFEST, lab.exports.name, lab.tests.name) and file.parent != lab.prebuilt:
                content = file.read_bytes()
                yield folder / file.relative_to(lab.folder), content, content.startswith(b"#!")


def _files(top: Path) -> Iterator[tuple[Path, Path]]:
    return ((file, file.relative_to(top)) for file in files_under(top))


def _link_command(link: Path) -> None:
    """Makes the READMEs' `./cudalab` work, whether or not the command is on PATH."""
    installed = shutil.which("cudalab", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    target = paths.ROOT / "cudalab" if paths.IS_CHECKOUT else installed
    with suppress(OSError):  # some shared folders have no links
        if target and not link.exists():
            link.unlink(missing_ok=True)
            link.symlink_to(os.path.realpath(target))


def own_source() -> str:
    """Where this cudalab came from, as pip would be told. A name alone could be anyone's package."""
    if paths.IS_CHECKOUT:
        remote, commit = _git("remote", "get-url", "origin"), _git("merge-base", "HEAD", "@{upstream}")
        return git_source(remote, commit) or paths.ROOT.as_uri()
    origin = json.loads(importlib.metadata.distribution("cudalab").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:
        return git_source(origin["url"], origin["vcs_info"]["commit_id"]) or str(origin["url"])
    return str(origin.get("url", paths.PACKAGE.as_uri()))


def git_source(remote: str, commit: str) -> str | None:
    """By https, and without the token that a remote's address may hold, since the student will publish it."""
    address = urlsplit(re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", remote))
    if not address.hostname:
        return None
    host = address.netloc.rpartition("@")[2] if address.scheme == "https" else address.hostname
    return f"git+https://{host}{address.path}" + f"@{commit}" * bool(commit)


def _git(*arguments: str) -> str:
    if not shutil.which("git") or not (paths.ROOT / ".git").exists():
        return ""
    return subprocess.run(["git", *arguments], cwd=paths.ROOT, capture_output=True, text=True).stdout.strip()
