"""Instructions that involve other lanes or memory."""

import itertools

from .program import Program
from .scalar import snippet, spellings

# Each sets the member mask m. With the last two, one instruction serves several groups at once.
GROUPS = {
    "warp": "mov.b32 m, 0xffffffff",
    "tiles": "mov.b32 m, %%laneid; and.b32 m, m, 24; shl.b32 m, 0xff, m",
    "alternate": "mov.b32 m, %%laneid; and.b32 m, m, 1; shl.b32 m, 0x55555555, m",
}


def warp_cases():
    for group, members in GROUPS.items():

        def case(opcode, text, result, *kinds, group=group, members=members):
            return snippet(f"{opcode} by {group}", f".reg .b32 m; {members}; {text}", result, *kinds)

        for vote in ["all.pred", "any.pred", "uni.pred", "ballot.b32"]:
            text = f"setp.lt.u32 p, a, 29; vote.sync.{vote} d, !p, m"
            yield case(f"vote.{vote}", text, vote.partition(".")[2], "lane", "lane")
        for t in ["b32", "b64"]:
            yield case(f"match.any.{t}", f"match.any.sync.{t} d, b, m", "b32", t, t)
            yield case(f"match.all.{t}", f"match.all.sync.{t} d|p, a, m; @p xor.b32 d, d, 6", "b32", t, t)
        for kind in spellings(["add", "min", "max"], [".u32", ".s32"]) + spellings(["and", "or", "xor"], ".b32"):
            yield case(f"redux.{kind}", f"redux.sync.{kind} d, b, m", "b32", "b32", "b32")
        yield case("shfl.bfly", "shfl.sync.bfly.b32 d, b, 6, 31, m", "b32", "b32", "b32")
    for mode, bounds in itertools.product(["up", "down", "bfly", "idx"], [0, 31, 0x1000, 0x101F, 0x1C1F, 0x000B]):
        text = f"shfl.sync.{mode}.b32 d|p, b, c, {bounds}, 0xffffffff; @p not.b32 d, d"
        yield snippet(f"shfl.{mode} {bounds:#x}", text, "b32", "b32", "b32", "count")
    for reduction, t in [("popc", "u32"), ("and", "pred"), ("or", "pred")]:
        text = f"setp.{'gt' if reduction == 'or' else 'lt'}.u32 p, a, 30; bar.red.{reduction}.{t} d, 0, p"
        yield snippet(f"bar.red.{reduction}", text, t, "lane", "lane")
    for register in ["laneid", *spellings("lanemask_", ["eq", "lt", "le", "gt", "ge"]), "tid.x", "ntid.x", "nctaid.x"]:
        yield snippet(f"%{register}", f"mov.u32 d, %%{register}", "u32", "u32")


# Each sets the address x to eight bytes of the thread's own.
CELLS = {
    ".global": "mov.u64 x, %0",
    ".shared": "mov.u64 x, cells; mov.u32 t, %%tid.x; mad.wide.u32 x, t, 8, x",
    "": "cvta.shared.u64 x, cells; mov.u32 t, %%tid.x; mad.wide.u32 x, t, 8, x",
}


def memory_cases():
    atomics = [*spellings(["and", "or", "xor", "exch", "cas"], [".b32", ".b64"]), "cas.b16", "inc.u32", "dec.u32"]
    atomics += spellings(["min", "max"], [".u32", ".s32", ".u64", ".s64"])
    atomics += spellings("add", [".u32", ".s32", ".u64", ".f32", ".f64", ".noftz.f16", ".noftz.f16x2"])
    for space, cell in CELLS.items():
        start = f".shared .align 8 .b8 cells[1024]; .reg .b64 x; {cell}"
        for atomic in atomics:
            t = atomic.rpartition(".")[2]
            bits = ".b32" if t == "f16x2" else f".b{t[1:]}"
            update = f"{start}; st{space}{bits} [x], a; atom{space}.{atomic} d, [x], b" + (
                ", c" if "cas" in atomic else ""
            )
            yield snippet(f"atom{space}.{atomic}", f"{update}; ld.volatile{space}{bits} d, [x]", t, t, t, t)
            if "add" in atomic or "cas" in atomic:
                yield snippet(f"atom{space}.{atomic} result", update, t, t, t, t)
        for t in spellings(["u", "s"], ["8", "16", "32"]):
            yield snippet(f"ld{space}.{t}", f"{start}; st{space}.b64 [x], a; ld{space}.{t} d, [x+4]", "b64", "b64")
            text = f"{start}; st{space}.b64 [x], a; st{space}.{t} [x+4], b; ld{space}.b64 d, [x]"
            yield snippet(f"st{space}.{t}", text, "b64", "b64", "b32")
        for t in ["s8", "u16"]:
            text = f"{start}; .reg .b16 h<4>; st{space}.b64 [x], a; ld{space}.v4.{t} {{h0, h1, h2, h3}}, [x]"
            text += f"; st{space}.v2.{t} [x], {{h3, h0}}; ld{space}.b16 h1, [x]; mov.b64 d, {{h2, h1, h0, h3}}"
            yield snippet(f"ld{space}.v4.{t}", text, "b64", "b64")
    yield snippet("mov unpack", ".reg .b16 h<4>; mov.b64 {h0, h1, h2, h3}, a; mov.b32 d, {h3, h1}", "b32", "b64")


def cooperation():
    return Program([*warp_cases(), *memory_cases()])
