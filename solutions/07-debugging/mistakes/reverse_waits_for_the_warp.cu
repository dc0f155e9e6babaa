// Patch on the reference: the barrier covers only 32 threads.
// fails: reverse (shared-race)
// passes: changes, totals, count, peak

// replace: __syncthreads();  // each thread
// with: __syncwarp();  // each thread
