"""Finds the pairs of answers that share most of what sets them apart from the class. See docs/similarity.md."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

from cudalab.similarity.given import Given

# Amounts are in names, numbers and operators. benchmarks/similarity tests these.
SHORTEST = 75  # of an answer, less the skeleton
LEAST_SHARED = 30  # after what is common has been discounted
LEAST_SHARE = 0.6  # of the shorter answer
LONG_PASSAGE = 150  # is a lead whatever its share
FUNCTION_SHARE = 0.9  # of the longer of two functions
SHORTEST_VERBATIM = 150  # in tokens of every kind

_NEAR_COPY = 0.75
_LARGEST_RING = 10  # in a class so small that they are most of it
_FEWEST_AUTHORS = 12  # a smaller class says too little of what is common, and is taken to be this large
# These bound the work for each answer, which keeps the whole linear.
_RAREST_KEYS = 60
_BANDS, _BAND_TRAITS = 23, 4
_MOST_HOLDERS = 30
_MOST_CANDIDATES = 8
_MOST_LEADS = 3
_MOST_FUNCTIONS = 12

Origin = Literal["class", "past", "published"]
Traits = dict[int, float]


@dataclass(eq=False)
class Work:
    """One answer to a lab. Its files are read again to be shown, so that only its traits stay in memory."""

    origin: Origin
    id: str
    name: str
    files: Callable[[], Mapping[str, bytes]]
    term: str = ""
    team: str = ""  # the same for those who handed it in together
    has_files: bool = False
    traits: Traits = field(default_factory=dict)
    functions: list[tuple[int, ...]] = field(default_factory=list)  # the traits of each
    wordings: frozenset[tuple[int, int]] = frozenset()

    def is_teammate_of(self, other: "Work") -> bool:
        return bool(self.team) and (self.term, self.team) == (other.term, other.team)


@dataclass(eq=False)
class Lead:
    first: Work  # of this class
    second: Work
    amount: float
    share: float
    kind: Literal["answer", "function", "verbatim"] = "answer"  # a function's figures are of that function alone


@dataclass
class Comparison:
    rarity: Traits  # from 1, for what one author wrote, to 0, for what half of them did
    leads: list[Lead]  # the closest first
    too_short: list[Work]
    no_file: list[Work]
    crowd: list[Work]  # most of the class, if they handed in nearly one answer


def compare(works: Sequence[Work], given: Given) -> Comparison:
    for work in works:
        _read(work, given)
    is_long = {work: sum(work.traits.values()) >= SHORTEST for work in works}
    rarity, crowd = _rarity([work for work in works if work.traits])
    verbatim = list(_verbatim_copies(works, set(crowd)))
    for work in works:
        work.traits = {trait: size * rarity[trait] for trait, size in work.traits.items() if rarity[trait]}
    judged = {work: None for work in works if is_long[work] and sum(work.traits.values()) >= LEAST_SHARED}
    verbatim = [lead for lead in verbatim if lead.first not in judged]
    copies = {work for lead in verbatim for work in (lead.first, lead.second)}
    unjudged = [work for work in works if work.origin == "class" and work not in judged and work not in copies]
    too_short, no_file = ([work for work in unjudged if work.has_files == has] for has in (True, False))
    leads = sorted([*_leads(list(judged)), *verbatim], key=_closeness)
    return Comparison(rarity, leads, too_short, no_file, [work for work in crowd if is_long[work]])


def _read(work: Work, given: Given) -> None:
    """What is written twice counts once."""
    work.has_files = bool(files := work.files())
    statements = given.read(files).statements
    own = [statement for statement in statements if statement not in given]
    work.traits = {trait: statement.size / len(statement.traits) for statement in own for trait in statement.traits}
    work.wordings = frozenset(statement.wording for statement in statements) - given.wordings
    functions: dict[tuple[str, int], set[int]] = defaultdict(set)
    for statement in own:
        if statement.function:
            functions[statement.file, statement.function].update(statement.traits)
    work.functions = sorted(map(tuple, functions.values()), key=len, reverse=True)[:_MOST_FUNCTIONS]


def _verbatim_copies(works: Sequence[Work], crowd: set[Work]) -> Iterator[Lead]:
    """Short answers share their shapes by chance, but not every name and every string.

    The plainest wording of all can still meet by chance in a large class, so a classmate's must have a statement that
    nobody else typed.
    """
    holders = Counter(wording for work in works for wording in work.wordings)
    alike = defaultdict(list)
    for work in sorted(works, key=lambda work: ("published", "past", "class").index(work.origin)):
        if sum(tokens for _, tokens in work.wordings) >= SHORTEST_VERBATIM and work not in crowd:
            alike[work.wordings].append(work)
    for wordings, (source, *others) in alike.items():
        if source.origin == "published" or any(holders[wording] == 1 + len(others) for wording in wordings):
            for work in others:
                if work.origin == "class" and not work.is_teammate_of(source):
                    yield Lead(work, source, math.fsum(work.traits.values()), 1, "verbatim")


class _Index:
    """Proposes the works that hold the most of another's rarest keys."""

    def __init__(self) -> None:
        self._holders: dict[int, list[Work]] = defaultdict(list)
        self._counts: Counter[int] = Counter()

    def add(self, work: Work) -> None:
        for key in _keys(work):
            self._counts[key] += 1
            if self._counts[key] <= _MOST_HOLDERS:
                self._holders[key].append(work)

    def candidates(self, work: Work) -> list[Work]:
        keys = _keys(work)
        held = [key for key in keys if self._holders.get(key, [work]) != [work]]
        votes: dict[Work, float] = defaultdict(float)
        for key in sorted(held, key=self._counts.__getitem__)[:_RAREST_KEYS]:
            for holder in self._holders[key]:
                votes[holder] += keys[key] / self._counts[key]
        votes.pop(work, None)
        return sorted(votes, key=votes.__getitem__, reverse=True)[:_MOST_CANDIDATES]


