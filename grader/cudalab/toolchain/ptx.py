"""Finds functions in the text of a program's PTX."""

import re


def functions_of(ptx: str) -> dict[str, str]:
    """The text of each kernel and device function, by its mangled name."""
    pieces = re.split(r"\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)", ptx)
    # A function's declarations come before its definition, which therefore wins.
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


def kernels_of(ptx: str) -> set[str]:
    return set(re.findall(r"\.entry\s+([\w$]+)", ptx))


def may_be(kernel: str, mangled: str) -> bool:
    """`kernel` is as a report has it, such as "detail::scale<float>". All of its overloads and instances match."""
    name = kernel.partition("<")[0].rpartition("::")[2]
    return bool(re.match(rf"{re.escape(name)}$|_Z(L|N.*)?{len(name)}{re.escape(name)}", mangled))
