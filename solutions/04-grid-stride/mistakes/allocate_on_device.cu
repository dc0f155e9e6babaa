// Patch on the reference: the host cannot read memory from cudaMalloc.
// fails: allocate (not-managed)
// passes: fill, multiply, sharing, launch

// BEGIN allocate
unsigned* values = nullptr;
CUDA_CHECK(cudaMalloc(&values, n * sizeof(unsigned)));
return values;
// END allocate
