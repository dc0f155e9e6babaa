"""The project's Markdown, as code blocks, commands, tables and links."""

import re
from dataclasses import dataclass
from pathlib import Path

from cudalab.base.paths import ROOT

_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


@dataclass(frozen=True)
class Block:
    language: str
    text: str

    @property
    def commands(self):
        """Without their comments. In a console block, the other lines are output."""
        prompt = {"sh": "", "console": r"\$ "}.get(self.language)
        return [] if prompt is None else re.findall(rf"^{prompt}([^#\s].*?)(?: +# .*)?$", self.text, re.M)

    @property
    def output(self):
        return self.text.partition("\n")[2]

    @property
    def file(self):
        """The name that the reader is to save it under, if its first line is a comment that gives one."""
        named = re.match(r"(?://|#) ([\w/-]+\.\w+)\n", self.text)
        return named and named[1]


@dataclass(frozen=True)
class Page:
    path: Path

    def __str__(self):
        return str(self.path.relative_to(ROOT))

    @property
    def text(self):
        return self.path.read_text(encoding="utf-8")

    def blocks(self, language=None):
        return [Block(*parts) for parts in _FENCE.findall(self.text) if language in (None, parts[0])]

    @property
    def commands(self):
        return [command for block in self.blocks() for command in block.commands]

    @property
    def prose(self):
        return _FENCE.sub("", self.text)

    @property
    def spans(self):
        return spans_in(self.prose)

    @property
    def links(self):
        return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose))

    @property
    def anchors(self):
        """As GitHub makes them."""
        headings = re.findall(r"^#+ (.+)", self.prose, re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def table(self, heading):
        """The rows under the heading of a first column."""
        return re.search(rf"^\| {re.escape(heading)} \|.*\n.*\n((?:\|.*\n)+)", self.text, re.M)[1].splitlines()


def spans_in(text):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", text)]


def page(name):
    return Page(ROOT / name)


def _pages(*patterns):
    return [Page(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))]


MANUAL = _pages("README.md", "CONTRIBUTING.md", "docs/**/*.md")
EVERY_PAGE = MANUAL + _pages("CHANGELOG.md", "labs/*/*.md", "tests/*/*.md", "grader/**/*.md")
