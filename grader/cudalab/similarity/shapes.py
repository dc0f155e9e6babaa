"""What is left of one statement when all that is easy to change has been taken out."""

import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from zlib import crc32

Tokens = tuple[str, ...]

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])'|\.?\d[\w.']*
    |(?:\.|->)\s*\w+|(?:std\s*::\s*)?\w+|<<<|>>>|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S)""",
    re.S | re.X,
)
_IGNORED = {"", "{", "}", ";", "\\", "const", "constexpr", "static", "inline", "__restrict__", "__forceinline__"}
_WEIGHTLESS = {"(", ")", "[", "]", ",", "=", ".x", ".y", ".z", "<<<", ">>>", "CUDA_CHECK"}
_LEAVES_NO_CHOICE = re.compile(r"cuda[A-Z]\w*|f?printf|puts|cout|cerr|CUDA_CHECK_LAUNCH")
_INTEGER_TYPE = re.compile(r"int|unsigned|long|short|auto|size_t|ptrdiff_t|u?int\d+_t")
_MIRRORED = {">": "<", ">=": "<=", "and": "&&", "or": "||"}
_OPERATORS = {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"}


@lru_cache(maxsize=4096)
def tokens_of(text: bytes) -> Tokens:
    """Without comments, qualifiers and the words in strings."""
    found = _TOKEN.findall(text.decode(errors="replace"))
    plain = ('""' if token[:1] == '"' else "".join(token.split()).replace("->", ".") for token in found)
    return tuple(token.removeprefix("std::") for token in plain if token not in _IGNORED)


@lru_cache(maxsize=4096)
def wording_of(text: bytes) -> tuple[int, int]:
    """A digest of its tokens as they were typed, and their number. Only comments and layout are left out."""
    typed = [token for token in _TOKEN.findall(text.decode(errors="replace")) if token not in ("", "{", "}")]
    return digest([token if token[0] in "\"'" else "".join(token.split()) for token in typed]), len(typed)


@lru_cache(maxsize=4096)
def describe(tokens: Tokens, own_names: Tokens) -> tuple[int, int, int]:
    """Digests of its shape and of its outline, and its size.

    The shape has a number in place of each of the author's names. The outline is looser: it forgets the order of
    operands, brackets, integer types, and how a number or an update is spelt.
    """
    numbers = {name: f"${position}" for position, name in enumerate(own_names)}
    shape = [numbers.get(token, token) for token in tokens]
    counts = Counter(_loosened(shape))
    outline = sorted(("$" if token[0] == "$" else token, count) for token, count in counts.items())
    size = 1 if any(map(_LEAVES_NO_CHOICE.fullmatch, tokens)) else sum(token not in _WEIGHTLESS for token in tokens)
    return digest(shape), digest(outline), size


def digest(*parts: object) -> int:
    """The same in every run, which hash() is not."""
    return crc32(repr(parts).encode())


def _loosened(tokens: list[str]) -> list[str]:
    loose: list[str] = []
    for token in tokens:
        if token in _OPERATORS and loose[-2:-1] == ["="] and loose[-3:-2] == loose[-1:]:
            loose[-2:] = [f"{token}="]  # from a = a + b
        elif token in ("++", "--"):
            loose += f"{token[0]}=", "1.0"
        elif _INTEGER_TYPE.fullmatch(token):
            loose += ["int"] * (loose[-1:] != ["int"])
        elif token not in ("(", ")"):
            loose.append(_MIRRORED.get(token) or _plain_number(token))
    return loose


def _plain_number(token: str) -> str:
    if token.lstrip(".")[:1].isdigit():
        digits = token.lower().replace("'", "")
        with suppress(ValueError, OverflowError):
            return str(float.fromhex(digits.rstrip("ul")) if digits[:2] == "0x" else float(digits.rstrip("ulf")))
    return token
