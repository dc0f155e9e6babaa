"""Where the cases are, and what their comments say."""

import re
from pathlib import Path

ROOT = Path(__file__).parent


def cases(suite: str) -> list[Path]:
    return sorted((ROOT / suite).glob("*.cu"))


def build_arguments(case: Path) -> list[str]:
    """The further files and flags on a `// nvcc:` line. Paths are relative to the case's folder."""
    line = re.search(r"^// nvcc: (.*)", case.read_text(), re.MULTILINE)
    return line[1].split() if line else []
