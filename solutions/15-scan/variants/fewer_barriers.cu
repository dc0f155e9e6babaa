// Patch on the reference: two buffers take turns, every warp scans the warps' sums, and totals are scanned in place.

// BEGIN one-block
__shared__ unsigned sums[2][tileSize];
const int t = threadIdx.x;
int from = 0;
sums[from][t] = t < n ? x[t] : 0;
for (int gap = 1; gap < n; gap *= 2, from = 1 - from) {
    __syncthreads();
    sums[1 - from][t] = sums[from][t] + (t >= gap ? sums[from][t - gap] : 0);
}
if (t < n) y[t] = sums[from][t];
// END one-block

// BEGIN tiles
__shared__ unsigned warpSums[32];
const int i = blockIdx.x * blockDim.x + threadIdx.x;
unsigned sum = warpScan(i < n ? x[i] : 0);
if (threadIdx.x % 32 == 31) warpSums[threadIdx.x / 32] = sum;
__syncthreads();
const unsigned own = warpSums[threadIdx.x % 32];
sum += __shfl_sync(allLanes, warpScan(own) - own, threadIdx.x / 32);
if (i < n) y[i] = sum;
if (i == n - 1 || (i < n && threadIdx.x == 1023)) totals[blockIdx.x] = sum;
// END tiles

// BEGIN launch
const int tiles = (n + 1023) / 1024;
scanTiles<<<tiles, 1024>>>(x, y, scratch, n);
if (tiles > 1024) launchScan(scratch, scratch, tiles, scratch + tiles);
if (tiles <= 1024) scanOneBlock<<<1, 1024>>>(scratch, scratch, tiles);
addEarlierTiles<<<tiles, 1024>>>(y, scratch, n);
// END launch
