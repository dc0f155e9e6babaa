"""Tensor core instructions, register by register, so that the layout of each fragment is compared too."""

import functools
import itertools
import random

import numpy as np

from .program import Case, Program, inline_ptx
from .values import FLOAT_FIELDS, draw

THREADS = 256
SLOT = 64  # bytes for one fragment of one thread
BITS = {"f16": 16, "bf16": 16, "tf32": 32, "f32": 32, "s32": 32, "f64": 64, "s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}


@functools.cache
def fragments(element, role):
    """A fragment for each thread. Warps have ever wider ranges of exponents, and the last has infinities and NaNs."""
    rng = random.Random(f"{element} {role}")
    kind = "f32" if element == "tf32" else element
    if kind not in FLOAT_FIELDS:
        words = [draw(rng, "s32") if role == "c" else rng.getrandbits(32) for _ in range(THREADS * SLOT // 4)]
        return np.array(words, np.uint32).tobytes()
    exponent, mantissa = FLOAT_FIELDS[kind]
    bias, values = (1 << exponent - 1) - 1, []
    for low, high, zeros in [
        (0, 0, 0),
        (-2, 2, 0),
        (-6, 4, 0),
        (-15, 7, 0),
        (-15, -10, 0),
        (-3, 3, 0.8),
        (5, 9, 0),
        (0, 1, 0),
    ]:
        for _ in range(32 * SLOT * 8 // BITS[kind]):
            size = (bias + rng.randint(low, high)) << mantissa | rng.getrandbits(mantissa)
            if (low, high) == (0, 1) and rng.random() < 0.02:
                size = (2 * bias + 1) << mantissa | (rng.random() < 0.2) << mantissa - 1
            values.append(rng.getrandbits(1) << exponent + mantissa | (0 if rng.random() < zeros else size))
    return np.array(values, f"u{BITS[kind] // 8}").tobytes()


class Registers:
    def __init__(self, name, element, elements, *, repeated=False):
        self.name, self.bytes = name, 8 if element == "f64" else 4
        self.type = f".{element}" if element in ("f32", "f64") else ".b32"
        self.distinct = elements * BITS[element] // (32 * 8 * self.bytes)
        self.count = 8 if repeated else self.distinct

    def __str__(self):
        return "{" + ", ".join(f"{self.name}{index}" for index in range(self.count)) + "}"

    def declare(self):
        return f".reg {self.type} {self.name}<{self.count}>;"

    def load(self, base):
        offsets = enumerate(base + index % self.distinct * self.bytes for index in range(self.count))
        return self.declare() + "".join(f"ld.global{self.type} {self.name}{i}, [%1+{at}];" for i, at in offsets)

    def store(self):
        return "".join(f"st.global{self.type} [%0+{i * self.bytes}], {self.name}{i};" for i in range(self.count))


def per_thread(name, text, data, *more):
    return Case(name, inline_ptx(text, f'"l"(out + {SLOT} * i)', f'"l"(in + {SLOT} * i)', *more), data, THREADS, SLOT)


def product(opcode, shape, d, a, b, c):
    m, n, k = shape
    repeated = opcode.startswith("wmma") and a == "f16"
    inputs = [
        Registers("a", a, m * k, repeated=repeated),
        Registers("b", b, k * n, repeated=repeated),
        Registers("c", c, m * n),
    ]
    result = Registers("d", d, m * n)
    text = "".join(registers.load(index * THREADS * SLOT) for index, registers in enumerate(inputs))
    text += f"{result.declare()} {opcode} {result}, {', '.join(map(str, inputs))}; {result.store()}"
    return per_thread(opcode, text, fragments(a, "a") + fragments(b, "b") + fragments(c, "c"))


def named(shape):
    return "m{}n{}k{}".format(*shape)


def mma_cases():
    forms = [
        ("f32", "f16", "f16", ""),
        ("f16", "f16", "f16", ""),
        ("f32", "bf16", "bf16", ""),
        ("f32", "tf32", "tf32", ""),
    ]
    forms += [("s32", a + bits, b + bits, "") for bits in "84" for a in "su" for b in "su"]
    forms += [("s32", "s8", "s8", ".satfinite"), ("s32", "b1", "b1", ".xor.popc"), ("s32", "b1", "b1", ".and.popc")]
    for total, a, b, extra in forms:
        depth = 128 // BITS[a]
        for shape in [(16, 8, depth), (16, 8, 2 * depth)] + [(8, 8, depth)] * (total == "s32"):
            yield product(
                f"mma.sync.aligned.{named(shape)}.row.col.{total}.{a}.{b}.{total}{extra}", shape, total, a, b, total
            )
    for rounding in ["", ".rz", ".rm", ".rp"]:
        yield product(f"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64{rounding}", (8, 8, 4), *["f64"] * 4)


def wmma_cases():
    shapes = [(16, 16, 16), (32, 8, 16), (8, 32, 16)]
    forms = list(
        itertools.product(shapes, [("f16", "f32"), ("f16", "f16"), ("bf16", "f32"), ("s8", "s32"), ("u8", "s32")])
    )
    forms += [
        ((16, 16, 8), ("tf32", "f32")),
        ((8, 8, 4), ("f64", "f64")),
        ((8, 8, 32), ("s4", "s32")),
        ((8, 8, 128), ("b1", "s32")),
    ]
    accesses = {}
    for shape, (factor, total) in forms:
        types = f"{total}.{total}" if factor == "f16" else f"{total}.{factor}.{factor}.{total}"
        start = "wmma.mma.xor.popc" if factor == "b1" else "wmma.mma"
        for layouts in ["row.col"] if BITS[factor] < 8 else ["row.col", "col.row"]:
            yield product(f"{start}.sync.aligned.{layouts}.{named(shape)}.{types}", shape, total, factor, factor, total)
        accesses |= dict.fromkeys(
            [("a", shape, factor), ("b", shape, factor), ("c", shape, total), ("d", shape, total)]
        )
    for c, d in [("f16", "f32"), ("f32", "f16")]:
        yield product(f"wmma.mma.sync.aligned.row.col.m16n16k16.{d}.{c}", shapes[0], d, "f16", "f16", c)
    for (role, shape, element), layout in itertools.product(accesses, ["row", "col"]):
        if BITS[element] >= 8 or layout == ("row" if role == "a" else "col"):
            yield access(role, shape, element, layout)


def access(role, shape, element, layout):
    m, n, k = shape
    rows, columns = {"a": (m, k), "b": (k, n)}.get(role, (m, n))
    registers = Registers("r", element, rows * columns, repeated=element == "f16" and role in "ab")
    stride = (columns if layout == "row" else rows) + 128 // BITS[element]
    opcode = f"wmma.{'store' if role == 'd' else 'load'}.{role}.sync.aligned.{layout}.{named(shape)}.{element}"
    data, warp = fragments("s8", "a"), f"{32 * SLOT} * (i / 32)"
    if role == "d":
        return per_thread(
            opcode, f"{registers.load(0)} {opcode} [%2], {registers}, {stride};", data, f'"l"(out + {warp})'
        )
    text = f"{registers.declare()} {opcode} {registers}, [%2], {stride}; {registers.store()}"
    return per_thread(opcode, text, data, f'"l"(in + {warp})')


def move_cases():
    data = fragments("s8", "a")
    for tiles, order in itertools.product([1, 2, 4], ["", ".trans"]):
        opcode, registers = f"ldmatrix.sync.aligned.m8n8.x{tiles}{order}.shared.b16", Registers("r", "f16", 64 * tiles)
        text = f"{registers.declare()} {opcode} {registers}, [%2]; {registers.store()}"
        line = '"r"((unsigned)__cvta_generic_to_shared(&lines[threadIdx.x * 37 % 128]))'
        fill = "__shared__ uint4 lines[128]; lines[threadIdx.x] = ((const uint4*)in)[i]; __syncthreads();"
        yield Case(opcode, fill + per_thread(opcode, text, data, line).code, data, THREADS, SLOT)
    opcode, word = "movmatrix.sync.aligned.m8n8.trans.b16", Registers("r", "f16", 64)
    yield per_thread(opcode, f"{word.load(0)} {opcode} r0, r0; {word.store()}", data)


def matrices():
    return Program([*mma_cases(), *wmma_cases(), *move_cases()])
