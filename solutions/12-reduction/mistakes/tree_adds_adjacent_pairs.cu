// Patch on the reference: the working threads are spread over every warp.
// fails: tree (idle-lanes)
// passes: one-block, many-blocks, atomics, shuffles, barriers, launch, speed

// BEGIN one-block
__shared__ float partial[oneBlockSize];
float mine = 0;
for (size_t i = threadIdx.x; i < n; i += oneBlockSize) mine += x[i];
partial[threadIdx.x] = mine;
for (int gap = 1; gap < oneBlockSize; gap *= 2) {
    __syncthreads();
    if (threadIdx.x % (2 * gap) == 0) partial[threadIdx.x] += partial[threadIdx.x + gap];
}
if (threadIdx.x == 0) *sum = partial[0];
// END one-block
