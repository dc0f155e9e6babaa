// Patch on the reference: each thread takes one stretch of the array, as on a CPU.
// fails: sharing (scattered)
// passes: fill, multiply, allocate, launch

// BEGIN multiply
const size_t chunk = (n - 1) / (gridDim.x * blockDim.x) + 1;
const size_t first = chunk * (blockIdx.x * blockDim.x + threadIdx.x);
for (size_t i = first; i < first + chunk && i < n; ++i) c[i] = a[i] * b[i];
// END multiply
