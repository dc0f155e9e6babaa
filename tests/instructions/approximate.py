"""Instructions and library functions that hardware only approximates, each held to its documented error."""

import functools
import math
import random

import numpy as np

from .program import Case, Program
from .scalar import each
from .values import COUNT, FLOAT_FIELDS, as_floats, operands


def within(kind, data, reference, *, ulps=0.0, absolute=0.0, relative=0.0, domain=None, flushes=False):
    """A check that the results are within a bound of `reference`, and are NaN or infinite just where it is."""
    info = np.finfo(f"f{(sum(FLOAT_FIELDS[kind]) + 1) // 8}")

    def check(result):
        slots = np.frombuffer(data, np.uint64).reshape(-1, 4)
        a, b = as_floats(slots[:, 0], kind), as_floats(slots[:, 1], kind)
        got = as_floats(np.frombuffer(result, np.uint64), kind)
        with np.errstate(all="ignore"):
            if flushes:
                a, b = (np.where(abs(x) < info.tiny, np.copysign(0, x), x) for x in (a, b))
            true = reference(a, b)
            nearest = true.astype(info.dtype)
            ulp = np.spacing(np.minimum(abs(nearest), info.max / 1.5)).astype(np.float64)
            bound = (
                ulps * ulp + absolute + relative * abs(true) + np.where(abs(true) <= info.tiny, info.tiny * flushes, 0)
            )
            close = np.isfinite(true) & (np.minimum(abs(got - true), abs(got - nearest)) <= bound)
            right = close | (got == nearest) | (np.isnan(got) & np.isnan(true))
            wrong = np.flatnonzero(~right & (domain(a, b) if domain else True))
        assert wrong.size == 0, [(a[at], b[at], got[at], true[at]) for at in wrong[:4]]

    return check


def instruction_cases():
    def case(opcode, reference, inputs=1, **bound):
        kinds = (opcode.rpartition(".")[2].removesuffix("x2"),) * inputs
        written = (opcode.rpartition(".")[2],) * inputs
        check = within(kinds[0], operands(written), reference, flushes=".ftz" in opcode, **bound)
        return each([opcode], written[0], *written, check=check)

    def turn(a, _):
        return ~np.isfinite(a) | (abs(a) <= np.pi)

    def quick_divisor(_, b):
        return (abs(b) >= 2.0**-126) & (abs(b) <= 2.0**126)

    for f32 in [".f32", ".ftz.f32"]:
        yield from case("rcp.approx" + f32, lambda a, _: 1 / a, ulps=1)
        yield from case("sqrt.approx" + f32, lambda a, _: np.sqrt(a), relative=2**-23)
        yield from case("rsqrt.approx" + f32, lambda a, _: 1 / np.sqrt(a), relative=2**-22.9)
        yield from case("ex2.approx" + f32, lambda a, _: np.exp2(a), ulps=2)
        yield from case("lg2.approx" + f32, lambda a, _: np.log2(a), absolute=2**-22, relative=2**-22)
        yield from case("sin.approx" + f32, lambda a, _: np.sin(a), absolute=2**-20.5, domain=turn)
        yield from case("cos.approx" + f32, lambda a, _: np.cos(a), absolute=2**-20.5, domain=turn)
        yield from case("div.full" + f32, np.divide, 2, ulps=2)
        yield from case("div.approx" + f32, np.divide, 2, ulps=2, domain=quick_divisor)
    yield from case("tanh.approx.f32", lambda a, _: np.tanh(a), relative=2**-11)
    for half in ["f16", "f16x2"]:
        yield from case(f"ex2.approx.{half}", lambda a, _: np.exp2(a), relative=2**-9.9, absolute=2**-24)
        yield from case(f"tanh.approx.{half}", lambda a, _: np.tanh(a), absolute=2**-10.987)
    yield from case("rsqrt.approx.f64", lambda a, _: 1 / np.sqrt(a), ulps=2)
    # These two see only 20 bits of the mantissa, and give 20.
    for opcode, reference in [("rcp", lambda a, _: 1 / a), ("rsqrt", lambda a, _: 1 / np.sqrt(a))]:
        yield from case(f"{opcode}.approx.ftz.f64", reference, relative=2**-18, domain=lambda a, _: ~np.isnan(a))


# The range of the arguments, the reference, and the CUDA Programming Guide's bounds in ulps for float and double.
BOUNDED = {
    "exp": (80, np.exp, 2, 1),
    "exp2": (120, np.exp2, 2, 1),
    "expm1": (20, np.expm1, 1, 1),
    "log": (1e6, np.log, 1, 1),
    "log2": (1e6, np.log2, 1, 1),
    "log10": (1e6, np.log10, 2, 1),
    "log1p": (4, np.log1p, 1, 1),
    "sin": (1e7, np.sin, 2, 2),
    "cos": (1e7, np.cos, 2, 2),
    "tan": (1e7, np.tan, 4, 2),
    "asin": (1, np.arcsin, 2, 2),
    "acos": (1, np.arccos, 2, 2),
    "atan": (100, np.arctan, 2, 2),
    "sinh": (20, np.sinh, 3, 2),
    "cosh": (20, np.cosh, 2, 1),
    "tanh": (20, np.tanh, 2, 1),
    "asinh": (100, np.arcsinh, 3, 3),
    "cbrt": (1e6, np.cbrt, 1, 1),
    "rsqrt": (1e6, lambda a: 1 / np.sqrt(a), 2, 1),
    "erf": (4, np.vectorize(math.erf), 2, 2),
    "erfc": (8, np.vectorize(math.erfc), 4, 5),
    "pow": (12, np.power, 4, 2),
    "atan2": (100, np.arctan2, 3, 2),
    "hypot": (1e6, np.hypot, 3, 2),
}
# These use no approximate instruction, or have one right answer.
EXACT = [
    "sin",
    "cos",
    "sinpi",
    "cospi",
    "sqrt",
    "round",
    "rint",
    "ceil",
    "logb",
    "fmod",
    "remainder",
    "nextafter",
]
BINARY = ["pow", "atan2", "hypot", "fmod", "remainder", "nextafter"]


@functools.cache
def arguments(kind, limit):
    rng = random.Random(f"{kind} {limit}")
    values = np.array([rng.uniform(-limit, limit) / (1 << rng.choice([0, 0, 2, 5, 17])) for _ in range(4 * COUNT)])
    return (values if kind == "f64" else values.astype(np.float32).view(np.uint32).astype(np.uint64)).tobytes()


def library_cases():
    for kind, real, suffix in [("f32", "float", "f"), ("f64", "double", "")]:

        def call(name, real=real, suffix=suffix):
            passed = [f"*(const {real}*)(in + 32 * i + {offset})" for offset in ([0, 8] if name in BINARY else [0])]
            return f"*({real}*)(out + 8 * i) = {name}{suffix}({', '.join(passed)});"

        for name, (limit, function, *ulps) in BOUNDED.items():
            data = arguments(kind, limit)
            reference = function if name in BINARY else lambda a, _, function=function: function(a)
            # For doubles the reference is no better than the result, and has an error of its own.
            bound = ulps[0] if kind == "f32" else ulps[1] + 2
            yield Case(f"{name}{suffix}()", call(name), data, COUNT, 8, within(kind, data, reference, ulps=bound))
        for name in EXACT:
            yield Case(f"{name}{suffix}() exactly", call(name), operands((kind, kind)), COUNT, 8)


def approximations():
    return Program([*instruction_cases(), *library_cases()])
