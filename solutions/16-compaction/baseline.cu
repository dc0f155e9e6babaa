// Patch on the reference: one block walks the whole array, so that it always knows how much was kept before.
// fails: speed (slow)
// passes: any-order, count, scatter, ballots, launch
__global__ void walkTiles(const int* x, int* kept, unsigned* count, int n, int threshold) {
    __shared__ unsigned warpCounts[32];
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp = threadIdx.x / 32;
    unsigned start = 0;
    for (unsigned first = 0; first < n; first += blockDim.x) {
        const int value = first + threadIdx.x < n ? x[first + threadIdx.x] : threshold;
        const unsigned keepers = __ballot_sync(0xFFFFFFFF, value > threshold);
        if (lane == 0) warpCounts[warp] = __popc(keepers);
        __syncthreads();
        unsigned place = start + __popc(keepers & ((1U << lane) - 1));
        for (unsigned earlier = 0; earlier < warp; ++earlier) place += warpCounts[earlier];
        if (value > threshold) kept[place] = value;
        start += __syncthreads_count(value > threshold);
    }
    if (threadIdx.x == 0) *count = start;
}

// BEGIN launch
walkTiles<<<1, tileSize>>>(x, kept, count, n, threshold);
CUDA_CHECK_LAUNCH();
// END launch
