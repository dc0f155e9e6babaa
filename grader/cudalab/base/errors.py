class CudalabError(Exception):
    """Bad usage, or a fault of ours or of the machine. It is never the student's code, and its text is for people."""


class MachineFault(CudalabError):
    """A full disk, a kill from outside or the like. The same work may well succeed later."""


class OutOfDeviceMemory(Exception):
    """The device process went past its limit on memory, at the bidding of the program that it serves."""


def expect_known_format(found: object, newest: int, subject: object) -> None:
    """What a later release has stored is left alone."""
    if not isinstance(found, int) or found > newest:
        raise CudalabError(f"{subject} has format {found}, which needs a later cudalab")