def _keys(work: Work) -> Traits:
    """Its traits and, as in MinHash, samples of several at once, which are rare even where each alone is not."""
    bands = defaultdict(list)
    for trait in sorted(work.traits):
        bands[trait % _BANDS].append(trait)
    samples = [tuple(band[:_BAND_TRAITS]) for band in bands.values()]
    return {hash(sample): sum(map(work.traits.__getitem__, sample)) for sample in samples} | work.traits


def _rarity(works: list[Work]) -> tuple[Traits, list[Work]]:
    """Near copies count as one author, or a ring would make its own code common."""
    class_size = sum(work.origin == "class" for work in works)
    holders: Counter[int] = Counter()
    authors = 0
    crowd = []
    for family in _families(works):
        students = [work for work in family if work.origin == "class"]
        is_crowd = len(students) > max(_LARGEST_RING, class_size / 2) and family[0].origin != "published"
        if is_crowd:
            crowd = students
        for author in [[work] for work in family] if is_crowd else [family]:
            holders.update({trait for work in author for trait in work.traits})
            authors += 1
    half = max(authors, _FEWEST_AUTHORS) / 2
    return {trait: max(1 - math.log(count, half), 0) for trait, count in holders.items()}, crowd


def _families(works: list[Work]) -> Iterable[list[Work]]:
    """Each member is near the family's first, so that no chain of small likenesses joins the whole class."""
    firsts = _Index()
    families: dict[Work, list[Work]] = {}
    for work in sorted(works, key=lambda work: work.origin != "published"):
        near = [_pair(work, other) for other in firsts.candidates(work) if _are_near_copies(work, other)]
        first = max(near, key=lambda lead: lead.amount).second if near else work
        if first is work:
            firsts.add(work)
        families.setdefault(first, []).append(work)
    return families.values()


def _are_near_copies(first: Work, second: Work) -> bool:
    """An answer that is barely begun is a part of many others, and a copy of none."""
    pair = _pair(first, second)
    longer = max(sum(work.traits.values()) for work in (first, second))
    return pair.share >= _NEAR_COPY and pair.amount >= min(SHORTEST, _NEAR_COPY * longer)


def _leads(works: list[Work]) -> list[Lead]:
    index = _Index()
    for work in works:
        index.add(work)
    published = [work for work in works if work.origin == "published"]
    leads: dict[frozenset[Work], Lead] = {}
    for work in works:
        if work.origin != "class":
            continue
        others = [
            other for other in index.candidates(work) if other.origin != "published" and not work.is_teammate_of(other)
        ]
        closest = sorted(_leads_of(work, others), key=_closeness)[:_MOST_LEADS]
        # A tuned solution often holds all of the reference, so it is the amount that tells which was the source.
        if solutions := list(_leads_of(work, published)):
            closest.append(max(solutions, key=lambda lead: lead.amount))
        for lead in closest:
            leads.setdefault(frozenset((lead.first, lead.second)), lead)
    return list(leads.values())


def _leads_of(work: Work, others: list[Work]) -> Iterator[Lead]:
    for other in others:
        if _is_lead(pair := _pair(work, other)):
            yield pair
        elif pair.amount >= LEAST_SHARED and (functions := list(_shared_functions(work, other))):
            yield max(functions, key=lambda lead: lead.amount)


def _shared_functions(first: Work, second: Work) -> Iterator[Lead]:
    ours, theirs = (
        [{trait: work.traits[trait] for trait in function if trait in work.traits} for function in work.functions]
        for work in (first, second)
    )
    for one, other in product(ours, theirs):
        if (amount := math.fsum(one[trait] for trait in one.keys() & other.keys())) >= LEAST_SHARED:
            share = amount / max(math.fsum(one.values()), math.fsum(other.values()))
            if share >= FUNCTION_SHARE:
                yield Lead(first, second, amount, share, "function")


def _pair(first: Work, second: Work) -> Lead:
    """The share is of the shorter, so padding a copy does not lower it."""
    amount = math.fsum(first.traits[trait] for trait in first.traits.keys() & second.traits.keys())
    return Lead(first, second, amount, amount / (min(math.fsum(work.traits.values()) for work in (first, second)) or 1))


def _is_lead(pair: Lead) -> bool:
    return (pair.share >= LEAST_SHARE and pair.amount >= LEAST_SHARED) or pair.amount >= LONG_PASSAGE


def _closeness(lead: Lead) -> tuple[bool, float, bool, float]:
    return lead.kind == "function", -round(lead.share, 2), lead.second.origin != "published", -lead.amount
