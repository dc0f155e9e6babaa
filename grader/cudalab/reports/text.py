"""Pieces of text that the terminal's views share."""

import shutil
import sys
import textwrap

_WIDEST = 120


def printable(text: str) -> str:
    """A student's text must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "?" for c in text)


def paragraph(text: str, label: str = "") -> str:
    """Wraps under its label in a terminal. In a pipe it stays one line, for grep."""
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    if not sys.stdout.isatty() or len(label + text) <= width:
        return label + text
    indent = " " * len(label)
    return textwrap.fill(
        text, width, initial_indent=label, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def bar(share: float, width: int = 20) -> str:
    filled = round(share * width)
    return f"[{'#' * filled}{'-' * (width - filled)}]"
