"""Reads CSV files as people and spreadsheets save them, and writes cells that stay text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cudalab.base.decoding import read_text
from cudalab.base.errors import CudalabError
from cudalab.reports.text import printable

_LARGEST_BYTES = 64 << 20
_LAST_HEADER_LINE = 20
_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:[.,](\d*))?", re.ASCII)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    file: Path
    delimiter: str
    header: list[str]
    rows: list[Row]  # none is blank, and each is as wide as the header

    def column(self, *titles: str) -> int | None:
        """The place of the column that has one of these titles, which are given folded."""
        places = [place for place, title in enumerate(self.header) if folded(title) in titles]
        if len(places) > 1:
            raise self.error(f"two columns are called {self.header[places[0]]}")
        return places[0] if places else None

    def error(self, problem: str, line: int = 0) -> CudalabError:
        return CudalabError(printable(f"{self.file}{f', line {line}' if line else ''}: {problem}"))


def read_sheet(file: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Sheet:
    """`is_header` gets a row's folded cells, and `wanted` describes such a row. Rows above it are left out."""
    if file.stat().st_size > _LARGEST_BYTES:
        raise CudalabError(f"{file} is larger than {_LARGEST_BYTES >> 20} MiB")
    text = read_text(file, 'save it as "CSV UTF-8"')
    for delimiter in ",;\t":
        for line, cells in enumerate(text.split("\n", _LAST_HEADER_LINE)[:_LAST_HEADER_LINE]):
            if is_header([folded(cell).strip('" ') for cell in cells.split(delimiter)]):
                return _parse(Sheet(file, delimiter, [], []), text.split("\n", line)[-1], line)
    raise CudalabError(f"{file} must be CSV, with {wanted}")


def _parse(sheet: Sheet, text: str, lines_above: int) -> Sheet:
    csv.field_size_limit(_LARGEST_BYTES)  # Moodle's worksheet holds all that students typed
    reader = csv.reader(io.StringIO(text), delimiter=sheet.delimiter, skipinitialspace=True, strict=True)
    line = lines_above + 1
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if not sheet.header:
                sheet.header.extend(cell.strip() for cell in cells)
            elif (room := len(sheet.header) - len(cells)) < 0:
                raise sheet.error(f'more cells than titles: put quotes around a cell with a "{sheet.delimiter}"', line)
            elif cells:
                sheet.rows.append(Row(line, cells + [""] * room))
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise sheet.error(f"a quote is not closed, or text follows its end ({error})", line) from None
    return sheet


def folded(text: str) -> str:
    """The same for spellings that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("\u200b", "").replace("\ufeff", "").split())


def parse_number(text: str) -> float | None:
    """With a decimal point or comma. None for anything else, and for 1,000, which could be one or a thousand."""
    number = _NUMBER.fullmatch(text := folded(text))
    if not number or re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+|\d+(\.\d+){2,}", text):
        return None
    return float(re.sub(r"\D", "", number[1]) + "." + (number[2] or ""))


def format_number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def text_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, also where it splits rows at a semicolon."""
    text = "".join(c if unicodedata.category(c) not in ("Cc", "Cs") else " " for c in text)
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@\uff0d\uff1d\uff0b\uff20])", r"\1'", text)


def csv_bytes(rows: Iterable[Sequence[str]], marked: bool = True) -> bytes:
    """Excel reads UTF-8 only after a byte order mark."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig" if marked else "utf-8")
