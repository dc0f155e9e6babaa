"""Random kernels: divergent branches and loops, calls, local and shared arrays, shuffles and atomics."""

import random

from .program import BLOCK, Case, Program

THREADS = 256
KERNELS = 32
VARIABLES = ["v0", "v1", "v2", "v3"]

PRELUDE = """
#pragma nv_diag_suppress 68, 177
__constant__ unsigned table[8] = {3, 141, 59, 2653, 58, 9793, 23, 846};
struct Mixed { unsigned char small; double real; unsigned words[3]; };
__device__ __noinline__ Mixed stir(Mixed m, unsigned by) {
    m.words[by % 3] += m.small++ * by;
    m.real = __dadd_rn(m.real, by);
    return m;
}
__device__ unsigned fold(Mixed m) { return m.small + m.words[0] + (m.words[1] ^ m.words[2]) + __double2loint(m.real); }
__device__ __noinline__ unsigned descend(unsigned x, unsigned depth) {
    return depth == 0 ? x : (x & 4 ? descend(x * 5 + 1, depth - 1) ^ x : descend(x >> 1, depth / 2) * 3 + depth);
}
__device__ __noinline__ unsigned twice(unsigned x) { return x * 2 + 1; }
__device__ __noinline__ unsigned spin(unsigned x) { return x << 7 | x >> 25; }
__device__ unsigned (*const choices[2])(unsigned) = {twice, spin};
"""

# Each $ is a further expression. None has undefined behaviour, and none lets ptxas fuse a multiply with an add.
FORMS = [
    *(f"($ {operator} $)" for operator in "+-*&|^"),
    "($ << ($ & 31))",
    "($ >> ($ & 31))",
    "unsigned(int($) >> 3)",
    "($ / ($ | 1))",
    "($ % 37)",
    "unsigned(int($) / -7)",
    "($ < $ ? $ : $)",
    "unsigned(max(int($), int($)))",
    "unsigned(short($) * (signed char)($))",
    "unsigned((0x9e3779b97f4a7c15ull * $ + $) >> ($ & 63))",
    "unsigned((long long)int($) * int($) % 1000003)",
    "unsigned(__popc($) + __clz($) + __ffs($))",
    "__byte_perm($, $, $ & 0x7777)",
    "__vaddus4($, __vabsdiffs2($, $))",
    "__float_as_uint(__fmaf_rn(int($), 0.37f, __fdiv_rn($, $ | 1)))",
    "__double2uint_rz(__dsqrt_rn(__dmul_rn($, $)))",
    "table[$ % 8]",
    "own[$ % 6]",
    "descend($, $ % 5)",
    "choices[$ % 2]($)",
    "fold(stir(Mixed{(unsigned char)($), 0.5, {$, 2, 3}}, $))",
]
# For where the whole block runs together. @ is a variable.
TOGETHER = [
    "@ += __shfl_sync(~0u, $, $ % 32);",
    "@ ^= __shfl_down_sync(~0u, $, 3, 16);",
    "@ += __shfl_xor_sync(~0u, 3ull * $ << 20, 5) >> 25;",
    "@ += __syncthreads_count($ % 3);",
    f"board[threadIdx.x] = $; __syncthreads(); @ += board[$ % {BLOCK}]; __syncthreads();",
    "board[threadIdx.x] = 0; __syncthreads(); atomicAdd(&board[$ % 7], $); atomicMax(&board[8 + $ % 9], $);"
    " __syncthreads(); @ += board[threadIdx.x % 17]; __syncthreads();",
    "{ const bool joins = $ % 3; const unsigned m = __ballot_sync(~0u, joins); const unsigned mine = $;"
    " if (joins) @ += __shfl_sync(m, mine, __ffs(m) - 1) + __reduce_add_sync(m, mine); else @ -= m; }",
]


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def fill(self, form, depth=2):
        parts = {"$": lambda: self.expression(depth), "@": lambda: self.rng.choice(VARIABLES)}
        return "".join(parts[letter]() if letter in parts else letter for letter in form)

    def expression(self, depth):
        if depth == 0 or self.rng.random() < 0.35:
            return self.rng.choice([*VARIABLES, *VARIABLES, "i", f"{self.rng.getrandbits(self.rng.choice([3, 32]))}u"])
        return self.fill(self.rng.choice(FORMS), depth - 1)

    def block(self, depth, looping):
        return "{ " + " ".join(self.statement(depth - 1, looping) for _ in range(self.rng.randint(1, 2))) + " }"

    def statement(self, depth, looping=False):
        kind = self.rng.choice(["plain", "if", "if", "loop", "switch"]) if depth else "plain"
        if kind == "if":
            return self.fill("if ($ % 3) ", 1) + f"{self.block(depth, looping)} else {self.block(depth, looping)}"
        if kind == "loop":
            return self.fill("for (unsigned left = $ % 5; left > 0; --left) ", 1) + self.block(depth, True)
        if kind == "switch":
            arms = (f"case {arm}: {self.block(1, looping)}{self.rng.choice(['', ' break;'])}" for arm in range(4))
            return self.fill("switch ($ % 5) { ", 1) + " ".join(arms) + " }"
        leaving = ["if ($ % 4 == 0) break;", "if ($ % 4 == 0) continue;"] if looping else []
        return self.fill(
            self.rng.choice(["@ += $;", "@ ^= $;", "own[@ % 6] += $;", "atomicXor(totals + @ % 9, $);", *leaving])
        )

    def kernel(self):
        lines = [f"__shared__ unsigned board[{BLOCK}]; unsigned* totals = (unsigned*)out + 4 * {THREADS};"]
        lines += [f"unsigned {name} = ((const unsigned*)in)[4 * i + {at}];" for at, name in enumerate(VARIABLES)]
        lines += ["unsigned own[6] = {v0, 1, v1, 2, v2, v3};"]
        for _ in range(3):
            lines += [self.statement(3), self.fill(self.rng.choice(TOGETHER), 1)]
        return "\n".join([*lines, "((uint4*)out)[i] = {v0, v1, v2, v3 + own[v0 % 6]};"])


def expressions():
    data = random.Random("expressions").getrandbits(128 * THREADS).to_bytes(16 * THREADS, "little")
    cases = [Case(f"expression {seed}", Writer(seed).kernel(), data, THREADS, 17) for seed in range(KERNELS)]
    return Program(cases, PRELUDE, cases_per_kernel=1)
