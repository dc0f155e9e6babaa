// Patch on the reference: the launch uses the kernel that keeps no order.
// fails: launch (wrong-order)
// passes: any-order, count, scatter, ballots

// BEGIN launch
CUDA_CHECK(cudaMemsetAsync(count, 0, sizeof(unsigned)));
keepInAnyOrder<<<(n - 1) / tileSize + 1, tileSize>>>(x, kept, count, n, threshold);
CUDA_CHECK_LAUNCH();
// END launch
