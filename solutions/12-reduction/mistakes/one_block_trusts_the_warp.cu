// Patch on the reference: the last levels have no barrier, as if a warp's lanes moved in lockstep.
// fails: one-block (shared-race)
// passes: tree, many-blocks, atomics, shuffles, barriers, launch, speed

// BEGIN one-block
__shared__ float partial[oneBlockSize];
float mine = 0;
for (size_t i = threadIdx.x; i < n; i += oneBlockSize) mine += x[i];
partial[threadIdx.x] = mine;
for (int half = oneBlockSize / 2; half > 0; half /= 2) {
    if (half >= lanes) __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
}
if (threadIdx.x == 0) *sum = partial[0];
// END one-block
