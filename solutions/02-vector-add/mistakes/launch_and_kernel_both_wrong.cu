// Patch on the reference: each of two slips is blamed on its own step.
// fails: kernel (wrong-result)
// fails: launch (too-few-threads)
// passes: timing

// BEGIN kernel
const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
if (i < n) c[i] = a[i] - b[i];
// END kernel

// BEGIN launch
vecAdd<<<4, 256>>>(a, b, c, n);
// END launch
