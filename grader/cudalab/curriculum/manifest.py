"""Reads the TOML files that people type, and names the cause of every slip."""

import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from cudalab.base.decoding import read_text
from cudalab.base.errors import CudalabError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MOST_BYTES = 1 << 20
_KINDS: dict[object, str] = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    dict: "a table",
    list[str]: 'a list of texts, such as ["a", "b"]',
}


def read_toml(file: Path) -> dict[str, Any]:
    if file.stat().st_size > _MOST_BYTES:
        raise CudalabError(f"{file} is larger than {_MOST_BYTES >> 20} MiB")
    return parse_toml(read_text(file), file)


def parse_toml(text: str, file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise CudalabError(f"{file} is nested too deeply") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        # These look right on the screen.
        odd = re.search("[\u00a0\u200b\ufeff\u2018\u2019\u201c\u201d]", line)
        remark = f"\nThe line has {odd[0]!a}, which is not a plain space or quote." if odd else ""
        raise CudalabError(f"{file}: {error}\n    {line[:200]}".rstrip() + remark) from None


class Table:
    """One table of a file. It may have only the given keys."""

    def __init__(self, values: dict[str, Any], where: str, keys: Collection[str]) -> None:
        self._values = values
        self._where = where
        for key in values:
            if key not in keys:
                self.fail(f"{key!r} is not a key here. {suggestion(key, keys, 'keys')}")

    def fail(self, problem: str) -> NoReturn:
        raise CudalabError(f"{self._where}: {problem}")

    def take(self, key: str, kind: Any, default: Any = ...) -> Any:
        """With no default, the key must be there."""
        if key not in self._values:
            return self.fail(f"{key} is missing") if default is ... else default
        if not _is(kind, value := self._values[key]):
            self.fail(f"{key} must be {_KINDS[kind]}, and is {value!r:.60}")
        return value

    def table(self, key: str, keys: Collection[str] | None = None) -> "Table":
        values = self.take(key, dict, {})
        return Table(values, f"{self._where}, in {key}", values if keys is None else keys)

    def tables(self, key: str, keys: Collection[str]) -> list["Table"]:
        """There must be at least one."""
        if not (values := self._values.get(key)) or not _is(list[dict], values):  # type: ignore[type-arg]
            self.fail(f"it needs one or more tables that each begin with the line [[{key}]]")
        return [Table(one, f"{self._where}, in [[{key}]] {number}", keys) for number, one in enumerate(values, 1)]

    def each(self, kind: Any) -> dict[str, Any]:
        return {key: self.take(key, kind) for key in self._values}


def suggestion(word: str, choices: Collection[str], plural: str) -> str:
    from difflib import get_close_matches

    near = get_close_matches(word.lower(), choices, n=1, cutoff=0.7)
    return "".join(f"Do you mean {choice}? " for choice in near) + f"The {plural} are: {', '.join(choices)}"


def _is(kind: Any, value: object) -> bool:
    if get_origin(kind) is list:
        return isinstance(value, list) and all(_is(get_args(kind)[0], item) for item in value)
    return type(value) is kind or (kind is float and type(value) is int)
