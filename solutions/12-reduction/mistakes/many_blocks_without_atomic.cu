// Patch on the reference: blocks add to the result with a plain +=.
// fails: many-blocks (global-race)
// passes: one-block, tree, shuffles, barriers, launch, speed

// BEGIN many-blocks
__shared__ float partial[blockSize];
float mine = 0;
for (size_t i = blockIdx.x * blockSize + threadIdx.x; i < n; i += gridDim.x * blockSize) mine += x[i];
partial[threadIdx.x] = mine;
for (int half = blockSize / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
}
if (threadIdx.x == 0) *sum += partial[0];
// END many-blocks
