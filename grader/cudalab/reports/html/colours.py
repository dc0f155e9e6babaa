"""CUDA source as coloured HTML.

The lexer is slow, and the files of a class share most of their lines, so each distinct line is coloured only once.
"""

import re
from functools import cache, lru_cache

from markupsafe import Markup, escape
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType, is_token_subtype

from cudalab.reports.text import printable

# Past these, text has no colours: the lexer is very slow on some odd text.
_MOST_COLOURED_CHARACTERS = 60_000
_LONGEST_COLOURED_LINE = 500
_STYLES = (
    (Comment.Preproc, "k"),
    (Comment.PreprocFile, "s"),
    (Comment, "c"),
    (Keyword, "k"),
    (Name.Builtin, "b"),
    (String, "s"),
    (Number, "n"),
)
# A line, with those that a block comment or a backslash joins to it.
_JOINED_LINES = re.compile(r'(?:[^\n/"\\]+|/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:\\.|[^"\\\n])*"?|\\.|/)*\n?', re.S)
_LEXER = get_lexer_by_name("cuda", stripnl=False)


def coloured_lines(text: str) -> list[Markup]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    plain = text.split("\n")
    if len(text) > _MOST_COLOURED_CHARACTERS or max(map(len, plain)) > _LONGEST_COLOURED_LINE:
        return [escape(printable(line.expandtabs(4))) for line in plain]
    return [line for joined in _JOINED_LINES.findall(text + "\n") if joined for line in _colour(joined)]


@lru_cache(maxsize=8192)
def _colour(text: str) -> list[Markup]:
    lines = [""]
    for token, piece in _LEXER.get_tokens(printable(text.expandtabs(4))):
        style = _style(token)
        for position, part in enumerate(piece.split("\n")):
            if position:
                lines.append("")
            lines[-1] += f'<span class="{style}">{escape(part)}</span>' if style and part else str(escape(part))
    return list(map(Markup, lines[:-1]))


@cache
def _style(token: _TokenType) -> str:
    return next((name for kind, name in _STYLES if is_token_subtype(token, kind)), "")
