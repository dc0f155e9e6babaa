// Patch on the reference: the warps of a tile, and the threads of a launch, take their places as they come.
// fails: scatter (wrong-order)
// fails: launch (wrong-order)
// passes: any-order, count
__global__ void append(const int* x, int* kept, unsigned* count, int n, int threshold) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && x[i] > threshold) kept[atomicAdd(count, 1)] = x[i];
}

// BEGIN scatter
__shared__ unsigned next;
if (threadIdx.x == 0) next = starts[blockIdx.x];
__syncthreads();
const unsigned i = blockIdx.x * tileSize + threadIdx.x, lane = threadIdx.x % lanes;
const bool stays = i < n && x[i] > threshold;
const unsigned keepers = __ballot_sync(allLanes, stays);
const unsigned first = __shfl_sync(allLanes, lane == 0 ? atomicAdd(&next, __popc(keepers)) : 0, 0);
if (stays) kept[first + __popc(keepers & ((1U << lane) - 1))] = x[i];
// END scatter

// BEGIN launch
CUDA_CHECK(cudaMemsetAsync(count, 0, sizeof(unsigned)));
append<<<(n - 1) / 256 + 1, 256>>>(x, kept, count, n, threshold);
CUDA_CHECK_LAUNCH();
// END launch
