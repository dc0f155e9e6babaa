class CudalabError(Exception):
    """Bad usage, or a fault of ours or of the machine. It is never the student's code, and its text is for people."""
