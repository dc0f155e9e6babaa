// Patch on the reference: the stride is one block, so blocks redo each other's work.
// fails: sharing (repeated-work)
// passes: fill, multiply, allocate, launch

// BEGIN fill
for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x) values[i] = i + offset;
// END fill
