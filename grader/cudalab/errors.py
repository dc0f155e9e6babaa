class CudalabError(Exception):
    """Bad usage, or a fault of ours or of the machine. It is never the student's code, and its text is for people."""


class MachineFault(CudalabError):
    """A full disk, a kill from outside or the like. The same work may well succeed later."""


class OutOfDeviceMemory(Exception):
    """The device process went past its limit on memory, at the bidding of the program that it serves."""
