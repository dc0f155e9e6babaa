// Patch on the reference: a tile's counts lie side by side, and should be a column.
// fails: count (wrong-result)
// passes: scatter, staging, launch
// replace: counts[threadIdx.x * gridDim.x + blockIdx.x]
// with: counts[blockIdx.x * digits + threadIdx.x]
