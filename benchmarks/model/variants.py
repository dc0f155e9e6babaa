"""The variants that the cost model is held against, and a program that has all of one lab's.

variants/LAB.toml lists `files` among the lab's solutions. Each of its tables is a patch on the reference: new bodies
for regions, `helpers`, and pairs to `replace`. It gives a variant for each combination of the values under `vary`.
"""

import hashlib
import itertools
import re
import runpy
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from inspect import signature
from pathlib import Path
from string import Template
from typing import Any
from unittest.mock import MagicMock

import numpy as np

from cudalab.curriculum.labs import Lab, bundled_labs
from cudalab.curriculum.manifest import read_toml
from cudalab.curriculum.regions import whole_source
from cudalab.execution.submission import Submission
from cudalab.testing import Workload
from cudalab.toolchain import Gpu

FOLDER = Path(__file__).resolve().parent / "variants"
MEASURED = FOLDER.with_name("measured.json")
COUNTED = FOLDER.with_name("counted.jsonl")
REFERENCE = "reference"


def timed_labs() -> list[Lab]:
    return [lab for lab in bundled_labs() if (FOLDER / f"{lab.id}.toml").is_file()]


def is_held_out(lab_id: str, name: str) -> bool:
    """A third of the variants, by their names alone. No constant of the model is fitted to these."""
    return name != REFERENCE and hashlib.sha256(f"{lab_id}/{name}".encode()).digest()[0] % 3 == 0


def variants_of(lab: Lab) -> dict[str, str]:
    """The text of each, which is a patch or a whole file."""
    families = read_toml(FOLDER / f"{lab.id}.toml")
    texts = {REFERENCE: lab.reference.read_text()}
    texts |= {Path(file).stem: (lab.solutions / file).read_text() for file in families.pop("files")}
    for name, family in families.items():
        texts |= _members(name, **family)
    return texts


def _members(family: str, vary: dict[str, list[int]] | None = None, **parts: Any) -> Iterator[tuple[str, str]]:
    patch = f"// Patch on the reference\n{parts.pop('helpers', '')}\n"
    patch += "".join(f"// replace: {old}\n// with: {new}\n" for old, new in parts.pop("replace", []))
    patch += "".join(f"// BEGIN {region}\n{body}\n// END {region}\n" for region, body in parts.items())
    vary = vary or {}
    for values in itertools.product(*vary.values()):
        yield "-".join(map(str, [family, *values])), Template(patch).substitute(dict(zip(vary, values, strict=True)))


def speed_step(lab: Lab, backend: str) -> tuple[Callable[..., Workload], dict[str, Any]]:
    """What makes the workload that the lab times on "gpu" or "emulator", or a multiple, and the step's options."""
    speed = MagicMock()
    speed.size = lambda **sizes: sizes[backend]
    fixtures = {"speed": speed, "rng": np.random.default_rng(0)}
    test = runpy.run_path(str(lab.tests))["test_speed"]
    test(*(fixtures.get(name, MagicMock()) for name in signature(test).parameters))
    (make, size), options = speed.judge.call_args
    return lambda factor=1: make(np.random.default_rng(0), factor * size), options


def exported_name(variant: str, function: str) -> str:
    return f"{variant.replace('-', '_')}_{function}"


def build_together(lab: Lab, variants: dict[str, str], gpu: Gpu | None, folder: Path) -> Submission:
    """Each variant has a namespace, so the headers are compiled once, and the inputs are uploaded once."""
    copy = replace(lab, folder=folder / "labs" / lab.folder.name)
    copy.folder.mkdir(parents=True)
    copy.solutions.mkdir(parents=True)
    shutil.copy(lab.reference, copy.reference)
    head, include, exports = lab.exports.read_text().partition("#include CUDALAB_SUBMISSION\n")
    copy.exports.write_text(head + include)
    exports = re.sub(r'CUDALAB_KERNEL.*|extern "C" ', "", exports)
    exports = re.sub(r"CUDALAB_FUNCTION\((\w+)", r"CUDALAB_ADAPTED(\1, \1", exports)

    includes, namespaces = [], []
    for name, text in variants.items():
        (file := copy.solutions / "variant.cu").write_text(text)
        text = whole_source(copy, file, folder).read_text().partition("// The rest of the program is given.")[0]
        includes += re.findall(r"(?m)^#include.*\n", text)
        text = re.sub(r"(?m)^#include.*\n", "", text)
        text += exports.replace("CUDALAB_ADAPTED(", f"CUDALAB_ADAPTED({exported_name(name, '')}")
        namespaces.append(f"namespace {exported_name(name, 'variant')} {{\n{text}}}\n")
    (source := folder / lab.file).write_text("".join([*dict.fromkeys(includes), *namespaces]))
    return Submission(copy, source, gpu, folder / "build")
