"""Pages that need no other file, no network and no script. A check's page is made from its record alone."""

import re
from functools import cache
from pathlib import PurePath

import jinja2

from cudalab.reports.html import costs, listing, pictures, speed
from cudalab.reports.terminal import MARKS
from cudalab.reports.text import counted, printable
from cudalab.results.record import Record


def render(record: Record, *, student: str = "") -> str:
    return page("check.html", record=record, student=student)


def page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    """Escapes every value. Each page extends page.html."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "printable": printable,
        "prose": _prose,
        "file_name": lambda path: printable(PurePath(path).name),
        "points": lambda score: f"{round(score, 2):g}",
        "counted": counted,
    }
    templates.globals |= {"marks": MARKS, "costs": costs, "listing": listing, "pictures": pictures, "speed": speed}
    return templates


def _prose(text: str) -> str:
    """As `printable`, but keeps the joiners that Persian and Indic spelling need. They cannot reorder text."""
    return re.sub("[^\u200c\u200d]+", lambda run: printable(run[0]), text)
