// Patch on the reference: the guard lets i == n through.
// fails: kernel (out-of-bounds)
// passes: launch, timing, validation, report
// says: if (i <= n)

// BEGIN kernel
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i <= n) c[i] = a[i] + b[i];
// END kernel
