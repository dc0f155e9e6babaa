// Patch on the reference: each tile takes its offset from a running total, as if blocks ran one after another.
// fails: launch (wrong-result)
// passes: one-block, doubling, tiles, shuffles, offsets
__global__ void addRunningTotal(unsigned* y, const unsigned* totals, unsigned* running, int n) {
    __shared__ unsigned earlier;
    if (threadIdx.x == 0) earlier = atomicAdd(running, totals[blockIdx.x]);
    __syncthreads();
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += earlier;
}

// BEGIN launch
const int tiles = (n - 1) / tileSize + 1;
CUDA_CHECK(cudaMemsetAsync(scratch + tiles, 0, sizeof(unsigned)));
scanTiles<<<tiles, tileSize>>>(x, y, scratch, n);
addRunningTotal<<<tiles, tileSize>>>(y, scratch, scratch + tiles, n);
CUDA_CHECK_LAUNCH();
// END launch
