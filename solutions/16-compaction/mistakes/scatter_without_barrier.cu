// Patch on the reference: a warp reads the earlier warps' counts without waiting for them.
// fails: scatter (shared-race)
// passes: any-order, count, ballots, launch
// replace: __syncthreads();  // each warp needs the counts of those before it
// with:
