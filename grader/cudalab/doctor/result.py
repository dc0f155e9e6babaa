from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Result:
    subject: str
    verdict: Literal["good", "note", "bad"]  # only "bad" keeps the labs from being checked
    found: str
    remedy: str = ""
