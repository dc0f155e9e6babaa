// Patch on the reference: the table is flat, with no spare column, and the whole block clears it.

// BEGIN scatter
__shared__ unsigned table[digits * warps], staged[tileSize];
const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
if (t < digits * warps) table[t] = 0;
__syncthreads();
unsigned key = i < n ? keys[i] : ~0U;
const int entry = digitOf(key, shift) * warps + t / 32;
const unsigned peers = __match_any_sync(allLanes, entry);
if (t % 32 == __ffs(peers) - 1) table[entry] = __popc(peers);
__syncthreads();
const Sums sums = scanBlock(t < digits * warps ? table[t] : 0);
__syncthreads();
if (t < digits * warps) table[t] = sums.before;
__syncthreads();
staged[table[entry] + __popc(peers & ((1U << t % 32) - 1))] = key;
__syncthreads();
key = staged[t];
const int digit = digitOf(key, shift);
if (i < n) moved[starts[digit * gridDim.x + blockIdx.x] + t - table[digit * warps]] = key;
// END scatter
