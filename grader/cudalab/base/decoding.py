"""Turns the files that people save into text, whichever of UTF-8, -16 and -32 and whichever line ends they have."""

import io
import json
from pathlib import Path

from cudalab.base.errors import CudalabError


def decoded(content: bytes, errors: str = "replace") -> str:
    return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), errors).read()


def read_text(file: Path, advice: str = "save it as UTF-8") -> str:
    """For a file in which every letter counts. Nothing tells one older encoding from another."""
    try:
        return decoded(file.read_bytes(), "strict")
    except UnicodeDecodeError as error:
        line = decoded(error.object[: error.start]).count("\n") + 1
        raise CudalabError(f"{file}, line {line}: this is not UTF-8 text: {advice}") from None


def plain_source(content: bytes) -> bytes:
    """Code as nvcc reads it. A page that it was pasted from may have given it spaces that only look like spaces."""
    return decoded(content).replace("\u00a0", " ").replace("\u200b", "").replace("\ufeff", "").encode()
