// Patch on the reference: the last, partial block is dropped.
// fails: launch (partly-written)
// passes: kernel, timing, validation, report
// says: c[256] was never written

// BEGIN launch
const int threadsPerBlock = 256;
const int blocks = max(n / threadsPerBlock, 1);
vecAdd<<<blocks, threadsPerBlock>>>(a, b, c, n);
CUDA_CHECK_LAUNCH();
// END launch
