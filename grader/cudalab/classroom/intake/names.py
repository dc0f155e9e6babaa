"""What a file's name says, after browsers, platforms, editors and people have changed it."""

import re

from cudalab.classroom.sheets import folded

ARCHIVE = re.compile(r"\.(zip|tgz|tbz2?|txz|tar|tar[-( \d)]*\.(gz|bz2|xz))$", re.I)
CLOSED_ARCHIVE = re.compile(r"\.(rar|7z|zipx|zst|gz|bz2|xz)$", re.I)
SOURCE = re.compile(r"\.(cu|cuh|cpp|cc|c|hpp|h)$", re.I)
BACKUP = re.compile(r"(~|#|\.(bak|orig|old|save|backup|tmp|swp)[-.\d]*)$", re.I)
_LITTER = re.compile(r"__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|.*[:\uf03a]Zone\.Identifier", re.I | re.S)
_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+| \d+|( -)? copy( \d+| \(\d+\))?| \(copy\))(?=(\.\w+)+$)|\.txt$")
_LONGEST_NAME = 255


def is_litter(name: str) -> bool:
    """What an operating system leaves in a folder."""
    return bool(_LITTER.fullmatch(name))


def earlier_names(name: str) -> list[str]:
    """Folded: the name itself, and then what it was before each `(1)`, `-1`, ` - Copy` or `.txt` was added."""
    names = [folded(name[-_LONGEST_NAME:]).removeprefix("copy of ")]
    while (shorter := _COPY_MARK.sub("", names[-1], count=1)) != names[-1]:
        names.append(shorter)
    return names


def letters(text: str) -> str:
    """The same for vector_add, Vector-Add and vectorAdd."""
    return re.sub(r"[\W_]+", "", folded(text))


def has_words(name: str, stem: str) -> bool:
    """`ada_VectorAdd2.cu` has the words of `vectoradd`, but `scanner.cu` does not have `scan`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[-_LONGEST_NAME:])
    return bool(re.search(r"(?<![a-z])" + r"[\W_]*".join(stem) + r"(?![a-z])", folded(spaced)))


def listed(paths: list[str], most: int = 8) -> str:
    more = f" and {len(paths) - most} more" if len(paths) > most else ""
    return ", ".join(path if len(path) < 200 else f"...{path[-200:]}" for path in paths[:most]) + more
