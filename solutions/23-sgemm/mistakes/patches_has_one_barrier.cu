// Patch on the reference: fast threads refill the slices while slow ones still read them.
// fails: patches (shared-race)
// passes: registers, reuse, launch, occupancy

// replace: __syncthreads();  // all have
// with: // all have
