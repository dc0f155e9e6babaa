// Patch on the reference: each thread fills one element, so a small grid leaves the rest.
// fails: fill (partly-written)
// passes: multiply, sharing, allocate, launch
// says: <<<1, 1>>>

// BEGIN fill
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i < n) values[i] = i + offset;
// END fill
