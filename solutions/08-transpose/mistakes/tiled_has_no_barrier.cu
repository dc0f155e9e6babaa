// Patch on the reference: threads store from the tile before it is full.
// fails: tiled (shared-race)
// passes: naive, coalescing, banks, launch

// replace: __syncthreads();
// with:
