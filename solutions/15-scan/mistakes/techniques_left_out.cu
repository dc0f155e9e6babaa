// Patch on the reference: both scans are right, by one thread's loop over shared memory.
// fails: doubling (serial)
// fails: shuffles (no-shuffles)
// fails: speed (slow)
// passes: one-block, tiles, offsets, launch
__device__ unsigned scanSerially(const unsigned* x, unsigned* y, int n) {
    __shared__ unsigned sums[1024];
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[threadIdx.x] = i < n ? x[i] : 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int k = 1; k < 1024; ++k) sums[k] += sums[k - 1];
    }
    __syncthreads();
    if (i < n) y[i] = sums[threadIdx.x];
    return sums[1023];
}

// BEGIN one-block
scanSerially(x, y, n);
// END one-block

// BEGIN tiles
const unsigned total = scanSerially(x, y, n);
if (threadIdx.x == 0) totals[blockIdx.x] = total;
// END tiles
