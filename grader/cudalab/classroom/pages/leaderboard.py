"""The fastest right answers, under pseudonyms. Nothing here holds a name or an id."""

import hmac
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from cudalab.classroom.hand_in import Identity
from cudalab.results.record import Record

# None of these is a person's name, and consonants alone spell nothing.
_ADJECTIVES = """agile aligned atomic brisk buffered cached cubic dense dynamic elastic fused global hashed idle linear
    mapped masked nested nimble packed padded parallel pinned planar quiet rapid scalar sparse steady strided tiled
    unrolled""".split()  # noqa: SIM905
_NOUNS = """array barrier bitmap cluster cosine counter cycle fragment graph grid index integer kernel lattice matrix
    nibble operand pipeline pixel pointer prefix queue radix register sector shuffle stencil stream tensor thread
    vector voxel""".split()  # noqa: SIM905
_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_TAG_LETTERS = 5


def pseudonyms(students: Iterable[Identity], seed: int) -> dict[str, str]:
    """By id. Each follows from the secret seed and the id alone, unless two of three billion meet."""
    digests = {
        student.id: hmac.digest(f"pseudonym {seed}".encode(), student.id.encode(errors="surrogateescape"), "sha256")
        for student in students
    }
    owners = defaultdict(list)
    for student_id, digest in digests.items():
        owners[_spell(digest, _TAG_LETTERS)].append(student_id)
    return {
        student_id: name if len(ids) == 1 else _spell(digests[student_id], 4 * _TAG_LETTERS)
        for name, ids in owners.items()
        for student_id in ids
    }


def _spell(digest: bytes, letters: int) -> str:
    tag = "".join(_CONSONANTS[byte % len(_CONSONANTS)] for byte in digest[2 : 2 + letters])
    return f"{_ADJECTIVES[digest[0] % len(_ADJECTIVES)]}-{_NOUNS[digest[1] % len(_NOUNS)]}-{tag}"


@dataclass(frozen=True, order=True)
class Entry:
    # On a GPU the reference is timed beside each student, so the ratio is fairer than the time.
    ratio: float
    pseudonym: str  # breaks ties, since the roster's order would give names away
    milliseconds: float
    rate: str


@dataclass
class Board:
    """One timed step of one lab."""

    step: str
    is_measured: bool
    entries: list[Entry] = field(default_factory=list)

    def ranked(self) -> list[tuple[int, Entry]]:
        """Those whose ratios read the same share a rank."""
        ranks: dict[float, int] = {}
        return [(ranks.setdefault(entry.ratio, place), entry) for place, entry in enumerate(sorted(self.entries), 1)]


def enter(boards: dict[str, Board], record: Record, pseudonym: str) -> None:
    if not record.is_right:
        return
    for step in record.steps:
        if "ratio" in (figures := step.measurement):
            board = boards.setdefault(step.id, Board(step.id, figures["method"] == "measured"))
            board.entries.append(Entry(round(figures["ratio"], 3), pseudonym, figures["milliseconds"], _rate(figures)))


def _rate(figures: dict[str, Any]) -> str:
    units = {"gflops": "GFLOP/s", "gb_per_second": "GB/s"}
    return next((f"{figures[key]:,.0f} {unit}" for key, unit in units.items() if key in figures), "")
