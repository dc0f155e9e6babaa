// A kernel calls a device function, and uses a variable, that another file defines.
// nvcc: separate_compilation/library.cu -rdc=true
#include "testbed.cuh"
extern __device__ int calls;
__device__ int cube(int value);
__global__ void apply(int* data) { data[threadIdx.x] = cube(data[threadIdx.x]); }
__global__ void report() { printf("%d calls\n", calls); }
int main() {
    Array<int> data(randomNumbers(40, 100));
    apply<<<1, 40>>>(data);
    data.show("cubes");
    report<<<1, 1>>>();
    cudaDeviceSynchronize();
}
