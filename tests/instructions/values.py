"""Seeded operands: every pair of a type's edge values, then values near where roundings and ranges change."""

import functools
import itertools
import random

import numpy as np

COUNT = 2048
FLOAT_FIELDS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}  # bits of exponent and mantissa
COUNTS = [
    *range(10),
    15,
    16,
    17,
    23,
    24,
    25,
    30,
    31,
    32,
    33,
    40,
    48,
    63,
    64,
    65,
    127,
    255,
    256,
    257,
    288,
    2**31,
    2**32 - 1,
]


def width_of(kind):
    """A kind is a PTX type, "count" for a shift or a bit position, or "lane" for a number below 32."""
    if kind in ("pred", "count", "lane") or kind.endswith("x2"):
        return 32
    return int(kind.lstrip("bfsut"))


@functools.cache
def edges(kind):
    if kind == "count":
        return COUNTS
    if kind in ("pred", "lane"):
        return list(range(2 if kind == "pred" else 32))
    if kind.endswith("x2"):
        halves = edges(kind[:-2])
        return [low | halves[index * 5 % len(halves)] << 16 for index, low in enumerate(halves)]
    if kind in FLOAT_FIELDS:
        exponent, mantissa = FLOAT_FIELDS[kind]
        unit, infinity = 1 << mantissa, (1 << exponent) - 1 << mantissa
        one = infinity >> 1 & infinity
        sizes = [0, 1, unit - 1, unit, unit + 1, one - unit, one - 2, one - 1, one, one + 1, one + unit * 3 // 2]
        sizes += [one - (mantissa + 1) * unit, infinity - 1, infinity, infinity + 5, infinity + unit * 3 // 4 + 9]
        return sizes + [size | 1 << exponent + mantissa for size in sizes]
    width = width_of(kind)
    top, middle = 1 << width - 1, 1 << width // 2
    sizes = [1, 2, 3, 7, 100, 127, 128, 255, middle - 1, middle, middle + 1, top >> 8, top // 3, top >> 1, top - 1]
    return [0, top] + [sign * size % (1 << width) for sign in (1, -1) for size in sizes]


def ragged(rng, width):
    """Bits that often end in a run of zeros or ones, so that ties and carries are common."""
    tail = rng.randrange(width + 1)
    return ((rng.getrandbits(width) >> tail << tail) + rng.choice([0, 0, 1, -1, 1 << tail >> 1])) % (1 << width)


def draw(rng, kind):
    if kind in ("pred", "lane") or rng.random() < 0.08:
        return rng.choice(edges(kind))
    if kind == "count":
        return rng.randrange(70)
    if kind.endswith("x2"):
        return draw(rng, kind[:-2]) | draw(rng, kind[:-2]) << 16
    if kind in FLOAT_FIELDS:
        exponent, mantissa = FLOAT_FIELDS[kind]
        bias = (1 << exponent - 1) - 1
        centre = rng.choice([0, 0, 0, 0, 0, 7, 15, 31, 63, -14, -24, -64, -126, -149, 127, -bias, bias, -bias // 2])
        power = rng.choice([centre + rng.randrange(-2, 3)] * 3 + [rng.randrange(-30, 30), rng.randrange(-bias, bias)])
        field = power + bias if 0 <= power + bias <= 2 * bias else rng.randrange(2 * bias)
        return (rng.getrandbits(1) << exponent | field) << mantissa | ragged(rng, mantissa)
    width = width_of(kind)
    return rng.choice([rng.getrandbits(width), rng.choice([1, -1]) * ragged(rng, rng.randint(1, width)) % (1 << width)])


@functools.cache
def operands(kinds):
    """COUNT rows of four 64-bit slots."""
    rng = random.Random(" ".join(kinds))
    rows = [list(pair) for pair in itertools.product(*map(edges, kinds[:2]))]
    rows = [row + [rng.choice(edges(kind)) for kind in kinds[2:]] for row in rows]
    rows += [[draw(rng, kind) for kind in kinds] for _ in range(COUNT - len(rows))]
    return np.array([row + [0] * (4 - len(row)) for row in rows], np.uint64).tobytes()


def as_floats(slots, kind):
    """The values in the low bits of 64-bit slots, as doubles."""
    width = width_of(kind)
    with np.errstate(invalid="ignore"):
        return slots.astype(f"u{width // 8}").view(f"f{width // 8}").astype(np.float64)
