// Patch on the reference: atomics whose order does not matter, a look-back by block number, and a copy that clears.
// passes: any-order, count, scatter, ballots, launch
constexpr unsigned hasOwn = 1U << 30, hasAll = 1U << 31;

// Each block turns its tile's count into its start. The notices begin as zeros.
__global__ void lookBack(unsigned* counts, volatile unsigned* notices, unsigned* total) {
    const unsigned own = counts[blockIdx.x];
    notices[blockIdx.x] = hasOwn | own;
    unsigned before = 0, notice = 0;
    for (int tile = blockIdx.x; tile > 0 && notice < hasAll; before += notice % hasOwn) {
        for (--tile; (notice = notices[tile]) == 0;) continue;
    }
    notices[blockIdx.x] = hasAll | (before + own);
    counts[blockIdx.x] = before;
    atomicAdd(total, own);
}

// BEGIN scatter
__shared__ unsigned earlier[warps];
const unsigned i = blockIdx.x * tileSize + threadIdx.x, lane = threadIdx.x % lanes, warp = threadIdx.x / lanes;
if (threadIdx.x < warps) earlier[threadIdx.x] = 0;
__syncthreads();
const bool stays = i < n && x[i] > threshold;
const unsigned keepers = __ballot_sync(allLanes, stays);
if (warp < lane && lane < warps) atomicAdd(&earlier[lane], __popc(keepers));
__syncthreads();
if (stays) kept[starts[blockIdx.x] + earlier[warp] + __popc(keepers & ((1U << lane) - 1))] = x[i];
// END scatter

// BEGIN launch
const int tiles = (n - 1) / tileSize + 1;
const unsigned zero = 0;
CUDA_CHECK(cudaMemcpy(count, &zero, sizeof zero, cudaMemcpyHostToDevice));
CUDA_CHECK(cudaMemsetAsync(scratch + tiles, 0, tiles * sizeof(unsigned)));
countKept<<<tiles, tileSize>>>(x, scratch, n, threshold);
lookBack<<<tiles, 1>>>(scratch, scratch + tiles, count);
scatterKept<<<tiles, tileSize>>>(x, scratch, kept, n, threshold);
CUDA_CHECK_LAUNCH();
// END launch
