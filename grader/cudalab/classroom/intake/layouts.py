"""Tells whose each file in a download is, by the layout of the platform that it came from."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise
from typing import Any

import yaml

from cudalab.classroom.hand_in import Identity
from cudalab.classroom.intake.listing import Upload
from cudalab.classroom.intake.names import ARCHIVE, SOURCE, is_litter
from cudalab.classroom.intake.tree import Node, Refused, reading

_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>(?:LATE|(?<=_)late)_)?(?P<id>(?<=_)\d+|anon_[^\W_]+)_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)",
    re.S,
)
_CANVAS_RENAMING = re.compile(r"-\d+(?=(\.\w+)+$)")
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.S)
_GRADESCOPE = "submission_metadata.yml"
_MOST_WRAPPERS = 8


@dataclass
class Layout:
    uploads: dict[Identity, list[Upload]] = field(default_factory=lambda: defaultdict(list))
    strays: list[str] = field(default_factory=list)


def find_layout(top: Node, is_zip: bool) -> Layout:
    """Looks through the folders that zipping and unzipping wrap around a class."""
    levels = [_entries(top)]
    while not (layout := _platform(levels[-1])):
        folders = list(filter(_is_plain_folder, levels[-1]))
        if len(folders) != 1 or len(levels) > _MOST_WRAPPERS:
            break
        levels.append(_entries(folders[0]))
    depth = len(levels) - 1
    if not layout:
        depth = _depth_of_class(levels, top, is_zip)
        layout = _folders(levels[depth], top)
    outside = [node for level in levels[:depth] for node in level if not _is_plain_folder(node)]
    layout.strays += (f"{node.path} lies outside the folder of the class" for node in outside)
    return layout


def _entries(folder: Node) -> list[Node]:
    return [node for node in folder.children() if not is_litter(node.name) and node.name != ".git"]


def _is_plain_folder(node: Node) -> bool:
    """One that could hold a student or the class, as an editor's folder and an earlier output do not."""
    return node.kind == "folder" and not _is_hidden(node) and not _is_output(node)


def _is_hidden(node: Node) -> bool:
    return node.name.startswith((".", "/"))


def _is_output(node: Node) -> bool:
    return _holds(node, "assignment.json", "records")


def _holds(folder: Node, *names: str) -> bool:
    try:
        return {node.name for node in folder.children()}.issuperset(names)
    except Refused:  # for that student alone, when their turn comes
        return False


def _depth_of_class(levels: list[list[Node]], top: Node, is_zip: bool) -> int:
    """A folder that is alone on its level may hold the class, or be its only student."""
    depth = 0
    for at, (outer, inner) in enumerate(pairwise(levels), 1):
        folders = list(filter(_is_plain_folder, inner))
        has_classmates = any(ARCHIVE.search(node.name) and not _is_named_as_class(node, top) for node in outer)
        has_sources = sum(bool(SOURCE.search(node.name)) for node in inner) >= max(len(folders), 1)
        if has_classmates or has_sources or any(node.name == "labs" for node in folders):
            break
        students = len(folders) + sum(bool(ARCHIVE.search(node.name)) for node in inner)
        is_named = any(node.kind == "folder" and _is_named_as_class(node, top) for node in outer)
        if is_named or (is_zip and students > 1) or sum(_holds(folder, ".git") for folder in folders) > 1:
            depth = at
    return depth


def _is_named_as_class(node: Node, top: Node) -> bool:
    name = ARCHIVE.sub("", node.name)
    return name.lower().endswith("submissions") or name == ARCHIVE.sub("", top.name)


def _platform(nodes: list[Node]) -> Layout | None:
    if metadata := next((node for node in nodes if node.name == _GRADESCOPE and node.kind == "file"), None):
        return _gradescope(metadata, [node for node in nodes if node is not metadata])
    if any(_MOODLE.fullmatch(node.name) for node in nodes):
        return _moodle(nodes)
    named = sum(node.kind == "file" and bool(_CANVAS.fullmatch(node.name)) for node in nodes)
    rest = [node for node in nodes if not _CANVAS.fullmatch(node.name)]
    return (
        _canvas(nodes)
        if named > sum(node.kind == "folder" or bool(SOURCE.search(node.name)) for node in rest)
        else None
    )


