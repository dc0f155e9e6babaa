// Patch on the reference: early returns, a tree with a broadcast, and a loop of ballots in place of a match.

// BEGIN pack
const int i = blockIdx.x * blockDim.x + threadIdx.x;
const unsigned present = __ballot_sync(allLanes, i < n);
if (i >= n) return;
words[i / 32] = __ballot_sync(present, x[i] > threshold);
// END pack

// BEGIN rows
const int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
if (row >= rows) return;
float largest = x[row * columns];
for (int c = threadIdx.x % 32; c < columns; c += 32) largest = max(largest, x[row * columns + c]);
for (int gap = 16; gap > 0; gap /= 2) largest = max(largest, __shfl_down_sync(allLanes, largest, gap));
largest = __shfl_sync(allLanes, largest, 0);
for (int c = threadIdx.x % 32; c < columns; c += 32) y[row * columns + c] = x[row * columns + c] - largest;
// END rows

// BEGIN tickets
const int i = blockIdx.x * blockDim.x + threadIdx.x;
const int lane = threadIdx.x % 32;
const int queue = i < n ? queues[i] : -1;
for (unsigned waiting = __ballot_sync(allLanes, i < n); waiting != 0;) {
    const int leader = __ffs(waiting) - 1;
    const unsigned peers = __ballot_sync(allLanes, queue == __shfl_sync(allLanes, queue, leader));
    const int first = __shfl_sync(allLanes, lane == leader ? atomicAdd(lengths + queue, __popc(peers)) : 0, leader);
    if (peers >> lane & 1) tickets[i] = first + __popc(peers & ((1U << lane) - 1));
    waiting &= ~peers;
}
// END tickets
