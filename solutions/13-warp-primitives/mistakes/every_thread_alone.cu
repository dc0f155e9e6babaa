// Patch on the reference: every kernel is right, and no lane talks to another.
// fails: ballot (many-loads)
// fails: neighbours (many-loads)
// fails: butterfly (many-loads)
// fails: aggregation (many-atomics)
// passes: pack, differences, rows, tickets

// BEGIN pack
const unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * lanes;
if (first >= n) return;
unsigned word = 0;
for (unsigned bit = 0; bit < lanes && first + bit < n; ++bit) word |= unsigned{x[first + bit] > threshold} << bit;
words[first / lanes] = word;
// END pack

// BEGIN differences
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i < n) y[i] = x[i] - (i > 0 ? x[i - 1] : 0);
// END differences

// BEGIN rows
const size_t row = blockIdx.x * blockDim.x + threadIdx.x;
if (row >= rows) return;
float largest = -INFINITY;
for (int column = 0; column < columns; ++column) largest = fmaxf(largest, x[row * columns + column]);
for (int column = 0; column < columns; ++column) y[row * columns + column] = x[row * columns + column] - largest;
// END rows

// BEGIN tickets
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i < n) tickets[i] = atomicAdd(&lengths[queues[i]], 1);
// END tickets
