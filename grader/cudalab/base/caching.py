"""What every cache needs: keys, and a bound on its size."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

# A container's image keeps only the whole seconds of its files' times.
_TIME_STEP_NS = 10**9 if os.environ.get("CUDALAB_IMAGE") else 1


def fingerprint(*parts: object) -> str:
    """A key for a cache. A Path stands for its name, size and time of change."""

    def describe(part: object) -> object:
        if isinstance(part, Path):
            status = part.stat()
            return str(part), status.st_size, status.st_mtime_ns // _TIME_STEP_NS
        return part

    return hashlib.sha256(repr(list(map(describe, parts))).encode()).hexdigest()[:24]


def prune(folder: Path, most_files: int = 200, most_bytes: int = 32 << 20) -> None:
    """Bounds a cache, by dropping the files that were used longest ago."""
    entries = []
    for file in folder.iterdir():
        with suppress(FileNotFoundError):  # another check has pruned it
            entries.append((file.stat().st_mtime_ns, file.stat().st_size, file))
    total = 0
    for position, (_, size, file) in enumerate(sorted(entries, reverse=True)):
        total += size
        if position >= most_files or total > most_bytes:
            file.unlink(missing_ok=True)
