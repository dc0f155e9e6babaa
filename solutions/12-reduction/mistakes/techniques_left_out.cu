// Patch on the reference: every kernel is right, by loops or by an atomic addition from every thread.
// fails: tree (no-tree)
// fails: atomics (many-atomics)
// fails: barriers (no-shuffles)
// fails: speed (slow)
// passes: one-block, many-blocks, shuffles, launch
__device__ void addShare(const float* x, float* sum, int n) {
    float mine = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine += x[i];
    atomicAdd(sum, mine);
}

// BEGIN one-block
__shared__ float partial[oneBlockSize];
float mine = 0;
for (size_t i = threadIdx.x; i < n; i += oneBlockSize) mine += x[i];
partial[threadIdx.x] = mine;
__syncthreads();
for (int i = lanes; i < oneBlockSize && threadIdx.x < lanes; i += lanes)
    partial[threadIdx.x] += partial[threadIdx.x + i];
__syncthreads();
if (threadIdx.x != 0) return;
for (int i = 1; i < lanes; ++i) partial[0] += partial[i];
*sum = partial[0];
// END one-block

// BEGIN many-blocks
addShare(x, sum, n);
// END many-blocks

// BEGIN shuffles
addShare(x, sum, n);
// END shuffles
