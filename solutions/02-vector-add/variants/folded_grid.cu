// Patch on the reference: a long grid is folded into rows, as on cards that took only 65,535 blocks along x.

// BEGIN kernel
const unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
if (i < n) c[i] = a[i] + b[i];
// END kernel

// BEGIN launch
const int blocks = (n - 1) / 256 + 1;
const int rows = (blocks - 1) / 65535 + 1;
vecAdd<<<dim3((blocks - 1) / rows + 1, rows), 256>>>(a, b, c, n);
// END launch
