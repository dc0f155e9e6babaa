// Patch on the reference: the direct kernel, whose warps write columns.
// fails: speed (slow)

// BEGIN launch
const dim3 block(32, 8);
const dim3 grid((columns + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
transposeNaive<<<grid, block>>>(in, out, rows, columns);
CUDA_CHECK_LAUNCH();
// END launch
