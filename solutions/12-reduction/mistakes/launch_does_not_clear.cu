// Patch on the reference: the blocks add to whatever the result held.
// fails: launch (not-cleared)
// passes: one-block, tree, many-blocks, atomics, shuffles, barriers

// BEGIN launch
sumWithShuffles<<<1024, blockSize>>>(x, sum, n);
CUDA_CHECK_LAUNCH();
// END launch
