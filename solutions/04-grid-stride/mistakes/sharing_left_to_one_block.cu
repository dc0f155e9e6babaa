// Patch on the reference: block 0 does everything.
// fails: sharing (idle-threads)
// passes: fill, multiply

// BEGIN multiply
if (blockIdx.x > 0) return;
for (size_t i = threadIdx.x; i < n; i += blockDim.x) c[i] = a[i] * b[i];
// END multiply
