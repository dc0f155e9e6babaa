"""Who handed in what."""

import hashlib
import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cudalab.base.caching import fingerprint


@dataclass(frozen=True)
class Identity:
    id: str  # unique in the class, and the same in every download of an assignment
    name: str = ""
    platform: Literal["folders", "canvas", "moodle", "gradescope"] = "folders"
    platform_id: str = ""  # what that platform's import file knows the student by
    team: str = ""  # the same for those whom the download gives one hand-in

    @property
    def file_name(self) -> str:
        """Safe and distinct on any file system, whatever the id holds."""
        letters = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", self.id)).strip("_-")
        short = letters.encode()[:60].decode(errors="ignore") or "student"
        return f"{short}-{hashlib.sha256(self.id.encode(errors='surrogateescape')).hexdigest()[:8]}"

    def file_in(self, folder: Path, suffix: str) -> Path:
        """Its name is in UTF-8 whatever the locale, which may differ between runs and between a cluster's nodes."""
        return folder / os.fsdecode(f"{self.file_name}{suffix}".encode())


@dataclass(frozen=True)
class HandIn:
    """One student's answer to one lab."""

    # The lab's file first, and then the student's own headers, by relative paths that stay inside their folder.
    files: dict[str, bytes] = field(default_factory=dict)
    # With a problem there are no files. `missing` scores 0, and the others are errors, for a person to look at.
    problem: Literal["", "missing", "ambiguous", "refused"] = ""
    note: str = ""  # the problem's cause, or why a file was taken that does not have the lab's name
    origin: str = ""  # the file's path in the download
    late: bool = False
    candidates: str = ""  # a digest of all the files that could be a part of the answer, wherever they lie

    @property
    def digest(self) -> str:
        """Of all that decides the record."""
        return fingerprint(*self.files.items(), self.problem, self.note if self.problem else "")
