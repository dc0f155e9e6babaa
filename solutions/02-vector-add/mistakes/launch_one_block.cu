// Patch on the reference: a block cannot have n threads.
// fails: launch (invalid-launch)
// passes: kernel, timing, validation, report
// says: n = 1025

// BEGIN launch
vecAdd<<<1, n>>>(a, b, c, n);
CUDA_CHECK_LAUNCH();
// END launch
