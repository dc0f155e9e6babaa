"""Compiles a solution to an object file that holds machine code for every card, and none of its text."""

import re
from functools import cache
from itertools import groupby
from pathlib import Path

from cudalab.base import paths
from cudalab.base.decoding import plain_source
from cudalab.base.errors import CudalabError
from cudalab.curriculum.labs import Lab
from cudalab.curriculum.regions import whole_source
from cudalab.sandbox import scratch_folder
from cudalab.toolchain import CompileError, find_nvcc
from cudalab.toolchain.stages import Tools

_COMMENT_OR_LITERAL = re.compile(rb'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)
_PUNCTUATION = re.compile(rb"[(),=<>\[\]&*+]")  # which no symbol has
_TELLING_LENGTH = 12


@cache
def architectures() -> list[str]:
    """All that this nvcc knows."""
    with scratch_folder() as folder:
        listing = Tools(folder, policy=None).run([find_nvcc().path, "--list-gpu-code"])
    return sorted(re.findall(r"^sm_(\d+)$", listing, re.M), key=int)


def machine_code(lab: Lab, solution: Path) -> bytes:
    """It has no PTX, no line table, no assertion, and no function that only the solution's main uses."""
    with scratch_folder() as folder:
        (folder / "solution.cu").write_bytes(source := plain_source(whole_source(lab, solution, folder).read_bytes()))
        (folder / "exports.cu").write_bytes(plain_source(lab.exports.read_bytes()))
        includes = {"harness": paths.HARNESS_INCLUDE, "common": paths.COMMON_INCLUDE}
        includes |= {"lab": lab.folder, "solutions": lab.solutions}
        for link, target in includes.items():  # so that __FILE__ names none of the instructor's folders
            (folder / link).symlink_to(target)
        flags = [flag for flag in lab.flags if not re.fullmatch(r"-G|-g|-lineinfo|--?(device-debug|debug)", flag)]
        flags += [
            "-std=c++17",
            "-DNDEBUG",
            "-DCUDALAB_SUBMISSION=<solution.cu>",
            "--no-compress",
            "--threads=0",
            *_targets(),
        ]
        flags += [f"-I{folder / link}" for link in (".", *includes)]
        flags += ["-Xcompiler=-fvisibility=hidden,-ffunction-sections,-fdata-sections"]
        whole, kept = folder / "whole.o", folder / "kept.o"
        tools = Tools(folder, policy=None)
        try:
            tools.run([find_nvcc().path, *flags, "-c", folder / "exports.cu", "-o", whole])
            tools.run(["ld", "--relocatable", "--gc-sections", "--undefined=__wrap_main", whole, "-o", kept])
            tools.run(["strip", "--strip-unneeded", kept])
        except CompileError as error:
            raise CudalabError(f"{solution} does not build for every card: {error.diagnostics[0].message}") from None
        return without_quotes_of(source, kept.read_bytes())


def without_quotes_of(source: bytes, code: bytes) -> bytes:
    """A macro such as CUDA_CHECK keeps its argument's text for its message. String literals stay: they may be data."""
    text = b"".join(_COMMENT_OR_LITERAL.sub(b"", source).split())
    pieces = {text[start : start + _TELLING_LENGTH] for start in range(len(text) - _TELLING_LENGTH + 1)}
    pieces = set(filter(_PUNCTUATION.search, pieces))
    blanked = bytearray(code)
    for string in re.finditer(rb"[ -~]{%d,}" % _TELLING_LENGTH, code):
        places = [place for place in range(*string.span()) if code[place] != ord(" ")]
        squeezed = string[0].replace(b" ", b"")
        for start in range(len(places)):
            if squeezed[start : start + _TELLING_LENGTH] in pieces:
                for place in places[start : start + _TELLING_LENGTH]:
                    blanked[place] = ord(" ")
    return bytes(blanked)


def _targets() -> list[str]:
    """The cards of one generation share their PTX, which halves the time."""
    generations = (list(cards) for _, cards in groupby(architectures(), lambda card: card[:-1]))
    return [f"-gencode=arch=compute_{cards[0]},code=[sm_{',sm_'.join(cards)}]" for cards in generations]
