"""Pieces of text that the terminal's views share."""

import shutil
import sys
import textwrap

import click

_WIDEST = 120


def printable(text: str) -> str:
    """A student's text must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "?" for c in text)


def one_line(text: str) -> str:
    return printable(text.replace("\n", " "))


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'s' * (number != 1)}"


def paragraph(text: str, label: str = "") -> str:
    """Wraps beside its label, which may be coloured. In a pipe it stays one line, for grep."""
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    indent = len(click.unstyle(label))
    if not sys.stdout.isatty() or indent + len(text) <= width or indent > width // 2:
        return label + text
    lines = textwrap.wrap(text, width - indent, break_long_words=False, break_on_hyphens=False)
    return label + f"\n{' ' * indent}".join(lines)


def bar(share: float, width: int = 20) -> str:
    filled = round(share * width)
    return f"[{'#' * filled}{'-' * (width - filled)}]"
