"""One case for each opcode that works on a lane's own registers."""

import itertools

from .program import Case, Program, inline_ptx
from .values import COUNT, operands, width_of

INTEGERS = ["u16", "s16", "u32", "s32", "u64", "s64"]
BITS = ["b16", "b32", "b64"]
ROUNDINGS = [".rn", ".rz", ".rm", ".rp"]
ORDERED = ["eq", "ne", "lt", "le", "gt", "ge"]
RELATIONS = [*ORDERED, *(name + "u" for name in ORDERED), "num", "nan"]


def spellings(*parts):
    """Every way to join the parts, of which a list gives alternatives."""
    return ["".join(chosen) for chosen in itertools.product(*([p] if isinstance(p, str) else p for p in parts))]


def snippet(name, text, result, *kinds, check=None):
    """`text` reads a, b, c and e, and sets d. It may use the address %0, the 32-bit t and the predicates p and q."""
    lines = [".reg .b32 t; .reg .pred p, q;"]
    for slot, (register, kind) in enumerate(zip("abce", kinds, strict=False)):
        bits = f".b{max(width_of(kind), 16)}"
        if kind == "pred":
            lines.append(f".reg .pred {register}; ld.global.b32 t, [%1+{8 * slot}]; setp.ne.b32 {register}, t, 0;")
        else:
            lines.append(f".reg {bits} {register}; ld.global{bits} {register}, [%1+{8 * slot}];")
    if result == "pred":
        lines.append(f".reg .pred d; {text}; selp.b32 t, 1, 0, d; st.global.b32 [%0], t;")
    else:
        bits = f".b{max(width_of(result), 16)}"
        lines.append(f".reg {bits} d; {text}; st.global{bits} [%0], d;")
    code = inline_ptx(" ".join(lines), '"l"(out + 8 * i)', '"l"(in + 32 * i)')
    return Case(name, code, operands(kinds), COUNT, 8, check)


def each(opcodes, result, *kinds, check=None):
    registers = ", ".join("dabce"[: len(kinds) + 1])
    return [snippet(opcode, f"{opcode} {registers}", result, *kinds, check=check) for opcode in opcodes]


def integer_cases():
    for t in INTEGERS:
        yield from each(spellings(["add", "sub", "mul.lo", "mul.hi", "div", "rem", "min", "max"], f".{t}"), t, t, t)
        yield from each(spellings(["mad.lo", "mad.hi", "sad"], f".{t}"), t, t, t, t)
        yield from each([f"shr.{t}"], t, t, "count")
        if t[0] == "s":
            yield from each([f"neg.{t}", f"abs.{t}"], t, t)
        if width_of(t) < 64:
            wide = f"{t[0]}{2 * width_of(t)}"
            yield from each([f"mul.wide.{t}"], wide, t, t) + each([f"mad.wide.{t}"], wide, t, t, wide)
        if width_of(t) > 16:
            yield from each([f"bfind.{t}", f"bfind.shiftamt.{t}"], "u32", t)
            yield from each([f"bfe.{t}"], t, t, "count", "count")
            yield from carry_cases(t)
    w = "u32"
    yield from each(["add.sat.s32", "sub.sat.s32", *spellings("mul24", [".lo", ".hi"], [".u32", ".s32"])], w, w, w)
    yield from each(
        ["mad.hi.sat.s32", "mad24.hi.sat.s32", *spellings("mad24", [".lo", ".hi"], [".u32", ".s32"])], w, w, w, w
    )


def carry_cases(t):
    for first in ["add.cc", "sub.cc", "mad.lo.cc", "mad.hi.cc"]:
        start = f"{first}.{t} d, a, b" + (", c" if "mad" in first else "")
        yield snippet(f"{first}.{t}", start, t, t, t, t)
        for second in ["addc", "subc", "madc.lo", "madc.hi"]:
            rest = f".{t} d, b, c" + (", d" if "mad" in second else "")
            yield snippet(f"{first} {second}.{t}", f"{start}; {second}{rest}", t, t, t, t)
            yield snippet(f"{first} {second}.cc.{t}", f"{start}; {second}.cc{rest}; addc.{t} d, d, d", t, t, t, t)


