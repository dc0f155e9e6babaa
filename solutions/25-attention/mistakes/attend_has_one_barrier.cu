// Patch on the reference: fast threads refill the tiles while slow ones still read them.
// fails: attend (shared-race)
// passes: softmax, online, fused, launch

// replace: __syncthreads();  // all have
// with: // all have
