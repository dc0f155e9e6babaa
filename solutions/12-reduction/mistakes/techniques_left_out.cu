// Patch on the reference: both many-block kernels are right, by an atomic addition from every thread.
// fails: atomics (many-atomics)
// fails: barriers (no-shuffles)
// fails: speed (slow)
// passes: one-block, tree, many-blocks, shuffles, launch
__device__ void addShare(const float* x, float* sum, int n) {
    float mine = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine += x[i];
    atomicAdd(sum, mine);
}

// BEGIN many-blocks
addShare(x, sum, n);
// END many-blocks

// BEGIN shuffles
addShare(x, sum, n);
// END shuffles
