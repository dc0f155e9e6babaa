#define BUG 1  // barrier-divergence: only in the second block of three do some threads go around the group's sync
#include <cooperative_groups.h>
__global__ void mark(int* out, int gap) {
    const auto block = cooperative_groups::this_thread_block();
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (!BUG && i == gap) return;
    if (i != gap) {
        block.sync();  // HERE
    }
    out[i] = i;
}
int main() {
    int* out;
    cudaMalloc(&out, 192 * sizeof(int));
    mark<<<3, 64>>>(out, 100);
    cudaDeviceSynchronize();
    cudaFree(out);
}
