// Patch on the reference: a shared atomic counts, and one thread scans the warps' counts.

// BEGIN count
__shared__ unsigned total;
const int i = blockIdx.x * blockDim.x + threadIdx.x;
if (threadIdx.x == 0) total = 0;
__syncthreads();
if (i < n && x[i] > threshold) atomicAdd(&total, 1);
__syncthreads();
if (threadIdx.x == 0) counts[blockIdx.x] = total;
// END count

// BEGIN scatter
__shared__ unsigned places[warps];
const int i = blockIdx.x * blockDim.x + threadIdx.x;
const bool stays = i < n && x[i] > threshold;
const unsigned ballot = __ballot_sync(allLanes, stays);
if (threadIdx.x % 32 == 0) places[threadIdx.x / 32] = __popc(ballot);
__syncthreads();
if (threadIdx.x == 0) {
    unsigned place = starts[blockIdx.x];
    for (int warp = 0; warp < warps; ++warp) {
        const unsigned count = places[warp];
        places[warp] = place;
        place += count;
    }
}
__syncthreads();
if (stays) kept[places[threadIdx.x / 32] + __popc(ballot & ((1U << threadIdx.x % 32) - 1))] = x[i];
// END scatter
