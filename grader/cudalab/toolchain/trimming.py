"""Takes C++17's special mathematical functions out of a preprocessed program that does not name them.

nvcc includes <cmath> in every file, and with it these templates, each instantiated twice. They take a quarter of the
time of a small build. Once macros are expanded, a name that is not in the text cannot matter to the program.
"""

import re
from pathlib import Path

_MARKER = re.compile(rb'\n# \d+ "([^\n]*)"[ \d]*(?=\n)')
_OPENS, _HEADER = b'/bits/specfun.h" 1 3', b'/bits/specfun.h" '
_THEIR_FILES = re.compile(rb"/(bits/specfun\.h|tr1/\w+\.tcc|tr1/special_function_util\.h)$")
# Every name that they declare outside std::__detail has one of these in it. cyl_bessel_i0 and _i1 are CUDA's own.
_STEMS = b"airy_ bessel(?!_i[01]) beta ellint_ expint hermite hyperg laguerre legendre _neumann riemann_zeta".split()


def trim(preprocessed: Path) -> None:
    text = preprocessed.read_bytes()
    if (start := text.find(_OPENS)) < 0:
        return
    start = text.rfind(b"\n", 0, start)
    last = text.rfind(_HEADER)
    pieces, position, is_theirs = [text[:start]], start, False
    for marker in _MARKER.finditer(text, start):
        pieces.append(marker[0] if is_theirs else text[position : marker.end()])
        position, is_theirs = marker.end(), bool(_THEIR_FILES.search(marker[1]))
        if marker.start() > last:
            break
    rest = text[position:]
    if not any(re.search(stem, rest) for stem in _STEMS):
        preprocessed.write_bytes(b"".join([*pieces, rest]))
