// Patch on the reference: 16 threads fill half a warp, and the device cannot start blocks fast enough.
// fails: speed (slow)
// passes: kernel, launch, timing, validation, report

// BEGIN launch
const int threadsPerBlock = 16;
const int blocks = (n - 1) / threadsPerBlock + 1;  // rounds up, and cannot overflow
vecAdd<<<blocks, threadsPerBlock>>>(a, b, c, n);
CUDA_CHECK_LAUNCH();
// END launch
