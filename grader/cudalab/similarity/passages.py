"""Two answers side by side: each function beside the one most like it, with the shared lines marked."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from markupsafe import Markup

from cudalab.reports.html.colours import coloured_lines
from cudalab.similarity.given import Given
from cudalab.similarity.matching import Lead, Traits
from cudalab.similarity.statements import Reading

_MOST_LINES = 500  # of each side
_MOST_BYTES = 40_000
_RARE = 0.3  # a match that is less rare is marked as common
_REST_OF_LINE = re.compile(rb"[ \t]*(?://.*)?\s*\n")


@dataclass
class Passage:
    """A function with the comments above it, or what stands between two functions."""

    file: str
    first_line: int
    text: bytes
    traits: Counter[int] = field(default_factory=Counter)  # those that the other answer has too, with their sizes
    marks: dict[int, str] = field(default_factory=dict)  # by line: "same" or "common"

    def lines(self) -> list[tuple[int, str, Markup]]:
        numbered = enumerate(coloured_lines(self.text.decode(errors="replace")), self.first_line)
        return [(number, self.marks.get(number, ""), code) for number, code in numbered]


@dataclass
class SideBySide:
    rows: list[tuple[Passage | None, Passage | None]]
    is_cut_short: bool


def side_by_side(lead: Lead, given: Given, rarity: Traits) -> SideBySide:
    readings = [given.read(work.files()) for work in (lead.first, lead.second)]
    first, second = ({trait for each in reading.statements for trait in each.traits} for reading in readings)
    shared = {trait: rarity.get(trait, 0) for trait in first & second}
    sides = [_passages(reading, given, shared) for reading in readings]
    left, right = map(_that_fit, sides)
    is_cut_short = len(left) + len(right) < sum(map(len, sides)) or any(
        len(p.text) >= _MOST_BYTES for p in left + right
    )

    overlaps = [
        ((one.traits & other.traits).total(), i, j) for i, one in enumerate(left) for j, other in enumerate(right)
    ]
    partners: dict[int, int] = {}
    for overlap, i, j in sorted(overlaps, key=lambda each: -each[0]):
        if overlap and i not in partners and j not in partners.values():
            partners[i] = j
    rows: list[tuple[Passage | None, Passage | None]] = [(left[i], right[j]) for i, j in sorted(partners.items())]
    rows += [(passage, None) for i, passage in enumerate(left) if i not in partners]
    rows += [(None, passage) for j, passage in enumerate(right) if j not in partners.values()]
    return SideBySide(rows, is_cut_short)


def _passages(reading: Reading, given: Given, shared: Traits) -> list[Passage]:
    """Those that have a statement of the student's own."""
    inside = defaultdict(list)
    for statement in reading.statements:
        inside[statement.file, bisect_right(reading.cuts[statement.file], statement.start)].append(statement)
    passages = []
    for file, source in reading.sources.items():
        starts = [found.start() for found in re.finditer(b"(?m)^", source)]
        for position, (start, end) in enumerate(pairwise([0, *reading.cuts[file], len(source)])):
            statements = inside[file, position]
            if all(statement in given for statement in statements):
                continue
            if start and (rest := _REST_OF_LINE.match(source, start)):
                start = rest.end()
            passage = Passage(file, bisect_right(starts, start), source[start:end].rstrip()[:_MOST_BYTES])
            for statement in statements:
                rarities = {trait: shared[trait] for trait in statement.traits if trait in shared}
                passage.traits.update(dict.fromkeys(rarities, statement.size))
                if len(rarities) < 2:  # one alone is often chance
                    continue
                mark = "same" if statement not in given and max(rarities.values()) >= _RARE else "common"
                for line in range(bisect_right(starts, statement.start), bisect_right(starts, statement.end - 1) + 1):
                    if passage.marks.get(line) != "same":
                        passage.marks[line] = mark
            passages.append(passage)
    return passages


def _that_fit(passages: list[Passage]) -> list[Passage]:
    """Those that share the most are kept, in their own order."""
    kept, lines, size = set(), 0, 0
    for position, passage in sorted(enumerate(passages), key=lambda each: -each[1].traits.total()):
        if lines >= _MOST_LINES or size >= _MOST_BYTES:
            break
        kept.add(position)
        lines += passage.text.count(b"\n") + 5  # its heading takes room too
        size += len(passage.text)
    return [passages[position] for position in sorted(kept)]
