"""Makes a skeleton, or a variant, from the marked regions of a reference solution.

// BEGIN name: what the student is to do
the answer
// END name, stub: what stands in for it, if anything must
// | further lines of the stub
"""

import re
from pathlib import Path

from cudalab.base.decoding import read_text
from cudalab.base.errors import CudalabError
from cudalab.curriculum.labs import Lab

_REGION = re.compile(
    r"^(?P<indent>[ \t]*)// BEGIN (?P<name>[\w-]+)(?:: (?P<task>[^\n]*))?\n"
    r"(?P<body>.*?)"
    r"^[ \t]*// END (?P=name)(?:, stub:(?P<stub>[^\n]*))?\n"
    r"(?P<more>(?:[ \t]*// \|[^\n]*\n)*)",
    re.M | re.S,
)
_MARKER = re.compile(r"^.*//[ \t]*(?:BEGIN|END)\b.*", re.M)
_REPLACEMENT = re.compile(r"^// replace: (.+)\n// with:(.*)\n", re.M)
_PATCH_HEADER = re.compile(r"^// patch on the reference\b", re.M | re.I)


def skeleton_of(reference: Path) -> str:
    def gap(region: re.Match[str]) -> str:
        lines = [f"// TODO({region['name']}): {region['task'] or 'fill this in.'}", (region["stub"] or "").strip()]
        more = re.sub(r"(?m)^([ \t]*)// \| ?", r"\1", region["more"])
        return "".join(f"{region['indent']}{line}\n" for line in lines if line) + more

    text = _REGION.sub(gap, read_text(reference))
    if stray := _MARKER.search(text):
        raise CudalabError(f"{reference}: this marker has no partner: {stray[0].strip()}")
    return text


def blank(lab: Lab) -> bytes:
    """The skeleton as it was published. In a checkout, the student may have filled in the lab's own."""
    if lab.reference.exists():
        return skeleton_of(lab.reference).encode()
    return (lab.stored_skeleton if lab.stored_skeleton.exists() else lab.skeleton).read_bytes()


def answer_lines(reference: Path) -> set[bytes]:
    """The lines of code in the gaps that are long enough to tell, and that the skeleton does not have."""
    skeleton = skeleton_of(reference)
    bodies = "".join(region["body"] for region in _REGION.finditer(read_text(reference)))
    lines = (line.partition("//")[0].strip() for line in bodies.split("\n"))
    return {line.encode() for line in lines if len(line) >= 16 and line not in skeleton}


def whole_source(lab: Lab, file: Path, folder: Path) -> Path:
    """The file itself or, for a patch among the lab's solutions, the patched reference, written into `folder`."""
    if not file.resolve().is_relative_to(lab.solutions):
        return file
    patch = read_text(file)
    if not _PATCH_HEADER.search(patch):
        return file
    reference = read_text(lab.reference)
    bodies = {region["name"]: region["body"] for region in _REGION.finditer(patch)}
    rest = _REGION.sub("", patch)
    if _MARKER.search(rest) or not bodies.keys() <= {region["name"] for region in _REGION.finditer(reference)}:
        raise CudalabError(f"{file}: each region must be closed, and be one of the reference's")

    text = _REGION.sub(lambda region: bodies.get(region["name"], region["body"]), reference)
    for old, new in _REPLACEMENT.findall(rest):
        if text.count(old) != 1:
            raise CudalabError(f"{file}: the reference must have this text exactly once: {old}")
        text = text.replace(old, new.strip())
    rest = _REPLACEMENT.sub("", rest)
    # What the patch has outside its regions, such as a helper, goes after the reference's includes.
    end = max((include.end() for include in re.finditer(r"^#include.*\n", text, re.M)), default=0)
    patched = folder / file.name
    patched.write_text(f"{text[:end]}\n{rest}{text[end:]}", encoding="utf-8")
    return patched
