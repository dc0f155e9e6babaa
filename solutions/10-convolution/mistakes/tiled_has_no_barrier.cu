// Patch on the reference: threads read the halo before it is loaded.
// fails: tiled (shared-race)
// passes: filter, direct, halo, launch

// replace: __syncthreads();
// with:
