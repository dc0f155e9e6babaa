// Patch on the reference: each thread adds two elements, which is too few for a capped grid.
// fails: launch (too-few-threads)
// passes: kernel, timing, validation, report

// BEGIN kernel
const unsigned first = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
for (unsigned i = first; i < first + 2 && i < n; ++i) c[i] = a[i] + b[i];
// END kernel

// BEGIN launch
vecAdd<<<min(n / 512 + 1, 65535), 256>>>(a, b, c, n);
// END launch
