"""Writes right answers to vector-add, each different, in the styles that a class hands in."""

import random
import re

STYLES = "bare", "c", "iostream", "skeleton", "large"

_INCLUDES = {
    "bare": [],
    "c": ["stdio.h", "stdlib.h"],
    "iostream": ["iostream", "vector"],
    "large": ["algorithm", "chrono", "iostream", "map", "random", "string", "vector"],
}
_SPARE_INCLUDES = ["assert.h", "cuda_runtime.h", "math.h", "stdint.h", "string.h", "time.h"]
_KERNELS = [
    "if (@i < n) c[@i] = a[@i] + b[@i];",
    "if (@i >= n) return;\n    c[@i] = b[@i] + a[@i];",
    "for (; @i < n; @i += gridDim.x * blockDim.x) c[@i] = a[@i] + b[@i];",
]
_FUNCTIONS = """
__global__ void vecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {
    int @i = blockIdx.x * blockDim.x + threadIdx.x;
    @kernel
}

void launchVecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {
    vecAdd<<<(n + @block - 1) / @block, @block>>>(a, b, c, n);
}

float timeVecAdd(const unsigned* a, const unsigned* b, unsigned* c, int n) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    launchVecAdd(a, b, c, n);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float ms = 0;
    cudaEventElapsedTime(&ms, start, stop);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return ms;
}

bool validate(const unsigned* a, const unsigned* b, const unsigned* c, int n) {
    for (int @i = 0; @i < n; ++@i) {
        if (c[@i] != a[@i] + b[@i]) return false;
    }
    return true;
}

int report(bool valid, float kernelMs, float hostMs) {
    @print
    return valid ? 0 : 1;
}
"""
_PRINTF = r'printf("%f ms, %f ms\nResults are %s\n", kernelMs, hostMs, valid ? "VALID" : "INVALID");'
_COUT = r'std::cout << kernelMs << " ms, " << hostMs << " ms\nResults are " << (valid ? "VALID\n" : "INVALID\n");'
_MAIN = """
int main() {
    const int n = 1000;
    unsigned* data;
    cudaMallocManaged(&data, 3 * n * sizeof *data);
    for (int i = 0; i < 2 * n; ++i) data[i] = i;
    const float ms = timeVecAdd(data, data + n, data + 2 * n, n);
    const bool valid = validate(data, data + n, data + 2 * n, n);
    cudaFree(data);
    return report(valid, ms, 0);
}
"""
_EXPERIMENT = """
__global__ void smooth@k(const float* in, float* out, int n) {
    __shared__ float tile[256];
    const int i = blockIdx.x * 256 + threadIdx.x;
    tile[threadIdx.x] = i < n ? in[i] : 0;
    __syncthreads();
    float sum = 0;
    for (int j = 0; j <= @k; ++j) sum += expf(tile[(threadIdx.x + j) % 256]);
    if (i < n) out[i] = sum;
}

void trySmooth@k(const float* in, float* out, int n, std::map<std::string, std::vector<double>>& times) {
    const auto start = std::chrono::steady_clock::now();
    smooth@k<<<(n + 255) / 256, 256>>>(in, out, n);
    cudaDeviceSynchronize();
    std::vector<double>& mine = times["smooth@k"];
    mine.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    std::sort(mine.begin(), mine.end());
}
"""


def answer(style: str, number: int, reference: str) -> str:
    """No two numbers give the same code. A bare answer has no main and no include."""
    choose = random.Random(number).choice
    index, block = f"{choose(['i', 'id', 'idx', 'tid'])}{number}", str(choose([128, 256, 512]))
    if style == "skeleton":
        return re.sub(r"\bi\b", index, reference).replace("= 256;", f"= {block};")
    text = "".join(f"#include <{name}>\n" for name in _INCLUDES[style])
    text += 'extern "C" int printf(const char*, ...);\n' if style == "bare" else _spare_include(number)
    text += _FUNCTIONS.replace("@kernel", choose(_KERNELS)).replace("@i", index).replace("@block", block)
    text = text.replace("@print", _COUT if "iostream" in _INCLUDES[style] else _PRINTF)
    if style == "large":
        text += "".join(_EXPERIMENT.replace("@k", str(k)) for k in range(40))
    return text if style == "bare" else text + _MAIN


def _spare_include(number: int) -> str:
    return f"#include <{_SPARE_INCLUDES[number // len(STYLES) % len(_SPARE_INCLUDES)]}>\n"
