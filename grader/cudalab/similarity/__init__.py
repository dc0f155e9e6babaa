"""A report for staff of the answers that resemble each other. It gives leads, and no verdicts."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from cudalab.base.errors import CudalabError
from cudalab.base.writing import write_whole
from cudalab.classroom.store import Store
from cudalab.curriculum.labs import Lab
from cudalab.reports import html
from cudalab.similarity.gathering import graded_term, past_term, published
from cudalab.similarity.given import Given
from cudalab.similarity.matching import Comparison, Lead, Work, compare
from cudalab.similarity.passages import side_by_side

FOLDER = "similarity"
_FORMAT = 1
_MOST_PAGES = 200  # for each lab
_SMALL_GROUP = 4  # has a page for each of its pairs
_OUR_PAGE = re.compile(r".+-pair-\d+\.html")


@dataclass
class Group:
    """Answers that leads join, directly or through others."""

    members: list[Work]
    leads: list[Lead] = field(default_factory=list)  # first, those that join all the members with the fewest pairs

    @property
    def leads_to_show(self) -> list[Lead]:
        return self.leads if len(self.members) <= _SMALL_GROUP else self.leads[: len(self.members) - 1]


@dataclass
class LabReport:
    lab: Lab
    works: list[Work]
    comparison: Comparison
    groups: list[Group]
    pages: dict[Lead, str]


def write_report(store: Store, past: Sequence[Path] = ()) -> list[LabReport]:
    labs = [lab.load() for lab in store.assignment().labs]
    if any(path.samefile(store.folder) for path in past):
        raise CudalabError(f"{store.folder} is this class: give --past the output or the download of another")
    for _ in store.answers():  # refuses a class that is only partly graded
        pass
    folder = store.folder / FOLDER
    with ExitStack() as stack:
        this_term = graded_term(store)
        terms = [past_term(path, labs, stack) for path in dict.fromkeys(past)]
        for term in terms:
            if not any(term.files(student, lab) for student in term.students for lab in labs):
                raise CudalabError(f"{term.name} has no answer to {' or '.join(lab.id for lab in labs)}")
        folder.mkdir(exist_ok=True)
        reports = []
        for lab in labs:
            earlier = [work for term in terms for work in term.works(lab, "past")]
            reports.append(_report(lab, [*published(lab), *this_term.works(lab, "class"), *earlier], folder))

    write_whole(folder / "index.html", html.page("similarity/index.html", reports=reports))
    write_whole(folder / "leads.json", json.dumps({"format": _FORMAT, "labs": list(map(_as_json, reports))}, indent=1))
    current = {page for report in reports for page in report.pages.values()}
    for file in folder.iterdir():
        if _OUR_PAGE.fullmatch(file.name) and file.name not in current:
            file.unlink()
    return reports


def _report(lab: Lab, works: list[Work], folder: Path) -> LabReport:
    given = Given(lab)
    comparison = compare(works, given)
    groups = _groups(comparison.leads)
    pages = {}
    for number, lead in zip(range(1, _MOST_PAGES + 1), _in_turn(groups), strict=False):
        pages[lead] = f"{lab.id}-pair-{number}.html"
        view = side_by_side(lead, given, comparison.rarity)
        write_whole(folder / pages[lead], html.page("similarity/pair.html", lab=lab, lead=lead, view=view))
    return LabReport(lab, works, comparison, groups, pages)


def _groups(leads: list[Lead]) -> list[Group]:
    """The group with the closest pair first."""
    group_of: dict[Work, Group] = {}
    joining = set()
    for lead in leads:
        ends = [group_of.setdefault(work, Group([work])) for work in (lead.first, lead.second)]
        if ends[0] is not ends[1]:
            larger, smaller = sorted(ends, key=lambda group: -len(group.members))
            larger.members += smaller.members
            group_of.update(dict.fromkeys(smaller.members, larger))
            joining.add(lead)
    for lead in sorted(leads, key=lambda lead: lead not in joining):
        group_of[lead.first].leads.append(lead)
    return list({id(group): group for group in group_of.values()}.values())


def _in_turn(groups: list[Group]) -> Iterator[Lead]:
    """So that one large group cannot take every page."""
    for turn in zip_longest(*(group.leads_to_show for group in groups)):
        yield from filter(None, turn)


def _as_json(report: LabReport) -> dict[str, Any]:
    def named(work: Work) -> dict[str, str]:
        return {"id": work.id, "origin": work.origin, "term": work.term}

    found = report.comparison
    leads = [
        {"pair": [named(lead.first), named(lead.second)], "share": round(lead.share, 2), "amount": round(lead.amount)}
        | {"kind": lead.kind, "page": report.pages.get(lead)}
        for lead in found.leads
    ]
    lists = {"too_short": found.too_short, "no_file": found.no_file, "crowd": found.crowd}
    return {"lab": report.lab.id, "leads": leads} | {key: [work.id for work in works] for key, works in lists.items()}
