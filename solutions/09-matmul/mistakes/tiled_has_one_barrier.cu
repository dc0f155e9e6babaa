// Patch on the reference: fast threads refill the tiles while slow ones still read them.
// fails: tiled (shared-race)
// passes: naive, reuse, launch

// replace: __syncthreads();  // all have
// with: // all have