def bit_cases():
    for t in [*BITS, "pred"]:
        yield from each(spellings(["and.", "or.", "xor."], t), t, t, t) + each([f"not.{t}"], t, t)
    for t in BITS:
        yield from each([f"shl.{t}", f"shr.{t}"], t, t, "count") + each([f"cnot.{t}"], t, t)
    for t in BITS[1:]:
        yield from each([f"popc.{t}", f"clz.{t}"], "u32", t) + each([f"brev.{t}"], t, t)
        yield from each([f"bfi.{t}"], t, t, t, "count", "count")
    w, limits, signs = "b32", [".wrap", ".clamp"], [".u32", ".s32"]
    yield from each(spellings("shf", [".l", ".r"], limits, ".b32"), w, w, w, "count")
    yield from each(spellings("bmsk", limits, ".b32"), w, "count", "count")
    yield from each(spellings("szext", limits, signs), w, w, "count")
    yield from each(spellings("prmt.b32", ["", ".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"]), w, w, w, w)
    yield snippet("fns.b32", "sub.s32 t, c, 16; fns.b32 d, a, b, t", w, w, "lane", "lane")
    for table in [0x01, 0x1E, 0x80, 0x96, 0xCA, 0xE8]:
        yield snippet(f"lop3.b32 {table}", f"lop3.b32 d, a, b, c, {table}", w, w, w, w)
    yield from each(spellings(["dp4a", "dp2a.lo", "dp2a.hi"], signs, signs), w, w, w, w)
    types = [".u32.u32.u32", ".s32.s32.s32", ".u32.s32.u32"]
    video = ["vadd", "vsub", "vabsdiff", "vmin", "vmax"]
    yield from each(spellings([*video, "vavrg"], ["2", "4"], types, ["", ".sat", ".add"]), w, w, w, w)
    yield from each(spellings(["vset2", "vset4"], [".u32.u32.", ".s32.s32."], ORDERED, ["", ".add"]), w, w, w, w)
    yield from each(
        spellings(video, types[:2]) + spellings(video[1:], types[:2], ".sat") + ["vadd.s32.s32.s32.sat"], w, w, w
    )
    yield from each(spellings(video, types[:2], ".add") + spellings(video[2:], types[:2], [".min", ".max"]), w, w, w, w)
    yield from each(spellings(["vshl", "vshr"], [".u32.u32.u32", ".s32.s32.u32"], limits, ".add"), w, w, "count", w)


def comparison_cases():
    for t in [*INTEGERS, *BITS, "f32", "f64", "f16"]:
        relations = {"b": ORDERED[:2], "s": ORDERED, "u": [*ORDERED, "lo", "ls", "hi", "hs"], "f": RELATIONS}[t[0]]
        yield from each(spellings("setp.", relations, f".{t}"), "pred", t, t)
        yield from each(
            spellings(f"set.{relations[-1]}", [".u32", ".s32", ".f16" if t == "f16" else ".u32"], f".{t}")[:2],
            "u32",
            t,
            t,
        )
        if t != "f16":
            yield from each([f"set.ne.f32.{t}"], "f32", t, t) + each([f"selp.{t}"], t, t, t, "pred")
            yield from each([f"slct.{t}.s32"], t, t, t, "s32") + each(
                [f"slct.{t}.f32", f"slct.ftz.{t}.f32"], t, t, t, "f32"
            )
    for logic, t in itertools.product(["and", "or", "xor"], ["s32", "u64", "f32", "f16x2"]):
        text = f"setp.lt.{logic}.{t} p|q, a, b, !c; selp.b32 d, 1, 0, p; @q add.u32 d, d, 2"
        yield snippet(f"setp.lt.{logic}.{t} p|q", text, "u32", t, t, "pred")
        yield from each([f"set.ge.{logic}.u32.{t}"], "u32", t, t, "pred")
    for t in ["f32", "f16"]:
        yield from each(spellings("setp.", ["eq", "ltu"], f".ftz.{t}"), "pred", t, t)
    for t in ["f16", "f16x2"]:
        yield from each(spellings("set.", RELATIONS, f".{t}.{t}"), t, t, t)
    yield from each(["set.lt.f16.f32"], "f16", "f32", "f32") + each(["set.lt.u16.f16"], "u16", "f16", "f16")
    for t in ["f32", "f64"]:
        tests = ["finite", "infinite", "number", "notanumber", "normal", "subnormal"]
        yield from each(spellings("testp.", tests, f".{t}"), "pred", t)


