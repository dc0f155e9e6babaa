// Patch on the reference: one block keeps one multiprocessor busy.
// fails: speed (slow)
// passes: kernel, launch, timing, validation, report

// BEGIN kernel
for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) c[i] = a[i] + b[i];
// END kernel

// BEGIN launch
vecAdd<<<1, 1024>>>(a, b, c, n);
// END launch
