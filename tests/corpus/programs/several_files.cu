// Kernels in two files, a header found by -I, and a macro from -D.
// nvcc: several_files/scale.cu -I several_files/include -D FACTOR=3
#include <scale.cuh>
#include "testbed.cuh"
static __constant__ int offset = 1;
static __global__ void apply(int* data) { data[threadIdx.x] = shifted(data[threadIdx.x], offset); }
int main() {
    Array<int> data(randomNumbers(64, 100));
    apply<<<1, 64>>>(data);
    scale(data, 64);
    data.show("data");
}
