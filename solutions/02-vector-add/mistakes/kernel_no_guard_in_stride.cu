// Patch on the reference: a grid-stride loop that tests too late, beside a right launch of few blocks.
// fails: kernel (out-of-bounds)
// passes: launch, timing, validation, report

// BEGIN kernel
unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
do {
    c[i] = a[i] + b[i];
    i += gridDim.x * blockDim.x;
} while (i < n);
// END kernel

// BEGIN launch
vecAdd<<<512, 256>>>(a, b, c, n);
// END launch
