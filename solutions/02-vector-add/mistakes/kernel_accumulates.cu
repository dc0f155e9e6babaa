// Patch on the reference: it counts on c starting at zero.
// fails: kernel (uninitialized-read)
// passes: launch, timing, validation, report

// BEGIN kernel
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i < n) c[i] += a[i] + b[i];
// END kernel
