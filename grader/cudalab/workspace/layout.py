"""Where a student's files are. A workspace has the checkout's layout, and the checkout itself serves as one."""

import os
import shutil
from pathlib import Path

from cudalab.base import paths
from cudalab.base.decoding import plain_source
from cudalab.base.errors import CudalabError, expect_known_format
from cudalab.base.writing import write_whole
from cudalab.curriculum.labs import Lab
from cudalab.curriculum.manifest import read_toml
from cudalab.curriculum.regions import blank

FORMAT = 1
MARKER = "cudalab.toml"
STATE = ".cudalab"


def find_workspace(start: Path | None = None) -> Path | None:
    """The one that a path lies in: by default, the current directory."""
    start = Path(os.path.abspath(start or "."))
    for folder in start, *start.parents:
        if os.path.isfile(folder / MARKER):
            expect_known_format(read_toml(folder / MARKER).get("format", FORMAT), FORMAT, folder / MARKER)
            return folder
        if paths.IS_CHECKOUT and folder == paths.ROOT:
            return folder
    return None


def state_folder(workspace: Path) -> Path:
    """For what belongs to one machine and stays out of git."""
    folder = workspace / STATE
    if not (folder / ".gitignore").exists():
        folder.mkdir(exist_ok=True)
        write_whole(folder / ".gitignore", "*\n")
    return folder


def lab_folder(workspace: Path, lab: Lab) -> Path:
    """A lab keeps its folder when a later release gives it another number."""
    usual = workspace / "labs" / lab.folder.name
    return usual if usual.is_dir() else next(iter(sorted(usual.parent.glob(f"[0-9][0-9]-{lab.id}"))), usual)


def working_file(lab: Lab) -> Path:
    """The student's copy: one at hand, or the workspace's, or else the lab's own."""
    workspace = find_workspace()
    if workspace and workspace != paths.ROOT:
        return shortest(lab_folder(workspace, lab) / lab.file)
    folders = [Path(), Path(lab.folder.name), Path("labs", lab.folder.name)]
    return next((folder / lab.file for folder in folders if (folder / lab.file).is_file()), shortest(lab.skeleton))


def existing_file(lab: Lab) -> Path:
    if not (file := working_file(lab)).is_file():
        raise CudalabError(f"there is no file {file}. `{command()} reset {lab.id}` writes a new one.")
    return file


def editable_file(lab: Lab) -> Path:
    if is_packaged(file := working_file(lab)):
        raise CudalabError("this folder is not in a workspace. `cudalab init DIR` makes one.")
    return file


def is_packaged(file: Path) -> bool:
    """A copy inside an installed package is not for editing: the next upgrade would delete it."""
    return not paths.IS_CHECKOUT and file.resolve().is_relative_to(paths.PACKAGE)


def lab_here(labs: list[Lab]) -> Lab | None:
    """The lab whose folder is the current directory."""
    return next((lab for lab in labs if Path(lab.file).is_file() and working_file(lab) == Path(lab.file)), None)


def is_started(lab: Lab, file: Path) -> bool:
    """An editor or git that only changes line ends or the encoding starts nothing."""
    return file.is_file() and plain_source(file.read_bytes()).split() != plain_source(blank(lab)).split()


def shortest(path: Path) -> Path:
    return min(Path(os.path.relpath(path)), path, key=lambda spelling: len(str(spelling)))


def command() -> str:
    """How to spell cudalab in advice. A checkout and a workspace both have it at their root."""
    workspace = find_workspace()
    if shutil.which("cudalab") or not workspace or not (workspace / "cudalab").exists():
        return "cudalab"
    return os.path.join(os.path.relpath(workspace), "cudalab")
