// Patch on the reference: it is right, but each thread adds up all the flags before its own.
// fails: ballots (no-ballots)
// fails: speed (slow)
// passes: any-order, count, scatter, launch

// BEGIN scatter
__shared__ unsigned flags[tileSize];
const unsigned i = blockIdx.x * tileSize + threadIdx.x;
const int value = i < n ? x[i] : threshold;
flags[threadIdx.x] = value > threshold;
__syncthreads();
unsigned place = starts[blockIdx.x];
for (unsigned earlier = 0; earlier < threadIdx.x; ++earlier) place += flags[earlier];
if (value > threshold) kept[place] = value;
// END scatter
