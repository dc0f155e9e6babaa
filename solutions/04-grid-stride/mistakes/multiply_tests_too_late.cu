// Patch on the reference: the first element is not guarded, so a spare thread runs off the arrays.
// fails: multiply (out-of-bounds)
// passes: fill, sharing, allocate, launch

// BEGIN multiply
unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
do {
    c[i] = a[i] * b[i];
    i += gridDim.x * blockDim.x;
} while (i < n);
// END multiply
