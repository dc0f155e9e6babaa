"""Writes files so that nobody ever sees half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(file: Path) -> Iterator[BinaryIO]:
    """Readers see the old content or the new, even if we are killed or the disk is full."""
    draft = file.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as output:
            yield output
        draft.replace(file)
    except OSError as error:
        if error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, str(file)) from None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(file: Path, content: str | bytes) -> None:
    with whole_file(file) as output:
        output.write(content.encode() if isinstance(content, str) else content)


def write_output(file: Path, text: str) -> None:
    """To a path that the user named, which may be a link, a pipe or /dev/stdout."""
    content, real = text.encode(errors="replace"), file.resolve()
    is_stream = str(file).startswith(("/dev/std", "/dev/fd/", "/proc/")) or (file.exists() and not file.is_file())
    if is_stream or not os.access(real.parent, os.W_OK):
        file.write_bytes(content)
        return
    with whole_file(real) as output:
        with suppress(OSError):
            os.fchmod(output.fileno(), real.stat().st_mode)
        output.write(content)
