// Patch on the reference: only 8 lanes make the last shuffles, whose mask names all 32.
// fails: shuffles (warp-mask)
// passes: one-block, tree, many-blocks, atomics, launch

// BEGIN shuffles
__shared__ float warpSums[blockSize / lanes];
float mine = 0;
for (size_t i = blockIdx.x * blockSize + threadIdx.x; i < n; i += gridDim.x * blockSize) mine += x[i];
mine = warpSum(mine);
if (threadIdx.x % lanes == 0) warpSums[threadIdx.x / lanes] = mine;
__syncthreads();
if (threadIdx.x < blockSize / lanes) mine = warpSum(warpSums[threadIdx.x]);
if (threadIdx.x == 0) atomicAdd(sum, mine);
// END shuffles
