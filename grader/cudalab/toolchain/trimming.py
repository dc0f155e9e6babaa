"""Makes nvcc's stages skip the library declarations that a program cannot reach. grader/trimmer finds them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from cudalab.base import paths
from cudalab.toolchain.stages import Stages, value_of

# These leave the libraries' text and the language as they are. Any other flag gets the untrimmed build.
_HARMLESS_FLAG = re.compile(
    r"-[IOlL].+|-std=c\+\+17|-g|-lineinfo|-DCUDALAB_.*"
    r"|-Xcompiler=(-fvisibility=hidden|-fsanitize=return,-fsanitize-undefined-trap-on-error)"
)
# What g++ includes after cudafe++'s output, and that names anything of the libraries.
_HOST_STUBS_HEADERS = "crt/host_runtime.h", "crt/math_functions.hpp"


def may_trim(flags: Sequence[str]) -> bool:
    return all(map(_HARMLESS_FLAG.fullmatch, flags))


def add_trimming(stages: Stages, library_folders: Sequence[Path]) -> None:
    """Puts the trimmer after each side's preprocessor."""
    libraries = [os.path.join(os.path.realpath(folder), "") for folder in library_folders]
    searched = [Path(word[2:]) for word in stages.join if word.startswith("-I")]
    later = [str(file) for folder in searched for name in _HOST_STUBS_HEADERS if (file := folder / name).is_file()]
    for side, headers in (stages.host, later), (stages.device, []):
        side[0].append("-dD")  # shows where the user first defines a macro
        side.insert(1, [str(paths.native() / "cudalab-trim"), value_of("-o", side[0]), *libraries, "--later", *headers])
