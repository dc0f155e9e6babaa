// Patch on the reference: one block, so one multiprocessor does all the work.
// fails: speed (slow)

// BEGIN launch
sumOneBlock<<<1, oneBlockSize>>>(x, sum, n);
CUDA_CHECK_LAUNCH();
// END launch
