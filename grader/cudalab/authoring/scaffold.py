"""Starts a lab in an instructor's own course, as a copy of the starter or of another lab."""

import re
from pathlib import Path

from cudalab.base import paths
from cudalab.base.decoding import decoded, read_text
from cudalab.base.errors import CudalabError
from cudalab.base.writing import write_whole
from cudalab.curriculum.course import COURSE_FILE, FORMAT
from cudalab.curriculum.labs import MANIFEST, Lab, files_under, folder_named, lab_folders, load_lab
from cudalab.curriculum.manifest import parse_toml, read_toml
from cudalab.curriculum.regions import skeleton_of

STARTER = paths.ROOT / "grader" / "starter" / "labs" / "scale"


def new_lab(top: Path, name: str, model: Lab) -> Lab:
    """Writes labs/NAME and solutions/NAME under `top`. Nothing that is there is replaced."""
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise CudalabError(
            f"a lab's name has small letters, digits and hyphens, as in dot-product, and not as in {name}"
        )
    if top.resolve().is_relative_to(paths.ROOT):
        raise CudalabError("this is cudalab's own folder, which is public. Give your course another, with --in DIR.")
    folder, solutions = top / "labs" / name, top / "solutions" / name
    for taken in folder, solutions, folder_named(name, lab_folders(top / "labs")):
        if taken and taken.exists():
            raise CudalabError(f"{taken} is there already")

    # Another lab's mistakes quote its file's name, so only the starter's file takes the new one.
    file = f"{name.replace('-', '_')}.cu" if model.folder == STARTER else model.file
    lab = Lab(folder.resolve(), model.title, file, model.steps)
    contents = {lab.skeleton: skeleton_of(model.solution()).encode()}
    renamed = {model.tests: lab.tests, model.reference: lab.reference}
    for old, new in (model.folder, lab.folder), (model.solutions, lab.solutions):
        for source in files_under(old):
            if source.parent != model.folder or not source.name.startswith(model.file):
                contents[renamed.get(source, new / source.relative_to(old))] = _adapted(source, model, lab)
    for target, content in contents.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return load_lab(folder)


def add_to_course(top: Path, lab: Lab) -> None:
    """Appends, so that the instructor's comments and layout stay."""
    file = top / COURSE_FILE
    text = f"format = {FORMAT}\n"
    if file.exists():
        entries = read_toml(file).get("labs")
        if isinstance(entries, list) and any(
            isinstance(entry, dict) and entry.get("id") == lab.id for entry in entries
        ):
            return
        text = read_text(file)
    text += f'\n[[labs]]\nid = "{lab.id}"\n'
    try:
        parse_toml(text, file)
    except CudalabError:
        raise CudalabError(f"{lab.folder} is ready, but you must add it to the labs of {file} yourself") from None
    write_whole(file.resolve(), text)


def _adapted(source: Path, model: Lab, lab: Lab) -> bytes:
    content = source.read_bytes()
    if source.name not in ("README.md", MANIFEST):
        return content
    text = decoded(content).replace(model.file, lab.file).replace(f"labs/{model.folder.name}", f"labs/{lab.id}")
    return re.sub(rf"(cudalab \w+ ){re.escape(model.id)}\b", rf"\g<1>{lab.id}", text).encode()
