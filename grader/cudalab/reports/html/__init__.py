"""A record as one page that needs no other file, no network and no script. Only the record is read."""

from functools import cache
from pathlib import PurePath

import jinja2

from cudalab.record import Record
from cudalab.reports.html import costs, listing, pictures, speed
from cudalab.reports.terminal import MARKS
from cudalab.reports.text import printable


def render(record: Record, *, student: str = "") -> str:
    listings = listing.listings(record)
    return (
        environment()
        .get_template("check.html")
        .render(
            record=record,
            student=student,
            groups=record.grouped_steps(),
            listings=listings,
            anchors=listing.anchors(listings),
        )
    )


@cache
def environment() -> jinja2.Environment:
    """Escapes every value. Other pages extend page.html."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"printable": printable, "file_name": lambda path: printable(PurePath(path).name)}
    templates.globals |= {"marks": MARKS, "costs": costs, "pictures": pictures, "speed": speed}
    return templates