def float_cases():
    for t, ftz, sat in [("f32", ["", ".ftz"], ["", ".sat"]), ("f64", [""], [""])]:
        yield from each(spellings(["add", "sub", "mul"], ["", *ROUNDINGS], ftz, sat, f".{t}"), t, t, t)
        yield from each([*spellings("fma", ROUNDINGS, ftz, sat, f".{t}"), f"mad.rn.{t}"], t, t, t, t)
        for fma in spellings("fma", ROUNDINGS, f".{t}"):
            yield snippet(f"{fma} cancelling", f"mul.rn.{t} d, a, b; neg.{t} d, d; {fma} d, a, b, d", t, t, t)
        yield from each([*spellings("div", ROUNDINGS, ftz, f".{t}"), f"copysign.{t}"], t, t, t)
        yield from each(
            spellings(["rcp", "sqrt"], ROUNDINGS, ftz, f".{t}") + spellings(["neg", "abs"], ftz, f".{t}"), t, t
        )
        yield from each(spellings(["min", "max"], ftz, ["", ".NaN"] if t == "f32" else "", f".{t}"), t, t, t)
    for t in ["f16", "f16x2", "bf16", "bf16x2"]:
        ftz, sat = (["", ".ftz"], ["", ".sat"]) if t[0] == "f" else ([""], [""])
        if t[0] == "f":
            yield from each(spellings(["add", "sub", "mul", "add.rn"], ftz, sat, f".{t}"), t, t, t)
        yield from each(spellings("fma.rn", ftz, [*sat, ".relu"], f".{t}"), t, t, t, t)
        yield from each(spellings(["min", "max"], ftz, ["", ".NaN"], f".{t}"), t, t, t)
        yield from each(spellings(["neg", "abs"], ftz, f".{t}"), t, t)


def conversion_cases():
    integers, floats = ["u8", "s8", *INTEGERS], ["f16", "f32", "f64"]
    whole = [rounding + "i" for rounding in ROUNDINGS]
    for to, source in itertools.product(integers + floats, repeat=2):
        if to in integers and source in integers:
            holds = (to[0] == source[0] and width_of(to) >= width_of(source)) or (
                to[0] == "s" and width_of(to) > width_of(source)
            )
            modifiers = [""] if holds else ["", ".sat"]
        elif to in integers:
            modifiers = whole + ([".rpi.ftz", ".rzi.sat"] if source == "f32" else [])
        elif source in integers:
            modifiers = [*ROUNDINGS, ".rn.sat"]
        else:
            roundings = ROUNDINGS if width_of(to) < width_of(source) else ["", *whole] if to == source else [""]
            modifiers = spellings(roundings, ["", ".ftz"] if "f32" in (to, source) else "", ["", ".sat"])
        yield from each(spellings("cvt", modifiers, f".{to}.{source}"), to, source)
    limits = ["", ".relu", ".satfinite", ".relu.satfinite"]
    yield from each(spellings("cvt", ROUNDINGS[:2], limits[1:], ".f16.f32"), "f16", "f32")
    yield from each(spellings("cvt", ROUNDINGS[:2], limits, ".bf16.f32"), "bf16", "f32")
    yield from each(spellings("cvt", ROUNDINGS[:2], limits, [".f16x2", ".bf16x2"], ".f32"), "b32", "f32", "f32")
    yield from each(["cvt.f32.bf16"], "f32", "bf16") + each(
        ["cvt.rna.tf32.f32", "cvt.rna.satfinite.tf32.f32"], "b32", "f32"
    )
    yield from each(spellings("cvt.pack.sat.", ["u16", "s16"], ".s32"), "b32", "s32", "s32")
    yield from each(spellings("cvt.pack.sat.", ["u", "s"], ["2", "4", "8"], ".s32.b32"), "b32", "s32", "s32", "b32")
    # A register may be wider than the type that cvt names.
    for opcode in ["cvt.s8.s32", "cvt.u16.s8", "cvt.s32.s16", "cvt.s16.u32"]:
        yield snippet(f"{opcode} in 64-bit registers", f"{opcode} d, a", "b64", "b64")


def integers():
    return Program([*integer_cases(), *bit_cases(), *comparison_cases()])


def floats():
    return Program([*float_cases(), *conversion_cases()])
