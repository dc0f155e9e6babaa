// Patch on the reference: fast warps refill the slices while slow ones still read them.
// fails: tiled (shared-race)
// passes: fragments, tensor, reuse, launch

// replace: __syncthreads();  // all have
// with: // all have