def _folders(nodes: list[Node], top: Node) -> Layout:
    layout = Layout()
    for node in nodes:
        if _is_hidden(node):
            layout.strays.append(f"{node.path} is hidden, or lies outside the download")
        elif _is_output(node):
            layout.strays.append(f"{node.path} is the output of `cudalab grade`")
        elif node.kind in ("folder", "link"):
            layout.uploads[Identity(node.name)].append(Upload(replace(node, name="")))
        elif ARCHIVE.search(node.name) and not _is_named_as_class(node, top):
            layout.uploads[Identity(ARCHIVE.sub("", node.name))].append(Upload(node))
        else:
            layout.strays.append(f"{node.path} is in no student's folder")
    return layout


def _canvas(nodes: list[Node]) -> Layout:
    layout = Layout()
    for node in nodes:
        if parts := _CANVAS.fullmatch(node.name):
            name, file = _composed(parts["name"] or ""), parts["file"] or node.name
            student = Identity("_".join(filter(None, (name, parts["id"]))), name, "canvas", parts["id"])
            series, order = _CANVAS_RENAMING.sub("", file).casefold(), int(parts["attachment"] or 0)
            layout.uploads[student].append(Upload(replace(node, name=file), series, order, bool(parts["late"])))
        else:
            layout.strays.append(f"{node.path} is not named as Canvas names a student's file")
    return layout


def _moodle(nodes: list[Node]) -> Layout:
    layout = Layout()
    for node in nodes:
        if parts := _MOODLE.fullmatch(node.name):
            name, number = _composed(parts["name"]), parts["id"] or ""
            student = Identity("_".join(filter(None, (name, number))), name, "moodle", number)
            layout.uploads[student].append(Upload(replace(node, name=parts["file"] or "")))
        else:
            layout.strays.append(f"{node.path} is not named as Moodle names a student's files")
    return layout


def _gradescope(metadata: Node, nodes: list[Node]) -> Layout:
    layout = Layout()
    unclaimed = {node.name: node for node in nodes}
    students: dict[str, Identity] = {}
    for key, submission in _read_metadata(metadata).items():
        team = str(key) if len(submission.get(":submitters") or []) > 1 else ""
        node = unclaimed.pop(str(key), None) or Node("", str(key), "special")
        made = submission.get(":created_at")
        upload = Upload(replace(node, name="") if node.kind == "folder" else node)
        upload = replace(upload, order=made.timestamp() if isinstance(made, datetime) else 0)
        for submitter in submission.get(":submitters") or []:
            name, number, email = (_composed(str(submitter.get(part) or "")) for part in (":name", ":sid", ":email"))
            student = Identity(email or number or f"{name}_{key}", name, "gradescope", number, team)
            layout.uploads[students.setdefault(student.id, student)].append(upload)
        if not submission.get(":submitters"):
            layout.strays.append(f"{node.path} has no submitter in {_GRADESCOPE}")
    layout.strays += (f"{node.path} is not in {_GRADESCOPE}" for node in unclaimed.values())
    return layout


def _read_metadata(metadata: Node) -> dict[str, dict[str, Any]]:
    try:
        with reading(metadata.path), metadata.opener() as lines:
            submissions = yaml.safe_load(b"".join(_without_results(lines))) or {}
        if not all(isinstance(one, dict) for entry in submissions.values() for one in entry.get(":submitters") or []):
            raise TypeError
    except yaml.YAMLError as error:
        raise Refused(f"{metadata.path} is not valid YAML: {getattr(error, 'problem', error)}") from None
    except (AttributeError, TypeError):
        raise Refused(f"{metadata.path} does not list submissions and their submitters") from None
    return dict(submissions)


def _without_results(lines: Iterable[bytes]) -> Iterator[bytes]:
    """The file also holds all that every attempt printed, which is large, and not always valid YAML."""
    is_wanted = True
    for line in lines:
        if key := re.match(rb"  ['\"]?:(\w+)", line):
            is_wanted = key[1] in (b"submitters", b"created_at")
        elif re.match(rb"\S.*:", line):
            is_wanted = True
        if is_wanted and not line.startswith((b"---", b"...")):
            yield line


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()
