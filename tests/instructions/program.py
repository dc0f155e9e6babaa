"""Assembles cases into one CUDA program, which reads all their inputs from a file and writes all their results."""

import hashlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BLOCK = 128


@dataclass(frozen=True)
class Case:
    name: str
    code: str  # statements that use `in` and `out`, which point to this case's bytes, and the thread's index `i`
    data: bytes
    threads: int
    result_bytes: int  # for each thread
    # For a result that the hardware only approximates: asserts that it is within the documented bound.
    check: Callable[[bytes], None] | None = None


def digest(result):
    return hashlib.sha256(result).hexdigest()[:10]


def inline_ptx(text, *operands):
    return f'asm volatile("{{ {text} }}" :: {", ".join(operands)} : "memory");'


MAIN = """
int main(int, char** arguments) {
    char *host = (char*)malloc(inputBytes + outputBytes), *inputs, *outputs;
    FILE* file = fopen(arguments[1], "rb");
    if (fread(host, 1, inputBytes, file) != inputBytes) return 2;
    cudaMalloc(&inputs, inputBytes);
    cudaMalloc(&outputs, outputBytes);
    cudaMemcpy(inputs, host, inputBytes, cudaMemcpyHostToDevice);
    cudaMemset(outputs, 0, outputBytes);
    launchAll(inputs, outputs);
    const cudaError_t error = cudaMemcpy(host, outputs, outputBytes, cudaMemcpyDeviceToHost);
    if (error != cudaSuccess || cudaGetLastError() != cudaSuccess) return puts(cudaGetErrorName(error)), 3;
    file = fopen(arguments[2], "wb");
    fwrite(host, 1, outputBytes, file);
    cudaFree(inputs);
    cudaFree(outputs);
    return fclose(file);
}
"""


@dataclass(frozen=True)
class Program:
    cases: list[Case]
    prelude: str = ""
    before: str = ""  # host statements around the launches
    after: str = ""
    cases_per_kernel: int = 24

    def write(self, folder: Path):
        """Writes the source and the inputs. Returns the source's path, then the program's arguments."""
        starts, inputs, written = {}, bytearray(), 0
        kernels, launches = [], []
        for threads, alike in itertools.groupby(self.cases, lambda case: case.threads):
            while batch := list(itertools.islice(alike, self.cases_per_kernel)):
                name = f"kernel{len(launches)}"
                kernels.append(f"__global__ void {name}(const char* inputs, char* outputs) {{")
                kernels.append("const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;")
                for case in batch:
                    if case.data not in starts:
                        starts[case.data] = len(inputs)
                        inputs += case.data + bytes(-len(case.data) % 256)
                    kernels.append(
                        f"{{ const char* in = inputs + {starts[case.data]}; char* out = outputs + {written};"
                    )
                    kernels.append(f"{case.code} }}")
                    written += threads * case.result_bytes
                kernels.append("}")
                launches.append(f"{name}<<<{threads // BLOCK}, {BLOCK}>>>(inputs, outputs);")
        lines = ["#include <cstdio>", "#include <cstdlib>", self.prelude, *kernels]
        lines += [f"const size_t inputBytes = {len(inputs)}, outputBytes = {written};"]
        lines += ["void launchAll(char* inputs, char* outputs) {", self.before, *launches, self.after, "}", MAIN]
        (folder / "program.cu").write_text("\n".join(lines))
        (folder / "inputs").write_bytes(inputs)
        return folder / "program.cu", folder / "inputs", folder / "outputs"

    def results(self, outputs: bytes):
        """Pairs each case with its part of the outputs."""
        ends = list(itertools.accumulate(case.threads * case.result_bytes for case in self.cases))
        assert len(outputs) == ends[-1]
        return [(case, outputs[start:end]) for case, start, end in zip(self.cases, [0, *ends], ends, strict=False)]
