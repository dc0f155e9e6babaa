// The next tile is on its way while this one is used: with the pipeline primitives, and with cuda::barrier.
#include <cuda_pipeline.h>
#include <cuda/barrier>
#include "testbed.cuh"
__global__ void twoStages(const int* in, int* out, int tiles) {
    __shared__ int stages[2][64];
    int t = threadIdx.x, total = 0;
    __pipeline_memcpy_async(&stages[0][t], &in[t], sizeof(int));
    __pipeline_commit();
    for (int i = 0; i < tiles; ++i) {
        if (i + 1 < tiles) __pipeline_memcpy_async(&stages[(i + 1) % 2][t], &in[(i + 1) * 64 + t], sizeof(int));
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        total += stages[i % 2][63 - t];
        __syncthreads();
    }
    out[t] = total;
}
__global__ void withBarrier(const int* in, int* out, int tiles) {
    __shared__ int tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    int t = threadIdx.x, total = 0;
    if (t == 0) init(&barrier, 64);
    __syncthreads();
    for (int i = 0; i < tiles; ++i) {
        cuda::memcpy_async(&tile[t], &in[i * 64 + t], sizeof(int), barrier);
        barrier.arrive_and_wait();
        total += tile[63 - t];
        barrier.wait(barrier.arrive());
    }
    out[t] = total;
}
int main() {
    Array<int> in(randomNumbers(5 * 64, 1000));
    for (auto kernel : {twoStages, withBarrier}) {
        Array<int> out(64);
        kernel<<<1, 64>>>(in, out, 5);
        out.show("sums");
    }
}
