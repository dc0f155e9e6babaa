// Patch on the reference: the divergent barrier is deleted, not moved.
// fails: peak (shared-race)
// passes: changes, totals, count, reverse

// replace: __syncthreads();  // all must
// with: // all must
