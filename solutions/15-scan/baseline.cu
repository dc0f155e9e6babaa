// Patch on the reference: one block walks the whole array, and carries its total from tile to tile.
// fails: speed (slow)
// passes: one-block, doubling, tiles, shuffles, offsets, launch
__device__ unsigned warpScan(unsigned value);

__global__ void walkTiles(const unsigned* x, unsigned* y, int n) {
    __shared__ unsigned warpSums[32];
    const unsigned warp = threadIdx.x / 32;
    unsigned carry = 0;
    for (unsigned first = 0; first < n; first += blockDim.x) {
        const unsigned i = first + threadIdx.x;
        const unsigned sum = warpScan(i < n ? x[i] : 0);
        if (threadIdx.x % 32 == 31) warpSums[warp] = sum;
        __syncthreads();
        if (warp == 0) warpSums[threadIdx.x] = warpScan(warpSums[threadIdx.x]);
        __syncthreads();
        if (i < n) y[i] = carry + sum + (warp > 0 ? warpSums[warp - 1] : 0);
        carry += warpSums[31];
        __syncthreads();
    }
}

// BEGIN launch
walkTiles<<<1, tileSize>>>(x, y, n);
CUDA_CHECK_LAUNCH();
// END launch
